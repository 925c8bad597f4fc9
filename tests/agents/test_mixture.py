"""The compiled filter against slow, obvious versions of Appendices B and C."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from intertrial.agents.listener import jit, pool, symmetric
from intertrial.agents.listener.clusters import log_predictive as compiled_predictive
from intertrial.agents.listener.mixture import Mixture, Prior, sharing_hypotheses
from intertrial.agents.listener.particles import resample

TERMS, EPSILON = 32, 1e-20
# Loose enough that many partitions have weight.
PRIOR = Prior(m=0.1, r=8, d=200, scale=200, alpha=0.7, a=0.3, b=0.4)


def log_predictive(x, seen, weights=None, prior=PRIOR):
    seen = np.reshape(seen, (-1, TERMS))
    weights = np.ones(len(seen)) if weights is None else np.asarray(weights)
    count, m = weights.sum(), np.full(TERMS, prior.m)
    mean, degrees = (prior.r * m + weights @ seen) / (prior.r + count), prior.d + count - TERMS + 1
    scatter = (seen - mean).T * weights @ (seen - mean) + prior.r * np.outer(m - mean, m - mean)
    shape = (
        (prior.scale * np.eye(TERMS) + scatter)
        * (prior.r + count + 1)
        / ((prior.r + count) * degrees)
    )
    return stats.multivariate_t(mean, shape, degrees).logpdf(x)


def log_two_way(first, second, shared):
    """Eq. 12: all of one kind, all of the other, or an even mix."""
    pure = (1 - shared) / 2
    return math.log(
        pure * EPSILON**second + pure * EPSILON**first + shared * 0.5 ** (first + second)
    )


def log_labels(members):
    count = [[sum((t, y) == m[1:] for m in members) for y in (0, 1)] for t in (0, 1)]
    return log_two_way(*map(sum, count), PRIOR.a) + sum(log_two_way(*c, PRIOR.b) for c in count)


def log_joint(partition):
    total = 0
    for members in partition:
        total += math.log(PRIOR.alpha) + math.lgamma(len(members)) + log_labels(members)
        total += sum(
            log_predictive(m[0], [e[0] for e in members[:i]]) for i, m in enumerate(members)
        )
    return total


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[:-1]):
        yield [*rest, [items[-1]]]
        for i in range(len(rest)):
            yield [*rest[:i], [*rest[i], items[-1]], *rest[i + 1 :]]


def observations(count):
    generator = np.random.default_rng(0)
    labels = [(0, 0), (0, 1), (1, 0), (0, 0), (1, 1)]
    return [(generator.normal(size=TERMS), *labels[i % 5]) for i in range(count)]


def taught(seen, particles, **options):
    mixture = Mixture(options.pop("prior", PRIOR), 2, particles, **options)
    for x, task, label in seen:
        mixture.observe(x, task, label, 0.37)
    return mixture


def test_the_predictive_matches_scipy_after_rank_one_updates_and_afresh():
    prior = PRIOR._replace(alpha=1e-90)
    seen = [(x, 0, 0) for x, _, _ in observations(200)]
    mixture, x = taught(seen, 1, prior=prior), np.full(TERMS, 0.5)
    for row, rows in ((0, []), (mixture.members[0, 0], [s[0] for s in seen])):
        for _ in range(2):
            found = compiled_predictive(mixture.beliefs, row, x, mixture._settings)
            assert found == pytest.approx(log_predictive(x, rows), abs=1e-9)
            mixture._refresh(row)


def test_a_matrix_kept_by_diagonals_is_inverted_as_numpy_does():
    rows = np.random.default_rng(0).normal(size=(50, TERMS))
    matrix, packed = 1e6 * rows.T @ rows, np.zeros(symmetric.SIZE)
    packed[symmetric.PLACES] = matrix
    assert symmetric.invert(packed) == pytest.approx(np.linalg.slogdet(matrix)[1])
    assert 1e6 * packed[symmetric.PLACES] == pytest.approx(1e6 * np.linalg.inv(matrix), abs=1e-12)


def test_a_change_to_any_file_renames_the_compiled_code_of_all(tmp_path):
    names = set()
    for callee in ("x = 1", "x = 2"):
        (tmp_path / "caller.py").write_text("import callee")
        (tmp_path / "callee.py").write_text(callee)
        names.add(jit.fingerprint(tmp_path))
    assert len(names) == 2
    assert jit.fingerprint(Path(jit.__file__).parent) in resample.target._cache._impl.filename_base


def test_with_room_for_every_partition_the_filter_is_exact():
    seen = observations(5)
    exact = np.array([log_joint(partition) for partition in partitions(seen)])
    exact = np.sort(np.exp(exact - logsumexp(exact)))
    assert (len(exact), (exact > 0.01).sum() > 5) == (52, True)
    assert np.sort(taught(seen, 52).particles[:, pool.WEIGHT]) == pytest.approx(exact, abs=1e-9)


def test_the_decision_matches_enumeration():
    seen, pair = observations(4), np.random.default_rng(1).normal(size=(2, TERMS))
    every = list(partitions(seen))
    weights = np.array([log_joint(partition) for partition in every])

    def likelihood(x, label):
        each = []
        for partition in every:
            clusters = [*partition, []]
            priors = np.array(
                [
                    math.log(len(c) or PRIOR.alpha)
                    + log_labels([*c, (x, 0, label)])
                    - log_labels(c)
                    for c in clusters
                ]
            )
            densities = [log_predictive(x, [m[0] for m in c]) for c in clusters]
            each.append(logsumexp(priors + densities) - logsumexp(priors))
        return logsumexp(weights + each)

    exact = (
        likelihood(pair[0], 0)
        + likelihood(pair[1], 1)
        - likelihood(pair[0], 1)
        - likelihood(pair[1], 0)
    )
    assert taught(seen, 15).judge(0.0, 0 * pair, *pair, 0, False) == pytest.approx(exact, abs=1e-8)


def test_fearnheads_resampling_keeps_heavy_particles_and_is_unbiased():
    weights = np.array([0.5, 0.04, 0.25, 0.06, 0.05, 0.07, 0.03])
    drawn = np.tile(weights, (1000, 1))
    for row, uniform in zip(drawn, (np.arange(1000) + 0.5) / 1000, strict=True):
        resample(row, 4, uniform)
    assert ((drawn > 0).sum(axis=1) == 4).all()
    assert (drawn[:, [0, 2]] == [0.5, 0.25]).all()
    assert drawn.mean(axis=0) == pytest.approx(weights, abs=1e-3)


def test_sharing_rows_between_particles_loses_no_observation():
    seen = observations(300)
    mixture = taught(seen, 10)
    assert len({tuple(rows) for rows in mixture.members}) > 1
    for rows in mixture.members:
        sums = mixture.stats[rows[: list(rows).index(0)]].sum(axis=0)
        assert sums[pool.SUM : pool.COUNT + 1] == pytest.approx([*sum(s[0] for s in seen), 300])


@pytest.mark.parametrize("step", [0, 0.05, 0.5])
def test_decay_put_off_for_speed_ends_at_the_exact_posterior(step):
    seen = [x for x, _, _ in observations(100)]
    mixture = Mixture(PRIOR._replace(alpha=1e-90), 2, 1, loss=lambda _: 0.002, decay_step=step)
    for x in seen:
        mixture.observe(x, 0, 0, 0.5)
        mixture.pass_time(4.0)
    mixture.settle()
    weights = 0.998 ** (4 * np.arange(100, 0, -1))
    found = compiled_predictive(mixture.beliefs, mixture.members[0, 0], seen[0], mixture._settings)
    assert found == pytest.approx(log_predictive(seen[0], seen, weights), abs=1e-8)


@pytest.mark.parametrize("tasks", [2, 3, 6])
def test_the_task_prior_is_a_distribution_for_any_number_of_tasks(tasks):
    table = np.exp(sharing_hypotheses(tasks, 0.3))
    assert table[:, -1].sum() == pytest.approx(1)
    assert table[:, :-1].sum(axis=1) == pytest.approx(1)
