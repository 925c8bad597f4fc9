"""Lets a theory that moves in small steps live in real time."""

import math
from functools import lru_cache

import numpy as np

from intertrial.agents.base import AWAY, Scene
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import parameter
from intertrial.agents.sized import SizedAgent
from intertrial.arrays import Floats

_TICKS = 1_000_000  # a second; whole numbers keep steps from drifting
_LIFETIME_STEPS = 5_000_000  # in the chamber: 29 days, at the default step
_BATCH = 10_000  # steps in one compiled call


class SteppingAgent(SizedAgent):
    """Write `_advance`, `_stay_away` and `_change`.

    A step ends after `step` seconds, or sooner when the scene changes, so that steps stay locked
    to onsets. One that ends on time still awaits that instant's events.
    """

    step: float = parameter(
        0.5,
        low=0.01,
        duration=True,
        about="length of a time step; learning and decay go by the step",
    )
    gain: float = parameter(2.0, low=0, about="responses a second when the prediction is 1")

    def _advance(self, steps: int) -> float:
        """Take steps in this scene. Put the prediction after each in `_path`. Returns the last."""
        raise NotImplementedError

    def _stay_away(self, steps: int) -> None:
        """This many steps have passed outside the chamber."""
        raise NotImplementedError

    def _change(self, scene: Scene) -> None:
        """Go from `_scene` to this one. Call `_end_step` on the way."""
        raise NotImplementedError

    def sense(self, scene: Scene) -> None:
        self._catch_up()
        self._change(scene)
        self._scene = scene
        self.alarm = math.inf if scene.away else (self._step_began + self._step_ticks) / _TICKS

    def wake(self) -> None:
        self._run(1)

    def rate(self, scene: Scene) -> float:
        return 0.0 if self._prediction < 0 else self.gain * self._prediction

    def _run_alarms(self, scene: Scene, until: int) -> Floats:
        """Ring the alarm that is due now, and those that follow before the tick `until`.

        Leaves `now` at the last. Returns start, end and rate, flat, for each stretch between two.
        """
        first, ticks = self._step_began + self._step_ticks, self._step_ticks
        if not self._plain:
            self.wake()  # Just one, so that the chamber calls a subclass's own hooks.
            return np.zeros(0)
        steps = min((until - first - 1) // ticks + 1, _BATCH)
        self._run(steps)
        self.now = self._step_began / _TICKS
        spans = np.empty(3 * steps - 3)
        _fill_spans(spans, self._path, first, ticks, self.gain)
        return spans

    def _set_up(self) -> None:
        self._scene = AWAY
        self._prediction = 0.0
        self._path = np.empty(0)
        self._step_ticks = round(self.step * _TICKS)
        self._step_began = 0
        self._cut_from = 0  # when the latest step that was cut short truly began
        self._steps_left = _LIFETIME_STEPS
        hooks = ("wake", "rate", "expose")
        self._plain = all(getattr(type(self), h) is getattr(SteppingAgent, h) for h in hooks)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._step_began = round(self.now * _TICKS)  # It has not been away for all that time.

    def _settle(self) -> None:
        if not self._scene.away:
            self._catch_up()

    def _coming_steps(self, steps: int) -> tuple[int, int, int, int]:
        """The steps that `_advance` is to take, as `SignalTap.plan` wants them."""
        began, ticks = self._step_began, self._step_ticks
        return max(began, self._cut_from), began + ticks, ticks, steps

    def _steps_in(self, seconds: float) -> int:
        return _rounded_up(seconds / self.step)

    def _catch_up(self) -> None:
        """Take the steps that ended before now."""
        now = round(self.now * _TICKS)
        if self._scene.away:
            self._stay_away(round((now - self._step_began) / self._step_ticks))
            self._step_began = now
        elif now - self._step_began > self._step_ticks:
            self._run((now - self._step_began - 1) // self._step_ticks)

    def _end_step(self, even_if_empty: bool = False) -> bool:
        """End the present step now. Returns whether there was one to end."""
        now = round(self.now * _TICKS)
        if now == self._step_began and not even_if_empty:
            return False
        self._cut_from, self._step_began = self._step_began, now - self._step_ticks
        self._run(1)
        return True

    def _run(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise ValueError(f"this passes the limit of {_LIFETIME_STEPS:,} steps. Raise `step`")
        if steps > len(self._path):
            self._path = np.empty(steps)
        self._prediction = self._advance(steps)
        self._step_began = began = self._step_began + steps * self._step_ticks
        self.alarm = math.inf if self._scene.away else (began + self._step_ticks) / _TICKS


@lru_cache(maxsize=64)
def _rounded_up(steps: float) -> int:
    return math.ceil(round(steps, 9))


@compiled()
def _fill_spans(spans: Floats, predictions: Floats, first: int, ticks: int, gain: float) -> None:
    for step in range(len(spans) // 3):
        spans[3 * step], spans[3 * step + 1] = first + step * ticks, first + (step + 1) * ticks
        spans[3 * step + 2] = 0.0 if predictions[step] < 0 else gain * predictions[step]
