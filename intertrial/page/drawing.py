"""A report's picture as an image for the page, and the ranges of its axes."""

import io
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from intertrial.analysis.report.html import drawn_figure
from intertrial.analysis.report.view import Picture

_PIXELS_AN_INCH = 96


class AxisKey(NamedTuple):
    """What two theories' axes must have in common to share a range."""

    picture: str
    panel: int
    letter: str
    label: str
    scale: str


Ranges = Mapping[AxisKey, tuple[float, float]]


class Drawing(NamedTuple):
    """An image, and not inline SVG, so that no name in it can become part of the page."""

    name: str
    caption: str
    address: str
    width: int  # With these, the page keeps its layout while the image loads.
    height: int
    wide: bool


def draw_svg(picture: Picture) -> Drawing:
    with drawn_figure(picture) as figure:
        return saved(picture, figure)


def saved(picture: Picture, figure: Any) -> Drawing:
    # Left to itself, `savefig` would draw the figure twice.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    address = f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"
    width, height = (round(inches * _PIXELS_AN_INCH) for inches in figure.get_size_inches())
    return Drawing(picture.name, picture.caption, address, width, height, picture.wide)


def ranges_of(picture: Picture, figure: Any) -> Ranges:
    return {key: _range(axis) for key, axis in _axes(picture, figure)}


def set_ranges(picture: Picture, figure: Any, ranges: Ranges) -> None:
    from matplotlib.ticker import LogLocator

    from intertrial.analysis.figures.style import log_scale

    for key, axis in _axes(picture, figure):
        if ranges[key] != _range(axis):
            ends = ranges[key][::-1] if axis.get_inverted() else ranges[key]
            axis.axes.set(**{f"{key.letter}lim": ends})
            if key.scale == "log" and isinstance(axis.get_major_locator(), LogLocator):
                log_scale(axis.axes, key.letter)  # Its ticks depend on its range.


def widest(every: Iterable[Ranges]) -> Ranges:
    """For each axis, the least range that holds all of these."""
    union: dict[AxisKey, tuple[float, float]] = {}
    for ranges in every:
        for key, (low, high) in ranges.items():
            least, most = union.get(key, (low, high))
            union[key] = min(low, least), max(high, most)
    return union


def _range(axis: Any) -> tuple[float, float]:
    low, high = sorted(map(float, axis.get_view_interval()))
    return low, high


def _axes(picture: Picture, figure: Any) -> Iterator[tuple[AxisKey, Any]]:
    for index, panel in enumerate(figure.axes):
        for axis in (panel.xaxis, panel.yaxis):
            label = " ".join(axis.get_label_text().split())  # It is wrapped to the figure's size.
            yield AxisKey(picture.name, index, axis.axis_name, label, axis.get_scale()), axis
