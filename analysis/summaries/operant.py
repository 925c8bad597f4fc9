"""Group statistics of sessions and choices: rates, shares, and the matching law."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import by, told_apart
from intertrial.analysis.summaries.rounds import blocks_joined
from intertrial.protocols.contrasts import Side

_LEAST_SPAN = math.log10(2)  # of the conditions' reward ratios, for a slope to mean anything


def is_scheduled(store: Store) -> bool:
    designs = store.record.protocol.designs if store.record.protocol else []
    return any(phase.schedules for design in designs for phase in design.conditioning.values())


def counts_of_responses(columns: Iterable[Any]) -> list[str]:
    return [name for name in columns if name.startswith("responses.")]


def has_choices(store: Store) -> bool:
    return "choice" in store.record.tables["trials"] and bool(in_choices(store["trials"]).any())


def has_plain_trials(store: Store) -> bool:
    """Whether any trial is plain. Trials can fill memory, so are read only if need be."""
    if {"choice", "path"} & set(store.record.tables["trials"]):
        return bool(are_plain(store, store["trials"]).any())
    return not store["totals"].empty


def are_plain(store: Store, trials: pd.DataFrame) -> pd.Series:
    """Whether each trial can be scored: it is no choice, and responses do not steer its steps."""
    steered = trials.path.notna() if "path" in trials else pd.Series(False, trials.index)
    if steered.any() and (protocol := store.record.protocol):
        phases = [phase for design in protocol.designs for phase in design.conditioning.values()]
        names = [(phase.name, name) for phase in phases for name in phase.steered_types]
        steered &= pd.MultiIndex.from_frame(trials[["phase", "trial_type"]]).isin(names)
    return ~(steered | in_choices(trials))


def in_choices(trials: pd.DataFrame) -> pd.Series:
    """Whether each trial is of a type in which some subject made a choice."""
    if "choice" not in trials or trials.empty:
        return pd.Series(False, trials.index)
    made = trials.choice.fillna("").ne("")
    return made.groupby([trials.phase, trials.trial_type]).transform("any").astype(bool)


def by_role(store: Store, rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows, with a counterbalanced response in `column` named for its var, such as `$large`.

    Its side differs between subjects, so a mean by side would hide any preference.
    """
    names = rows[column].copy()
    for name, group in store.record.protocol.groups.items() if store.record.protocol else ():
        designs = group.designs
        for var in designs[0].assignment:
            options = [design.assignment.get(var, "") for design in designs]
            if len(set(options)) > 1 and set(options) <= set(designs[0].responses):
                option = ((rows.subject - 1) % len(designs)).map(dict(enumerate(options)))
                names = names.mask(rows.group.eq(name) & names.eq(option), f"${var}")
    return rows.assign(**{column: names})


def counts_by_role(store: Store, trials: pd.DataFrame) -> pd.DataFrame:
    """Each response's column of counts, with a counterbalanced one named `by_role`."""
    counts: dict[str, pd.Series] = {}
    for column in counts_of_responses(trials):
        who = trials[["group", "subject"]].assign(response=column.removeprefix("responses."))
        roles = by_role(store, who, "response").response
        for role in roles.unique():
            name, theirs = f"responses.{role}", trials[column].astype(float).where(roles == role)
            counts[name] = counts[name].fillna(theirs) if name in counts else theirs
    return pd.DataFrame(counts, trials.index)


def options_taken(trials: pd.DataFrame) -> pd.DataFrame:
    """A column for each option: 1 where it was chosen, and NaN where none was."""
    made = trials.choice.where(trials.choice.ne(""))
    names = [name.removeprefix("responses.") for name in counts_of_responses(trials)]
    options = dict.fromkeys([*(name for name in names if made.eq(name).any()), *made.dropna()])
    taken = {name: made.eq(name).astype(float).where(made.notna()) for name in options}
    return pd.DataFrame(taken, trials.index)


def subjects_means(frame: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    """The means of columns within each subject, and then across subjects."""
    each = frame.groupby([*keys, "subject"], sort=False)[columns].mean()
    return each.groupby(keys, sort=False).mean().reset_index()


def choices(trials: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    """Each option's share of the choices made, and the share of trials with none."""
    keys, rows = ["group", *swept, "phase", "trial_type"], told_apart(trials[in_choices(trials)])
    taken = options_taken(rows).add_prefix("choice.")
    rows = rows.assign(**taken, no_choice=taken.isna().all(axis=1).astype(float))
    rows = rows.assign(trials=rows.groupby([*keys, "subject"]).trial.transform("size"))
    return subjects_means(rows, keys, ["trials", *taken, "no_choice", "rewards"])


def rates(sessions: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    """Responses a second over each phase and in its last session, and rewards an hour."""
    keys = ["group", *swept, "phase", "response"]
    sessions = blocks_joined(sessions, swept)
    each = sessions[sessions.duration_s > 0].groupby([*keys, "subject"], sort=False)
    counts = ["responses", "rewards", "duration_s"]
    whole, last = each[counts].sum(min_count=1), each[counts].last()
    by_subject = {
        "sessions": each.size(),
        "rate": whole.responses / whole.duration_s,
        "last_rate": last.responses / last.duration_s,
        "rewards_per_hour": 3600 * whole.rewards / whole.duration_s,
    }
    if "breakpoint" in sessions:
        by_subject["breakpoint"] = each.breakpoint.mean()
    return pd.DataFrame(by_subject).groupby(keys, sort=False).mean().reset_index()


def settled(sessions: pd.DataFrame, swept: list[str], side: Side | None = None) -> pd.DataFrame:
    """The later half of each phase's sessions, or those that a side picks by their times."""
    keys = ["group", *swept, "phase", "subject", "response"]
    if side is None:
        each = sessions.groupby(keys, sort=False)
        return sessions[each.cumcount() >= each.phase.transform("size") // 2]
    sessions = sessions[sessions.day.isin(side.day)] if side.day else sessions
    each = sessions.groupby(keys, sort=False)
    return each.head(side.first) if side.first else each.tail(side.last or len(sessions))


def matching_points(
    sessions: pd.DataFrame, swept: list[str], pair: list[str], side: Side | None = None
) -> pd.DataFrame:
    """Log10 ratios of the first response to the second, in the `settled` sessions of each phase.

    A subject for whom either has no responses or no rewards has no point.
    """
    keys = ["group", *swept, "phase", "subject"]
    late = settled(sessions, swept, side)
    first, second = (
        late[late.response == name].groupby(keys, sort=False)[["rewards", "responses"]].sum()
        for name in pair
    )
    ratios = first.where(first > 0).astype(float) / second.where(second > 0).astype(float)
    return ratios.dropna().apply(np.log10).reset_index()


def matching_lines(
    points: pd.DataFrame, swept: list[str]
) -> list[tuple[dict[str, object], pd.DataFrame, float, float]]:
    """Fits the matching law by least squares: whose line each is, its points, slope and bias.

    Each point of a sweep has its own, unless only the sweep varies the reward ratio.
    """

    def spans(line: pd.DataFrame) -> bool:
        conditions = line.groupby(["group", *swept, "phase"]).rewards.mean()
        return bool(conditions.max() - conditions.min() >= _LEAST_SPAN)

    keys = swept
    if not all(spans(line) for _, line in by(points, keys)):
        keys = [name for name in swept if name.partition(".")[0] == "agent"]
    lines = []
    for who, line in by(points, keys):
        slope, bias = np.polyfit(line.rewards, line.responses, 1) if spans(line) else [math.nan] * 2
        lines.append((who, line, float(slope), float(10**bias)))
    return lines


def concurrent_sessions(store: Store) -> tuple[pd.DataFrame, list[str]]:
    """The sessions in which two responses were both on interval schedules, and those two.

    On ratios and in choices the rewards follow the responses, which would pass for matching.
    With no protocol, records of two responses and no trials are taken to be of this kind.
    """
    sessions = store["sessions"]
    if not (protocol := store.record.protocol):
        pair = sessions.response.unique().tolist()
        return (sessions, pair) if len(pair) == 2 and store["trials"].empty else (sessions[:0], [])
    pairs = {
        (name, str(phase.name)): [*map(str, phase.schedules)]
        for name, group in protocol.groups.items()
        for phase in group.designs[0].conditioning.values()
        if len(phase.schedules) == len(phase.components) == 2
        and all(each.is_interval and not each.during for each in phase.components)
        and not group.yoked_to
    }
    pair = next(iter(pairs.values()), [])
    kept = {where for where, names in pairs.items() if set(names) == set(pair)}
    rows = [where in kept for where in zip(sessions.group, sessions.phase, strict=True)]
    return sessions[np.array(rows, bool)], pair
