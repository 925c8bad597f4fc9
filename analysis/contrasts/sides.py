"""One subject's number for each side of each contrast, in the same unit for everyone."""

from collections.abc import Iterable, Mapping
from typing import Any

from intertrial.analysis.contrasts.measures import ContrastMeasure, Read, measure_of
from intertrial.analysis.contrasts.readings import DUST, SESSION_KEYS, Unobserved
from intertrial.analysis.contrasts.windows import side_bin_rows
from intertrial.analysis.tables.columns import Columns, Rows, Schema, of_kind
from intertrial.analysis.tables.subject import SubjectTables
from intertrial.protocols.conditioning import ConditioningPhase
from intertrial.protocols.contrasts import Contrast, Question, Side
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError
from intertrial.protocols.factors import Levels
from intertrial.protocols.protocol import Resolved

_ANY_UNIT = {"group", "factors", "measure", "constant", *SESSION_KEYS}
SIDE_COLUMNS: Columns = {
    **of_kind("text", "contrast", "side"),
    **of_kind("float", "value", "resolution"),
    "left_out": "text",
}
# Where counts are expected ones: the theory's strongest responding in the side's unit, and what
# brings the side's number to the standard gain.
SCALE_COLUMNS: Columns = of_kind("float", "strongest", "standard_gain")


def logs_for(contrasts: Iterable[Question]) -> set[str]:
    """The logs that these contrasts read."""
    sides = [side for contrast in contrasts for side in contrast.sides.values()]
    return {"states" if side.cue else "signals" for side in sides if side.cue or side.at}


def rows_with_sides(
    subject: SubjectTables,
    wanted: Iterable[str],
    contrasts: Mapping[str, Contrast],
    group: str,
    tables: Schema,
    levels: Mapping[str, str] = {},
) -> dict[str, Rows]:
    """A subject's `wanted` tables, of which `sides` may be one. `tables` has all there could be."""
    subject.makers["sides"] = lambda: _side_rows(subject, contrasts, group, tables, levels)
    subject.makers["side_bins"] = lambda: side_bin_rows(subject, contrasts, group, levels)
    return {name: subject[name] for name in wanted}


def _side_rows(
    subject: SubjectTables,
    contrasts: Mapping[str, Contrast],
    group: str,
    tables: Schema,
    levels: Levels,
) -> Rows:
    rows: list[tuple[Any, ...]] = []
    for name, contrast in contrasts.items():
        for label, side in contrast.sides.items():
            if side.admits(group) and side.admits_levels(levels):
                rows.append((name, label, *_side_cells(subject, contrast, side, tables)))
    columns = zip(SIDE_COLUMNS | SCALE_COLUMNS, zip(*rows, strict=True), strict=False)
    return dict(columns), len(rows)


def _side_cells(
    subject: SubjectTables, contrast: Contrast, side: Side, tables: Schema
) -> tuple[float | None, float | None, str, float | None, float | None]:
    try:
        value, resolution, seconds = _reader(subject, contrast, side, tables)(subject, side)
    except Unobserved as error:
        return None, None, str(error), None, None
    if side.constant is not None:
        value, resolution = side.constant, 0.0
    if (strongest := subject.strongest) is None:
        return value, resolution, "", None, None
    if not measure_of(side, tables).from_responses:
        return value, resolution, "", 0.0, 1.0
    # What is not counted over a time is a share, whose scale is 1 at any gain.
    scale, gain = (strongest.rate * seconds, strongest.standard_gain) if seconds else (1.0, 1.0)
    if side.constant is not None:  # It is meant at the standard gain.
        return value / gain, 0.0, "", scale, gain
    return value if abs(value) > DUST * scale else 0.0, 0.0, "", scale, gain


def _reader(subject: SubjectTables, contrast: Contrast, side: Side, tables: Schema) -> Read:
    mixed = any(other.measure != side.measure for other in contrast.sides.values())
    return reader_of(subject, side, tables, mixed)


def reader_of(subject: SubjectTables, side: Side, tables: Schema, mixed: bool = False) -> Read:
    """How a side is read. It is `mixed` if it is set against another measure."""
    measure = measure_of(side, tables)
    if (by_session := _by_session(side, measure)) and not _has_trials(subject, side, tables):
        return by_session
    return measure.against_others if mixed and measure.against_others else measure.read


def table_of(subject: SubjectTables, side: Side, tables: Schema) -> str:
    """The table whose rows a side picks."""
    measure = measure_of(side, tables)
    by_session = _by_session(side, measure) and not _has_trials(subject, side, tables)
    return "sessions" if by_session else measure.table


def row_of(side: Side, tables: Schema, design: Design | None) -> str:
    """What a side's `first` and `last` count, such as a trial. Empty if only a subject can tell."""
    measure = measure_of(side, tables)
    if _by_session(side, measure) and "sessions" in tables:
        if not design:
            return ""
        if not any(phase.trials for phase in _phases(side, design)):
            return "session"
    return "event" if measure.table == "signals" else measure.table.removesuffix("s")


def _has_trials(subject: SubjectTables, side: Side, tables: Schema) -> bool:
    """Going by the design or map, a subject who by chance had no trial keeps the others' unit."""
    if subject.design:
        return any(phase.trials for phase in _phases(side, subject.design))
    return bool(subject.trials) or subject.expects_trials or "sessions" not in tables


def _by_session(side: Side, measure: ContrastMeasure) -> Read | None:
    """How the side is read in phases that have no trials, if it can be."""
    return measure.by_session if set(side.picks) <= _ANY_UNIT else None


def check_units(protocol: Resolved, tables: Schema) -> None:
    """Refuses a contrast that mixes trials with sessions, or whose test differs by subject."""
    for name, usual in protocol.designs[0].contrasts.items():
        units = set()
        for group in protocol.groups.values():
            for design in (design for design in group.designs if name in design.contrasts):
                contrast = design.contrasts[name]
                if contrast.within != usual.within:
                    cause = "`within` differs between subjects, but one test judges them all."
                    raise contrast.error("within", f"{cause} Give it one value.")
                for label, side in contrast.sides.items():
                    if label not in usual.sides or side.group != usual.sides[label].group:
                        cause = "this side's groups differ between subjects."
                        raise side.error("group", f"{cause} Name the same ones for all.")
                    if not (side.admits(group.name) and (phases := _phases(side, design))):
                        continue
                    if _by_session(side, measure := measure_of(side, tables)):
                        units.add(measure.table if any(p.trials for p in phases) else "sessions")
                    bare = _lacks_trials(side, phases)
                    if bare or len(units) > 1:
                        raise _mixed_units(side, bare)


def check_anova_units(protocol: Resolved, tables: Schema) -> None:
    """Refuses an ANOVA whose groups would have counts by trial and counts by session."""
    for name in protocol.designs[0].anova:
        has_trials = set()
        for group in protocol.groups.values():
            for design in group.designs:
                anova = design.anova[name]
                if anova.admits(group.name) and (phases := _phases(anova, design)):
                    if _by_session(anova, measure_of(anova, tables)):
                        has_trials.add(any(phase.trials for phase in phases))
                    if (bare := _lacks_trials(anova, phases)) or len(has_trials) > 1:
                        raise _mixed_units(anova, bare)


def _mixed_units(side: Side, bare: bool) -> InputError:
    cause = "has no trials" if bare else "counts trials against sessions"
    return side.error("measure", f"this {cause}. Use `measure: rate`, for sessions.")


def _lacks_trials(side: Side, phases: list[ConditioningPhase]) -> bool:
    if side.measure or side.trial_type or side.between:
        return False
    return not any(p.trials for p in phases) and any(p.schedules for p in phases)


def _phases(side: Side, design: Design) -> list[ConditioningPhase]:
    """The phases that the side may pick rows of."""
    return [
        phase
        for index, phase in design.conditioning.items()
        if not side.phase or phase.name in side.phase
        if not side.day or any(day in design.days[index] for day in side.day)
    ]
