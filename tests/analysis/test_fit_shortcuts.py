"""What a fit works out for itself, to save time, is what scipy gives."""

import numpy as np
import pytest
from scipy import stats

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
