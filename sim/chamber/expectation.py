"""Expected responses: the integral of a subject's rate, in place of the times of its responses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from intertrial.arrays import Floats, Integers
from intertrial.protocols.syntax.quantities import SECOND

EXPECTED = "expected"  # among the logs that a subject is asked for
_STANDARD_COUNT = 20  # responses a trial, to which a theory's strongest responding is scaled
_STANDARD_RATE = 1  # a second, likewise, where it makes no response in any trial


class Strongest(NamedTuple):
    """A theory's strongest responding in an experiment. Any other gain would scale it alike."""

    rate: float = 0.0  # a second
    trial: float = 0.0  # responses in one

    @property
    def standard_gain(self) -> float:
        """What to multiply counts by, for a measure that takes them one response at a time."""
        if self.trial:
            return _STANDARD_COUNT / self.trial
        return _STANDARD_RATE / self.rate if self.rate else 0.0


class Expectation(NamedTuple):
    """The responses expected so far, at each time when the rate changed."""

    ticks: Floats
    so_far: Floats
    strongest: Strongest = Strongest()

    def between(self, edges: Integers) -> Floats:
        """From each row of edges to the next."""
        return np.maximum(np.diff(np.interp(edges, self.ticks, self.so_far), axis=0), 0)

    def median_latencies(self, onsets: Integers, ends: Integers) -> Floats:
        """The seconds by which a response is as likely as not, at the standard gain."""
        if not (gain := self.strongest.standard_gain):
            return np.full(len(onsets), np.nan)
        targets = np.interp(onsets, self.ticks, self.so_far) + np.log(2) / gain
        times = np.interp(targets, self.so_far, self.ticks, right=np.inf)
        return np.where(times <= ends, (times - onsets) / SECOND, np.nan)


def expectations(spans: Floats) -> list[Expectation]:
    """One for each response. A row of `spans` has a start, an end, and each response's rate."""
    ticks, each = np.zeros(2 * len(spans) + 1), []
    ticks[1::2], ticks[2::2] = spans[:, 0], spans[:, 1]
    seconds = (spans[:, 1] - spans[:, 0]) / SECOND
    for rates in spans[:, 2:].T:
        so_far = np.zeros(len(ticks))
        so_far[2::2] = totals = (seconds * rates).cumsum()
        so_far[3::2] = totals[:-1]
        each.append(Expectation(ticks, so_far))
    return each


def together(each: Sequence[Expectation]) -> Expectation:
    """That of any response, from those of one subject's responses."""
    return each[0]._replace(so_far=np.sum([one.so_far for one in each], axis=0))
