"""Counts of responses, in the trials and in the windows before them."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from intertrial.agents.base import Scene
from intertrial.agents.learner import Parameter, parameter
from intertrial.analysis.fitting.observations.base import (
    Observation,
    Responder,
    Sampler,
    TrialObservation,
    Values,
)
from intertrial.analysis.fitting.observations.drift import DRIFT, levels
from intertrial.analysis.fitting.observations.negative_binomial import (
    POISSON_BELOW,
    NegativeBinomial,
    log_chances,
)
from intertrial.analysis.tables.columns import Columns
from intertrial.arrays import Floats, Integers
from intertrial.protocols.syntax.quantities import SECOND


class CountSampler(Sampler):
    def trial(self, mean: float) -> Any:
        return self.count(mean, self.level() * self.gamma_noise())

    def level(self) -> Any:
        return (self._anchor + self._seen) / (self._anchor + self._due)

    def gamma_noise(self) -> Any:
        """One window's own multiplier. A Poisson count is then negative binomial."""
        dispersion = max(self._values["dispersion"], POISSON_BELOW)
        return self._generator.gamma(1 / dispersion, dispersion, self._size)

    def count(self, mean: float, multiplier: Any) -> Any:
        """Draw a trial's count, which the level then follows."""
        count = self._generator.poisson(np.minimum(mean * multiplier, 1e15))
        self._remember(count, mean)
        return count


class WindowResponder(Responder):
    """Adds the base rate, gain, noise and drift. A subclass says when each window ends."""

    def __init__(self, values: Mapping[str, float], generator: np.random.Generator) -> None:
        self._values, self._sampler = values, CountSampler(values, generator)
        self._multiplier = 1.0
        self._due = self._rate = self._since = 0.0  # the window's undrifted mean so far

    def rates(self, rates: list[float], scene: Scene, now: float) -> list[float]:
        base_rate, gain = self._values["base_rate"], self._values["response_gain"]
        rates = [base_rate / len(rates) + gain * rate for rate in rates]
        self._follow(sum(rates), now)
        return [rate * self._multiplier for rate in rates]

    def _follow(self, rate: float, now: float) -> None:
        self._due += self._rate * (now - self._since)
        self._rate, self._since = rate, now


class CountResponder(WindowResponder):
    """Its windows are trials, each of which lasts while any cue is on."""

    def __init__(self, values: Mapping[str, float], generator: np.random.Generator) -> None:
        super().__init__(values, generator)
        self._in_trial, self._multiplier = False, float(self._sampler.gamma_noise())

    def sense(self, scene: Scene, now: float) -> None:
        if bool(scene.cues) != self._in_trial:
            self._follow(0.0, now)
            if self._in_trial:
                self._sampler.count(self._due, self._multiplier)
            self._in_trial, self._due = not self._in_trial, 0.0
            level = self._sampler.level() if self._in_trial else 1.0
            self._multiplier = float(level * self._sampler.gamma_noise())


class Counts(TrialObservation):
    """Counts in the trials, then before them. `entries` are the ticks when sessions began.

    A window is not used if it is empty, or reaches outside its session or into an earlier trial,
    as those stored without a `pre_duration_s` may.
    """

    name = "responses"
    columns: ClassVar[Columns] = {"responses": "int", "pre_responses": "int"}
    lacking = "Add `responses` to the map, and import again."
    plural, label, rank = "counts", "Responses per trial", 3
    parameters = ("base_rate", "response_gain", "dispersion")
    holdable: ClassVar[Mapping[str, Parameter]] = {
        "base_rate": parameter(None, low=1e-12, high=1e6),  # At 0, a stray response is impossible.
        **Observation.holdable,
        "dispersion": parameter(None, low=0, high=1e6),
    }
    sampler, responder = CountSampler, CountResponder

    def __init__(self, trials: pd.DataFrame, entries: Sequence[int] = ()) -> None:
        super().__init__(trials)
        onset, end = self._start, self._end
        before = np.rint(np.array(trials.get("pre_duration_s", trials.duration_s), float) * SECOND)
        self._start = np.concatenate([onset, onset - np.nan_to_num(before).astype(np.int64)])
        self._end = np.concatenate([end, onset])
        busy_until = np.concatenate([[0], np.maximum.accumulate(end)[:-1]])
        entered = np.array([0, *entries])[np.searchsorted(entries, onset, "right")]
        self.seconds = (self._end - self._start) / SECOND
        self.counts = np.array([trials.responses, trials.pre_responses], float).ravel()
        self.observed = self.counts[: len(trials)]
        self._used = self._start >= np.tile(np.maximum(busy_until, entered), 2)
        self._used &= (self.seconds > 0) & ~np.isnan(self.counts)

    def fitter(self, held: Mapping[str, float], drift: bool) -> Callable[[Floats], Values]:
        used = self._used
        observed = NegativeBinomial(self.counts[used], self.seconds[used], held)
        if drift:
            during, before = used[: len(self.observed)], used[len(self.observed) :]
            trials = int(during.sum())
            follows: Integers = (np.cumsum(during) - during)[before]
            return lambda output: observed.drifting(output[used], trials, follows)
        return lambda output: observed.best(output[used])._asdict()

    def scored(self) -> "Counts":
        alone = copy(self)
        alone._used = self._used & (np.arange(len(self._used)) < len(self.observed))
        return alone

    def cautious(self, values: Values) -> Values:
        half_a_response = 0.5 / self.seconds[self._used].sum()
        return values | {"base_rate": max(values["base_rate"], half_a_response)}

    def means(self, output: Floats, values: Values) -> Floats:
        means = values["base_rate"] * self.seconds + values["response_gain"] * output
        return means[: len(self.observed)]

    def predicted(self, output: Floats, values: Values) -> tuple[Floats, Floats]:
        counts, means = self.observed, self.means(output, values)
        if DRIFT[0] in values:
            used = self._used[: len(counts)]
            means = means * levels(counts, means, used, *(values[name] for name in DRIFT))
        return means, log_chances(counts, means, values["dispersion"])

    def recent(self) -> Floats:
        seconds = self.seconds[: len(self.observed)]
        rates = self._mean_of_last_ten(self.observed / np.where(seconds, seconds, np.nan))
        return np.concatenate([np.nan_to_num(rates) * seconds, np.zeros(len(seconds))])
