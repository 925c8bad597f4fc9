"""The grid of theories: a cell for each theory and contrast."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from intertrial.analysis.figures import style
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.grid import grid_cells, short_names
from intertrial.arrays import Integers
from intertrial.protocols.errors import InputError

# Each verdict has a shape as well as a colour.
_MARKS = {
    "shown": ("o", style.colour(0), 34),
    "reversed": ("v", style.colour(1), 30),
    "absent": ("_", style.GREY, 22),
    "silent": (".", style.GREY, 6),
    "failed": ("x", "black", 22),
}
_SHADES = ListedColormap(np.linspace((1, 1, 1), (0.6, 0.8, 0.94), 20))
_MOST_CONTRASTS, _FEW_THEORIES = 200, 3
_ROW, _COLUMN, _LETTER = 0.17, 0.36, 0.062  # inches


def verdicts(store: Store, ax: Axes | None = None) -> Axes:
    """What `compare` found: a row for each contrast, by topic, and a column for each theory.

    With draws, a cell is shaded by the share that show the effect.
    """
    if store.record.kind != "compare":
        raise InputError("results", "this figure needs the results of `compare`.")
    return draw_grid(grid_cells(store), ax, resize=ax is None)


def draw_grid(cells: pd.DataFrame, ax: Axes | None, resize: bool = True) -> Axes:
    ax = style.axes(ax, "", "")
    cells = cells[cells.verdict.isin(_MARKS)]
    if cells.empty:
        return style.nothing(ax, "No theory answered")
    if (count := cells.label.nunique()) > _MOST_CONTRASTS:
        ax.set_title(f"The first {_MOST_CONTRASTS} of {count} contrasts", loc="right", size=9)
        cells = cells[pd.factorize(cells.label)[0] < _MOST_CONTRASTS]
    x, agents = pd.factorize(cells.agent)
    y, rows, headings = _rows(cells)
    shares = np.full((len(rows), len(agents)), np.nan)
    shares[y] = 0
    shares[y, x] = cells.get("share_shown", 0)
    ax.pcolormesh(shares, cmap=_SHADES, vmin=0, vmax=1, edgecolors="#e8e8e8", linewidth=0.3)
    entries = []
    for verdict, (marker, colour, size) in _MARKS.items():
        given = (cells.verdict == verdict).to_numpy()
        if verdict == "failed" and not given.any():
            continue
        ax.scatter(x[given] + 0.5, y[given] + 0.5, size, colour, marker=marker)
        entries.append((Line2D([], [], color=colour, marker=marker, linestyle=""), verdict))
    names = [style.literal(agent) for agent in agents]
    ax.set_xticks(np.arange(len(agents)) + 0.5, names, rotation=90, fontsize=8)
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows, fontsize=8)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    _mark_topics(ax, headings, list(agents))
    ax.set(xlim=(0, len(agents)), ylim=(len(rows), 0))
    ax.spines[:].set_visible(False)
    if resize and isinstance(ax.figure, Figure):
        width = 0.4 + _LETTER * max(map(len, rows)) + _COLUMN * len(agents)
        height = 0.4 + _LETTER * max(map(len, names)) + _ROW * len(rows)
        ax.figure.set_size_inches(max(width, style.SIZE[0]), height)
    place: dict[str, Any] = {"loc": "upper right", "bbox_to_anchor": (1, 0), "columnspacing": 1}
    ax.legend(*zip(*entries, strict=True), ncols=len(entries), frameon=False, fontsize=9, **place)
    return ax


def _rows(cells: pd.DataFrame) -> tuple[Integers, list[str], list[int]]:
    """Each cell's row, each row's label, and the rows that head a topic."""
    rows: list[str] = []
    places, headings = {}, []
    for topic, of_topic in cells.groupby("topic", sort=False):
        if cells.topic.nunique() > 1:
            headings.append(len(rows))
            rows.append(style.literal(topic))
        for label in of_topic.label.unique():
            places[label] = len(rows)
            rows.append(style.literal(label, 56))
    return cells.label.map(places).to_numpy(), rows, headings


def _mark_topics(ax: Axes, headings: list[int], agents: list[str]) -> None:
    """Each topic after the first names the columns again, as the top is then far away."""
    labels, short = ax.get_yticklabels(), short_names(agents)
    for row in headings:
        labels[row].set(fontweight="bold", fontsize=9)
        ax.axhspan(row, row + 1, color="#eeeeee", linewidth=0)
        for column, agent in enumerate(agents if row and len(agents) > _FEW_THEORIES else ()):
            name = style.literal(short[agent])
            ax.text(column + 0.5, row + 0.55, name, size=6.5, ha="center", va="center")
