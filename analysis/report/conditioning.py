"""Conditioning results, real or simulated."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from intertrial.analysis.figures.selection import first_few, panels, rows, within
from intertrial.analysis.lab.points import read_points
from intertrial.analysis.measures.base import FLAG
from intertrial.analysis.measures.registry import by_median
from intertrial.analysis.report import operant, signals
from intertrial.analysis.report.view import Picture, Section, View, interval, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries import medians as summaries
from intertrial.analysis.summaries.medians import flag_notes, told_apart
from intertrial.analysis.summaries.operant import (
    are_plain,
    counts_by_role,
    counts_of_responses,
    has_plain_trials,
    in_choices,
    is_scheduled,
    subjects_means,
)

_MOST_TYPES = 6
_MOST_SUBJECTS = 6  # of real ones, each with a raster


def _summary(store: Store) -> pd.DataFrame:
    table = operant.summary(store)
    return summaries.medians(store["subjects"], store.swept) if table is None else table


def _criteria_apply(store: Store) -> bool:
    """Whether criteria of Pavlovian responding apply: a schedule's baseline would swamp them."""
    return has_plain_trials(store) and not is_scheduled(store)


def _responding(store: Store) -> pd.DataFrame:
    """Mean responding by trial type, for each response. Choices and paths have their own tables."""
    columns, keys = store.record.tables["trials"], ["group", *store.swept, "phase", "trial_type"]
    table = summaries.responding(store["totals"], store.swept)
    if counts_of_responses(columns) or {"choice", "path"} & set(columns):
        trials = store["trials"]
        plain = told_apart(trials)[are_plain(store, trials)]
        counts = counts_by_role(store, plain)
        table = table.merge(subjects_means(plain.assign(**counts), keys, list(counts)))
    return table.dropna(axis=1, how="all")


def _measured(store: Store) -> list[str]:
    """The observations that are a real number on each trial."""
    from intertrial.analysis.fitting.observations import OBSERVATIONS

    columns = store.record.tables["trials"]
    return [
        name
        for name, kind in OBSERVATIONS.items()
        if kind.table == "trials" and columns.get(name) == kind.columns[name] == "float"
    ]


def _sections(store: Store) -> Iterator[Section]:
    swept, subjects = store.swept, store["subjects"]
    yield from (added := list(operant.sections(store)))
    if has_plain_trials(store):
        title = "Mean trials, and responses per trial"
        yield tabled(title, _responding(store), _pooling_notes(store), swept)
    for name in _measured(store):
        trials, keys = store["trials"], ["group", *swept, "phase", "trial_type"]
        yield tabled(f"Mean {name}", subjects_means(told_apart(trials), keys, [name]), [], swept)
    if store["totals"].empty and not added:
        yield Section("No trials ran")
    if _criteria_apply(store) or not added:
        yield from _criteria(store)
    if store.record.kind == "import":
        subjects = subjects.drop(columns=["acquired", "extinguished"], errors="ignore")
        yield tabled("Subjects", subjects.dropna(axis=1, how="all"))


def _informative_criteria(store: Store) -> list[str]:
    """The criteria that, in some cohort, most subjects could meet, and met with no flag."""
    subjects, criteria = store["subjects"], []
    for column, measure in by_median().items():
        if column in subjects and len(scored := summaries.scored(subjects, column)):
            flags = [summaries.flagged(subjects, measure.name, flag) for flag in measure.notes]
            clear = ~pd.concat(flags, axis=1).any(axis=1)[scored.index]
            cohorts = [subjects[key] for key in ("group", *store.swept)]
            if (clear.groupby(cohorts).mean() > 0.5).any():
                criteria.append(column)
    if store.record.protocol:  # One measure of acquisition is enough for a simulation.
        spare = {"trials_to_acquisition"}
        if "rewards_to_acquisition" in criteria or "sides" in store:
            spare.add("elevation_acquisition_trial")
        return [column for column in criteria if column not in spare]
    return criteria


def _criteria(store: Store) -> Iterator[Section]:
    swept, subjects = store.swept, store["subjects"]
    everything = summaries.medians(subjects, swept)
    informative = _informative_criteria(store)
    summary = everything[everything.measure.isin(informative)]
    # With a question of its own, a protocol is told only of the criteria that are shown.
    notes = flag_notes(subjects, informative if "sides" in store else everything.measure)
    if summary.empty:
        yield from [Section("Criteria that tell nothing here", notes=notes)] if notes else []
        return
    table = summary.drop(columns=["low", "high", FLAG]).rename(columns={"censored": "never"})
    table["95% interval"] = interval(summary)
    if summary[FLAG].ne("").any():
        table["flag"] = summary[FLAG]
    if summary.censored.any():
        notes.append("`never` counts those who did not get there. They rank last in the median.")
    if summary.subjects.between(1, 5).any():
        notes.append("An interval needs at least six subjects.")
    yield tabled("Medians", table, notes, swept)
    slopes = summaries.slopes(subjects, swept)
    if len(slopes := slopes[slopes.measure.isin(informative)]):
        table = slopes.drop(columns=["slope", "low", "high"]).dropna(axis=1, how="all")
        table["slope"], table["95% interval"] = slopes.slope, interval(slopes)
        note = "There is no slope where a median is at its floor or was never reached."
        notes = [note] if slopes.slope.hasnans else []
        yield tabled("Log-log slopes of the medians", table, notes, swept)


def _pooling_notes(store: Store) -> list[str]:
    """A warning, where old results do not record what tells the rows apart."""
    designs = store.record.protocol.designs if store.record.protocol else []
    needed = any(design.roles or design.repeats_a_phase_name for design in designs)
    if needed and not {"trial_role", "phase_number"} & set(store.record.tables["totals"]):
        return ["These rows pool counterbalanced cues, or phases of one name. Repeat the run."]
    return []


def _pictures(store: Store, data: Path | None) -> list[Picture]:
    medians = _medians(store, data) if _criteria_apply(store) or data else ()
    by_trial = _by_trial(store) if has_plain_trials(store) else ()
    return [
        *signals.pictures(store),
        *operant.pictures(store),
        *_courses(store),
        *medians,
        *by_trial,
    ]


def _recorded(store: Store, trials: pd.DataFrame) -> str:
    """The column to draw: responses, or else a measured one. It is empty if none has a value."""
    names = ("responses", *_measured(store))
    return next((name for name in names if name in trials and trials[name].count()), "")


def _courses(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures import course

    trials = store["trials"]
    if not has_plain_trials(store) and (trials.empty or in_choices(trials).all()):
        trials = trials.drop(columns="responses")
    measure = _recorded(store, trials)
    for number, where in enumerate(panels(store) if measure else (), 1):
        draw = partial(course.across_phases, store, where=where, measure=measure)
        caption = f"Every phase{within(where)}. {operant.MEANS} {operant.IN_RUNS}"
        yield Picture(f"phases-{number}", caption, draw, "course", wide=True)
    phases = told_apart(store["bins"]).phase.unique()[-_MOST_TYPES:] if "bins" in store else ()
    for number, (phase, where) in enumerate(product(phases, panels(store)), 1):
        draw = partial(course.time_course, store, where=where, phase=phase)
        caption = f"Within the trials of {phase}{within(where)}. {operant.MEANS}"
        yield Picture(f"time-course-{number}", caption, draw)
    if "traces" not in store:
        return
    holders = store["traces"].drop_duplicates("variable")[:_MOST_TYPES]
    for number, row in enumerate(holders.to_dict("records"), 1):
        where = {key: row[key] for key in ("group", "subject", *store.swept)}
        draw = partial(course.traces, store, where=where, variable=row["variable"])
        yield Picture(f"trace-{number}", f"One subject's {row['variable']} within trials.", draw)


def _medians(store: Store, data: Path | None) -> Iterator[Picture]:
    from intertrial.analysis.figures import medians

    subjects = store["subjects"]
    informative = _informative_criteria(store)
    if subjects.acquired.isna().all():
        return
    varied = [name for name in store.swept if subjects[name].nunique() > 1]
    over = next((name for name in varied if name != "agent"), next(iter(varied), "group"))
    ratios = subjects.get("i_over_t")
    if ratios is not None and (data or ratios.nunique() > 1) and (store.record.protocol or data):
        over = "i_over_t"
    elif data:
        return
    draw = partial(medians.acquisition, store, over=over)
    caption = "Medians, with 95% intervals where there are six subjects or more."
    if over != "group" or subjects.group.nunique() > 1:
        note = f" {read_points(data).note}" if data else ""
        note = " ".join([note, *flag_notes(subjects, ["rewards_to_acquisition"])])
        if data or "rewards_to_acquisition" in informative:
            yield Picture("acquisition", f"Acquisition. {caption}{note}", partial(draw, data=data))
        if (measure := "omitted_to_extinction") in informative:
            caption = " ".join([f"Extinction. {caption}", *flag_notes(subjects, [measure])])
            yield Picture("extinction", caption, partial(draw, measure=measure))


def _by_trial(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures import conditioning

    trials = store["trials"]
    plain = are_plain(store, trials)
    usual = conditioning.usual_type(store, trials[plain])
    usual_first = list(dict.fromkeys([usual, *told_apart(trials).trial_type[plain].unique()]))
    measure = _recorded(store, trials)
    trial_types = usual_first[:_MOST_TYPES] if usual and measure else []
    curves = [
        (trial_type, where)
        for trial_type, where in product(trial_types, panels(store))
        if (told_apart(rows(store, "trials", where)).trial_type == trial_type).any()
    ]
    for number, (trial_type, where) in enumerate(curves, 1):
        which = f"{measure.capitalize()} on trials of type {trial_type}{within(where)}"
        caption = f"{which}: means, over single subjects."
        chosen = {"where": where, "trial_type": trial_type, "measure": measure}
        draw = partial(conditioning.learning_curves, store, **chosen)
        yield Picture(f"learning-{number}", caption, draw)
    if trials.responses.isna().all():
        return
    if "over" not in store.record.raw:
        caption = "Cumulative records of single subjects."
        draw = partial(conditioning.cumulative_record, store, trial_type=usual or None)
        yield Picture("cumulative", caption, draw)
    real = store.record.kind == "import"
    if real and trials.elevation.notna().any():
        caption = "Cumulative elevation: responses in the cue less those just before it."
        draw = partial(conditioning.cumulative_record, store, measure="elevation")
        yield Picture("elevation", caption, draw)
    if "events" in store and store.record.raw.get("map", {}).get("source") != "trials":
        for number, where in enumerate(first_few(store, _MOST_SUBJECTS if real else 1), 1):
            draw = partial(conditioning.raster, store, where=where)
            yield Picture(f"raster-{number}", "Every response of one subject.", draw)
    if "states" in store:
        for variable in ("value", "reliability", "alpha", "variance"):
            holders = store["states"][store["states"].variable == variable]
            if len(holders):
                where = holders.iloc[0][["group", "subject", *store.swept]].to_dict()
                draw = partial(conditioning.estimates, store, where=where, variable=variable)
                caption = f"One subject's {variable} for each stimulus, after each trial."
                yield Picture(variable, caption, draw)


VIEW = View(_summary, _sections, _pictures)
