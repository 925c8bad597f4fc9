"""A real number on each row, which is normal about a line in what the theory says of that row.

With drift, the mean gains (Σ dʲ e) / (k + Σ dʲ), where e is an earlier row's undrifted error.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from intertrial.analysis.fitting.observations.base import GAIN, Observation, Sampler, Values
from intertrial.analysis.fitting.observations.drift import DRIFT, remembered
from intertrial.arrays import Floats

_MEMORIES = (0.1, 0.3, 0.5, 0.65, 0.75, 0.82, 0.88, 0.93, 0.97, 0.995)
_ANCHORS = np.array([0.03, 0.3, 0.7, 1.5, 3, 7, 20, 1e5])
_LEAST_SD = 1e-3  # of the observations' size; a perfect fit would have no finite likelihood


class NormalSampler(Sampler):
    sd: ClassVar[str]  # the name of the noise's standard deviation

    def trial(self, mean: float) -> Any:
        shift = self._seen / (self._anchor + self._due)
        error = self._generator.normal(shift, self._values[self.sd], self._size)
        self._remember(error, 1)
        return mean + error


class NormalObservation(Observation):
    """Its `parameters` are the intercept, the gain and the noise's standard deviation."""

    least_gain: ClassVar[float] = -math.inf

    def __init__(self, rows: pd.DataFrame, entries: Sequence[int] = ()) -> None:
        super().__init__(rows)
        self.observed = rows[self.name].to_numpy(float)
        self._used &= ~np.isnan(self.observed)

    def fitter(self, held: Mapping[str, float], drift: bool) -> Callable[[Floats], Values]:
        seen = self.observed[self._used]
        least = _LEAST_SD * (seen.std() or np.abs(seen).max() or 1)

        def line(steady: Floats, said: Floats, gain: float | None) -> tuple[float, float, Floats]:
            """The intercept, the gain and the errors."""
            size = np.abs(said).max() if gain is None and np.ptp(said) > 1e-200 else np.inf
            targets, parts = seen - (gain or 0) * said, np.column_stack([steady, said / size])
            intercept, slope = weights = np.linalg.lstsq(parts, targets, 1e-9)[0]
            return intercept, gain or slope / size, targets - parts @ weights

        def best(output: Floats) -> Values:
            steady, said = (part[self._used] for part in self._parts(output))
            intercept, gain, errors = line(steady, said, held.get(GAIN))
            if gain < self.least_gain:
                intercept, gain, errors = line(steady, said, self.least_gain)
            variance, wandering = _drifting(errors) if drift else ((errors**2).mean(), {})
            sd = max(math.sqrt(variance), least)
            each = math.log(2 * math.pi * sd**2) + variance / sd**2
            values = map(float, (-len(seen) / 2 * each, intercept, gain, sd))
            return dict(zip(("log_likelihood", *self.parameters), values, strict=True)) | wandering

        return best

    def means(self, output: Floats, values: Values) -> Floats:
        steady, said = self._parts(output)
        return values["intercept"] * steady + values[GAIN] * said

    def predicted(self, output: Floats, values: Values) -> tuple[Floats, Floats]:
        means = self.means(output, values)
        if DRIFT[0] in values:
            memory, anchor = (values[name] for name in DRIFT)
            weights = anchor + remembered(np.ones(len(means)), self._used, memory)
            means = means + remembered(self.observed - means, self._used, memory) / weights
        sd = values[self.parameters[-1]]
        scores = (self.observed - means) / sd
        return means, -(scores**2) / 2 - np.log(np.sqrt(2 * np.pi)) - np.log(sd)

    def recent(self) -> Floats:
        return self._mean_of_last_ten(self.observed)

    def _parts(self, output: Floats) -> tuple[Floats, Floats]:
        """What the intercept and the gain multiply. `recent` has an intercept only to start on."""
        silent = np.isnan(output)
        steady = silent * 1.0 if silent.any() else np.ones(len(output))
        return steady, np.where(silent, 0, output)


def _drifting(errors: Floats) -> tuple[float, Values]:
    """The least mean squared error on a grid of the drift's values, and those values."""
    everywhere, variances = np.ones(len(errors), bool), []
    for memory in _MEMORIES:
        weights = _ANCHORS[:, None] + remembered(everywhere * 1.0, everywhere, memory)
        shifts = remembered(errors, everywhere, memory) / weights
        variances.append(((errors - shifts) ** 2).mean(axis=1))
    row, column = divmod(int(np.argmin(variances)), len(_ANCHORS))
    values = _MEMORIES[row], float(_ANCHORS[column])
    return float(variances[row][column]), dict(zip(DRIFT, values, strict=True))
