"""Fixed and random durations, in ticks of the clock."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from statistics import fmean
from typing import Literal, TypeVar

from intertrial.protocols.syntax.quantities import spoken

Uniform = Callable[[], float]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Duration:
    """`values` is the fixed value, the two ends, the choices, or the exponential's mean."""

    kind: Literal["fixed", "uniform", "choice", "exponential", "fleshler_hoffman"]
    values: tuple[int, ...]
    shortest: int
    longest: float

    @classmethod
    def fixed(cls, ticks: int) -> "Duration":
        return cls("fixed", (ticks,), ticks, ticks)

    @property
    def mean(self) -> float:
        if self.kind != "exponential":
            return fmean(self.values)
        scale, span = self.values[0], self.longest - self.shortest
        cut = span / math.expm1(span / scale) if span < 700 * scale else 0
        return self.shortest + scale - cut

    def draws(self, uniform: Uniform) -> Iterator[int]:
        """An endless series, from a source of numbers in [0, 1)."""
        return repeat(self.values[0]) if self.kind == "fixed" else self._random(uniform)

    def _random(self, uniform: Uniform) -> Iterator[int]:
        low, span = self.shortest, self.longest - self.shortest
        if self.kind == "uniform":
            while True:
                yield low + (span * uniform()).__round__()  # `round` takes twice as long.
        while self.kind == "choice":
            yield self.values[int(len(self.values) * uniform())]
        while self.kind == "fleshler_hoffman":
            yield from shuffled(self.values, uniform)
        scale = self.values[0]
        within_bounds = -math.expm1(-span / scale)
        while True:
            yield low + round(-scale * math.log1p(-within_bounds * uniform()))

    def __str__(self) -> str:
        if self.kind == "fixed":
            return spoken(self.values[0])
        if self.kind == "choice":
            return " or ".join(map(spoken, self.values))
        if self.kind == "uniform":
            return f"{spoken(self.shortest)} to {spoken(self.longest)}"
        law = "exponential" if self.kind == "exponential" else "Fleshler-Hoffman"
        return f"{spoken(round(self.mean, -3))} on average ({law})"


def fleshler_hoffman(mean: int, count: int) -> tuple[int, ...]:
    """The means of `count` equally likely slices of an exponential distribution."""

    def x_log_x(x: int) -> float:
        return x * math.log(x) if x else 0.0

    return tuple(
        round(mean * (1 + math.log(count) + x_log_x(left) - x_log_x(left + 1)))
        for left in reversed(range(count))
    )


def shuffled(items: Sequence[Item], uniform: Uniform) -> list[Item]:
    return sorted(items, key=lambda _: uniform())
