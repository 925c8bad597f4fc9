"""Listening results."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import pandas as pd

from intertrial.agents.listening import Sound
from intertrial.analysis.figures.selection import first_few, first_subject, panels, within
from intertrial.analysis.report.answers import p_value
from intertrial.analysis.report.scales import on_one_scale
from intertrial.analysis.report.view import Picture, Section, View, cell, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.thresholds import (
    all_tasks,
    control_of,
    daily,
    hears_only_intervals,
    is_linear,
    learning_on,
    tested_tasks,
)
from intertrial.protocols.syntax.quantities import SECOND

_MOST_TYPES, _MOST_PEOPLE = 6, 8
_MOST_DRAWN = 24  # pairs of a person and a task that have their own figures
_MOST_FITS = 40
_FLAGS = {
    "few_reversals": "has no threshold.",
    "at_limit": "has a threshold, which the limit holds in.",
    "coarse_steps": "never reached its last step, so its threshold is rough.",
    "extrapolated": "has a fitted threshold outside the levels that were played.",
    "too_easy": "has no threshold, as every level was easier than the target.",
    "too_hard": "has no threshold, as the answers did not reach the target at any level.",
    "not_heard": "has no threshold, as the theory does not hear what differs in this task.",
    "no_levels": "has no threshold, as every level was 0.",
}


def _summary(store: Store) -> pd.DataFrame:
    chosen = store.record.measures.task
    return learning_on(store, [chosen] if chosen else tested_tasks(store))


def _sections(store: Store) -> Iterator[Section]:
    blocks, tested, control = store["blocks"], tested_tasks(store), control_of(store)
    units = dict(zip(blocks.task, blocks.unit, strict=True))
    if replay := store.record.kind == "replay":
        yield _beside_people(store, units)
    summary = learning_on(store, tested)
    table = _with_units(_test_first(summary) if control else summary, units, ["pre", "post"])
    linear = [f"`{task}`" for task in tested if is_linear(store, task)]
    means = "Means" if len(linear) == len(tested) else "Geometric means"
    lead = f"{means} over subjects, in a task's first phase (`pre`) and its last (`post`)."
    if len(linear) < len(tested) and "contrasts" in store:
        lead += " An answer's means are arithmetic, so they differ from these."
    notes = ["`unscored` subjects lack one, and are left out."] if "unscored" in table else []
    if 0 < len(linear) < len(tested):
        notes.append(f"On {' and '.join(linear)} they are plain means, and no logarithm is taken.")
    if "scored_by" in blocks and (blocks.scored_by == "fit").any():
        notes.append(
            f"Without a track, a threshold is where a fitted function is {_target(store)} right."
        )
    if control:
        scale = "thresholds" if len(linear) == len(tested) else "log thresholds"
        notes.append(
            f"The test is the group-by-time interaction against `{control}`, "
            f"in a 2 x 2 mixed ANOVA on {scale}. `learned` is more improvement, with p < .05."
        )
    else:
        table = table.dropna(axis=1, how="all")
        notes.append("No group is the control, so nothing is tested. Name one in `measures`.")
    for task, of_task in summary.groupby("task", sort=False):
        if of_task.pre.notna().any() and of_task.pre.equals(of_task.post):
            named = "this task" if len(tested) == 1 else f"`{task}`"
            notes.append(f"One phase holds {named}, so `pre` and `post` are the same blocks.")
    title = "The model's thresholds" if replay else "Thresholds"
    yield tabled(title, table, notes, store.swept)._replace(lead=[lead])
    if others := [task for task in all_tasks(store) if task not in tested and task in units]:
        practised = learning_on(store, others).rename(columns={"pre": "threshold"})
        practised = practised[["group", *store.swept, "task", "threshold"]].dropna()
        notes = ["One phase holds each of these, and a threshold is over all of that phase."]
        table = _with_units(practised, units, ["threshold"])
        yield tabled("Tasks that were only practised", table, notes, store.swept)
    yield from _fits(store)
    yield from _flags(blocks)


def _test_first(summary: pd.DataFrame) -> pd.DataFrame:
    """The table with what was found at its left, where a narrow page does not cut it off."""
    found = ["pre", "post", "learned", "p", "F", "df", "partial_eta_squared", "subjects"]
    found += ["unscored"] if summary.unscored.any() else []
    whose = list(summary)[: list(summary).index("task") + 1]
    return summary[[*whose, *found]].assign(p=summary.p.map(p_value))


def _target(store: Store) -> str:
    return f"{float(100 * store.record.measures.psychometric.target):.3g}%"


def _fits(store: Store) -> Iterator[Section]:
    """Each imported person's fitted blocks, with what says how far to trust them."""
    blocks = store["blocks"]
    if store.record.kind != "import" or "fit_p" not in blocks:
        return
    if len(fitted := blocks[blocks.threshold_low.notna()]):
        keys = [key for key in ("group", "subject", "task", "day") if fitted[key].nunique() > 1]
        numbers = [
            "threshold",
            "threshold_low",
            "threshold_high",
            "bias",
            "unit",
            "lapse_rate",
            "fit_p",
        ]
        table = fitted[[*keys, "block", *numbers]].dropna(axis=1, how="all").head(_MOST_FITS)
        table = table.rename(columns={"threshold_low": "low", "threshold_high": "high"})
        notes = ["`low` and `high` bound the threshold's 95% interval."]
        if "bias" in table:
            notes.append(
                "The threshold is measured from `bias`, the level that seems equal to the standard."
            )
        if tested := fitted.fit_p.count():
            poor = (fitted.fit_p < 0.05).sum()
            notes.append(
                f"`fit_p` is under .05, a poor fit, in {poor} of {tested}. Chance gives 1 in 20."
            )
        if len(fitted) > _MOST_FITS:
            notes.append(f"These are the first {_MOST_FITS} of {len(fitted)}. All are in `blocks`.")
        yield tabled("Fitted blocks", table, notes)


def _beside_people(store: Store, units: dict[str, str]) -> Section:
    columns: dict[str, pd.Series] = {}
    for column, whose in (("observed", "people"), ("correct", "model")):
        days = daily(store, store["psychometric"], column).groupby(["task", "day"])
        columns |= {"subjects": days.size(), f"{whose} right": days.right.mean()}
        medians = days.threshold.median()
        columns[f"{whose} threshold"] = medians.map(
            lambda value: "too easy" if value == 0 else cell(value, never="too hard")
        )
    thresholds = ["people threshold", "model threshold"]
    table = pd.DataFrame(columns)[["subjects", "people right", "model right", *thresholds]]
    unheard = store["blocks"].task[store["blocks"].flag == "not_heard"]
    table.loc[table.index.isin(unheard, level="task"), "model threshold"] = "not heard"
    notes = [
        "The model had each person's own levels. Shares right are means over subjects.",
        f"Thresholds are medians of the {_target(store)} point of a fit to each subject's day, for "
        "people and model alike. A day whose levels miss it ranks as too easy or too hard.",
    ]
    return tabled("Beside the people", _with_units(table.reset_index(), units, thresholds), notes)


def _with_units(table: pd.DataFrame, units: dict[str, str], columns: list[str]) -> pd.DataFrame:
    unit = table.task.map(units)
    if unit.nunique() == 1:
        return table.rename(columns={name: f"{name} ({unit.dropna().iloc[0]})" for name in columns})
    table = table.copy()
    table.insert(list(table).index(columns[-1]) + 1, "unit", unit)
    return table


def _flags(blocks: pd.DataFrame) -> Iterator[Section]:
    doubtful = blocks[blocks.flag.notna()]
    limited = "at_limit" in doubtful and doubtful.at_limit.notna().any()
    keys = ["task", "flag", "at_limit"] if limited else ["task", "flag"]
    flagged = doubtful.groupby(keys, dropna=False).size()
    if len(flagged):
        table = flagged.rename("blocks").reset_index()
        table["of"] = table.task.map(blocks.task.value_counts())
        notes = [f"`{flag}` {note}" for flag, note in _FLAGS.items() if flag in set(table.flag)]
        if limited:
            notes.append("The floor is the staircase's `min`, and the ceiling its `max`.")
        yield tabled("Flagged blocks", table, notes)


def _pictures(store: Store, _: Path | None) -> Iterator[Picture]:

    tasks = list(store["blocks"].task.unique()[:_MOST_TYPES])
    if store.record.kind == "replay":
        yield from _overlays(store, tasks)
    else:
        yield from _thresholds(store, tasks)
    if hears_only_intervals(store) and store.record.protocol:
        caption = "What the model hears in each standard, without noise."
        yield Picture("representation", caption, partial(_standards, store))
    if "states" in store:
        yield from _stores(store)


def with_stores_of(listeners: Store, view: View) -> View:
    """The view, with the stores of these listeners, for results that did not log them."""
    return view._replace(
        pictures=lambda store, data: chain(view.pictures(store, data), _stores(listeners))
    )


def _stores(store: Store) -> list[Picture]:
    """A figure for each group whose first listener holds anything in practice."""
    from intertrial.analysis.figures import listening

    at = ", at the sweep's first point" if store.record.raw.get("over") else ""
    caption, pictures = f"One listener's three stores through a day{at}.", []
    for number, group in enumerate(store["subjects"].group.unique()[:_MOST_TYPES], 1):
        where = {"group": group}
        if listening.days_of_practice(first_subject(store, "states", where)[1]):
            draw = partial(listening.stores, store, where=where)
            pictures.append(Picture(f"stores-{number}", caption, draw))
    return on_one_scale(pictures)


def _thresholds(store: Store, tasks: list[str]) -> Iterator[Picture]:
    from intertrial.analysis.figures import listening
    from intertrial.analysis.figures.psychometric import psychometric

    scored = set(store["blocks"].dropna(subset="threshold").task)
    for number, (task, where) in enumerate(product(tasks, panels(store)), 1):
        if task not in scored and scored:  # The table of flags says why it has none.
            continue
        means = "means" if is_linear(store, task) else "geometric means"
        caption = f"Thresholds on {task}{within(where)}: {means} of those scored each day."
        caption += " Three or more have a 95% interval."
        draw = partial(listening.thresholds, store, where=where, task=task)
        yield Picture(f"thresholds-{number}", caption, draw)
    blocks, keys = store["blocks"], ["task", "group", *store.swept]
    fitted = blocks[blocks.scored_by == "fit"] if "scored_by" in blocks else blocks[:0]
    if store.record.kind == "import" and "psychometric" in store:
        yield from _each_person(store)
        fitted = fitted[:0]  # People's differences would flatten a pooled function.
    for number, where in enumerate(fitted[keys].drop_duplicates().to_dict("records"), 1):
        if number <= _MOST_PEOPLE:
            task = where.pop("task")
            caption = f"The psychometric function on {task}{within(where)}, with subjects pooled."
            draw = partial(psychometric, store, where=where, task=task)
            yield Picture(f"psychometric-{number}", caption, draw)
    if "scored_by" not in blocks or list(blocks.scored_by[:1]) != ["fit"]:
        draw = partial(listening.staircase, store)
        yield Picture("staircase", "The first subject's first block.", draw)


def _each_person(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures.listening import thresholds
    from intertrial.analysis.figures.psychometric import psychometric

    days = store["blocks"].groupby(["group", "subject", "task"], sort=False).day.nunique()
    for number, ((group, subject, task), count) in enumerate(days.head(_MOST_DRAWN).items(), 1):
        chosen = {"where": {"group": group, "subject": subject}, "task": task}
        caption = f"The psychometric function of {subject} on {task}, fitted to a day's trials."
        if number == _MOST_DRAWN < len(days):
            caption += f" `plots.psychometric` draws the other {len(days) - number}."
        yield Picture(
            f"person-{number}-psychometric", caption, partial(psychometric, store, **chosen)
        )
        if count > 1 and len(store["subjects"]) > 1:
            caption = f"The thresholds of {subject} on {task}, with 95% intervals."
            yield Picture(
                f"person-{number}-thresholds", caption, partial(thresholds, store, **chosen)
            )


def _overlays(store: Store, tasks: list[str]) -> Iterator[Picture]:
    from intertrial.analysis.figures.psychometric import beside_people, psychometric

    for number, task in enumerate(tasks, 1):
        caption = f"Psychometric functions on {task}, with everyone's trials pooled."
        yield Picture(f"psychometric-{number}", caption, partial(psychometric, store, task=task))
        caption = f"Learning on {task}: median thresholds, over single subjects."
        yield Picture(f"thresholds-{number}", caption, partial(beside_people, store, task=task))
        caption = f"Learning on {task}: the mean share right, over single subjects."
        draw = partial(beside_people, store, task=task, measure="right")
        yield Picture(f"right-{number}", caption, draw)
    people = first_few(store, _MOST_PEOPLE) if len(store["subjects"]) > 1 else []
    for number, who in enumerate(people, 1):
        for name, figure, what in (
            ("psychometric", psychometric, "psychometric functions"),
            ("thresholds", beside_people, "thresholds"),
        ):
            caption = f"The {what} of {who['subject']}, and of the model at the same trials."
            yield Picture(f"person-{number}-{name}", caption, partial(figure, store, where=who))


def _standards(store: Store, ax: Any) -> Any:
    from intertrial.agents.listener import hearing
    from intertrial.analysis.figures import listening

    names: dict[Sound, dict[str, None]] = {}
    for design in store.record.protocol.designs if store.record.protocol else ():
        for name, task in design.named_tasks.items():
            names.setdefault(Sound(task.interval / SECOND, task.frequency), {})[name] = None
    terms = {
        f"{' and '.join(tasks)} ({sound.interval * 1000:g} ms)": pd.Series(
            hearing.heard(sound), hearing.INTERVALS_MS
        )
        for sound, tasks in names.items()
    }
    return listening.representations(terms, ax)


VIEW = View(_summary, _sections, _pictures)
