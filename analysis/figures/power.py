"""Chances against the size of the sample."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from intertrial.analysis.figures import style
from intertrial.analysis.figures.selection import one_of
from intertrial.analysis.store import Store


def power(store: Store, ax: Axes | None = None, *, name: str | None = None) -> Axes:
    """The chance that one contrast is shown, by default the first."""
    rows = store["power"]
    rows = rows[rows.contrast == one_of("name", name, rows.contrast.unique().tolist())]
    ax = style.axes(ax, "Subjects a group", "Power")
    return _curves(ax, rows, "power", ["agent", *store.swept])


def separation(store: Store, ax: Axes | None = None) -> Axes:
    """The chance that each design's verdicts pick the true theory."""
    ax = style.axes(ax, "Subjects a group", "Chance of picking the true theory")
    return _curves(ax, store["designs"], "separation", store.swept)


def _curves(ax: Axes, rows: pd.DataFrame, column: str, keys: list[str]) -> Axes:
    if rows[column].isna().all():
        return style.nothing(ax, "No experiment has a verdict")
    entries = []
    for index, (label, curve) in enumerate(style.series(ax, rows, keys)):
        ax.vlines(curve.subjects, curve.low, curve.high, color=style.colour(index), linewidth=1)
        # Marks are hollow, and of three sizes, so that equal chances hide none.
        look = style.point_style(index, fillstyle="none", markersize=5 + 3 * (index % 3))
        (line,) = ax.plot(curve.subjects, curve[column], **look)
        entries.append((line, label))
    ax.axhline(0.8, color=style.GREY, linestyle=":", linewidth=1, zorder=0)
    ax.set(ylim=(-0.02, 1.02), xticks=rows.subjects.unique()[:15])
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return style.legend(ax, entries)
