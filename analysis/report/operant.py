"""What schedules, several responses and choices add to conditioning results."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from intertrial.analysis.figures.selection import panels, rows, within
from intertrial.analysis.report.view import Picture, Section, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries import operant, paths, rounds

MEANS = "Means, with standard errors across subjects."
IN_RUNS = "Long phases are averaged in blocks of trials, as the axis says."
_MOST_RECORDS = 4
_RATES = "`rate` is responses a second over the phase, and `last_rate` in its last session."
_PATHS = (
    "`share` is of that type's trials. The columns after it are per trial on that path, in the"
    " subjects that took it. The end of a session can cut a path short."
)
_BLOCKS = (
    "A block is one run of a phase. `blocks` is their number in a visit, and `trials` and"
    " `duration_s` are per block. A visit's last block, which the round may cut short, counts too."
)
_MATCHING = (
    "Each point is a subject in the later half of a phase's sessions. Strict matching has a slope"
    " and a bias of 1."
)


def by_session(store: Store) -> bool:
    """Whether sessions say more than trials do."""
    if "sessions" not in store or "response" in store.swept:  # Such a var hides that column.
        return False
    columns = store.record.tables["trials"]
    several = bool(operant.counts_of_responses(columns)) and "choice" not in columns
    wanted = operant.is_scheduled(store) or store["totals"].empty or several
    return wanted and not store["sessions"].empty


def summary(store: Store) -> pd.DataFrame | None:
    """Choices, paths or rates, to stand for the medians where a criterion has no trial to score."""
    if operant.has_plain_trials(store):
        return None
    if operant.has_choices(store):
        return _choices(store)
    if paths.has_paths(store):
        return paths.shares(store["trials"], store.swept)
    if by_session(store) and (operant.is_scheduled(store) or not store.record.protocol):
        return _rates(store)
    return None


def sections(store: Store) -> Iterator[Section]:
    swept = store.swept
    if by_session(store):
        table = _rates(store).dropna(axis=1, how="all")
        if table.response.nunique() == 1:
            table = table.drop(columns="response")
        yield tabled("Mean rates", table, [_RATES], swept)
    if len(slopes := _slopes(store)):
        yield tabled("Matching", slopes, [_MATCHING], swept)
    if operant.has_choices(store):
        note = "Shares are of the choices made. `no_choice` and `rewards` are per trial."
        table = _as_written(store, _choices(store))
        yield tabled("Mean choices", table, [note], swept)
    if paths.has_paths(store):
        table = _as_written(store, paths.shares(store["trials"], swept)).dropna(axis=1, how="all")
        table["path"] = table.path.map(paths.shortened)
        yield tabled("Paths through the steps", table, _path_notes(store), swept)
    if "sessions" in store and "cycle" in store.record.tables["sessions"]:
        table = rounds.blocks(store["sessions"], store["trials"], swept)
        yield from [tabled("Blocks of the round", table, [_BLOCKS], swept)] if len(table) else []


def _rates(store: Store) -> pd.DataFrame:
    return operant.rates(operant.by_role(store, store["sessions"], "response"), store.swept)


def _choices(store: Store) -> pd.DataFrame:
    return operant.choices(operant.by_role(store, store["trials"], "choice"), store.swept)


def _as_written(store: Store, table: pd.DataFrame) -> pd.DataFrame:
    """A table with each phase's types in the protocol's order, and not in that of chance."""
    designs = store.record.protocol.designs if store.record.protocol else []
    names = [k.name for d in designs for phase in d.conditioning.values() for k in phase.trials]
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    phases = table.groupby(["group", *store.swept, "phase"], sort=False, dropna=False).ngroup()
    return table.iloc[np.lexsort((table.trial_type.map(places).fillna(len(places)), phases))]


def _path_notes(store: Store) -> list[str]:
    groups = store.record.protocol.groups.values() if store.record.protocol else ()
    if store.record.kind == "replay" or any(group.yoked_to for group in groups):
        return [_PATHS, "A yoked or replayed subject takes the paths that its master took."]
    return [_PATHS]


def _slopes(store: Store) -> pd.DataFrame:
    sessions, pair = operant.concurrent_sessions(store) if by_session(store) else (None, [])
    if sessions is None or not pair:
        return pd.DataFrame()
    points = operant.matching_points(sessions, store.swept, pair)
    lines = operant.matching_lines(points, store.swept) if len(points) else []
    fits = [
        who | {"ratio": " / ".join(pair), "points": len(ratios), "slope": slope, "bias": bias}
        for who, ratios, slope, bias in lines
    ]
    return pd.DataFrame(fits).dropna()


def matching_picture(store: Store) -> Iterator[Picture]:
    """The matching line, if the rewards' ratio varies enough for one."""
    from intertrial.analysis.figures.operant import matching

    if len(_slopes(store)):
        yield Picture("matching", f"Matching. {_MATCHING}", partial(matching, store))


def pictures(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures import course
    from intertrial.analysis.figures import operant as figures
    from intertrial.analysis.figures.paths import CAPTION, path_shares, would_tangle

    for number, where in enumerate(panels(store), 1):
        if by_session(store):
            caption = f"Rates by session{within(where)}. {MEANS}"
            draw = partial(figures.session_rates, store, where=where)
            yield Picture(f"sessions-{number}", caption, draw, "course", True)
        trials = rows(store, "trials", where)
        drawn = {
            ("choice", "choices"): operant.in_choices(trials).any(),
            ("path", "paths"): paths.branch(trials),
            ("rewards", "rewards"): "path" in trials and not operant.are_plain(store, trials).all(),
        }
        for measure, name in (key for key, applies in drawn.items() if applies):
            caption = f"{name.capitalize()}{within(where)}. {MEANS} {IN_RUNS}"
            means = partial(course.across_phases, store, where=where, measure=measure)
            if measure == "path" and would_tangle(store, trials):
                caption = f"Paths{within(where)}. {CAPTION}"
                means = partial(path_shares, store, where=where)
            yield Picture(f"{name}-{number}", caption, means, "course", True)
    yield from matching_picture(store)
    if "events" in store and by_session(store):
        phases = store["sessions"].phase.unique()[-_MOST_RECORDS:]
        for number, phase in enumerate(phases, 1):
            caption = f"Cumulative records in {phase}, of each cohort's first subject."
            record = partial(figures.record_in_time, store, where=None, phase=phase)
            yield Picture(f"record-{number}", caption, record)
