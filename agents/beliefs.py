"""What `belief_td` knows of the task: when events come, and so which hidden state it is in."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from intertrial.agents.compiled import compiled
from intertrial.arrays import Floats

PENDING, WAIT, READY = range(3)  # the parts of a belief
TINY = 1e-100  # Smaller numbers become 0, as subnormal ones are a hundred times slower.
_LEAST_COUNT = 1e-9  # so that no delay becomes impossible
_LEAST_STAY = 1.01  # in steps, so that silence is always possible


class Delays:
    """Fading counts of the steps from a cue's offset to the next event. The last is of "longer"."""

    def __init__(self, steps: int) -> None:
        self.counts = np.append(np.full(steps, 0.5 / steps), 0.5)

    def count(self, steps: int, kept: float) -> None:
        self.counts = kept * self.counts + _LEAST_COUNT
        self.counts[min(steps, len(self.counts)) - 1] += 1


def expectation(delays: Sequence[Delays]) -> tuple[float, Floats]:
    """The chance that an event is pending after these cues end, and its hazard at each step."""
    counts = reduce(np.add, [each.counts for each in delays])
    still_to_come = counts[-2::-1].cumsum()[::-1]
    pending = still_to_come.item(0)
    return pending / (pending + counts.item(-1)), counts[:-1] / still_to_come


class Gaps:
    """Fading moments of the gaps in one context, and the chances a step of leaving each half."""

    def __init__(self) -> None:
        self._count = self._sum = self._squares = 0.0
        self.exits = 0.5, 0.5  # from `wait` and from `ready`

    def count(self, steps: int, kept: float) -> None:
        self._count = kept * self._count + 1
        self._sum = kept * self._sum + steps
        self._squares = kept * self._squares + steps**2
        mean = self._sum / self._count
        variance = self._squares / self._count - mean**2
        # Two exponential stays, of means a and b, have the mean a + b and the variance a² + b².
        excess = 2 * variance - mean**2
        apart = min(math.sqrt(excess), mean) if excess > 0 else 0.0
        shorter, longer = (mean - apart) / 2, (mean + apart) / 2
        self.exits = 1 / max(shorter, _LEAST_STAY), 1 / max(longer, _LEAST_STAY)


@compiled()
def after_silence(
    belief: tuple[float, float, float], hazard: float, exits: tuple[float, float]
) -> tuple[float, float, float]:
    """Bayes' rule, for a step in which nothing happened."""
    pending = belief[PENDING] * (1 - hazard)
    wait = belief[WAIT] * (1 - exits[0])
    ready = belief[WAIT] * exits[0] + belief[READY] * (1 - exits[1])
    total = pending + wait + ready
    return pending / total, wait / total if wait > TINY else 0.0, ready / total
