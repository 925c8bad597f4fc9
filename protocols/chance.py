"""What a design leaves to chance, and so how alike its subjects' events are.

Both answers err toward no: anything that is not known to be the same for everyone is chance.
"""

from intertrial.protocols.conditioning import ConditioningPhase
from intertrial.protocols.design import Design
from intertrial.protocols.phases import Rest
from intertrial.protocols.syntax.durations import Duration
from intertrial.protocols.trials import TrialType


def has_fixed_events(design: Design) -> bool:
    """Whether every subject meets the same events at the same times."""
    gaps = (gap for phase in design.conditioning.values() for gap in _gaps(phase))
    return _is_fixed_between_gaps(design) and _are_fixed(*gaps)


def differs_only_in_gaps(design: Design) -> bool:
    """Whether subjects meet the same events in one order, with a whole window before each trial."""
    phases = (phase for phase in design.conditioning.values() if phase.trials)
    return (
        _is_fixed_between_gaps(design)
        and not design.has_rounds
        and all(map(_has_idle_gaps, phases))
    )


def has_whole_windows(phase: ConditioningPhase) -> bool:
    """Whether the window before each of its trials lies wholly in that trial's own gap."""
    longest = max((kind.duration.longest for kind in phase.trials), default=0)
    return not phase.period and all(gap.shortest >= max(longest, 1) for gap in _gaps(phase))


def _has_idle_gaps(phase: ConditioningPhase) -> bool:
    """Nothing happens in a gap, and nothing hangs on its length."""
    is_timed = phase.until and (phase.until.time or phase.until.no_reward)
    return has_whole_windows(phase) and not (
        is_timed or phase.background or phase.clamp or phase.agent
    )


def _gaps(phase: ConditioningPhase) -> list[Duration]:
    return [gap for gap in (phase.iti, phase.period, phase.lead_in) if gap]


def _is_fixed_between_gaps(design: Design) -> bool:
    if design.depends_on_responses:
        return False
    for phase in design.running.values():
        if isinstance(phase, Rest) and not _are_fixed(phase.rest):
            return False
    return all(map(_is_fixed_phase, design.conditioning.values()))


def _is_fixed_phase(phase: ConditioningPhase) -> bool:
    return (
        (phase.order == "sequential" or len(phase.trials) < 2)
        and not (phase.until and phase.until.criterion)
        and _are_fixed(phase.lead_out, phase.background.every if phase.background else None)
        and all(map(_is_fixed_trial, phase.trials))
    )


def _is_fixed_trial(kind: TrialType) -> bool:
    return (
        not kind.steps
        and _are_fixed(kind.duration)
        and all(r.p in (0, 1) and not r.count and _are_fixed(r.every, *r.at) for r in kind.rewards)
    )


def _are_fixed(*durations: Duration | None) -> bool:
    return all(duration.kind == "fixed" for duration in durations if duration)
