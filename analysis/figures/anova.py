"""An ANOVA's cells: each group's means, over every subject's own line."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from intertrial.analysis.anova.effects import Analysis, Who, analysed
from intertrial.analysis.anova.layout import Cell, levels_in
from intertrial.analysis.contrasts.measures import MEASURES
from intertrial.analysis.figures import style
from intertrial.analysis.figures.selection import Where, one_of, rows
from intertrial.analysis.store import Store
from intertrial.arrays import Floats
from intertrial.protocols.errors import InputError

_LEVELS = ("threshold", "threshold_low", "threshold_high")  # In decibels, their 0 is arbitrary.
_MOST_DRAWN_SINGLY = 200  # Past this, lines become one image, to keep the file small.


def anova(
    store: Store, ax: Axes | None = None, *, name: str | None = None, where: Where = None
) -> Axes:
    """One ANOVA's cells, by default the first's. In a sweep, at the first point `where` admits."""
    every = analysed(store.questions, rows(store, "cells", where), store.swept)
    name = one_of("name", name, list(store.questions.anovas))
    for point, analysis in every:
        if analysis.name == name:
            return draw_analysis(analysis, ax, point)
    raise InputError("where", f"no subject of this ANOVA has all of {where}.")


def draw_analysis(
    analysis: Analysis, ax: Axes | None = None, point: Mapping[str, Any] = {}
) -> Axes:
    """Days go across, or else the last factor. The other factors' levels make the series."""
    factors = [*analysis.between, *analysis.within]
    across = factors.index("day") if "day" in factors else len(factors) - 1
    unit = entry.unit if (entry := MEASURES.get(analysis.measure)) else ""
    labels = [(text.replace("_", " ").capitalize()) for text in (factors[across], analysis.measure)]
    ax = style.axes(ax, style.literal(labels[0]), style.literal(labels[1] + unit))
    style.title(ax, point, style.literal(analysis.name))
    series: defaultdict[Cell, defaultdict[Who, dict[Any, float]]]
    series, cells = defaultdict(lambda: defaultdict(dict)), []
    for who, values in analysis.values.items():
        for within, value in values.items():
            cells.append(cell := (*analysis.levels[who], *within))
            series[cell[:across] + cell[across + 1 :]][who][cell[across]] = value
    if not cells:
        return style.nothing(ax, "This ANOVA picks no rows")
    levels, entries = levels_in(factors, cells)[across], []
    if factors[across] == "day":
        x = np.array(levels, float)
        style.whole_ticks(ax.xaxis)
    else:
        x = np.arange(len(levels), dtype=float)
        ax.set_xticks(x, [textwrap.fill(style.literal(level), 16) for level in levels])
        ax.set_xlim(-0.5, len(levels) - 0.5)
    count = min(len(series), style.MOST_SERIES)
    for index, (cell, subjects) in enumerate(islice(series.items(), count)):
        y = np.array([[line.get(level, np.nan) for level in levels] for line in subjects.values()])
        shifted = x + (0.2 if analysis.within else 0.5) * (index - (count - 1) / 2) / count
        _draw_subjects(ax, shifted, y, index, joined=bool(analysis.within))
        means, errors = _means(y[[who not in analysis.left_out for who in subjects]])
        look = style.point_style(index, linewidth=2, markersize=6, capsize=2, zorder=3)
        mark = ax.errorbar(shifted, means, errors, **look).lines[0]
        entries.append((mark, ", ".join(map(style.literal, cell))))
    if count < len(series):
        ax.set_title(f"The first {count} of {len(series)} series", fontsize=9, loc="right")
    if analysis.measure not in _LEVELS:
        style.hold_zero(ax)
    return style.legend(ax, [*entries, *style.never_entry(ax, "never got there")])


def _draw_subjects(ax: Axes, x: Floats, y: Floats, index: int, joined: bool) -> None:
    # The golden ratio spreads points evenly, whatever their number.
    spread = ((0.5 + 0.618 * np.arange(len(y))) % 1 - 0.5) * (0 if joined else 0.15)
    places = x + spread[:, None]
    if (never := np.isinf(y)).any():
        style.mark_never(ax, places[never], 0.98, index)
    gaps, many = np.full((len(y), 1), np.nan), len(y) > _MOST_DRAWN_SINGLY
    ax.plot(
        np.hstack([places, gaps]).ravel(),
        np.hstack([np.where(never, np.nan, y), gaps]).ravel(),
        **style.point_style(index, linewidth=0.6, markersize=2 if joined else 3),
        alpha=0.1 if many else 0.4,
        rasterized=many,
    )


def _means(y: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard error. One in which someone never got there has neither."""
    means, errors = np.full((2, y.shape[1]), np.nan)
    for index, column in enumerate(y.T):
        if len(known := column[~np.isnan(column)]) and np.isfinite(known).all():
            means[index] = known.mean()
            errors[index] = known.std(ddof=1) / np.sqrt(len(known)) if known[1:].size else np.nan
    return means, errors
