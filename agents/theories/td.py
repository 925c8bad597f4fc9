"""TD(lambda) in real time.

Each stimulus, or element, has a channel for the time since its onset and one since its offset.
A channel's features are one row of `basis`, and `ladder` says which row comes next.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from intertrial.agents.base import AWAY, Scene
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import Diverged, State, parameter
from intertrial.agents.patterns import is_graded
from intertrial.agents.sized import SizedAgent
from intertrial.arrays import Floats, Integers

Change = tuple[dict[int, int], dict[int, float]]  # channels' next rows, and their next levels

_SILENT, _CONSTANT, _ONSET = 0, 1, 2  # rows of the basis
_WEIGHTS, _TRACES = 0, 1
_FOLLOWING, _EXTENT = 0, 1  # of the ladder
_REWARD = ""  # its channels' name, which no stimulus can have
_MOST_STEPS = 2000  # in `span` or `memory`: a serial compound's basis is square
_LIFETIME_STEPS = 50_000_000  # 290 days in the chamber, at the default step
_NONE = np.zeros(0)
_CLAMPED_CEILING = 1e100  # No rewards bound what a clamp teaches.
_TICKS = 1_000_000  # a second; whole numbers keep steps from drifting


class TemporalDifference(SizedAgent):
    """Temporal-difference learning in small steps, through the cue and the gap alike."""

    alpha: float = parameter(
        0.05, low=0, high=1, search=(1e-4, 0.5), about="learning rate at each time step"
    )
    gamma: float = parameter(
        0.97,
        low=0,
        below=1,
        search=(0.5, 0.999),
        about="share of its value that a reward keeps for each step of delay",
    )
    trace_decay: float = parameter(
        0.95, low=0, high=1, about="how far back an error reaches (lambda); 0: one step"
    )
    step: float = parameter(
        0.5,
        low=0.01,
        duration=True,
        about="length of a time step; learning and decay go by the step",
    )
    span: float = parameter(
        60.0, above=0, duration=True, about="how long a cue is timed from its onset"
    )
    memory: float = parameter(
        10.0, low=0, duration=True, about="how long a cue is timed after its offset"
    )
    features: str = parameter(
        "serial_compound",
        choices=("serial_compound", "microstimulus"),
        about="how time is coded: a feature for each step, or broad bumps",
    )
    microstimuli: int = parameter(
        12,
        low=1,
        high=200,
        whole=True,
        about="number of bumps that time a cue, with microstimulus features",
    )
    width: float = parameter(0.08, above=0, about="width of each microstimulus: more blurs time")
    fade: float = parameter(
        0.985,
        above=0,
        below=1,
        about="share of the microstimuli's memory trace left after each step",
    )
    reward_features: bool = parameter(False, about="time the interval since the latest reward too")
    gain: float = parameter(2.0, low=0, about="responses a second when the prediction is 1")
    free = ("alpha", "gamma")
    understands = frozenset({"sizes", "features"})
    _cost = 20

    @classmethod
    def _conflict(cls, values: Mapping[str, Any]) -> str:
        if max(values["span"], values["memory"]) > _MOST_STEPS * values["step"]:
            return f"`span` and `memory` may each be at most {_MOST_STEPS:,} times `step`"
        return ""

    def start(self) -> None:
        if conflict := self._conflict(vars(self)):  # A drawn value is known only now.
            raise ValueError(conflict)
        on, off = (math.ceil(round(t / self.step, 9)) for t in (self.span, self.memory))
        bumps = self.microstimuli if self.features == "microstimulus" else 0
        self._basis, self._ladder = _basis(on, off, bumps, self.width, self.fade)
        self._offset_row = _ONSET + on if off else _SILENT
        self._channels: dict[str, int] = {}  # the onset's; the offset's is the next
        self._first_row: dict[str, int] = {}
        self._learned: dict[str, float] = {}  # Only its keys matter.
        self._changes: dict[tuple[Scene, Scene], Change] = {}
        # One array, since each that is passed to a compiled loop costs as much as a step.
        self._memory = np.zeros((2, 0, self._basis.shape[1]))
        # Each channel's row now and at the next step, and how many of its features have traces.
        self._rows = np.zeros((0, 3), np.int64)
        # Each channel's activation now and at the next step. None while all are 1.
        self._levels: Floats | None = None
        self._spans = np.empty(3 * _MOST_STEPS)
        self._scene = AWAY
        self._step_ticks = round(self.step * _TICKS)
        self._step_began = 0
        self._cut_from = 0  # when the latest step that was cut short truly began
        self._steps_left = _LIFETIME_STEPS
        self._rewards = self._prediction = self._error = self._ceiling = 0.0
        theory = type(self)
        self._plain = (theory.wake, theory.rate, theory.expose) == _OWN_HOOKS

    def sense(self, scene: Scene) -> None:
        now = self._catch_up()
        pair = self._scene, scene
        rows, levels = self._changes.get(pair) or self._changes.setdefault(
            pair, self._change(*pair)
        )
        for channel, row in rows.items():
            self._rows[channel, 1] = row
        if self._levels is not None:
            for channel in levels:
                self._levels[channel, 1] = levels[channel]
        if self.learning:
            self._learned |= scene.features
        self._scene = scene
        self._cut_step_short(now)

    def reward(self, scene: Scene) -> None:
        self._catch_up()
        self._rewards += self._reward_size
        if self.reward_features:  # They take an offset's channel, to be cleared with those.
            channel = self._channel(_REWARD, _ONSET) + 1
            self._rows[channel, 1] = _ONSET
            self.alarm = (self._step_began + self._step_ticks) / _TICKS
        # The prediction if each channel alone foresaw this much at every step.
        if (ceiling := len(self._rows) * self._rewards / (1 - self.gamma)) > self._ceiling:
            self._ceiling = ceiling

    def wake(self) -> None:
        self._run(1)

    def rate(self, scene: Scene) -> float:
        return 0.0 if self._prediction < 0.0 else self.gain * self._prediction

    def traced(self, scene: Scene) -> dict[str, float]:
        return {"error": self._error, "prediction": self._prediction}

    def state(self) -> State:
        weights = self._memory[_WEIGHTS]
        at_onset = {
            name: float(weights[self._channels[name]] @ self._basis[self._first_row[name]])
            for name in self._learned
        }
        return {"value": at_onset}

    def _run_alarms(self, scene: Scene, until: int) -> Floats:
        """Ring the alarm that is due now, and those that follow before the tick `until`.

        Leaves `now` at the last. Returns start, end and rate, flat, for each stretch between two.
        """
        most = (until - self._step_began - 1) // self._step_ticks
        if most > _MOST_STEPS or most > self._steps_left:
            most = min(_MOST_STEPS, self._steps_left)
        if not (self._plain and most and self.gain * self._ceiling < math.inf):
            self.alarm = math.inf
            self.wake()  # Just one, so that the chamber calls each hook and checks each rate.
            return _NONE
        taken = self._run(most, self._spans)
        self.now = self._step_began / _TICKS
        return self._spans[: 3 * taken - 3]

    def _interrupt(self) -> None:
        now = self._catch_up()
        if self._rewards:
            self._cut_step_short(now)
        self._step_began = now
        self._memory[_TRACES] = 0
        self._rows[1::2, :2] = _SILENT
        self._run(0)

    def _settle(self) -> None:
        self._catch_up()

    def _change(self, old: Scene, new: Scene) -> Change:
        if self._levels is None and is_graded(new):
            self._levels = np.ones((len(self._rows), 2))
        rows, levels = {}, {}
        for stimulus, level in new.features.items():
            channel = self._channel(stimulus, _ONSET if _timed(stimulus, new) else _CONSTANT)
            levels[channel] = level
            if stimulus not in old.features:
                rows[channel] = self._first_row[stimulus]
        for stimulus, level in old.features.items():
            if stimulus not in new.features:
                channel = self._channels[stimulus]
                rows[channel] = _SILENT
                if _timed(stimulus, old) and new is not AWAY:
                    rows[channel + 1], levels[channel + 1] = self._offset_row, level
        return rows, levels

    def _channel(self, stimulus: str, first_row: int) -> int:
        if stimulus not in self._channels:
            self._channels[stimulus] = len(self._rows)
            self._first_row[stimulus] = first_row
            self._memory = np.concatenate([self._memory, np.zeros((2, 2, self._basis.shape[1]))], 1)
            self._rows = np.concatenate([self._rows, np.zeros((2, 3), np.int64)])
            if self._levels is not None:
                self._levels = np.concatenate([self._levels, np.ones((2, 2))])
        return self._channels[stimulus]

    def _catch_up(self) -> int:
        """Run the steps that ended before now, and return now in ticks.

        One that ends now awaits this instant's events.
        """
        now = (self.now * _TICKS).__round__()  # `round` itself takes twice as long.
        if self._scene is AWAY:
            self._step_began = now
        elif now - self._step_began > self._step_ticks:
            self._run((now - self._step_began - 1) // self._step_ticks)
        return now

    def _cut_step_short(self, now: int) -> None:
        """Start a step now, so that steps stay locked to onsets and offsets."""
        if now > self._step_began or self._rewards:
            self._cut_from, self._step_began = self._step_began, now - self._step_ticks
            self._run(1)
        else:
            following = self._ladder[_FOLLOWING]
            changed = self._rows[:, 1] != following[self._rows[:, 0]]
            self._rows[changed, 0] = self._rows[changed, 1]
            self._rows[:, 1] = following[self._rows[:, 0]]
            if self._levels is not None:
                self._levels[:, 0] = self._levels[:, 1]
            self._run(0)

    def _run(self, steps: int, spans: Floats = _NONE) -> int:
        if steps > self._steps_left:
            raise ValueError(f"this passes the limit of {_LIFETIME_STEPS:,} steps. Raise `step`")
        alpha = self.alpha if self.learning else 0.0
        tap, errors = self._tap if steps else None, _NONE
        if tap:
            began, ticks = self._step_began, self._step_ticks
            errors = tap.plan(max(began, self._cut_from), began + ticks, ticks, steps)
            if not np.isnan(errors).all():
                self._ceiling = _CLAMPED_CEILING
        steps, self._prediction, error, changing = _steps(
            self._memory, self._rows, self._basis, self._ladder, steps, self._rewards, alpha,
            self.gamma, self.trace_decay, self._ceiling, spans, self._step_began, self._step_ticks,
            self.gain, self._levels, errors,
        )  # fmt: skip
        if not -self._ceiling <= self._prediction <= self._ceiling:
            cause = f"the prediction reached {self._prediction:.4g}, which no rewards justify"
            raise Diverged(f"{cause}. Lower `alpha` or `trace_decay`")
        if tap:
            tap.record(errors[:steps])
        if steps:
            self._rewards, self._error = 0.0, error
            self._steps_left -= steps
            self._step_began += steps * self._step_ticks
        self.alarm = (self._step_began + self._step_ticks) / _TICKS if changing else math.inf
        return steps


_OWN_HOOKS = TemporalDifference.wake, TemporalDifference.rate, TemporalDifference.expose


def _timed(feature: str, scene: Scene) -> bool:
    """Whether it belongs to a cue. A context's elements are first met with no cue on."""
    return feature in scene.cues or (bool(scene.cues) and feature != scene.context)


@lru_cache(maxsize=4)
def _basis(on: int, off: int, bumps: int, width: float, fade: float) -> tuple[Floats, Integers]:
    """The rows of features, and a ladder: the row that follows each, and where its features end."""
    ages = max(on, off)
    if bumps:
        height = fade ** np.arange(ages)[:, None]
        centres = np.arange(1, bumps + 1) / bumps
        by_age = height * np.exp(-0.5 * ((height - centres) / width) ** 2)
    else:
        by_age = np.eye(ages)
    silent_and_constant = np.eye(2, by_age.shape[1], k=-1)
    basis = np.vstack([silent_and_constant, by_age[:on], by_age[:off]])
    following = np.arange(1, len(basis) + 1)
    following[-1] = _SILENT
    for lasting in (_SILENT, _CONSTANT, _ONSET + on - 1):
        following[lasting] = lasting
    ends = np.full(ages, bumps) if bumps else np.arange(1, ages + 1)
    return basis, np.array([following, np.concatenate([[0, 1], ends[:on], ends[:off]])])


@compiled(fastmath={"reassoc", "contract"})
def _steps(
    memory: Floats,
    rows: Integers,
    basis: Floats,
    ladder: Integers,
    steps: int,
    reward: float,
    alpha: float,
    gamma: float,
    trace_decay: float,
    ceiling: float,
    spans: Floats,
    tick: int,
    step: int,
    gain: float,
    levels: Floats | None,
    errors: Floats,
) -> tuple[int, float, float, bool]:
    """Take steps, the first with `reward`. Returns their count, V, delta, and if features move.

    If there are `spans`, they get the start, end and rate that follow each step, and steps end
    once features rest or the prediction passes the ceiling. The first step began at `tick`.
    If there are `errors`, a NaN is filled in with its step's delta, and any other takes its place.
    """
    weights, traces = memory[_WEIGHTS], memory[_TRACES]
    following, extent = ladder[_FOLLOWING], ladder[_EXTENT]
    channels, features = weights.shape
    taken, error = 0, 0.0
    while True:
        if steps:
            error, reward = reward, 0.0
            for c in range(channels):
                now, after = rows[c, 0], rows[c, 1]
                if now == after == _SILENT:
                    continue
                x, x_next = (1.0, 1.0) if levels is None else (levels[c, 0], levels[c, 1])
                # A cue's whole row is summed, as a shorter sum would round differently.
                for f in range(features if max(now, after) >= _ONSET else extent[max(now, after)]):
                    error += weights[c, f] * (
                        gamma * (x_next * basis[after, f]) - x * basis[now, f]
                    )
            if len(errors):
                if math.isnan(errors[taken]):
                    errors[taken] = error
                error = errors[taken]
            for c in range(channels):
                now = rows[c, 0]
                x = 1.0 if levels is None else levels[c, 0]
                if now != _SILENT:
                    rows[c, 2] = max(rows[c, 2], extent[now])
                for f in range(rows[c, 2]):
                    # Tiny traces become 0, as subnormal numbers are a hundred times slower.
                    faded = gamma * trace_decay * traces[c, f] if traces[c, f] > 1e-100 else 0.0
                    traces[c, f] = max(faded, x * basis[now, f])
                    weights[c, f] += alpha * error * traces[c, f]
                if now != _SILENT or rows[c, 1] != _SILENT:
                    rows[c, 0] = rows[c, 1]
                    rows[c, 1] = following[rows[c, 0]]
                if levels is not None:
                    levels[c, 0] = levels[c, 1]
            taken += 1
        if taken < steps and not len(spans):
            continue
        prediction, changing = 0.0, False
        for c in range(channels):
            now = rows[c, 0]
            changing |= now != rows[c, 1]
            x = 1.0
            if levels is not None:
                x = levels[c, 0]
                changing |= x != levels[c, 1]
            for f in range(extent[now]):
                prediction += weights[c, f] * (x * basis[now, f])
        if taken == steps or not (changing and abs(prediction) <= ceiling):
            return taken, prediction, error, changing
        spans[3 * taken - 3], spans[3 * taken - 2] = tick + taken * step, tick + (taken + 1) * step
        spans[3 * taken - 1] = gain * max(prediction, 0.0)
