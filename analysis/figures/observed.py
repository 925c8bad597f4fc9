"""Each theory laid over the animals of a study."""

import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from intertrial.analysis.figures import style
from intertrial.analysis.figures.selection import one_of
from intertrial.analysis.scores.table import entry_labels
from intertrial.analysis.store import Store
from intertrial.arrays import Floats
from intertrial.protocols.observed import Observed, Series

MOST_PANELS = 24
_PANEL_INCHES, _ACROSS = (3.0, 2.0), 3
_TITLE_LETTERS = 36
_AXIS_LABELS = {"day": "day", "trials": "trial", "time": "seconds from the onset", "group": "group"}


class _Placed(NamedTuple):
    """A series along the x axis. Series of one `curve` share a colour, in whatever phase."""

    label: str
    curve: str
    stretch: str
    x: Floats


def observed(
    store: Store, ax: Axes | None = None, *, protocol: str | None = None, agent: str | None = None
) -> Axes:
    """The animals' means and errors under each theory's line, in a panel for each, best first.

    It returns the first panel. `protocol` picks a study, and `agent` one theory.
    """
    names = store["scores"].protocol.unique().tolist()
    name = one_of("protocol", protocol, names, "study")
    return draw_study(store, name, ax, agent, resize=ax is None)


def draw_study(
    store: Store,
    name: str,
    ax: Axes | None,
    agent: str | None = None,
    resize: bool = True,
    most: int = MOST_PANELS,
) -> Axes:
    study = (store.record.protocol or store.record.protocols[name]).observed
    assert study
    scores, points = (
        table.assign(entry=entry_labels(table))[table.protocol == name]
        for table in (store["scores"], store["points"])
    )
    if agent is not None:
        scores = scores[scores.agent == one_of("agent", agent, [*scores.agent.unique()], "theory")]
    scores = scores.dropna(subset="explained").sort_values(
        "explained", ascending=False, kind="stable"
    )
    ax = style.axes(ax, "", "")
    if scores.empty:
        return style.nothing(ax, "No theory has a score")
    panels = _panels(ax, min(len(scores), most), resize)
    for panel, score in zip(panels, scores.itertuples(), strict=False):
        entries = _draw_panel(panel, study, points[points.entry == score.entry])
        title = f"{style.literal(score.entry, 70)}: {score.explained:.2f}"
        panel.set_title(textwrap.fill(title, _TITLE_LETTERS), fontsize=9, loc="left")
    if study.series[0].scale != "log":
        for panel in panels[1:]:  # They share one y axis.
            ax.update_datalim(panel.dataLim.get_points(), updatex=False)
        style.hold_zero(ax)
    unit = textwrap.fill(style.literal(study.series[0].unit or "observed", 80), 26)
    for panel in panels[:: _across(len(panels))]:
        panel.set_ylabel(unit, fontsize=8)
    entries.append((Line2D([], [], color=style.GREY, marker="o", linestyle=""), "animals"))
    entries.append((Line2D([], [], color=style.GREY, marker="_", markersize=8), "theory"))
    if resize and panels[1:]:
        columns = max(1, 90 // (max(len(label) for _, label in entries) + 7))
        artists, labels = zip(*entries, strict=True)
        ax.figure.legend(artists, labels, loc="outside upper center", ncols=columns, frameon=False)
    else:
        style.legend(panels[-1], entries)
    return panels[0]


def _across(count: int) -> int:
    return 2 if count == 4 else min(count, _ACROSS)


def _panels(ax: Axes, count: int, resize: bool) -> list[Axes]:
    """So many axes, in the place of one."""
    figure, place = ax.figure, ax.get_subplotspec()
    if count == 1 or place is None:
        return [ax]
    across = _across(count)
    down = -(-count // across)
    if resize and isinstance(figure, Figure):
        figure.set_size_inches(_PANEL_INCHES[0] * _ACROSS, _PANEL_INCHES[1] * down + 1)
    grid = place.subgridspec(down, across)
    ax.set_subplotspec(grid[0])
    others = (figure.add_subplot(grid[index], sharey=ax) for index in range(1, count))
    return [ax, *(style.axes(other, "", "") for other in others)]


def _draw_panel(ax: Axes, study: Observed, points: pd.DataFrame) -> style.Entries:
    placed = list(_placed(study, points))
    curves = list(dict.fromkeys(series.curve for series in placed))
    for series in placed:
        rows, look = points[points.series == series.label], curves.index(series.curve)
        dots: dict[str, Any] = style.point_style(look, linestyle="") | {"markersize": 3}
        ax.errorbar(series.x, rows.observed, rows["sem"], elinewidth=0.7, alpha=0.65, **dots)
        lone = "_" if len(rows) == 1 else ""
        ax.plot(series.x, rows.predicted, marker=lone, markersize=9, **style.line_style(look))
    first = study.series[0]
    if first.scale == "log":
        style.log_scale(ax, "xy" if min(first.x, default=0) > 0 else "y")
    stretches = {
        s.stretch: np.concatenate([o.x for o in placed if o.stretch == s.stretch]) for s in placed
    }
    if len(stretches) > 1:
        middles = [(x.min() + x.max()) / 2 for x in stretches.values()]
        names = [style.literal(name, 20) for name in stretches]
        ax.set_xticks(middles, names, rotation=40, ha="right", rotation_mode="anchor")
    else:
        ax.set_xlabel(style.literal(first.x_label or _AXIS_LABELS.get(first.cut, "")), fontsize=8)
        if not first.x and first.cut != "time":
            style.whole_ticks(ax.xaxis)
    ax.tick_params(labelsize=8)
    return [
        (Line2D([], [], **style.point_style(look)), style.literal(curve))
        for look, curve in enumerate(curves[: style.MOST_SERIES])
        if curves[1:]
    ]


def _placed(study: Observed, points: pd.DataFrame) -> Iterator[_Placed]:
    """Series that share an axis lie over each other. Those of other phases follow them."""
    by_stretch: dict[tuple[Any, ...], list[tuple[str, Series]]] = {}
    several_phases = len({series.phase for series in study.series}) > 1
    for label, series in zip(study.labels, study.series, strict=True):
        # Lone points of one phase stand side by side, like bars.
        kind = series.cut or ("" if several_phases else label)
        by_stretch.setdefault((series.phase, kind), []).append((label, series))
    start = 0
    for together in by_stretch.values():
        xs = [points.x[points.series == label].to_numpy() for label, _ in together]
        along = np.unique(np.concatenate(xs))
        longest = max(map(len, xs))
        stretch = " and ".join(together[0][1].phase) if several_phases else together[0][0]
        for (label, series), x in zip(together, xs, strict=True):
            curve = label
            if len(by_stretch) > 1:
                curve = study.setting_apart(series, but=("phase", "first", "last")) or "all"
                x = start + (x - along[0]) / (np.ptp(along) or 1) * (longest - 1)
            yield _Placed(label, curve, stretch, x)
        start += longest + 2
