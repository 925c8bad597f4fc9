"""Turns an agent's response rates into a Poisson stream of responses.

A response comes each time that the integrated rate passes the next of a series of random marks.
So the responses are the same whether they are counted as they happen or drawn afterwards.
"""

import math
import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intertrial.arrays import Floats, Integers
from intertrial.protocols import limits
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.sim.chamber.expectation import Expectation

Made = Integers | Expectation  # when a subject responded, or how many responses are expected
Counts = NDArray[Any]  # whole numbers, unless they are expected


class Responses:
    """Add to `spans` the start, end and rate, flat, of each stretch with a rate over 0.

    A response falls after its span's start and at or before its end. The marks lie `gain` times as
    close together as usual, which gives the responses of a rate `gain` times as high.
    """

    def __init__(self, generator: Callable[[], np.random.Generator], gain: float = 1.0) -> None:
        self.spans: list[float] = []  # the latest, until they join `_stored`
        self._stored = array("d")
        self._source, self._gain = generator, gain
        self._generator = cache(generator)
        self._marks = array("d", [0.0])  # The first is no response.
        # Counting as they happen uses plain floats, since numpy is slow on one span at a time.
        self._ends: list[float] = []
        self._integrals = [0.0]

    def add_spans(self, spans: Floats) -> None:
        """Add many at once, without making a Python float of each number."""
        self._stored.fromlist(self.spans)  # They are too few here to be worth packing.
        self.spans.clear()
        self._stored.frombytes(spans.tobytes())

    def count_since(self, tick: int) -> int:
        """`tick` must be one that the agent was brought to, so that no span straddles it."""
        now = self._integrate()
        then = self._integrals[bisect_right(self._ends, tick)]
        return bisect_right(self._marks, now) - bisect_right(self._marks, then) if now > then else 0

    def wait_for_next(self, rate: float) -> float:
        """The ticks until the next response, if this rate holds."""
        now = self._integrate()
        mark = self._marks[bisect_right(self._marks, now)]
        ticks = (mark - now) * SECOND / rate if rate else math.inf
        return max(math.ceil(ticks), 1) if ticks < math.inf else ticks

    def times(self) -> Integers:
        if not self._store():
            return np.zeros(0, np.int64)
        start, end, rate = np.frombuffer(self._stored).reshape(-1, 3).T
        edges = np.zeros(len(rate) + 1)
        np.cumsum((end - start) / SECOND * rate, out=edges[1:])
        self._extend_marks(edges[-1])
        marks = np.frombuffer(self._marks)[1:]
        marks = marks[: marks.searchsorted(edges[-1], "right")]
        # Each mark's span, by whichever way takes fewer searches.
        if len(marks) < len(edges):
            of_marks = partial(np.take, indices=edges[1:].searchsorted(marks))
        else:
            passed = marks.searchsorted(edges, "right")
            of_marks = partial(np.ndarray.repeat, repeats=passed[1:] - passed[:-1])
        ticks = marks - of_marks(edges[:-1])  # In place from here, as there may be millions.
        ticks *= SECOND
        ticks /= of_marks(rate)
        np.maximum(np.ceil(ticks, out=ticks), 1, out=ticks)
        ticks += of_marks(start)
        return np.asarray(np.minimum(ticks, of_marks(end), out=ticks), np.int64)

    def times_at(self, gain: float) -> Integers:
        """The responses that the same rates and random numbers give at another gain."""
        other = Responses(self._source, gain)
        other._stored = self._store()
        return other.times()

    def span_rows(self) -> Floats:
        return np.array(self._store()).reshape(-1, 3)

    def _store(self) -> "array[float]":
        """Every span so far."""
        if self.spans:
            self._stored.frombytes(struct.pack(f"{len(self.spans)}d", *self.spans))
            self.spans.clear()
        return self._stored

    def _integrate(self) -> float:
        spans, integral = self._store(), self._integrals[-1]
        for index in range(3 * len(self._ends), len(spans), 3):
            end = spans[index + 1]
            integral += (end - spans[index]) / SECOND * spans[index + 2]
            self._ends.append(end)
            self._integrals.append(integral)
        if integral >= self._marks[-1]:
            self._extend_marks(integral)
        return integral

    def _extend_marks(self, past: float) -> None:
        gain = self._gain
        if past * gain > limits.RESPONSES:
            highest = max(self._store()[2::3]) * gain
            cause = f"rates of up to {highest:.3g} a second pass the limit of"
            raise ValueError(f"{cause} {limits.RESPONSES:,} responses a subject")
        while (last := self._marks[-1]) <= past:
            count = int(1.02 * (past - last) * gain) + 1024
            steps = self._generator().standard_exponential(count)
            if gain != 1:
                steps /= gain
            steps[0] += last
            self._marks.frombytes(steps.cumsum(out=steps).data.cast("B"))


def count_between(times: Made, edges: Integers) -> Counts:
    """From each row of edges to the next: after a window's start, up to and including its end."""
    if isinstance(times, Expectation):
        return times.between(edges)
    passed = times.searchsorted(edges, "right")
    return passed[1:] - passed[:-1]
