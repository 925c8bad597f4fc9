"""A contrast's own measure on each stored row, and the rows that its sides pick."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from intertrial.analysis.contrasts.answers import Answer
from intertrial.analysis.contrasts.measures import measure_name, measure_of
from intertrial.analysis.figures.selection import Where, rows
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import by, told_apart
from intertrial.protocols.conditioning import ConditioningPhase
from intertrial.protocols.contrasts import Side
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError
from intertrial.protocols.steps import PATH_SEPARATOR
from intertrial.protocols.trials import TrialType

_ALL_GROUPS = 5  # With more, only the groups that some contrast names are drawn.
_SHARES = {"choice": "share of choices", "share": "share of responses"}
_EVENTS = {"cue_on": "onset", "cue_off": "offset"}


class Part(NamedTuple):
    """Subjects who share a group, a point of a sweep and a design, with the sides that they are on.

    A group that is on no side is drawn beside the others, so it has every side and `is_extra`.
    """

    who: dict[str, Any]
    subjects: list[Any]
    design: Design | None
    sides: Mapping[str, Side]
    is_extra: bool = False


def parts_of(store: Store, name: str | None, where: Where = None) -> list[Part]:
    """Those to draw for a contrast. With no `name`, everyone, on no side."""
    parts = []
    for who, cohort in by(rows(store, "subjects", where), ["group", *store.swept]):
        questions = store.questions.at([who[key] for key in store.swept])
        asked = [side for each in questions.contrasts.values() for side in each.sides.values()]
        is_named = name is None or any(side.admits(who["group"]) for side in asked)
        if len(questions.masters) > _ALL_GROUPS and not is_named:
            continue
        group = questions.protocol.groups[who["group"]] if questions.protocol else None
        designs = group.designs if group else (None,)
        for number, design in enumerate(designs):
            subjects = cohort.subject.tolist()
            if designs[1:]:
                subjects = [each for each in subjects if (each - 1) % len(designs) == number]
            contrast = (design or questions).contrasts.get(name or "")
            sides = contrast.sides if contrast else {}
            on = {label: side for label, side in sides.items() if side.admits(who["group"])}
            if subjects and (sides or name is None):
                parts.append(Part(who, subjects, design, on or sides, not on))
    return parts


def kinds_picked(design: Design, side: Side) -> Iterator[tuple[int, ConditioningPhase, TrialType]]:
    """The trial types that a side may pick, each after its phase's index and its phase."""
    for index, phase in design.conditioning.items():
        if not side.phase or phase.name in side.phase:
            for kind in phase.trials:
                if kind.count and (not side.trial_type or kind.name in side.trial_type):
                    yield index, phase, kind


def role_of(design: Design | None, side: Side) -> str:
    """The first trial type or task that a side names, by its role. It is empty if none is named."""
    names = side.trial_type or side.task
    kinds = kinds_picked(design, side) if design and side.trial_type else ()
    roles = (design.roles.get((i, kind.name), kind.name) for i, _, kind in kinds if design)
    return next(roles, names[0] if names else "")


def table_read(store: Store, design: Design | None, side: Side) -> str:
    """The table whose rows a side picks. It is empty for a column that these results lack."""
    try:
        measure = measure_of(side, store.questions.tables)
    except InputError:  # A replay answers from its source's columns too.
        return ""
    if measure.by_session and "sessions" in store:
        phases = side.model_copy(update={"trial_type": ()})
        if not (any(kinds_picked(design, phases)) if design else len(store["totals"])):
            return "sessions"
    return measure.table


def readings(store: Store, part: Part, side: Side) -> pd.DataFrame | None:
    """A part's rows, in order, each with the side's measure as its `value` and a `weight`.

    `stage` is the phase, told apart from others of its name. The result is None where stored rows
    do not hold the measure, as for a window or a state.
    """
    table, measure = table_read(store, part.design, side), measure_name(side, store.record.tables)
    if side.between or side.cue or side.factors or table == "subjects" or table not in store:
        return None
    frame = store[table]
    if {"response", "name", "event", "choice", "path", measure} & set(store.swept):
        return None  # Such a var hides a column.
    theirs = (frame[list(part.who)] == pd.Series(part.who)).all(axis=1)
    frame = frame[theirs & frame.subject.isin(part.subjects)]
    weight: Any = 1.0
    if table == "sessions":
        frame, value, weight = _of_sessions(frame, side, measure)
    elif table == "signals":
        assert side.at
        frame = frame[frame.event == side.at.kind]
        frame = frame[frame.name.isin(side.at.names)] if side.at.names else frame
        value = frame.signal
    else:
        frame = frame[_passed(frame, side.via)] if side.via else frame
        value = _of_trials(frame, side, measure)
    if value is None or np.isinf(value := value.astype(float)).any():
        return None
    kind = frame.get("task", frame.get("trial_type", ""))
    columns = {"kind": kind, "stage": told_apart(frame).phase, "value": value}
    kept = frame[["subject", "phase", "day"]].assign(**columns, weight=value.notna() * weight)
    return kept[kept.stage.notna()]


def _passed(trials: pd.DataFrame, steps: tuple[str, ...]) -> pd.Series:
    paths = trials.path.fillna("")
    return paths.isin([p for p in paths.unique() if set(steps) & set(p.split(PATH_SEPARATOR))])


def _of_trials(trials: pd.DataFrame, side: Side, measure: str) -> pd.Series | None:
    if measure == "choice":
        return trials.choice.eq(side.response).astype(float).where(trials.choice.fillna("").ne(""))
    if measure == "passed":
        return _passed(trials, side.step)
    if (alone := f"responses.{side.response}") in trials:  # It has no count before the cue.
        return {"responses": trials[alone], "responded": np.sign(trials[alone])}.get(measure)
    if measure == "responded":
        return trials.responses.clip(upper=1)
    if measure == "suppression_ratio":
        both = 2 * trials.responses - trials.elevation
        return trials.responses / both.where(both > 0)
    return trials.get(measure)


def _of_sessions(
    sessions: pd.DataFrame, side: Side, measure: str
) -> tuple[pd.DataFrame, pd.Series | None, Any]:
    """A row for each session, with its value and its weight."""
    number = sessions.groupby(["subject", "response"]).cumcount()
    is_counted = sessions.response.eq(side.response) | (not side.response)
    column = "responses" if measure in ("rate", "share") else measure
    each = sessions[column].where(is_counted).groupby([sessions.subject, number])
    counts = column in ("responses", "rewards", "yoked_rewards")
    value = each.transform("sum" if counts else "max").astype(float)
    whole: Any = 1.0
    if measure == "rate":
        whole = sessions.duration_s
    elif measure == "share":
        whole = sessions.responses.groupby([sessions.subject, number]).transform("sum")
    first = ~pd.concat([sessions.subject, number], axis=1).duplicated()
    whole = pd.Series(whole, sessions.index, float)[first]
    return sessions[first], value[first] / whole.where(whole > 0), whole


def picked(frame: pd.DataFrame, side: Side) -> pd.DataFrame:
    """Those of the `readings` that a side picks."""
    names = (("phase", side.phase), ("day", side.day), ("kind", side.trial_type or side.task))
    for column, allowed in names:
        frame = frame[frame[column].isin(allowed)] if allowed else frame
    if side.first:
        return frame.groupby("subject").head(side.first)
    return frame.groupby("subject").tail(side.last) if side.last else frame


def means(frame: pd.DataFrame, keys: list[str]) -> pd.Series:
    """The weighted means of `readings`, by these columns."""
    totals = frame.assign(value=frame.value * frame.weight).groupby(keys)[["value", "weight"]].sum()
    return totals.value / totals.weight.where(totals.weight > 0)


def gives_the_answer(store: Store, name: str, parts: list[Part]) -> bool:
    """Whether stored rows give each subject's number for each side, so that a figure can agree."""
    stored = store["sides"][store["sides"].contrast == name]
    for part in parts:
        theirs = stored[(stored[list(part.who)] == pd.Series(part.who)).all(axis=1)]
        for label, side in part.sides.items():
            if (frame := readings(store, part, side)) is None:
                return False
            if part.is_extra or side.against or side.constant is not None:
                continue
            wanted = theirs[theirs.side == label].set_index("subject").value.reindex(part.subjects)
            got = means(picked(frame, side), ["subject"]).reindex(part.subjects)
            if not np.allclose(got, wanted.astype(float), rtol=1e-4, atol=1e-6, equal_nan=True):
                return False
    return bool(parts)


def event_words(side: Side) -> str:
    """The event at which a side reads a signal, as in `A onset`."""
    assert side.at
    return f"{' or '.join(side.at.names)} {_EVENTS.get(side.at.kind, side.at.kind)}".strip()


def measure_words(answer: Answer) -> str:
    """The name of an axis that has a contrast's measure, with the response, step or event read."""
    side, *others = answer.contrast.sides.values()
    if side.cue or " against " in answer.measure:
        return answer.axis_label
    if side.at:
        return (
            f"signal at {event_words(side)}" if all(o.at == side.at for o in others) else "signal"
        )
    if side.step and all(other.step == side.step for other in others):
        return f"share of trials that reach {' or '.join(side.step)}"
    words = _SHARES.get(answer.measure, answer.axis_label)
    if not side.response or any(other.response != side.response for other in others):
        return words
    design = protocol.designs[0] if (protocol := answer.questions.protocol) else None
    roles = {value: f"${var}" for var, value in design.assignment.items()} if design else {}
    return f"{words}: {roles.get(side.response, side.response)}"
