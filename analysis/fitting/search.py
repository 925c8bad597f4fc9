"""The maximum of a likelihood over a unit cube, with its 95% profile-likelihood intervals.

Models that start to respond at a threshold have a likelihood with steps, so no gradient is used.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import optimize

from intertrial.analysis.fitting.likelihood import Likelihood
from intertrial.analysis.fitting.observations.base import Values
from intertrial.arrays import Floats, Mask

RESOLUTION = 1e-3  # of a parameter's range
_IMPOSSIBLE = 1e300  # a finite cost, as the simplex takes differences
_DROP = 1.9207  # half the 95% point of chi-squared with one degree of freedom
_IMPROVEMENT = 0.05  # in log likelihood: worth searching again from
_ROUNDS = 4
_NEAR = 0.003  # of a parameter's range
Point = list[float]
# The direction numbers of Sobol's first three axes, in 512ths.
_DIRECTIONS = (
    (256, 128, 64, 32, 16, 8, 4, 2, 1),
    (256, 384, 320, 480, 272, 408, 340, 510, 257),
    (256, 384, 192, 288, 464, 184, 284, 394, 209),
)


def even_spread(dimensions: int) -> Floats:
    """Sobol's first points. The usual fit is spared `scipy.stats`, which takes longer than it."""
    bits = min(6 + dimensions, 10)
    if dimensions > len(_DIRECTIONS):
        from scipy.stats import qmc

        return np.asarray(qmc.Sobol(dimensions, scramble=False).random_base2(bits))
    points = np.zeros((1, dimensions), int)
    for direction in np.transpose(_DIRECTIONS)[:bits, :dimensions]:
        points = np.vstack([points, points[::-1] ^ direction])
    return points / 512


class Search:
    """A simplex search. `seen` has every point's cost, which is minus its log likelihood."""

    def __init__(self, log_likelihoods: Callable[[Floats], Iterable[float]]) -> None:
        self._log_likelihoods = log_likelihoods
        self.seen: dict[tuple[float, ...], float] = {}

    def explore(self, default: Floats, starts: int) -> bool:
        """Climb from the best few of the default and an even spread. Is any point possible?"""
        points, dimensions = [default], len(default)
        if dimensions:
            points += [*even_spread(dimensions)]
        self._score(points)
        for start in sorted(points, key=self.cost)[:starts]:
            if self.cost(start) < _IMPOSSIBLE:
                self.climb(start, np.ones(dimensions, bool), 0.1)
        return self.cost(self.best()) < _IMPOSSIBLE

    def cost(self, point: Floats) -> float:
        if (key := tuple(np.round(point, 6).tolist())) not in self.seen:
            self._score([point])
        return self.seen[key]

    def best(self) -> Floats:
        return np.array(min(self.seen, key=self.seen.__getitem__))

    def climb(
        self, start: Floats, free: Mask, step: float, enough: float = -np.inf
    ) -> tuple[Floats, bool]:
        """Move the `free` coordinates uphill, stopping early once the cost is `enough`."""
        if not free.any() or self.cost(start) <= enough:
            return start, True

        def placed(values: Floats) -> Floats:
            point = start.copy()
            point[free] = values
            return point

        def stop_early(intermediate_result: optimize.OptimizeResult) -> None:
            if intermediate_result.fun <= enough:
                raise StopIteration

        first = start[free]
        simplex = np.vstack([first, first + np.diag(np.where(first > 0.5, -step, step))])
        result = optimize.minimize(
            lambda values: self.cost(placed(values)),
            first,
            method="Nelder-Mead",
            bounds=[(0, 1)] * len(first),
            callback=stop_early,
            # The simplex's size alone ends the search, as a step keeps its values apart.
            options={"initial_simplex": simplex, "xatol": RESOLUTION, "fatol": np.inf},
        )
        return placed(result.x), bool(result.success)

    def _score(self, points: list[Floats]) -> None:
        rounded = np.round(points, 6)
        for point, value in zip(rounded.tolist(), self._log_likelihoods(rounded), strict=True):
            self.seen[tuple(point)] = min(-value, _IMPOSSIBLE)


def profile_intervals(search: Search) -> tuple[Floats, Floats, Floats, bool]:
    """The best point, its intervals' low and high ends, and whether the search converged."""
    for _ in range(_ROUNDS):
        _, converged = search.climb(search.best(), np.ones(len(search.best()), bool), 0.03)
        best = search.best()
        edges = [[_edge(search, best, axis, end) for axis in range(len(best))] for end in (0, 1)]
        if search.cost(search.best()) > search.cost(best) - _IMPROVEMENT:
            break
    else:
        best, converged = search.best(), False
    # Take in every point met that is as good, such as those on a second peak.
    limit = search.cost(best) + _DROP
    good = np.array([*edges, *(point for point, cost in search.seen.items() if cost <= limit)])
    return best, good.min(axis=0), good.max(axis=0), converged


def _edge(search: Search, best: Floats, axis: int, bound: float) -> float:
    """How far toward a bound one coordinate can go, with the others free to make up for it."""
    limit, others = search.cost(best) + _DROP, np.arange(len(best)) != axis
    inside, outside, step = best, None, 0.02
    while inside[axis] != bound:
        if outside is None:
            target = inside[axis] + np.clip(bound - inside[axis], -step, step)
            step *= 2
        elif abs(outside - inside[axis]) < max(RESOLUTION, 0.04 * abs(outside - best[axis])):
            return outside
        else:
            target = (inside[axis] + outside) / 2
        trial = np.where(others, inside, bound if abs(target - bound) < 1e-9 else target)
        trial, _ = search.climb(trial, others, max(abs(target - inside[axis]), 0.005), limit)
        if search.cost(trial) <= limit:
            inside = trial
        else:
            outside = float(target)
    return bound


class Estimate(NamedTuple):
    """A best point and its intervals. With no `values` there is no fit, and `flag` says why."""

    flag: str
    values: Values | None = None
    point: Point = []  # noqa: RUF012
    lows: Point = []  # noqa: RUF012
    highs: Point = []  # noqa: RUF012
    converged: bool = False


def diverged(likelihood: Likelihood) -> Estimate:
    return Estimate(f"diverged at every point tried: {likelihood.divergence}")


def estimate(likelihood: Likelihood, starts: int, intervals: bool = True) -> Estimate:
    """Find the point of maximum likelihood, and flag what the record leaves open."""
    ranges, search = likelihood.ranges, Search(likelihood)
    if not search.explore(np.array([r.position(r.default) for r in ranges]), starts):
        return diverged(likelihood)
    best = lows = highs = search.best()
    converged = True
    if intervals:
        best, lows, highs, converged = profile_intervals(search)
    flags = []
    for free, at, low, high in zip(ranges, best, lows, highs, strict=True):
        open_ends = int(low < _NEAR) + int(high > 1 - _NEAR)
        if open_ends == 1 and not _NEAR < at < 1 - _NEAR:
            flags.append(f"{free.name}: at_bound")
        elif open_ends:
            flags.append(f"{free.name}: not_identifiable")
    (values,) = likelihood.responses(best[None])
    ends = best.tolist(), lows.tolist(), highs.tolist()
    return Estimate("; ".join(flags), values, *ends, converged)
