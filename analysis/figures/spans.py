"""An x axis on which phases lie side by side, each counted from its own start."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from intertrial.analysis.figures import style

_LETTERS_A_TICK = 6


class Spans:
    """Each phase's stretch of an axis from 0 to 1. `lengths` counts the rows of each, in order."""

    def __init__(self, lengths: pd.Series) -> None:
        self.lengths = lengths
        widths = np.sqrt(lengths) + np.sqrt(lengths.max()) / 3  # so that a test is not a sliver
        self.widths = widths / widths.sum()
        self.ends = self.widths.cumsum()
        self.starts = self.ends - self.widths

    def x(self, phase: Any, position: Any) -> Any:
        """Where a phase's rows lie, by their places in it from 0."""
        share = 0.04 + 0.92 * (position + 0.5) / self.lengths[phase]
        return self.starts[phase] + self.widths[phase] * share

    def mark(self, ax: Axes, unnumbered: Collection[str] = ()) -> None:
        """Rule the phases off, and number as many rows of each as there is room for."""
        ticks: dict[float, str] = {}
        for phase, length in self.lengths.items():
            if self.starts[phase] > 1e-9:
                ax.axvline(self.starts[phase], color="#bbbbbb", linewidth=0.8, zorder=0)
            if phase not in unnumbered:
                most = int(style.room(ax) * self.widths[phase] / _LETTERS_A_TICK)
                ticks |= {self.x(phase, n - 1): str(n) for n in _numbers(length, most)}
        ax.set_xticks(list(ticks), list(ticks.values()))
        ax.set_xlim(0, 1)


def _numbers(length: int, most: int) -> list[int]:
    if length <= most * 1.5 and length < 10:
        return list(range(1, length + 1))
    locator = MaxNLocator(max(most, 1), integer=True, steps=[1, 2, 5, 10])
    return [int(n) for n in locator.tick_values(0, length) if 0 < n <= length] or [length]


def in_order(sequences: Iterable[Iterable[str]]) -> list[str]:
    """The phases in order. One that only some cohorts have follows the one before it in theirs."""
    order: list[str] = []
    for phases in sequences:
        place = 0
        for phase in phases:
            if phase not in order:
                order.insert(place, phase)
            place = order.index(phase) + 1
    return order


def in_blocks(sizes: Iterable[int]) -> str:
    """What an axis adds to its name where each point is the mean of several rows."""
    if (most := max(every := set(sizes), default=1)) == 1:
        return ""
    return f", in blocks of {'up to ' if len(every) > 1 else ''}{most}"
