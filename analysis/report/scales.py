"""One y range for the figures that put theories side by side."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from intertrial.analysis.report.view import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Ranges = dict[tuple[str, str], tuple[float, float]]  # by the y axis's label and scale


def on_one_scale(pictures: Sequence[Picture]) -> list[Picture]:
    """These pictures, with one range for all whose y axes have the same label."""
    ranges = cache(partial(_ranges, pictures))
    return [p._replace(draw=partial(_draw, p, ranges)) if pictures[1:] else p for p in pictures]


def kinds_on_one_scale(pictures: Iterable[Picture]) -> list[Picture]:
    """The same, among pictures whose names differ only in their numbers.

    A theory's signal and its states are in units of its own, so they keep their own ranges.
    """
    pictures, kinds = list(pictures), defaultdict(list)
    for picture in pictures:
        if not picture.name.startswith(("signal", "trace", "contrast", "anova", "study")):
            kinds[picture.name.rstrip("-0123456789")].append(picture)
    scaled = {picture.name: picture for kind in kinds.values() for picture in on_one_scale(kind)}
    return [scaled.get(picture.name, picture) for picture in pictures]


def _ranges(pictures: Sequence[Picture]) -> Ranges:
    from intertrial.analysis.figures.style import detached_axes

    ranges: Ranges = {}
    for picture in pictures:
        ax = picture.draw(ax=detached_axes())
        if ax.has_data() and ax.get_ylabel() and not ax.yaxis_inverted():
            low, high = ranges.get(key := _quantity(ax), ax.get_ylim())
            ranges[key] = min(low, ax.get_ylim()[0]), max(high, ax.get_ylim()[1])
    return ranges


def _draw(picture: Picture, ranges: Callable[[], Ranges], ax: "Axes") -> "Axes":
    from intertrial.analysis.figures.style import log_scale

    ax = picture.draw(ax=ax)
    if ends := ranges().get(_quantity(ax)):
        ax.set_ylim(ends)
        if ax.get_yscale() == "log":
            log_scale(ax, "y")  # Its ticks depend on its range.
    return ax


def _quantity(ax: "Axes") -> tuple[str, str]:
    return " ".join(ax.get_ylabel().split()), ax.get_yscale()
