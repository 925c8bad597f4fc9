"""Responding and learning, trial by trial."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from intertrial.analysis.figures import style
from intertrial.analysis.figures.operant import record_in_time
from intertrial.analysis.figures.selection import Where, first_subject, one_of, rows
from intertrial.analysis.figures.spans import in_blocks
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import told_apart
from intertrial.analysis.summaries.operant import is_scheduled
from intertrial.protocols.errors import InputError, quoted, suggest

_MOST_POINTS = 100  # on a curve; more trials are averaged in blocks
_MEASURES = {"responses": "Responses", "elevation": "Responses less those before the cue"}
_RATE_THEORIES = ("competitive", "window", "ret")


def usual_type(store: Store, trials: pd.DataFrame) -> str:
    """The role of the scored type if these trials hold it, or else of the first to be rewarded."""
    named = store.record.measures.trial_type
    roles = trials.get("trial_role", trials.trial_type)
    rewarded = roles[trials.rewards > 0] if "rewards" in trials else roles
    return str(next(iter([*roles[trials.trial_type == named][:1], *rewarded[:1], *roles[:1]]), ""))


def _of_type(store: Store, trials: pd.DataFrame, name: str | None) -> tuple[str, pd.DataFrame]:
    apart = told_apart(trials)
    present = list(dict.fromkeys([*apart.trial_type.unique(), *trials.trial_type.unique()]))
    name = (
        usual_type(store, trials) if name is None else one_of("trial_type", name, present, "type")
    )
    by_role = apart.trial_type == name
    return name, apart[by_role if by_role.any() else trials.trial_type == name]


def _trial_axes(ax: Axes | None, name: str, y: str) -> Axes:
    ax = style.axes(ax, f"Trial of {style.literal(name)}" if name else "Trial", y)
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    return ax


def _look(looks: style.Looks, cohort: int, trial_type: str) -> dict[str, Any]:
    """Cohorts of a sweep may need the dashes for themselves."""
    is_plain = len(looks.types) < 2 or len(looks.cohorts) > len(style.DASHES)
    return looks.of(cohort, None if is_plain else looks.kinds([trial_type])[trial_type])


def _measure_label(store: Store, name: str) -> str:
    """Besides counts, it may be a column that was measured on each trial, such as `score`."""
    from intertrial.analysis.fitting.observations import OBSERVATIONS

    columns = store.record.tables["trials"]
    measured = [c for c in columns if c in OBSERVATIONS and columns[c] == "float"]
    name = one_of("measure", name, [*_MEASURES, *measured])
    return _MEASURES.get(name, style.literal(name.capitalize()))


def _mark_phases(ax: Axes, lengths: pd.Series) -> None:
    if 1 < len(lengths) <= 12:
        for name, end in lengths.cumsum().items():
            start = end - lengths[name]
            if start:
                ax.axvline(start + 0.5, color="#bbbbbb", linewidth=0.8, zorder=0)
            if lengths[name] / lengths.sum() > len(str(name)) / 70:
                middle, text = (start + end + 1) / 2, style.literal(name)
                edge = ax.get_xaxis_transform()
                ax.text(middle, 1.01, text, ha="center", size=9, color=style.GREY, transform=edge)


def learning_curves(
    store: Store,
    ax: Axes | None = None,
    *,
    where: Where = None,
    trial_type: str | None = None,
    measure: str = "responses",
) -> Axes:
    """Each cohort's mean, over up to 12 of its subjects drawn faintly. Phases start in step."""
    name, trials = _of_type(store, rows(store, "trials", where), trial_type)
    ax = _trial_axes(ax, name, f"{_measure_label(store, measure)} per trial")
    if trials[measure].isna().all():
        return style.nothing(ax, "No responses were recorded")
    keys = ["group", *store.swept]
    nth = trials.groupby([*keys, "subject", "phase"], sort=False).cumcount()
    lengths = nth.groupby(trials.phase, sort=False).max() + 1
    run = math.ceil(lengths.sum() / _MOST_POINTS)
    starts = lengths.cumsum() - lengths
    trials = trials.assign(x=nth + trials.phase.map(starts) + 1, run=nth // run)
    looks, entries = style.looks(store), []
    cohorts = looks.series(ax, trials, keys)
    for index, label, cohort in cohorts:
        look = _look(looks, index, name)
        for _, phase in cohort.groupby("phase", sort=False):
            by_subject = phase.groupby(["subject", "run"], sort=False)[["x", measure]].mean()
            subjects = by_subject.index.unique("subject")
            if len(subjects) > 1:
                singles = [by_subject.loc[s].to_numpy() for s in subjects[: style.MOST_SUBJECTS]]
                faint, colour = 0.25 / math.sqrt(len(cohorts)), look["color"]
                lines = LineCollection(singles, colors=colour, alpha=faint, linewidths=0.6)
                ax.add_collection(lines)
            runs = by_subject.groupby("run")
            mean = runs.mean()[runs.size() * 2 >= len(subjects)]
            marks: dict[str, Any] = {} if len(mean) < 12 else {"marker": ""}
            (line,) = ax.plot(mean.x, mean[measure], zorder=3, **look | marks)
        entries.append((line, label))
    ax.set_xlabel(ax.get_xlabel() + in_blocks([run]))
    style.hold_zero(ax)
    _mark_phases(ax, lengths)
    return style.legend(ax, entries)


def cumulative_record(
    store: Store,
    ax: Axes | None = None,
    *,
    where: Where = None,
    trial_type: str | None = None,
    measure: str = "responses",
    phase: str | None = None,
) -> Axes:
    """The running total of up to 12 subjects of each cohort, by trial.

    With a `phase`, or where schedules ran with no trials, it is by time, with a mark at each
    reward: each cohort's first subject in that phase's last session. This needs the events log.
    """
    in_time = is_scheduled(store) or (not store.record.protocol and "sessions" in store)
    if phase is not None or (in_time and store["trials"].empty):
        if trial_type is not None or measure != "responses":
            raise InputError("phase", "a record by time takes no `trial_type` or `measure`.")
        return record_in_time(store, ax, where, phase)
    name, trials = _of_type(store, rows(store, "trials", where), trial_type)
    ax = _trial_axes(ax, name, f"{_measure_label(store, measure)}, in all")
    if trials[measure].isna().all():
        return style.nothing(ax, "No responses were recorded")
    looks, entries = style.looks(store), []
    for index, label, cohort in looks.series(ax, trials, ["group", *store.swept]):
        shown = cohort[cohort.subject.isin(cohort.subject.unique()[: style.MOST_SUBJECTS])]
        for _, subject in shown.groupby("subject", sort=False):
            total = np.concatenate([[0], subject[measure].cumsum()])
            (line,) = ax.plot(total, linewidth=1, alpha=0.8, **_look(looks, index, name))
            line.set_marker("")
        entries.append((line, label))
    style.hold_zero(ax)
    return style.legend(ax, entries)


def raster(
    store: Store, ax: Axes | None = None, *, where: Where = None, trial_type: str | None = None
) -> Axes:
    """One subject's responses and rewards around each trial. Needs the events log."""
    who, events = first_subject(store, "events", where)
    name, trials = _of_type(store, first_subject(store, "trials", where)[1], trial_type)
    ax = style.axes(ax, "Time from trial onset (s)", f"Trial of {style.literal(name)}")
    style.title(ax, who)
    if trials.empty:
        return style.nothing(ax, "No trials")
    onsets, longest = trials.onset_s.to_numpy(), trials.duration_s.max()
    numbers = np.arange(1, len(trials) + 1)
    edges = np.arange(len(trials) + 1) + 0.5
    lengths = np.append(trials.duration_s, 0)
    entries: style.Entries = [
        (ax.fill_betweenx(edges, 0, lengths, step="post", color="#e8e8e8", linewidth=0), "trial")
    ]
    size = min(6, max(200 / len(trials), 1.5))
    for index, (event, marker) in enumerate((("response", "|"), ("reward", "."))):
        times = events.time_s[events.event == event].to_numpy()
        first, last = (times.searchsorted(onsets + lag * longest) for lag in (-1, 1.25))
        x = np.concatenate(
            [times[a:b] - onset for a, b, onset in zip(first, last, onsets, strict=True)]
        )
        (marks,) = ax.plot(x, numbers.repeat(last - first), marker, color=style.colour(index))
        marks.set(markersize=size, markeredgewidth=0.6, rasterized=True)
        entries.append((marks, event))
    ax.set(xlim=(-longest, 1.25 * longest), ylim=(len(trials) + 0.5, 0.5))
    style.whole_ticks(ax.yaxis)
    return style.legend(ax, entries, markerscale=6 / size)


def estimates(
    store: Store, ax: Axes | None = None, *, where: Where = None, variable: str = "value"
) -> Axes:
    """One subject's `value`, `reliability` or other state, for each cue. Needs the states log."""
    who, states = first_subject(store, "states", where)
    known = store["states"].variable.unique().tolist()
    if known and variable not in known:
        cause = f"no state is named {quoted(variable)}. {suggest(variable, known)}"
        raise InputError("variable", cause)
    models = [who["agent"]] if "agent" in who else store.record.models
    are_rates = {store.record.model_names.get(label) for label in models} <= set(_RATE_THEORIES)
    names = {
        "value": "Estimated rewards per s" if are_rates else "Value (model's units)",
        "reliability": "Reliability (context = 1)",
        "weight": "Weight against the context (0 to 1)",
    }
    ax = _trial_axes(ax, "", names.get(variable, style.literal(variable)))
    style.title(ax, who)
    states = states[states.variable == variable]
    if states.empty:
        return style.nothing(ax, f"This subject has no {style.literal(variable)}")
    entries = []
    cues = list(states.groupby("cue", sort=False))[: style.MOST_SERIES]
    for index, (cue, history) in enumerate(cues):
        marker = "o" if len(history) < 12 else ""
        (line,) = ax.plot(history.trial, history.value, marker=marker, **style.line_style(index))
        entries.append((line, style.literal(cue)))
    style.hold_zero(ax)
    return style.legend(ax, entries)
