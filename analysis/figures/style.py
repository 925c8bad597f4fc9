"""What all figures share: looks, scales, legends and safe text."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation

from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import by
from intertrial.arrays import Floats
from intertrial.protocols.protocol import Resolved

Entries = list[tuple[Artist, str]]  # of a legend
SIZE = (5.6, 3.8)
WIDE = (9.0, 3.8)
GREY = "#666666"
SHARES = ("choice", "share", "passed", "responded")  # the measures that run from 0 to 1
MOST_SERIES = 21
MOST_SUBJECTS = 12  # drawn singly, in each series
# Okabe and Ito's colours, less the yellow that white hides. Markers and dashes differ too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vPX"
DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (1, 3)), (0, (8, 2)))
_LETTERS_AN_INCH = 11
_NARROW = 48  # letters across a figure whose legend is in smaller type
_LONGEST_LABEL = 40
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# Within each decade, for an axis whose ends differ by over so many times.
_TICKS = ((2000, (1,)), (12, (1, 2, 5)), (2.5, (1, 1.5, 2, 3, 5, 7)), (0, tuple(range(1, 10))))


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def line_style(index: int, **more: Any) -> dict[str, Any]:
    dashes = ("-", "--", ":")[index // len(_COLOURS) % 3]
    return {"color": colour(index), "linestyle": dashes, **more}


def point_style(index: int, **more: Any) -> dict[str, Any]:
    return {**line_style(index), "marker": _MARKERS[index % len(_MARKERS)], "markersize": 5, **more}


class Looks(NamedTuple):
    """The order in which a design has its groups and kinds, which gives each one look throughout.

    A kind is a trial type, a listener's task or a response. A cohort has a colour, and a kind has
    dashes and a marker. A lone cohort has no other use for colour, so there each kind has one too.
    """

    cohorts: Sequence[Mapping[str, Any]] = ()  # the group and swept values of each
    types: Sequence[str] = ()
    responses: Sequence[str] = ()

    def cohort(self, values: Mapping[str, Any]) -> int:
        """The number of a cohort's look, from those of its values that set it apart."""
        known = dict.fromkeys(tuple(each.get(key) for key in values) for each in self.cohorts)
        return [*known, wanted := tuple(values.values())].index(wanted)

    def kinds(self, names: Iterable[str]) -> dict[str, int]:
        """The number of each one's look, in order. Names that the design lacks are sorted."""
        wanted = set(names)
        known = next((k for k in (self.types, self.responses) if wanted <= set(k)), sorted(wanted))
        return {name: number for number, name in enumerate(known) if name in wanted}

    def of(self, cohort: int, kind: int | None = None, **more: Any) -> dict[str, Any]:
        """Keywords for `plot`. With no `kind`, the line stands for the cohort as a whole."""
        if kind is None:
            return point_style(cohort, **more)
        turns, place = divmod(kind, len(DASHES))  # Markers slip a place each time dashes repeat.
        marks = {"linestyle": DASHES[place], "marker": _MARKERS[(place + turns) % len(_MARKERS)]}
        return point_style(cohort if self.cohorts[1:] else kind) | marks | more

    def key(self, kind: int, **more: Any) -> dict[str, Any]:
        """The look that stands in a legend for a kind, in whatever cohort."""
        return self.of(0, kind, **more) | ({"color": GREY} if self.cohorts[1:] else {})

    def series(
        self, ax: Axes, frame: pd.DataFrame, keys: list[str]
    ) -> list[tuple[int, str, pd.DataFrame]]:
        """As `series`, for keys of cohorts, with the number of each one's look first."""
        apart = [key for key in keys if frame[key].nunique() > 1] or ["group"]
        return [
            (self.cohort({key: rows[key].iloc[0] for key in apart}), name, rows)
            for name, rows in series(ax, frame, keys)
            if len(rows)
        ]


def looks(store: Store) -> Looks:
    """The looks of a run's or an import's figures. With no protocol, kinds go by their names."""
    designed = looks_of(store.record.protocol)
    if "subjects" not in store:
        return designed
    cohorts = store["subjects"][["group", *store.swept]].drop_duplicates().to_dict("records")
    table, column = ("blocks", "task") if "blocks" in store else ("totals", "trial_type")
    if not store.record.protocol and table in store:
        return Looks(cohorts, sorted(set(store[table][column].dropna())))
    return designed._replace(cohorts=cohorts)


def looks_of(protocol: Resolved | None) -> Looks:
    if protocol is None:
        return Looks()
    types = [
        design.roles.get((index, kind.name), kind.name)
        for design in protocol.designs
        for index, phase in design.conditioning.items()
        for kind in phase.trials
    ]
    types += [task for design in protocol.designs for task in design.named_tasks]
    responses = [name for design in protocol.designs for name in design.responses]
    groups = [{"group": group} for group in protocol.groups]
    return Looks(groups, list(dict.fromkeys(types)), list(dict.fromkeys(responses)))


def literal(text: object, longest: int = _LONGEST_LABEL) -> str:
    """Text to draw as it is: `$...$` is not mathematics, and a long name loses its middle."""
    text = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", str(text))
    if len(text) > longest:
        text = text[: longest // 2] + "…" + text[1 - longest // 2 :]
    return text.replace("$", r"\$")


def detached_axes(size: tuple[float, float] = SIZE) -> Axes:
    """Axes that pyplot does not know of, so that a report opens no window."""
    return Figure(size, layout="constrained").add_subplot()


def axes(ax: Axes | None, x: str, y: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=SIZE, layout="constrained").add_subplot()
    ax.set(xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def room(ax: Axes, down: bool = False) -> int:
    """About how many letters fit across the figure's share for these axes, or `down` it."""
    place = ax.get_subplotspec()
    shares = place.get_gridspec().get_geometry() if place else (1, 1)
    box = ax.figure.bbox
    inches = (box.height if down else box.width) / ax.figure.dpi / shares[not down]
    return max(round(inches * _LETTERS_AN_INCH), 12)


def name_y(ax: Axes, text: str) -> None:
    """Label the y axis, on as many lines as the figure's height calls for."""
    text, width = literal(text[:1].upper() + text[1:], 80), room(ax, down=True) - 4
    lines = text.replace(" (", "\n(", 1).split("\n") if len(text) > width else [text]
    ax.set_ylabel("\n".join(textwrap.fill(line, width) for line in lines))


def mean_line(ax: Axes, x: Any, mean: pd.Series, error: pd.Series, look: dict[str, Any]) -> Artist:
    """Draw means as a line, over a band of their standard errors."""
    low, high = mean - error.fillna(0), mean + error.fillna(0)
    ax.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
    return ax.plot(x, mean, **look)[0]


def hold_zero(ax: Axes, share: bool = False) -> None:
    """Stretch the y axis to hold 0, and 1 for a `share`. Data that are all 0 lie at its foot."""
    low, high = ax.dataLim.intervaly
    low, high = min(low, 0), max(high, int(share))
    if high - low < 1e-12:
        high = 1
    margin = max(ax.get_ymargin(), 0.05) * (high - low)
    ax.set_ylim(low - margin, high + margin)
    if -low > margin:
        ax.axhline(0, color="#dddddd", linewidth=0.8, zorder=0, gid="zero")


def log_scale(ax: Axes, which: str) -> None:
    """Make the axes in `which` logarithmic, with plain numbers and not powers."""
    for letter in which:
        axis = getattr(ax, f"{letter}axis")
        ax.set(**{f"{letter}scale": "log"})
        low, high = axis.get_view_interval()
        steps = next(steps for span, steps in _TICKS if high > span * low)
        axis.set_major_locator(LogLocator(subs=list(steps)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def mark_never(ax: Axes, x: Floats, height: float, index: int) -> None:
    """Draw an arrow near the top at each `x`, for a criterion that was never reached."""
    y, edge = [height] * len(x), ax.get_xaxis_transform()
    ax.plot(x, y, "^", color=colour(index), fillstyle="none", transform=edge, gid="never")


def never_entry(ax: Axes, label: str) -> Entries:
    """The legend's entry for the arrows of `mark_never`, if there are any."""
    if not any(line.get_gid() == "never" for line in ax.lines):
        return []
    return [(ax.plot([], [], "^", color=GREY, fillstyle="none")[0], label)]


def legend(
    ax: Axes, entries: Sequence[tuple[Artist, str]], markerscale: float = 1, above: bool = False
) -> Axes:
    """Put a legend where it hides no data. Its entries are explicit, or `_name` would be lost."""
    if named := [(artist, label) for artist, label in entries if label]:
        artists, labels = zip(*named, strict=True)
        size, letters = (9, room(ax)) if room(ax) > _NARROW else (8, room(ax) + 4)
        columns = next((n for n in (4, 3, 2) if _letters_across(labels, n) <= letters), 1)
        drop = _depth_of_x_axis(ax)
        below = ax.transAxes + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans)
        place: dict[str, Any] = {"bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        place = {"bbox_to_anchor": (0.5, 1)} if above else place
        place |= {"markerscale": markerscale, "loc": "lower center" if above else "upper center"}
        place |= {"ncols": columns, "frameon": False, "fontsize": size}
        place |= {"columnspacing": 1, "handletextpad": 0.5, "labelspacing": 0.3}
        figure: Any = ax.get_figure(root=True)
        if figure.axes[1:] and not figure.get_layout_engine():  # The next panel would cover it.
            place = {"loc": "best", "fontsize": 7, "markerscale": markerscale}
        ax.legend(artists, labels, **place)
    return ax


def _depth_of_x_axis(ax: Axes) -> float:
    """About how many points its labels reach below the axes. To measure them would be slow."""
    depth = 12.0
    if isinstance(ax.xaxis.get_major_locator(), FixedLocator):
        for tick in ax.get_xticklabels():
            lines, angle = tick.get_text().split("\n"), np.radians(tick.get_rotation())
            length = 0.58 * float(tick.get_fontsize()) * max(map(len, lines))
            depth = max(depth, length * abs(np.sin(angle)) + 12 * len(lines) * abs(np.cos(angle)))
    return 6 + depth + 14 * len(ax.get_xlabel().splitlines())


def _letters_across(labels: Sequence[str], columns: int) -> int:
    """The width of a legend, in which each line's sample is as wide as six letters."""
    lengths = np.array_split([len(label) for label in labels], min(columns, len(labels)))
    return sum(int(column.max()) + 6 for column in lengths)


def grow_for_legend(ax: Any) -> None:
    """Add a legend's height to the figure's, so that the axes keep theirs."""
    if key := ax.get_legend():
        figure = ax.figure
        figure.set_figheight(figure.get_figheight() + key.get_window_extent().height / figure.dpi)


def nothing(ax: Axes, why: str) -> Axes:
    ax.text(0.5, 0.5, why, ha="center", va="center", color=GREY, transform=ax.transAxes)
    return ax


def label(values: Mapping[str, Any]) -> str:
    bare = ("group", "agent", "trial_type", "response", "cue")
    parts = [f"{v}" if k in bare else f"{k.removeprefix('agent.')} {v}" for k, v in values.items()]
    return ", ".join(map(literal, parts))


def title(ax: Axes, who: Mapping[str, Any], more: str = "") -> None:
    shown = {key: value for key, value in who.items() if (key, value) != ("group", "all")}
    ax.set_title(", ".join(filter(None, [label(shown), more])), fontsize=10, loc="left", wrap=True)


def series(ax: Axes, frame: pd.DataFrame, keys: list[str]) -> list[tuple[str, pd.DataFrame]]:
    """A label and its rows, for each combination of those keys that vary."""
    varying = [key for key in keys if frame[key].nunique() > 1]
    cohorts = [(label(values), rows) for values, rows in by(frame, varying)]
    if len(cohorts) > MOST_SERIES:
        note = f"The first {MOST_SERIES} of {len(cohorts)} cohorts"
        ax.set_title(note, fontsize=9, loc="right", pad=18)
    return cohorts[:MOST_SERIES]
