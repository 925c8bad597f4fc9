"""What can happen to a subject, and the order of things that happen at one instant."""

from collections.abc import Generator, Iterable, Iterator
from enum import StrEnum, auto
from typing import Any, NamedTuple

import simpy
from simpy.events import EventPriority

Process = Generator[simpy.Event, Any, Any]


class Kind(StrEnum):
    """The first eight are in their order at one instant.

    A response belongs to the time just ended, so it comes first. A reward falls inside a cue that
    ends then, and outside one that starts.
    """

    RESPONSE_END = auto()
    RESPONSE = auto()
    REWARD = auto()
    CUE_OFF = auto()
    TRIAL_END = auto()
    PHASE = auto()
    TRIAL_START = auto()
    CUE_ON = auto()

    ENTER = auto()
    LEAVE = auto()
    PROBE_START = auto()
    PROBE_END = auto()
    SLEEP = auto()
    WAKE = auto()
    OFFER = auto()
    OFFER_END = auto()
    WITHDRAW = auto()
    RESTORE = auto()
    ALLOW = auto()
    ALLOW_END = auto()
    REVALUE = auto()
    STEP = auto()
    FRESH = auto()  # A new game begins, so a theory starts naive again.
    OMISSION = auto()  # at a reward's place in the order, and logged only for signals


TURN: dict[str, int] = {kind: turn for turn, kind in enumerate(list(Kind)[:8])}
BACKGROUND = "background"  # the name of a free reward

# Trials run at SimPy's own priority, 1. Other processes keep the order by going round them.
BEFORE_ALL = EventPriority(-1)  # responses
BEFORE_TRIALS = EventPriority(0)  # free and delayed rewards, and a listener's timers
AFTER_TRIALS = EventPriority(2)  # the onsets of signals
AFTER_ALL = EventPriority(3)  # alarms, and asking for rates


class Clock(simpy.Environment):
    """Counts whole ticks. The chamber reads `_now`, as the property slows each trial."""

    _now: int

    def passes(self, ticks: int) -> bool:
        """Move on by so long if no event is due meanwhile. If one is, wait for a timeout instead.

        That timeout would be next in the queue, so the order of events is the same either way.
        """
        end, queue = self._now + ticks, self._queue
        if queue and queue[0][0] <= end:
            return False
        self._now = end
        return True


class Delay(simpy.Event):
    """A timeout with a place in the order of simultaneous events."""

    def __init__(self, env: simpy.Environment, ticks: int, priority: EventPriority) -> None:
        self.env, self.callbacks, self._ok, self._value = env, [], True, None  # as `Timeout` does
        env.schedule(self, priority, ticks)


class Event(NamedTuple):
    """`kind` is a `Kind`, or a word of a listener's own.

    A reward has an `outcome` and a `size`, and may have been `earned_by` a response.
    A revaluation has its new value as `size`.
    """

    ticks: int
    kind: str
    name: str = ""
    outcome: str = ""
    size: float | None = None
    earned_by: str = ""


class Circumstances(NamedTuple):
    context: str | None = None  # None while the subject is away
    cues: tuple[str, ...] = ()
    learning: bool = True
    asleep: bool = False
    offered: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()  # beside the options that are offered


# The list that each of these events changes, and whether it adds its name.
_LISTS: dict[str, tuple[str, bool]] = {
    Kind.CUE_ON: ("cues", True),
    Kind.CUE_OFF: ("cues", False),
    Kind.OFFER: ("offered", True),
    Kind.OFFER_END: ("offered", False),
    Kind.WITHDRAW: ("withdrawn", True),
    Kind.RESTORE: ("withdrawn", False),
    Kind.ALLOW: ("allowed", True),
    Kind.ALLOW_END: ("allowed", False),
}


def in_circumstances(events: Iterable[Event]) -> Iterator[tuple[Event, Circumstances]]:
    """Each event, with how things stand once it has happened."""
    now = Circumstances()
    for event in events:
        if event.kind in _LISTS:
            key, adds = _LISTS[event.kind]
            others: Any = tuple(name for name in getattr(now, key) if name != event.name)
            now = now._replace(**{key: others + (event.name,) * adds})
        elif event.kind in (Kind.ENTER, Kind.LEAVE):
            now = now._replace(context=event.name if event.kind == Kind.ENTER else None)
        elif event.kind in (Kind.PROBE_START, Kind.PROBE_END):
            now = now._replace(learning=event.kind == Kind.PROBE_END)
        elif event.kind in (Kind.SLEEP, Kind.WAKE):
            now = now._replace(asleep=event.kind == Kind.SLEEP)
        yield event, now
