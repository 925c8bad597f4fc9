"""The response model: each count is negative binomial, given a theory's own expected count.

The mean is `base_rate * seconds + response_gain * (the theory's count)`, and the variance is
`mean + dispersion * mean ** 2`.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import special

from intertrial.agents.compiled import compiled
from intertrial.analysis.fitting.observations import drift
from intertrial.arrays import Floats, Integers

# Each of the mean's two parts, as a share of all responses, and then the dispersion.
_LOW, _HIGH = (2e-9, 2e-9, math.exp(-12)), (math.inf, math.inf, math.exp(7))
_POISSON = 1e-30  # stands for a dispersion of 0
POISSON_BELOW = 1e-8  # a dispersion


def log_chances(counts: Floats, means: Floats, dispersion: float) -> Floats:
    """The log probability of each count. `scipy.stats` has it, but takes a second to import."""
    orders = special.gammaln(counts + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        if dispersion < POISSON_BELOW:
            return np.asarray(special.xlogy(counts, means) - orders - means)
        size, stop = 1 / dispersion, 1 / (1 + dispersion * means)
        ways = special.gammaln(size + counts) - orders - special.gammaln(size)
        return np.asarray(ways + size * np.log(stop) + special.xlog1py(counts, -stop))


class CountFit(NamedTuple):
    log_likelihood: float
    base_rate: float
    response_gain: float
    dispersion: float


class NegativeBinomial:
    """The likelihood of counts that took so many seconds each, with any values `held`."""

    def __init__(self, counts: Floats, seconds: Floats, held: Mapping[str, float]) -> None:
        self._counts, self._seconds, self._held = counts, seconds, held
        self._above = len(counts) - np.bincount(counts.astype(np.int64)).cumsum(dtype=float)
        self._constant = float(special.gammaln(counts + 1).sum())
        self._silent = not counts.sum() and held.keys() <= {"dispersion"}

    def best(self, output: Floats) -> CountFit:
        """The values that suit a theory's expected counts best."""
        if self._silent:
            return CountFit(0.0, 0.0, 0.0, 0.0)._replace(**self._held)
        total, whole = max(self._counts.sum(), 1), output.sum()
        units = np.array([total / self._seconds.sum(), total / whole if whole > 1e-200 else 0, 1])
        low, high = np.array(_LOW), np.array(_HIGH)
        for index, name in enumerate(CountFit._fields[1:]):
            if name in self._held and units[index]:
                low[index] = high[index] = self._held[name] / units[index] or _POISSON
        parts = units[0] * self._seconds, units[1] * output
        value, point = _newton(self._counts, self._above, *parts, low, high)
        return CountFit(value - self._constant, *(point * units).tolist())._replace(**self._held)

    def drifting(self, output: Floats, trials: int, follows: Integers) -> dict[str, float]:
        """As `best`, and then with a level that wanders over the first `trials` counts.

        The other counts stay steady, or else share the level left by as many trials as `follows`
        gives for each, whichever is likelier.

        The mean keeps its values. Fitted along with the drift, they would leave the scale to the
        level, and a subject simulated from them would respond too much or too little.
        """
        best, point = self.best(output), np.array(drift.HIGH)
        if not self._silent:
            held = [best.dispersion or _POISSON] * 2 if "dispersion" in self._held else []
            three = max(best.dispersion, 0.03), *(held or (_LOW[2], _HIGH[2]))
            ends = zip(three, (drift.START, drift.LOW, drift.HIGH), strict=True)
            bounded = [np.array([math.log(first), *rest]) for first, rest in ends]
            means = best.base_rate * self._seconds + best.response_gain * output
            data = self._counts, self._above, means, trials
            for sharing in (follows[:0], follows) if len(follows) else (follows,):
                value, reached = drift.climb(*data, sharing, *bounded)
                if (value := value - self._constant) > best.log_likelihood:
                    best = best._replace(log_likelihood=value, dispersion=math.exp(reached[0]))
                    point = reached[1:]
        wandering = float(special.expit(point[0])), math.exp(point[1])
        values = best._replace(**self._held)._asdict()
        return values | dict(zip(drift.DRIFT, wandering, strict=True))


@compiled(error_model="numpy")
def _newton(
    counts: Floats, above: Floats, steady: Floats, output: Floats, low: Floats, high: Floats
) -> tuple[float, Floats]:
    """The best `a`, `b` and dispersion within bounds, for the mean `a * steady + b * output`."""
    point = np.clip(np.array([0.3, 0.7, 0.4]), low, high)
    value, step = _value_and_step(counts, above, steady, output, point, low, high)
    for _ in range(1000):
        trial = np.clip(point + step, low, high)
        reached, onward = _value_and_step(counts, above, steady, output, trial, low, high)
        settled = abs(reached - value) < 1e-6
        if reached > value:
            point, value, step = trial, reached, onward
        else:
            step /= 2
        if settled:
            break
    return value, point


@compiled(error_model="numpy")
def _value_and_step(
    counts: Floats, above: Floats, steady: Floats, output: Floats, at: Floats, low: Floats,
    high: Floats,
) -> tuple[float, Floats]:  # fmt: skip
    """The log likelihood less its constant, and Newton's step.

    `above[j]` is how many counts exceed j, which turns the gamma functions into sums. The mean
    and the dispersion are orthogonal, so each takes its own step.
    """
    a, b, d = at
    size = 1 / d
    value = by_a = by_b = by_d = 0.0
    aa = ab = bb = dd = uu = uv = vv = 0.0  # curvatures, positive at a peak
    for j in range(len(above)):
        value += above[j] * math.log1p(j * d)
        by_d += above[j] * j / (1 + j * d)
        dd += above[j] * (j / (1 + j * d)) ** 2
    mean = spread = weight = math.nan
    for i in range(len(counts)):
        y, u, v = counts[i], steady[i], output[i]
        if a * u + b * v != mean:  # Where a theory is silent, one mean lasts for many windows.
            mean = a * u + b * v
            spread, weight = math.log1p(mean * d), 1 / (1 + mean * d)
        value -= (y + size) * spread
        slope = -(1 + y * d) * weight
        curve = slope * d * weight
        if y:
            value += y * math.log(mean)
            slope, curve = slope + y / mean, curve + y / mean**2
        by_a, by_b = by_a + slope * u, by_b + slope * v
        if curve > 0:
            aa, ab, bb = aa + curve * u * u, ab + curve * u * v, bb + curve * v * v
        else:
            uu, uv, vv = uu + curve * u * u, uv + curve * u * v, vv + curve * v * v
        by_d += spread * size**2 - (y + size) * mean * weight
        dd += 2 * size**2 * (spread * size - mean * weight) - (y + size) * (mean * weight) ** 2
    # Far from a peak, the counts that curve the wrong way would turn the step downhill.
    if aa + uu > 0 and bb + vv >= 0 and (aa + uu) * (bb + vv) * (1 + 1e-9) >= (ab + uv) ** 2:
        aa, ab, bb = aa + uu, ab + uv, bb + vv
    aa, bb = max(aa, 1e-12), max(bb, 1e-12)
    down, up = np.maximum(low, at / 30) - at, np.minimum(high, at * 10) - at
    # In two dimensions, three clipped moves reach a quadratic's best point within a box.
    da = min(max((bb * by_a - ab * by_b) / (aa * bb * (1 + 1e-9) - ab * ab), down[0]), up[0])
    db = min(max((by_b - ab * da) / bb, down[1]), up[1])
    da = min(max((by_a - ab * db) / aa, down[0]), up[0])
    return value, np.array([da, db, min(max(by_d / max(dd, 1e-12), down[2]), up[2])])
