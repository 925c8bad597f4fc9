"""Logged events as steps for a chamber to take: a yoked master's, or a real animal's."""

from collections.abc import Callable, Sequence
from typing import Any

from intertrial.protocols.rewards import Prize
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.chamber.live import LiveChamber
from intertrial.sim.events import BACKGROUND, Event, Kind, Process, in_circumstances
from intertrial.sim.replay.chamber import ReplayChamber

Step = tuple[int, Callable[..., None], tuple[Any, ...]]

_ACTIONS: dict[str, Callable[[Event], Step]] = {
    Kind.ENTER: lambda event: (event.ticks, Chamber.enter, (event.name or None,)),
    Kind.FRESH: lambda event: (event.ticks, Chamber.start_afresh, ()),
    Kind.LEAVE: lambda event: (event.ticks, Chamber.leave, ()),
    Kind.PHASE: lambda event: (event.ticks, Chamber.log, (event.kind, event.name)),
    Kind.TRIAL_START: lambda event: (event.ticks, Chamber.log, (event.kind, event.name)),
    Kind.STEP: lambda event: (event.ticks, Chamber.log, (event.kind, event.name)),
    Kind.TRIAL_END: lambda event: (event.ticks, _end_trial, (event.name,)),
    Kind.REWARD: lambda event: (
        event.ticks,
        Chamber.reward,
        (event.name, _prize(event), event.earned_by),
    ),
    Kind.OMISSION: lambda event: (event.ticks, Chamber.omit, (event.name, _prize(event))),
    Kind.REVALUE: lambda event: (event.ticks, Chamber.revalue, ({event.outcome: event.size},)),
    Kind.SLEEP: lambda event: (event.ticks, Chamber.fall_asleep, ()),
    Kind.WAKE: lambda event: (event.ticks, Chamber.end_sleep, ()),
    Kind.PROBE_START: lambda event: (event.ticks, Chamber.set_learning, (False,)),
    Kind.PROBE_END: lambda event: (event.ticks, Chamber.set_learning, (True,)),
}


_ARRANGING: dict[str, tuple[Callable[..., None], str]] = {
    **dict.fromkeys((Kind.OFFER, Kind.OFFER_END), (LiveChamber.offer, "offered")),
    **dict.fromkeys((Kind.WITHDRAW, Kind.RESTORE), (LiveChamber.withdraw, "withdrawn")),
    **dict.fromkeys((Kind.ALLOW, Kind.ALLOW_END), (LiveChamber.allow, "allowed")),
}


def _prize(event: Event) -> Prize:
    return Prize(event.outcome, 1.0 if event.size is None else event.size)


def script(events: Sequence[Event], responses: bool = False) -> list[Step]:
    """The steps that repeat these events. Cues that change together make one change of scene."""
    steps: list[Step] = []
    signals = _signals(events)
    changed: set[str] = set()
    for event, now in in_circumstances(events):
        if event.kind in (Kind.CUE_ON, Kind.CUE_OFF):
            together = steps and steps[-1][:2] == (event.ticks, Chamber.show)
            if (
                together
                and event.name not in changed
                and signals.isdisjoint({event.name, *changed})
            ):
                steps.pop()
            else:
                changed = set()
            changed.add(event.name)
            steps.append((event.ticks, Chamber.show, (now.cues,)))
        elif event.kind in _ARRANGING:
            arrange, names = _ARRANGING[event.kind]
            if steps and steps[-1][:2] == (event.ticks, Chamber.show) and not changed:
                del steps[-2 if steps[-2][:2] == (event.ticks, arrange) else -1 :]
            changed = set()
            steps.append((event.ticks, arrange, (getattr(now, names),)))
            steps.append((event.ticks, Chamber.show, (now.cues,)))
        elif event.kind == Kind.RESPONSE and responses:
            steps.append((event.ticks, ReplayChamber.feed, (event.name,)))
        elif action := _ACTIONS.get(event.kind):
            steps.append(action(event))
    return steps


def _signals(events: Sequence[Event]) -> set[str]:
    """Cues that always end with a free reward. The chamber changed each of those by itself."""
    free = {e.ticks for e in events if e.kind == Kind.REWARD and e.name == BACKGROUND}
    offsets = [event for event in events if event.kind == Kind.CUE_OFF]
    return {e.name for e in offsets} - {e.name for e in offsets if e.ticks not in free}


def _end_trial(chamber: Chamber, name: str) -> None:
    chamber.catch_up()
    chamber.trials += 1
    chamber.end_trial(name)


def replay(chamber: Chamber, steps: list[Step]) -> Process:
    now = 0
    if isinstance(chamber, LiveChamber):  # A step names a method of the plain chamber.
        methods = {
            action: getattr(type(chamber), action.__name__, action) for _, action, _ in steps
        }
        steps = [(ticks, methods[action], arguments) for ticks, action, arguments in steps]
    else:  # Its one response is always there.
        arranging = {action for action, _ in _ARRANGING.values()}
        steps = [step for step in steps if step[1] not in arranging]
    for ticks, action, arguments in steps:
        if ticks > now:
            yield chamber.env.timeout(ticks - now)
            now = ticks
        action(chamber, *arguments)
