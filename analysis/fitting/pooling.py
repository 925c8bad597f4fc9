"""Hierarchical fits, in which a group's subjects are draws from one population.

Coordinates here are normal scores: the probit of each position in its range. First, each subject's
likelihood becomes weighted points, by adaptive multiple importance sampling that is tempered to
close in on a peak by stages. Then the population is sampled. Its centre has a standard normal
prior, which is even over the range, and its standard deviation a half-normal one.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from intertrial.agents.compiled import compiled
from intertrial.analysis.fitting.likelihood import Likelihood
from intertrial.analysis.fitting.observations.base import Predictor, Values
from intertrial.analysis.fitting.ranges import Range
from intertrial.analysis.fitting.search import Estimate, diverged
from intertrial.arrays import Floats, Integers

_ROUND = 32  # points from each of a round's two proposals
_ENOUGH, TOO_FEW = 60, 15  # effective points
_NEGLIGIBLE = 12  # in log weight, behind the heaviest point
_FURTHEST = 4.5  # a normal score
_FREEDOM = 5  # of the proposals, which are Student's t
_SD_SCALE = 0.5  # of the half-normal prior
_BLUR = 0.25  # of a subject's own uncertainty: each point's width, so that none is slipped between
_WARM_UP = 150  # sweeps
_QUANTILES = (0.5, 0.025, 0.975)


class Samples(NamedTuple):
    """One subject's likelihood as weighted points, which serve under any population.

    `log_weights` are the log likelihoods, less the log density that the points were drawn at.
    """

    scores: list[list[float]]
    log_weights: list[float]
    values: list[Values]
    effective: float

    def fitted(self, index: int) -> Predictor:
        return Predictor(special.ndtr(self.scores[index]).tolist(), self.values[index])


def sample_likelihood(likelihood: Likelihood, generator: np.random.Generator) -> Samples | None:
    """Draw weighted points from a likelihood. None if every point tried is impossible.

    Each subject needs its own points: a population could collapse onto one that they all shared.
    """
    from scipy import stats

    axes = len(likelihood.ranges)
    even = stats.qmc.Sobol(axes, rng=generator)
    prior = stats.multivariate_normal(np.zeros(axes))
    values: list[Values | None] = []
    scores, logs = np.zeros((0, axes)), np.zeros(0)
    new = special.ndtri(even.random_base2(min(5 + axes, 9)))
    proposals: list[tuple[Any, int]] = [(prior, len(new))]
    spokes = stats.qmc.Sobol(axes + 1, rng=generator)
    for _ in range(3 + 4 * axes):
        new = new[np.abs(new).max(axis=1) < _FURTHEST]
        new_values = likelihood.responses(special.ndtr(new))
        scores, values = np.vstack([scores, new]), [*values, *new_values]
        logs = np.append(logs, [each["log_likelihood"] if each else -np.inf for each in new_values])
        if not np.isfinite(logs).any():
            return None
        drawn_at = special.logsumexp([p.logpdf(scores) + np.log(n) for p, n in proposals], axis=0)
        before = prior.logpdf(scores) - drawn_at
        if (effective := _effective(logs + before)) >= _ENOUGH:
            break
        laws = _proposals(scores, _tempered(logs, before, 4 + 2 * axes))
        proposals += [(law, _ROUND) for law in laws]
        new = np.vstack([_from(law, spokes.random(_ROUND)) for law in laws])
    kept = np.flatnonzero(logs + before > (logs + before).max() - _NEGLIGIBLE)
    weights = (logs - drawn_at)[kept]
    kept_values = [values[index] or {} for index in kept]
    return Samples(
        scores[kept].tolist(), (weights - weights.max()).tolist(), kept_values, effective
    )


def _effective(log_weights: Floats) -> float:
    return float(1 / (special.softmax(log_weights) ** 2).sum())


def _tempered(logs: Floats, before: Floats, least: float) -> Floats:
    """Weights for the highest power of the likelihood that still leaves so many points."""
    power = 1.0
    while _effective(power * logs + before) < least and power > 1e-9:
        power *= 0.7
    return np.asarray(special.softmax(power * logs + before))


def _proposals(scores: Floats, weights: Floats) -> list[Any]:
    """A law shaped like all the weighted points, and one about the heaviest, for a narrow peak."""
    from scipy import stats

    centre, heaviest = weights @ scores, scores[weights.argmax()]
    whole = _shape(scores - centre, weights)
    offsets = scores - heaviest
    near = (offsets @ np.linalg.inv(whole) * offsets).sum(axis=1).argsort()[: 12 * len(centre)]
    local = _shape(offsets[near], weights[near] + weights[near].mean())
    return [stats.multivariate_t(*law, _FREEDOM) for law in ((centre, whole), (heaviest, local))]


def _shape(offsets: Floats, weights: Floats) -> Floats:
    shape = (weights * offsets.T) @ offsets / weights.sum()
    return np.asarray(shape + np.diag(0.02 * np.diag(shape) + 1e-7))


def _from(law: Any, uniforms: Floats) -> Floats:
    from scipy import stats

    normal = special.ndtri(uniforms[:, 1:]) @ np.linalg.cholesky(law.shape).T
    return np.asarray(law.loc + normal * np.sqrt(law.df / stats.chi2.ppf(uniforms[:, :1], law.df)))


class Population(NamedTuple):
    """Draws of the centre and standard deviation, and each subject's points' posterior weights."""

    centres: list[list[float]]
    sds: list[list[float]]
    weights: list[list[float]]

    def centre_values(self, axis: int, free: Range, name: str) -> Floats:
        positions = special.ndtr(np.array(self.centres)[:, axis])
        return np.array([free.values(at)[name] for at in positions])

    def spread(self, axis: int, free: Range, name: str) -> float:
        """The standard deviation between subjects, in the parameter's own units."""
        centre, sd = (np.median(np.array(draws)[:, axis]) for draws in (self.centres, self.sds))
        positions = special.ndtr(centre + sd * special.ndtri((np.arange(400) + 0.5) / 400))
        return float(np.std([free.values(at)[name] for at in positions]))


def sample_population(subjects: Sequence[Samples], sweeps: int, seed: int) -> Population:
    means, variances = [], []
    for subject in subjects:
        scores = np.array(subject.scores)
        weights = special.softmax(subject.log_weights - (scores**2).sum(axis=1) / 2)
        means.append(weights @ scores)
        variances.append(weights @ (scores - means[-1]) ** 2)
    start = np.array([np.mean(means, axis=0), np.log(np.std(means, axis=0) + 0.05)])
    edges = np.cumsum([0, *(len(subject.scores) for subject in subjects)])
    generator, size = np.random.default_rng(seed), (_WARM_UP + sweeps, *start.shape)
    draws, weights = _chain(
        np.concatenate([subject.scores for subject in subjects]),
        np.concatenate([subject.log_weights for subject in subjects]),
        edges,
        _BLUR**2 * np.array(variances) + 1e-8,
        start,
        generator.standard_normal(size),
        generator.standard_exponential(size),
    )
    each = [part.tolist() for part in np.split(weights, edges[1:-1])]
    return Population(draws[:, 0].tolist(), np.exp(draws[:, 1]).tolist(), each)


def spread_draws(samples: Samples, weights: Sequence[float], count: int) -> list[int]:
    """Points spread evenly through a subject's posterior, in order of its first parameter."""
    order = np.array(samples.scores)[:, 0].argsort()
    picks = np.searchsorted(np.cumsum(np.array(weights)[order]), (np.arange(count) + 0.5) / count)
    return [int(index) for index in order[picks]]


def posterior_estimate(
    likelihood: Likelihood, samples: Samples, weights: Sequence[float]
) -> Estimate:
    """The posterior medians, unless they fall off a ridge or between two peaks."""
    scores = np.array(samples.scores)
    ends = np.quantile(scores, _QUANTILES, axis=0, weights=weights, method="inverted_cdf")
    point, lows, highs = special.ndtr(ends).tolist()
    (values,) = likelihood.responses(np.array([point]))
    logs = np.array([each["log_likelihood"] for each in samples.values])
    poor = np.quantile(logs, 0.05, weights=weights, method="inverted_cdf")
    if not values or values["log_likelihood"] < poor:
        distances = np.where(logs >= poor, ((scores - ends[0]) ** 2).sum(axis=1), np.inf)
        point, values = samples.fitted(int(distances.argmin()))
    enough = min(samples.effective, 2 / float(np.square(weights).sum())) >= TOO_FEW
    flag = "" if enough else "few_points: the intervals are rough"
    return Estimate(flag, values, point, lows, highs, enough) if values else diverged(likelihood)


@compiled(error_model="numpy")
def _chain(
    scores: Floats, log_weights: Floats, edges: Integers, blurs: Floats, start: Floats,
    normals: Floats, exponentials: Floats,
) -> tuple[Floats, Floats]:  # fmt: skip
    """Metropolis, a coordinate at a time, with each subject's own parameters summed out."""
    at, steps = start.copy(), np.full(start.shape, 0.3)
    draws = np.zeros((len(normals) - _WARM_UP, 2, start.shape[1]))
    shares, offered, total = np.zeros(len(scores)), np.zeros(len(scores)), np.zeros(len(scores))
    value = _log_posterior(scores, log_weights, edges, blurs, at, shares)
    for sweep in range(len(normals)):
        for row in range(2):
            for axis in range(start.shape[1]):
                was = at[row, axis]
                at[row, axis] += steps[row, axis] * normals[sweep, row, axis]
                reached = _log_posterior(scores, log_weights, edges, blurs, at, offered)
                taken = reached > value - exponentials[sweep, row, axis]
                if taken:
                    value, shares, offered = reached, offered, shares
                else:
                    at[row, axis] = was
                if sweep < _WARM_UP:
                    steps[row, axis] *= math.exp((taken - 0.44) * 2 / math.sqrt(sweep + 4))
                else:
                    draws[sweep - _WARM_UP, row, axis] = at[row, axis]
        if sweep >= _WARM_UP:
            total += shares
    return draws, total / len(draws)


@compiled(error_model="numpy")
def _log_posterior(
    scores: Floats, log_weights: Floats, edges: Integers, blurs: Floats, at: Floats, shares: Floats
) -> float:
    """Also fills `shares` with each point's part in its subject's likelihood."""
    axes, value = at.shape[1], 0.0
    precisions = np.zeros(axes)
    for axis in range(axes):
        value += at[1, axis] - (at[0, axis] ** 2 + math.exp(2 * at[1, axis]) / _SD_SCALE**2) / 2
    for subject in range(len(blurs)):
        for axis in range(axes):
            precisions[axis] = 1 / (math.exp(2 * at[1, axis]) + blurs[subject, axis])
            value += math.log(precisions[axis]) / 2
        points, most, whole = range(edges[subject], edges[subject + 1]), -math.inf, 0.0
        for i in points:
            shares[i] = log_weights[i]
            for axis in range(axes):
                shares[i] -= (scores[i, axis] - at[0, axis]) ** 2 * precisions[axis] / 2
            most = max(most, shares[i])
        for i in points:
            shares[i] = math.exp(shares[i] - most)
            whole += shares[i]
        for i in points:
            shares[i] /= whole
        value += most + math.log(whole)
    return value
