"""The time course within the trials of a contrast that compares windows in them."""

import pandas as pd
from matplotlib.axes import Axes

from intertrial.analysis.contrasts.answers import Answer
from intertrial.analysis.figures import style
from intertrial.analysis.figures.lines import (
    Line,
    cohort_looks,
    draw_bar,
    legend,
    line_looks,
    line_of,
    pools,
    shared_kind,
)
from intertrial.analysis.figures.picked import (
    Part,
    means,
)
from intertrial.analysis.store import Store
from intertrial.protocols.syntax.quantities import SECOND


def within_trials(store: Store, answer: Answer, parts: list[Part], ax: Axes | None = None) -> Axes:
    """The rate through the trials that a contrast picks. Its windows' means are bars."""
    first = next(iter(parts[0].sides.values()))
    trial = f"{style.literal(shared_kind(parts), 16)} trial".lstrip()
    ax = style.axes(ax, f"Time in the {trial} (s)", "")
    counted = f"responses ({first.response})" if first.response else "responses"
    style.name_y(
        ax, f"{counted} per second{'' if answer.measure == 'responses' else ' above baseline'}"
    )
    bins = store["side_bins"][store["side_bins"].contrast == answer.name]
    if bins.empty:
        return style.nothing(ax, "This contrast picks no rows")
    looks, parts = style.looks(store), [part for part in parts if not part.is_extra]
    lines = {label: _line_in_time(answer, parts, label) for label in answer.contrast.sides}
    kinds, cohorts = line_looks(looks, list(lines.values())), cohort_looks(looks, parts)
    drawn = set()
    for label, members in pools(parts):
        line, inside = lines[label].name, []
        for index in members:
            who, side = parts[index].who, parts[index].sides[label]
            rows = bins[(bins[list(who)] == pd.Series(who)).all(axis=1) & (bins.side == label)]
            look = looks.of(cohorts[index][0], kinds[line], markersize=3, linewidth=1.3)
            if (index, line) not in drawn and len(rows):
                rates = rows.rate.groupby((rows.from_s + rows.to_s) / 2)
                mean = rates.mean()[rates.count() * 2 >= rows.subject.nunique()]
                style.mean_line(ax, mean.index, mean, rates.sem()[mean.index], look)
                drawn.add((index, line))
            start, end = (ticks / SECOND for ticks in side.between)
            inside.append(rows[(rows.from_s >= start) & (rows.to_s <= end)])
        rows = pd.concat(inside)
        rows = rows.assign(value=rows.rate, weight=rows.to_s - rows.from_s)
        colour = style.GREY if members[1:] else look["color"]
        draw_bar(ax, [start, end], means(rows, ["group", "subject"]).mean(), colour)
    ax.set_xlim(0, None)
    style.hold_zero(ax)
    return legend(ax, looks, cohorts, kinds)


def _line_in_time(answer: Answer, parts: list[Part], label: str) -> Line:
    """Sides that pick other days, phases or ends of one have lines of their own."""
    times = {(s.phase, s.day, s.first, s.last) for s in answer.contrast.sides.values()}
    return Line(answer.labels[label], "") if len(times) > 1 else line_of(answer, parts, label)
