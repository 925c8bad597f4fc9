"""What the chamber and the booth share: the subject, its clock and its logs."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import simpy

from intertrial.agents.learner import Learner
from intertrial.protocols import limits
from intertrial.protocols.errors import InputError
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.sim.errors import RunError, failure
from intertrial.sim.events import Clock, Event, Kind, Process


class LoggedState(NamedTuple):
    """`trial` is None for a value that was not taken just after a trial."""

    ticks: int
    trial: int | None
    variable: str
    cue: str
    value: float


class Apparatus:
    """One subject's world. `who` names the subject and its seed, for errors."""

    def __init__(self, agent: Learner, who: str, log: frozenset[str]) -> None:
        self.env = Clock()
        self.agent = agent
        self.events: list[Event] | None = [] if "events" in log else None
        self.states: list[LoggedState] | None = [] if "states" in log else None
        self._who = who
        self._wake_ups = 0

    @property
    def now(self) -> int:
        return self.env._now

    def spawn(self, process: Process) -> simpy.Process:
        return self.env.process(self._guarded(process))

    def catch_up(self) -> None:
        """Bring the agent's clock to now."""
        raise NotImplementedError

    def leave(self) -> None:
        raise NotImplementedError

    def fall_asleep(self) -> None:
        self.log(Kind.SLEEP)

    def end_sleep(self) -> None:
        self.catch_up()
        self.agent.sleep()
        self.log(Kind.WAKE)

    def set_learning(self, learning: bool) -> None:
        if self.agent.learning not in (True, False) or type(self.agent.learning) is float:
            raise ValueError("the engine sets `learning`, false in a probe. Rename your attribute")
        if learning != self.agent.learning:
            self.catch_up()
            self._interrupt()
            self.agent.learning = learning
            self.log(Kind.PROBE_END if learning else Kind.PROBE_START)

    def revalue(self, values: Mapping[str, float]) -> None:
        raise NotImplementedError

    def log(self, kind: str, name: str = "", *details: Any) -> None:
        if self.events is not None:
            self.events.append(Event(self.now, kind, name, *details))

    def log_state(self, trial: int | None) -> None:
        if self.states is not None:
            self.states += [LoggedState(self.now, trial, *row) for row in state_rows(self.agent)]
            if len(self.states) > limits.STATES:
                cause = f"the states of {self._who} pass the limit of {limits.STATES:,} rows."
                remedy = "Run fewer trials, or neither log states nor ask for one in a contrast."
                raise RunError(f"{cause} {remedy}")

    def _interrupt(self) -> None:
        """Called just before a probe starts or ends."""

    def _alarm_tick(self) -> float:
        alarm = self.agent.alarm
        if type(alarm) is float and math.isfinite(alarm):
            return (alarm * SECOND).__round__()  # `round` itself takes twice as long.
        if alarm == math.inf:
            return alarm
        if not isinstance(alarm, Real) or not math.isfinite(alarm):
            raise ValueError(f"`alarm` is {alarm!r}. Set it to a time in seconds, or to math.inf")
        return round(alarm * SECOND)

    def _ring_alarm(self) -> None:
        agent = self.agent
        agent.alarm = math.inf
        agent.wake()
        if agent.alarm < agent.now + 0.5 / SECOND:
            raise ValueError(f"wake() set alarm to {agent.alarm}, which is not in the future")
        self._count_wake_ups(1)

    def _count_wake_ups(self, more: int) -> None:
        self._wake_ups += more
        if self._wake_ups > limits.WAKE_UPS:
            raise ValueError(f"the agent passed the limit of {limits.WAKE_UPS:,} wake-ups")

    def _guarded(self, process: Process) -> Process:
        # SimPy rebuilds an exception from its arguments, which a user's own type may not survive.
        try:
            return (yield from process)
        except (InputError, RunError):
            raise
        except (Exception, SystemExit) as error:
            raise failure(self._who, self.agent.now, error) from error


def state_rows(agent: Learner) -> list[tuple[str, str, float]]:
    state = agent.state()
    try:
        return [
            (str(variable), str(cue), float(value))
            for variable, by_cue in state.items()
            for cue, value in by_cue.items()
        ]
    except (AttributeError, TypeError, ValueError):
        shape = '{variable: {cue: number}}, as in {"value": {"tone": 0.5}}'
        found = dict(state) if isinstance(state, Mapping) else state
        raise ValueError(f"state() returned {found!r:.200}. Return {shape}") from None
