"""Each of a fit's shortcuts gives what the plain way gives."""

import math

import numpy as np
import pytest
from scipy import stats

import intertrial
from intertrial.analysis.fitting import likelihood
from intertrial.analysis.fitting.observations.negative_binomial import log_chances
from intertrial.analysis.fitting.search import even_spread


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_search_starts_from_sobols_points(dimensions):
    sobol = stats.qmc.Sobol(dimensions, scramble=False)
    assert np.array_equal(even_spread(dimensions), sobol.random_base2(6 + dimensions))


@pytest.mark.parametrize("dispersion", [0, 1e-6, 0.3, 50])
def test_the_chances_of_counts_are_poisson_or_negative_binomial(dispersion):
    counts, means = np.reshape(np.meshgrid([0, 1, 7, 300, np.nan], [0, 1e-9, 2.5, 400]), (2, -1))
    law = stats.poisson(means)
    if dispersion:
        law = stats.nbinom(1 / dispersion, 1 / (1 + dispersion * means))
    np.testing.assert_allclose(log_chances(counts, means, dispersion), law.logpmf(counts), 1e-13)


class Leaky(intertrial.TrialAgent):
    alpha = intertrial.parameter(0.1, low=0, high=1, search=(1e-3, 1))

    def learn(self, present, reward):
        for cue in present:
            self.value[cue] += self.step(self.alpha * (reward - self.value[cue]))

    def step(self, change):
        return change


class Branching(Leaky):
    def step(self, change):
        return change if change > 0 else change / 2


class Summing(Leaky):
    def step(self, change):
        return change / (1 + np.sum(np.abs(change)))


class SeldomCapped(Leaky):
    def step(self, change):
        return change / 2 if np.all(change > 0.9) else change


class Aliasing(Leaky):
    def learn(self, present, reward):
        before = self.value[present[-1]]
        super().learn(present, reward)
        self.value[present[-1]] += (self.value[present[-1]] - before) / 10


class Noisy(Leaky):
    def step(self, change):
        return change * self.rng.random(np.shape(change))


class Squaring(Leaky):
    def rate(self, scene):
        return super().rate(scene) ** 2


@pytest.fixture(scope="module")
def bird():
    return intertrial.run("acquisition", subjects=1, seed=1, log="events", jobs=1)


@pytest.mark.parametrize("model", [Leaky, *Leaky.__subclasses__()])
def test_a_users_rule_goes_as_arrays_only_where_that_changes_nothing(bird, model, monkeypatch):
    tried, usual = [], likelihood.TheoryLikelihood._tried_as_arrays

    def noted(self, points):
        tried.append(usual(self, points))
        return tried[-1]

    monkeypatch.setattr(likelihood.TheoryLikelihood, "_tried_as_arrays", noted)
    quick = intertrial.fit(bird, model, jobs=1)
    assert {bool(outputs) for outputs in tried} == {model is Leaky}
    if model is Leaky:
        monkeypatch.setattr(likelihood, "_WORTH_TRYING", math.inf)
        assert quick.fits.equals(intertrial.fit(bird, model, jobs=1).fits)
