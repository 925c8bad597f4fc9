"""Psychometric functions fitted by maximum likelihood, with intervals and a test of fit."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from intertrial.arrays import Floats
from intertrial.protocols.measures import TARGET

MOST_LAPSES = 0.1
_Z = 1.959964  # of a 95% interval
_REACH = 100  # how far a threshold or spread is sought, as a factor of the levels
_STEEPEST = 4  # A threshold this many times under the smallest level is a step between levels.
_NUDGE = 1e-8  # for slopes by differences
_DRAWS, _FEWEST_TRIALS = 499, 4  # for the test of fit: simulated blocks, and mean trials a level


class Psychometric:
    """A function fitted to single trials, or to levels with their `trials` and share `correct`.

    With a standard, P(right) = guess + (1 - guess - lapse) (2 Φ(distance / spread) - 1). The
    distance is from the `bias` if two choices have levels on both sides, and otherwise from 0.
    One that `detects` is guess + (1 - guess - lapse) Φ((level - location) / spread).

    A point of the search is the threshold, the bias or spread, and the lapse rate, each scaled
    to be near 1. There is a `threshold` or a `flag`: `too_easy`, `too_hard` or `no_levels`.
    """

    def __init__(
        self,
        delta: ArrayLike,
        correct: ArrayLike,
        trials: ArrayLike = 1,
        target: float = TARGET,
        guess: float = 0.5,
        detects: bool = False,
    ) -> None:
        if not 0 <= guess < target < 1:
            raise ValueError(f"the target must lie between {guess} and 1, not {target}")
        deltas, shares, counts = np.broadcast_arrays(np.asarray(delta, float), correct, trials)
        telling = (counts > 0) & ((deltas != 0) | detects)
        deltas, shares, counts = deltas[telling].round(9), shares[telling], counts[telling]
        self._target, self._guess, self._detects = target, guess, detects
        self.two_sided = bool(
            not detects and guess == 0.5 and (deltas < 0).any() and (deltas > 0).any()
        )
        self._signed = detects or self.two_sided
        self._levels, at = np.unique(deltas if self._signed else abs(deltas), return_inverse=True)
        self._right = np.bincount(at, counts * shares.astype(float))
        self._trials = np.bincount(at, counts)
        self._point: Floats | None = None
        self.threshold: float | None = None
        self.spread: float | None = None
        self.bias: float | None = None
        self.lapse: float | None = None
        self.flag = self._fit()

    def share_right(self, delta: ArrayLike) -> Floats | None:
        """The fitted function. Levels that miss the target may still give one."""
        if self._point is None:
            return None
        levels = np.asarray(delta, float)
        return self._chances(self._point, levels if self._signed else abs(levels))

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The threshold's 95% interval, by profile likelihood. An open end is 0 or infinite."""
        if self.threshold is None:
            return None
        return self._threshold_at(self._end(-1)), self._threshold_at(self._end(1))

    @cached_property
    def fit_p(self) -> float | None:
        """The share of blocks drawn from the function whose deviance, refitted, is as large.

        A chi-squared test would not hold its rate, since easy levels have so few errors.
        """
        from scipy.special import xlogy

        if self.threshold is None or self._point is None:
            return None
        sizes, free = self._trials, np.count_nonzero(np.ptp(self._bounds, axis=1))
        if len(sizes) <= free or sizes.mean() < _FEWEST_TRIALS:
            return None
        # Every draw is refitted at once, over one grid around the fit.
        reach = 3.5 * self._errors[:, None] * np.array([-1, 1])
        ends = np.clip(self._point[:, None] + reach, self._bounds[:, :1], self._bounds[:, 1:])
        axes = [_spanning(end, n) for end, n in zip(ends, (19, 13, 7), strict=True)]
        chances = self._chances(np.vstack([self._point, _grid(axes)]), self._levels)
        # A fixed seed gives the same trials the same p, wherever they come from.
        shape = (_DRAWS, len(sizes))
        drawn = np.random.default_rng(0).binomial(sizes.round().astype(int), chances[0], shape)
        right = np.vstack([self._right, drawn])
        wrong = np.maximum(sizes - right, 0)
        best = (np.hstack([right, wrong]) @ np.log(np.hstack([chances, 1 - chances])).T).max(axis=1)
        deviances = (xlogy(right, right / sizes) + xlogy(wrong, wrong / sizes)).sum(axis=1) - best
        return float(np.mean(deviances >= deviances[0] - 1e-9))

    def _fit(self) -> str:
        if not len(self._levels):
            return "no_levels"
        share = self._right.sum() / self._trials.sum()
        if share in (0, 1) or len(self._levels) == 1:
            return "too_easy" if share > self._target else "too_hard"
        if self._detects:
            point, _ = self._best(np.linspace(-0.2, 1.2, 29))
        else:
            least = math.log(abs(self._levels).min() / self._scale)
            point, _ = self._best(np.linspace(least - 1.5, 1.5, 25))
        self._point, threshold = point, self._threshold_at(point[0])
        chances, bias = (
            self._chances(point, self._levels),
            float((point[1].round(6) + 0) * self._scale),
        )
        if self.two_sided:
            sizes = abs(self._levels)
            if threshold > sizes.max() or not self._levels[0] < bias < self._levels[-1]:
                return "too_hard"
            if threshold < sizes.min() / _STEEPEST:
                return "too_easy"
        if not chances.min() <= self._target <= chances.max():
            return "too_easy" if chances.min() > self._target else "too_hard"
        self.threshold, self.lapse = threshold, float(point[2] * MOST_LAPSES)
        self.bias = bias if self.two_sided else None
        if self._detects:
            self.spread = float(np.exp(point[1]) * self._scale)
        else:
            self.spread = threshold / float(self._z_of_target(np.array(self.lapse)))
        return ""

    @cached_property
    def _scale(self) -> float:
        return float(np.ptp(self._levels) if self._detects else abs(self._levels).max())

    @cached_property
    def _bounds(self) -> Floats:
        # Lapses are told from a wide spread only by a level to spare.
        spare = len(self._levels) > 1 + self._signed
        lapses = (0, min(1, (1 - self._target) / 2 / MOST_LAPSES) if spare else 0)
        if self._detects:
            return np.array([(-5, 6), (-math.log(_REACH), math.log(10)), lapses])
        least = math.log(abs(self._levels).min() / self._scale / _REACH)
        return np.array([(least, math.log(_REACH)), (-2, 2) if self.two_sided else (0, 0), lapses])

    def _threshold_at(self, place: float) -> float:
        if self._detects:
            return float(self._levels[0] + place * self._scale)
        return math.exp(place) * self._scale

    def _z_of_target(self, lapse: Floats) -> Floats:
        from scipy.special import ndtri

        height = (self._target - self._guess) / (1 - self._guess - lapse)
        return np.asarray(ndtri(height if self._detects else (1 + height) / 2))

    def _chances(self, points: Floats, levels: Floats) -> Floats:
        from scipy.special import ndtr

        place, other, lapse = points[..., :1], points[..., 1:2], points[..., 2:] * MOST_LAPSES
        z = self._z_of_target(lapse)
        if self._detects:
            height = ndtr(z + ((levels - self._levels[0]) / self._scale - place) / np.exp(other))
        else:
            distance = np.copysign(1, levels) * (levels / self._scale - other)
            height = 2 * ndtr(distance * z / np.exp(place)) - 1
        return np.asarray((self._guess + (1 - self._guess - lapse) * height).clip(1e-9, 1 - 1e-9))

    def _misfit(self, points: Floats) -> Floats:
        p = self._chances(points, self._levels)
        return np.asarray(-np.log(p) @ self._right - np.log1p(-p) @ (self._trials - self._right))

    def _best(self, places: Floats) -> tuple[Floats, float]:
        """The likeliest point and its misfit. Given one place, the threshold is held there."""
        bounds, held = self._bounds.copy(), len(places) == 1
        bounds[0] = places[0] if held else bounds[0]
        others = _spanning(bounds[1] / (2 if self.two_sided else 1), 17)
        # Lapses can make a second peak, so the search starts from the best point of a grid.
        starts = _grid([places, others, _spanning(bounds[2], 6)])
        if self._point is not None:
            starts = np.vstack([starts, [places[0], *self._point[1:]]])
        nudges, total = _NUDGE * np.eye(4, 3, -1), self._trials.sum()

        def with_slope(point: Floats) -> tuple[float, Floats]:
            misfits = self._misfit(point + nudges) / total
            return misfits[0], (misfits[1:] - misfits[0]) / _NUDGE

        start = starts[self._misfit(starts).argmin()]
        if (bounds[:, 0] == bounds[:, 1]).all():
            return start, float(self._misfit(start))
        options = {"ftol": 1e-7 if held else 1e-14, "gtol": 1e-7}
        from scipy.optimize import minimize

        best = minimize(
            with_slope, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
        return best.x, float(best.fun * total)

    @cached_property
    def _errors(self) -> Floats:
        """Rough standard errors of the point, from its information and the width of its bounds."""
        assert self._point is not None
        p = self._chances(self._point + _NUDGE * np.eye(4, 3, -1), self._levels)
        slopes = (p[1:] - p[0]) / _NUDGE
        information = slopes * self._trials / (p[0] * (1 - p[0])) @ slopes.T
        widths = np.clip(np.ptp(self._bounds, axis=1), 1e-6, 1)
        return np.asarray(np.sqrt(np.diag(np.linalg.inv(information + np.diag(widths**-2)))))

    def _end(self, side: int) -> float:
        """The place on one side at which the best misfit has risen by half of z squared."""
        from scipy.optimize import brentq

        assert self._point is not None
        place, least = self._point[0], float(self._misfit(self._point))
        limit, known = self._bounds[0, int(side > 0)], {place: -_Z}

        def excess(at: float) -> float:
            if at not in known:
                known[at] = math.sqrt(2 * max(self._best(np.array([at]))[1] - least, 0)) - _Z
            return known[at]

        inner, step = place, max(2.2 * self._errors[0], 1e-3)
        while excess(outer := float(np.clip(place + side * step, *self._bounds[0]))) < 0:
            if outer == limit:
                return side * math.inf
            inner, step = outer, 2 * step
        return float(brentq(excess, inner, outer, xtol=step / 200))


def _spanning(ends: Floats, count: int) -> Floats:
    return np.unique(np.linspace(ends[0], ends[1], count))


def _grid(axes: list[Floats]) -> Floats:
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
