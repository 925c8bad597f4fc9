"""The listener: tracks, thresholds, what it hears and what it holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from intertrial.analysis.figures import style
from intertrial.analysis.figures.psychometric import (
    Overlay,
    beside_people,
    draw_days,
    draw_overlay,
    level_label,
)
from intertrial.analysis.figures.selection import Where, first_subject, one_of, rows
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.thresholds import (
    detects,
    fitted_days,
    hears_only_intervals,
    is_linear,
    mean_days,
    shown_task,
)
from intertrial.protocols.errors import InputError

_DAY_S = 86_400
_STORES: dict[str, dict[str, Any]] = {
    "volatile": {"linestyle": "-", "linewidth": 1, "marker": "o", "fillstyle": "none"},
    "transferring": {"linestyle": ":", "linewidth": 1.8, "marker": "d", "fillstyle": "none"},
    "consolidated": {"linestyle": "--", "linewidth": 2.4, "marker": "s"},
}
_AFTER_PRACTICE_S = 1800


def _look_of(store: Store, who: "Mapping[str, Any] | pd.Series") -> int:
    """The number of the look that this subject's cohort has in every figure."""
    return style.looks(store).cohort({key: who[key] for key in ("group", *store.swept)})


def staircase(store: Store, ax: Axes | None = None, *, where: Where = None, block: int = 1) -> Axes:
    """One block's track, with its answers and its threshold."""
    who, blocks = first_subject(store, "blocks", where)
    trials = first_subject(store, "trials", where)[1]
    if blocks.empty:
        return style.nothing(style.axes(ax, "Trial", "Difference"), "No blocks")
    if block not in blocks.block.to_numpy():
        raise InputError("block", f"this subject has blocks 1 to {len(blocks)}.")
    scored, trials = blocks[blocks.block == block].iloc[0], trials[trials.block == block]
    ax = style.axes(ax, "Trial of the block", level_label(store, scored.task, scored.unit))
    style.title(ax, who, f"block {block}, {style.literal(scored.task)}")
    numbers = np.arange(1, len(trials) + 1)
    ax.step(numbers, trials.delta, where="mid", color="#bbbbbb", linewidth=1)
    entries: style.Entries = []
    answers = ("right", "o", style.colour(_look_of(store, who))), ("wrong", "x", "black")
    for index, (name, marker, colour) in enumerate(answers):
        chosen = (trials.correct != index).to_numpy()
        (marks,) = ax.plot(numbers[chosen], trials.delta[chosen], marker, color=colour, ms=4)
        entries.append((marks, name))
    if pd.notna(scored.threshold):
        flag = f" ({scored.flag})" if pd.notna(scored.flag) else ""
        line = ax.axhline(scored.threshold, color="black", linestyle="--", linewidth=1)
        entries.append(
            (line, f"threshold {scored.threshold:.3g} {style.literal(scored.unit)}{flag}")
        )
    else:
        why = "too few reversals to score" if scored.flag == "few_reversals" else scored.flag
        ax.set_xlabel(f"{ax.get_xlabel()} ({why})")
    if trials.delta.min() > 0 and not detects(store, scored.task):
        style.log_scale(ax, "y")
    return style.legend(ax, entries)


def thresholds(
    store: Store,
    ax: Axes | None = None,
    *,
    where: Where = None,
    task: str | None = None,
    overlay: Overlay = None,
) -> Axes:
    """Each cohort's mean by day with its 95% interval, over up to 12 of its subjects drawn faintly.

    A lone subject's interval is that of the day's fit, or else over the day's tracks. A replay
    shows the people and the model. `overlay` names more tables of `day` and `threshold` to draw.
    """
    if store.record.kind == "replay":
        return beside_people(store, ax, where=where, task=task, overlay=overlay)
    blocks = rows(store, "blocks", where)
    known = store["blocks"].task.unique().tolist()
    task = shown_task(store) if task is None else one_of("task", task, known, "task")
    blocks = blocks[blocks.task == task]
    unit = blocks.unit.iloc[0] if len(blocks) else "ms"
    ax = style.axes(ax, "Day", f"Threshold on {style.literal(task)} ({style.literal(unit)})")
    style.title(ax, where or {})
    if unit == "Hz" and hears_only_intervals(store):
        ax.set_title("The model cannot hear frequency", fontsize=10, loc="left")
    keys, linear, looks = ["group", *store.swept], is_linear(store, task), style.looks(store)
    alone = len(blocks[[*keys, "subject"]].drop_duplicates()) == 1
    entries: style.Entries = []
    if (
        alone
        and "scored_by" in blocks
        and set(blocks.scored_by) == {"fit"}
        and "not_heard" not in set(blocks.flag)
    ):
        levels = rows(store, "psychometric", where)
        days = fitted_days(store, levels[levels.task == task])
        if days.threshold.notna().any():
            look = _look_of(store, blocks.iloc[0])
            entries.append((draw_days(ax, days, look), "fitted, with 95% interval"))
    elif len(scored := blocks[blocks.threshold.notna()]):
        cohorts = looks.series(ax, scored, keys)
        for place, (index, label, cohort) in enumerate(cohorts):
            each = cohort.set_index("day").threshold
            if alone:
                ax.plot(each.index, each, ".", color=style.colour(index), alpha=0.3)
            else:
                scaled = cohort.threshold if linear else np.log(cohort.threshold)
                each = scaled.groupby([cohort.day, cohort.subject]).mean()
                each = each if linear else np.exp(each)
                singles = each.unstack().iloc[:, : style.MOST_SUBJECTS]
                ax.plot(
                    singles.index, singles, color=style.colour(index), alpha=0.13, linewidth=0.7
                )
            shift = 0.05 * (place - (len(cohorts) - 1) / 2)  # so that no interval hides another
            line = draw_days(ax, mean_days(each, linear), index, shift)
            if not label and not where and len(looks.cohorts) > 1:  # Only this group had the task.
                label = style.label({"group": cohort.group.iloc[0]})
            entries.append((line, label or ("observed" if overlay else "")))
    if not entries:
        return style.nothing(ax, "No block has a threshold")
    entries += draw_overlay(ax, overlay, len(looks.cohorts))
    ax.update_datalim([(blocks.day.min(), 1), (blocks.day.max(), 1)], updatey=False)
    style.whole_ticks(ax.xaxis)
    if not linear:
        style.log_scale(ax, "y")
    return style.legend(ax, entries)


def representations(terms: Mapping[str, pd.Series], ax: Axes | None) -> Axes:
    ax = style.axes(ax, "Interval that the term detects (ms)", "Strength (one pip's onset = 1)")
    entries: style.Entries = []
    for index, (name, strengths) in enumerate(terms.items()):
        # Colours stand for groups, which hear alike.
        dashes, shade = style.DASHES[index % len(style.DASHES)], ("black", "#888888")[index % 2]
        look = style.point_style(index, color=shade, linestyle=dashes, markersize=4)
        entries.append((ax.plot(strengths.index, strengths, **look)[0], style.literal(name)))
    style.log_scale(ax, "x")
    return style.legend(ax, entries)


def days_of_practice(states: pd.DataFrame) -> list[int]:
    """The days on which one listener's trials put anything in its volatile store."""
    in_practice = states.trial.notna() & (states.variable == "volatile") & (states.value > 0)
    return [int(day) + 1 for day in (states.time_s[in_practice] // _DAY_S).unique()]


def stores(
    store: Store, ax: Axes | None = None, *, where: Where = None, day: int | None = None
) -> Axes:
    """One listener's three stores through a day, by default its second of practice.

    Needs the states log. The events log adds marks for transfer and recall.
    """
    who, states = first_subject(store, "states", where)
    ax = style.axes(ax, "Time from the day's start (min)", "Effective observations held")
    held = states[states.variable.isin(_STORES)]
    if day is None:
        day = max(days_of_practice(states)[:2], default=1)
    style.title(ax, who, f"day {day}")
    held = held[(held.time_s > (day - 1) * _DAY_S) & (held.time_s <= day * _DAY_S)]
    if held.trial.isna().all():
        return style.nothing(ax, "No stores were logged in practice that day")
    start = (day - 1) * _DAY_S
    end = min(held.time_s[held.trial.notna()].max() + _AFTER_PRACTICE_S, day * _DAY_S)
    # A sample lists every store and cue once, and two samples may share a time.
    sample = np.arange(len(held)) // len(held.drop_duplicates(["variable", "cue"]))
    totals = held.groupby([sample, "variable"]).value.sum().unstack()
    minutes = (held.time_s.groupby(sample).first() - start) / 60
    shown, edge = minutes <= (end - start) / 60, (end - start) / 60
    entries: style.Entries = []
    colour = style.colour(_look_of(store, who))
    for name, look in _STORES.items():
        (line,) = ax.plot(minutes[shown], totals[name][shown], color=colour, markevery=[], **look)
        entries.append((line, name))
        if minutes.iloc[-1] == _DAY_S / 60:
            ax.plot(1.06 * edge, totals[name].iloc[-1], color=colour, clip_on=False, **look)
    if minutes.iloc[-1] == _DAY_S / 60:
        ax.set_xticks([tick for tick in ax.get_xticks() if 0 <= tick < 0.95 * edge])
        at, frame = (1.06 * edge, 0), ("data", "axes fraction")
        ax.annotate(
            "after\nsleep", at, (0, -6), frame, "offset points", ha="center", va="top", size=9
        )
    if "events" in store:
        events = first_subject(store, "events", where)[1]
        events = events[events.time_s.between(start, end)]
        for event, marker, height in (("transfer", "v", 0.98), ("recall", "x", 0.93)):
            times = (events.time_s[events.event == event] - start) / 60
            if len(times):
                edge_on = ax.get_xaxis_transform()
                (marks,) = ax.plot(
                    times, [height] * len(times), marker, color="black", transform=edge_on
                )
                entries.append((marks, event))
    ax.set(xlim=(0, 1.1 * edge), ylim=(None, 1.1 * ax.get_ylim()[1]))
    return style.legend(ax, entries)
