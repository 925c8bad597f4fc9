"""Tests of the difference between two sides: by means, or by ranks where some are censored."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from intertrial.arrays import Floats

TAIL = 0.025  # the chance of a false alarm in each direction
_MOST_RANKED = 2000  # in each side, for the interval of a censored difference
_COARSE = 2  # Counts whose deviation is under so many of their steps often tie.

Steps = tuple[float, float]  # what one more count adds to a subject's number, on each side


class Difference(NamedTuple):
    """A 95% interval, and the one-sided p of the first side's being higher, and lower."""

    low: float
    high: float
    effect_size: float
    p_higher: float
    p_lower: float

    @property
    def p(self) -> float:
        return min(2 * min(self.p_higher, self.p_lower), 1.0)


def by_means(more: Floats, less: Floats, paired: bool, steps: Steps) -> Difference:
    """A paired or Welch's t test, with Cohen's d. Coarse counts get a continuity correction."""
    difference = float(more.mean() - less.mean())
    samples = [(more - less, max(steps))] if paired else [(more, steps[0]), (less, steps[1])]
    sizes = np.array([len(values) for values, _ in samples])
    observed = np.array([values.var(ddof=1) for values, _ in samples])
    coarse_steps = np.array([step for _, step in samples])
    coarse_steps = np.where(observed < (_COARSE * coarse_steps) ** 2, coarse_steps, 0.0)
    # Subjects tie by luck, so allow as much variance as if up to two were a step from the rest.
    variances = np.maximum(observed, coarse_steps**2 * np.minimum(2 / sizes, 0.5 / len(samples)))
    correction = float((coarse_steps / sizes).sum() / 2)

    noise = 1e-9 * max(np.abs(more).max(), np.abs(less).max())
    spread = math.sqrt(np.average(observed, weights=sizes - 1))
    effect_size = difference / spread if spread > noise else math.nan
    if math.sqrt(variances.max()) <= noise:  # Nothing in it is random.
        p_higher, p_lower = float(difference <= noise), float(difference >= -noise)
        return Difference(difference, difference, effect_size, p_higher, p_lower)

    parts = variances / sizes
    errors, dfs = [math.sqrt(parts.sum())], [parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()]
    if sizes.min() < sizes.max():  # Welch's test then errs too often, so Student's must agree.
        errors.append(math.sqrt(np.average(variances, weights=sizes - 1) * (1 / sizes).sum()))
        dfs.append((sizes - 1).sum())
    half = float(np.max(special.stdtrit(dfs, 1 - TAIL) * errors)) + correction
    p_higher, p_lower = (
        float(np.max(special.stdtr(dfs, (correction - sign * difference) / np.array(errors))))
        for sign in (1, -1)
    )
    return Difference(difference - half, difference + half, effect_size, p_higher, p_lower)


def by_ranks(more: Floats, less: Floats, paired: bool) -> Difference:
    """The sign test or Mann and Whitney's, with the rank-biserial correlation."""
    if paired:
        above, below = int((more > less).sum()), int((more < less).sum())
        p_higher, p_lower = special.bdtr([below, above], above + below, 0.5)
        effect_size = (above - below) / len(more)
        outside = int(np.sum(special.bdtr(np.arange(len(more)), len(more), 0.5) <= TAIL))
    else:
        from scipy import stats

        higher, lower = (stats.mannwhitneyu(more, less, alternative=a) for a in ("greater", "less"))
        p_higher, p_lower = higher.pvalue, lower.pvalue
        effect_size = 2 * higher.statistic / (len(more) * len(less)) - 1
        spread = math.sqrt((len(more) + len(less) + 1) / (12 * len(more) * len(less)))
        more, less = (np.sort(s)[:: -(-len(s) // _MOST_RANKED)] for s in (more, less))
        more, pairs = more[:, None], len(more) * len(less)
        outside = max(int(pairs * (0.5 - special.ndtri(1 - TAIL) * spread)), 0)
    with np.errstate(invalid="ignore"):
        shifts = (more - less).ravel()
    # Two subjects who never got there could differ by any amount.
    start, end = (
        np.sort(np.where(np.isnan(shifts), -math.inf, sign * shifts))[outside - 1]
        if outside
        else -math.inf
        for sign in (1, -1)
    )
    return Difference(*map(float, (start, -end, effect_size, p_higher, p_lower)))
