"""A contrast: every subject's point on each side."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from intertrial.analysis.contrasts.answers import Answer, answered
from intertrial.analysis.contrasts.verdicts import Sample
from intertrial.analysis.figures import style
from intertrial.analysis.figures.picked import measure_words, role_of
from intertrial.analysis.figures.selection import Where, one_of, rows
from intertrial.analysis.store import Store
from intertrial.arrays import Floats
from intertrial.protocols.contrasts import Side

Look = dict[str, Any]
_NEVER = "never got there"
_MOST_POINTS = 24
_MOST_DRAWN_SINGLY = 500  # Past this, points become one image, to keep the file small.
_MOST_PAIRS = 40


def contrast(
    store: Store, ax: Axes | None = None, *, name: str | None = None, where: Where = None
) -> Axes:
    """One contrast, by default the first, at each point of a sweep. `where` picks swept values."""
    sides = rows(store, "sides", where)
    answers = list(answered(store.questions, sides, store.swept))
    name = one_of("name", name, list(dict.fromkeys(answer.name for _, answer in answers)))
    points = [(style.label(point), answer) for point, answer in answers if answer.name == name]
    return draw_answers(points[:_MOST_POINTS], ax, style.looks(store))


def _side_looks(answers: Sequence[Answer], looks: style.Looks | None) -> dict[str, Look]:
    """Each side's look, by its label: that of its group and its trial type, where it has one."""
    groups, protocol = list(answers[0].questions.masters), answers[0].questions.protocol
    looks = (looks or style.looks_of(protocol))._replace(cohorts=[{"group": g} for g in groups])
    design = protocol.designs[0] if protocol else None
    sides = {label: a.contrast.sides[key] for a in answers for key, label in a.labels.items()}
    roles = {label: role_of(design, side) or side.response for label, side in sides.items()}
    kinds = looks.kinds(roles.values()) if len(set(roles.values())) > 1 else {}
    by_label = {}
    for label, side in sides.items():
        group, *others = side.group or groups
        by_label[label] = looks.of(looks.cohort({"group": group}), kinds.get(roles[label]))
        by_label[label] |= {"color": style.GREY} if others or side.factors else {}
    distinct = {(look["color"], look["marker"]) for look in by_label.values()}
    if len(answers) > 1 and len(distinct) < len(by_label):  # Only its look tells a side apart.
        return {label: style.point_style(index) for index, label in enumerate(by_label)}
    return by_label


def groups_compared(store: Store, first: Answer) -> dict[str, tuple[Answer, str]]:
    """Each group that any contrast reads as `first` does its own, with that answer and side."""

    def reading(side: Side) -> dict[str, Any] | None:
        return side.picks | {"group": ()} if len(side.group) == 1 else None

    wanted, *others = map(reading, first.contrast.sides.values())
    if wanted is None or any(other != wanted for other in others):
        return {}
    read = {
        side.group[0]: (answer, label)
        for _, answer in answered(store.questions, store["sides"], store.swept)
        for label, side in answer.contrast.sides.items()
        if reading(side) == wanted
    }
    return {group: read[group] for group in store.questions.masters if group in read}


def draw_groups(
    store: Store, groups: Mapping[str, tuple[Answer, str]], ax: Axes | None = None
) -> Axes:
    """Every subject's point in each of the `groups_compared`."""
    ax, looks = style.axes(ax, "", ""), style.looks(store)
    is_ranked = any(answer.comparison.ranked for answer, _ in groups.values())
    for place, (group, (answer, side)) in enumerate(groups.items()):
        look = looks.of(looks.cohort({"group": group}))
        _draw_side(ax, place, 0.8, answer.samples[side], look, is_ranked)
    _name_sides(ax, range(len(groups)), list(map(style.literal, groups)))
    ax.set_xlim(-0.5, len(groups) - 0.5)
    _scale(ax, answer)
    style.name_y(ax, _measure_name(answer))
    return style.legend(ax, style.never_entry(ax, _NEVER))


def _measure_name(answer: Answer) -> str:
    is_correlation = any(side.against for side in answer.contrast.sides.values())
    return answer.axis_label if is_correlation else measure_words(answer)


def draw_answers(
    answers: Sequence[tuple[str, Answer]], ax: Axes | None = None, looks: style.Looks | None = None
) -> Axes:
    """Draw answers side by side. `looks` are by default those of their protocol."""
    first, ax = answers[0][1], style.axes(ax, "", "")
    style.name_y(ax, ", or ".join(dict.fromkeys(_measure_name(answer) for _, answer in answers)))
    by_label = _side_looks([answer for _, answer in answers], looks)
    labels = list(by_label)
    most_sides = max(len(answer.labels) for _, answer in answers)
    step = 0.8 / most_sides
    offsets = step * (np.arange(most_sides) - (most_sides - 1) / 2)
    marks: dict[str, Artist] = {}
    for place, (_, answer) in enumerate(answers):
        drawn = []
        for index, (side, label) in enumerate(answer.labels.items()):
            sample, middle = answer.samples.get(side, {}), place + offsets[index]
            x, values, marks[label] = _draw_side(
                ax, middle, step, sample, by_label[label], answer.comparison.ranked
            )
            drawn.append((x, values))
        counts = {len(values) for _, values in drawn} | {answer.comparison.n_more}
        all_paired = answer.comparison.paired and len(counts) == 1
        if all_paired and len(answers) == 1 and counts.pop() <= _MOST_PAIRS:
            ax.plot(*np.transpose(drawn, (1, 0, 2)), color="#cccccc", linewidth=0.6, zorder=1)
    ax.set_xlim(-0.5, len(answers) - 0.5)
    _scale(ax, first)
    if not any(len(sample) for _, answer in answers for sample in answer.samples.values()):
        style.nothing(ax, "This contrast picks no rows")
    entries = [(mark, style.literal(label)) for label, mark in marks.items()]
    if len(answers) == 1 and not answers[0][0]:
        _name_sides(ax, offsets, list(map(style.literal, labels)))
        title = f"{first.name}: {first.comparison.verdict or 'no verdict'}"
        ax.set_title(style.literal(title), loc="left", size=10, wrap=True)
        entries = []
    else:
        _label_points(ax, answers)
    entries += style.never_entry(ax, _NEVER)
    return style.legend(ax, entries, above=bool(answers[0][0]))


def _draw_side(
    ax: Axes, middle: float, width: float, sample: Sample, look: Look, is_ranked: bool
) -> tuple[Floats, Floats, Artist]:
    """Draw a side's points, and a bar at their mean or median. Returns where they lie."""
    values = np.fromiter(sample.values(), float)
    # The golden ratio spreads points evenly, whatever their number.
    x = middle + 0.45 * width * ((0.5 + 0.618 * np.arange(len(values))) % 1 - 0.5)
    if (never := np.isinf(values)).any():
        style.mark_never(ax, x[never], 0.98, 0)
        ax.lines[-1].set_color(look["color"])
        ax.set_ymargin(0.12)
    many = len(values) > _MOST_DRAWN_SINGLY
    look = look | {"linestyle": "none", "markersize": 3.5, "rasterized": many}
    (marks,) = ax.plot(x[~never], values[~never], alpha=0.15 if many else 0.7, **look)
    if len(values) and np.isfinite(centre := (np.median if is_ranked else np.mean)(values)):
        ax.hlines(centre, middle - 0.35 * width, middle + 0.35 * width, color="black", zorder=4)
    return x, values, marks


def _scale(ax: Axes, answer: Answer) -> None:
    if not answer.unit.casefold().startswith("db"):  # Their zero is arbitrary.
        style.hold_zero(ax, share=answer.measure in style.SHARES)


def _name_sides(ax: Axes, places: Iterable[float], labels: list[str]) -> None:
    width = max((style.room(ax) - 10) // len(labels), 6)
    broken = [x.replace("_", "_ ") if len(x) > width else x for x in labels]
    texts = [textwrap.fill(x, width, break_long_words=False).replace("_ ", "_") for x in broken]
    longest = max(len(line) for text in texts for line in text.split("\n"))
    if longest > 1.5 * width:
        ax.set_xticks(list(places), labels, size=9, rotation=30, ha="right", rotation_mode="anchor")
    else:
        ax.set_xticks(list(places), texts, size=10 if longest <= width else 8)


def _label_points(ax: Axes, answers: Sequence[tuple[str, Answer]]) -> None:
    crowded = len(answers) > 8
    texts = [
        textwrap.fill(style.literal(label), 60 if crowded else 18)
        + (": " if crowded else "\n")
        + (answer.comparison.verdict or "no verdict")
        for label, answer in answers
    ]
    angle, side = (40, "right") if crowded else (0, "center")
    ax.set_xticks(
        range(len(answers)), texts, size=9, rotation=angle, ha=side, rotation_mode="anchor"
    )
    for text, (_, answer) in zip(ax.get_xticklabels(), answers, strict=True):
        text.set_fontweight("bold" if answer.comparison.verdict == "shown" else "normal")
    for place in range(1, len(answers), 2):
        ax.axvspan(place - 0.5, place + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
