"""`observed`: the means that a study's animals gave, as series that a theory is scored against."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Any

from intertrial.protocols import limits
from intertrial.protocols.contrasts import Contrast, Prose, Side
from intertrial.protocols.errors import InputError, quoted
from intertrial.protocols.questions import Sentence
from intertrial.protocols.syntax.document import Node, Table, as_items, as_table, node
from intertrial.protocols.syntax.fields import (
    Listed,
    Name,
    PositiveCount,
    Spec,
    Switch,
    Ticks,
    each,
    one_of,
    read_number,
)
from intertrial.protocols.syntax.quantities import spoken
from intertrial.protocols.syntax.scope import Scope

FEWEST_POINTS = 8
_ONE_LINE = ("unit", "falls", "scale")  # One line is fitted to all series, so they share these.


def _read_mean(value: Node, scope: Scope) -> float:
    quantity = scope.quantity(value, "a number")
    if quantity.time_power:
        raise scope.error(value, f"{quoted(value)} has a unit. Give a number, and set `unit`.")
    if abs(quantity.value) > limits.MEAN:
        raise scope.error(value, f"{quoted(value)} is over the limit of {limits.MEAN:g}.")
    return float(quantity.value)


def _read_error(value: Node, scope: Scope) -> float:
    read_number(value, scope, "a standard error")
    return _read_mean(value, scope)


Numbers = Annotated[tuple[float, ...], each(_read_mean)]


class Cut(Spec):
    """How a side is cut into points."""

    title = "`by`"
    each: Annotated[str, one_of("day", "group")] = ""
    trials: PositiveCount | None = None
    time: Ticks | None = None

    @classmethod
    def spelled_out(cls, value: Node) -> Node:
        return value if isinstance(value, Table) else node({"each": value}, value.place)

    def check(self) -> None:
        if len(self.places) != 2 or self.time == 0:
            raise self.error("", "write `by` as `day`, `group`, `{trials: 3}` or `{time: 2 s}`.")

    @property
    def kind(self) -> str:
        return self.each or ("trials" if self.trials else "time")


class Series(Side):
    """A side, with the animals' mean at each of its points."""

    title = "a series"
    mean: Numbers = ()
    sem: Annotated[tuple[float, ...], each(_read_error)] = ()
    by: Cut | None = None
    x: Numbers = ()
    x_label: Name = ""
    name: Name = ""
    source: Prose = ""
    unit: Prose = ""
    falls: Switch = False
    scale: Annotated[str, one_of("linear", "log")] = "linear"

    def check(self) -> None:
        super().check()
        if self.constant is not None:
            raise self.error("constant", "a series is measured. Remove `constant`.")
        if not self.mean:
            raise self.error("mean", "a series needs `mean`, with a number for each point.")
        for key in ("sem", "x"):
            if key in self.places and (count := len(getattr(self, key))) != len(self.mean):
                cause = f"`{key}` has {count} numbers, but `mean` has {len(self.mean)}."
                raise self.error(key, f"{cause} Give one for each point.")
        if not self.by and len(self.mean) > 1:
            cause = f"with no `by` a series is one point, but `mean` has {len(self.mean)}."
            raise self.error("mean", f"{cause} Add `by`, such as `by: day`.")
        if self.scale == "log" and min(self.mean) <= 0:
            raise self.error("mean", "a mean of 0 or less has no logarithm. Remove `scale: log`.")

    @property
    def cut(self) -> str:
        return self.by.kind if self.by else ""

    @cached_property
    def side(self) -> Side:
        picks = {key: value for key, value in self.picks.items() if key in Side.known_keys()}
        return Side.model_construct(places={k: self.places[k] for k in ("", *picks)}, **picks)


class Observed(Series):
    title = "`observed`"
    series: Annotated[tuple[Series, ...], Listed]
    question: Sentence = ""

    @classmethod
    def spelled_out(cls, value: Node) -> Node:
        """Copies the keys that stand beside `series` into each that does not give its own."""
        table = as_table(value, cls.title, cls.known_keys())
        if "series" not in table:
            return table
        if len(items := as_items(table["series"])) > limits.SERIES:
            raise InputError(table["series"].place, f"the limit is {limits.SERIES} series.")
        shared = {key: item for key, item in table.items() if key not in ("series", "question")}
        whole = [node(shared | as_table(item, Series.title), item.place) for item in items]
        kept = {k: whole if k == "series" else table[k] for k in table if k not in shared}
        spelled: Table = node(kept, table.place)
        return spelled

    def check(self) -> None:
        means = [mean for series in self.series for mean in series.mean]
        if not FEWEST_POINTS <= len(means) <= limits.MEANS:
            cause = f"a score needs {FEWEST_POINTS} to {limits.MEANS:,} points in all"
            raise self.error("series", f"{cause}, and these series have {len(means):,}.")
        if min(means) == max(means):
            raise self.error("series", "the means are all equal, so there is nothing to explain.")
        for series in self.series:
            for key in _ONE_LINE:
                if getattr(series, key) != getattr(self.series[0], key):
                    cause = f"series differ in `{key}`, but one line is fitted to them all."
                    raise series.error(key, f"{cause} Give it once, beside `series`.")

    @property
    def as_contrasts(self) -> dict[str, Contrast]:
        """Each series as the only side of a contrast, for the checks and logs that sides get."""
        sides = (series.side for series in self.series)
        return {f"series {n}": Contrast.model_construct(same=(s,)) for n, s in enumerate(sides, 1)}

    def setting_apart(self, series: Series, but: tuple[str, ...] = ()) -> str:
        """The words for those of a series' picks that not all share."""
        return ", ".join(
            _words(key, value)
            for key, value in series.side.picks.items()
            if key not in but and any(other.side.picks.get(key) != value for other in self.series)
        )

    @cached_property
    def labels(self) -> list[str]:
        labels = [series.name or self.setting_apart(series) or "all" for series in self.series]
        counts = Counter(labels)
        return [
            f"{label} ({n})" if counts[label] > 1 else label for n, label in enumerate(labels, 1)
        ]


def _words(key: str, value: Any) -> str:
    if key == "between":
        return " to ".join(map(spoken, value))
    text = " and ".join(map(str, value)) if type(value) is tuple else str(value)
    return f"{key} {text}" if key in ("day", "first", "last", "via") else text
