from itertools import combinations

from intertrial.agents.learner import State, parameter
from intertrial.agents.patterns import levels_of
from intertrial.agents.trial import TrialAgent


class Kalman(TrialAgent):
    """A Kalman filter over cue weights: absent cues learn through their covariances."""

    prior_variance: float = parameter(
        1.0, low=0, search=(1e-4, 100), about="uncertainty about each cue's strength at first"
    )
    noise_variance: float = parameter(
        1.0,
        above=0,
        search=(1e-3, 1e3),
        about="how noisy rewards are taken to be; more slows learning",
    )
    drift: float = parameter(
        0.01, low=0, search=(1e-7, 10), about="uncertainty that each strength gains every trial"
    )
    free = ("prior_variance", "drift")
    understands = frozenset({"sizes", "features"})

    def start(self) -> None:
        self._covariance: dict[str, dict[str, float]] = {}
        self._unmet_variance = self.prior_variance  # Weights drift before their cues are met.

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        covariance = self._covariance
        for cue in present:
            covariance.setdefault(cue, {cue: self._unmet_variance})
        self._unmet_variance += self.drift
        for cue, row in covariance.items():
            row[cue] += self.drift
        levels = levels_of(present).items()
        with_outcome = {
            cue: sum([row.get(other, 0.0) * level for other, level in levels])
            for cue, row in covariance.items()
        }
        outcome_variance = sum([with_outcome[cue] * x for cue, x in levels]) + self.noise_variance
        error = self.emit(reward - self.prediction(present))
        for cue, row in covariance.items():
            kalman_gain = with_outcome[cue] / outcome_variance
            self.value[cue] += kalman_gain * error
            for other, shared in with_outcome.items():
                row[other] = row.get(other, 0.0) - kalman_gain * shared

    def state(self) -> State:
        rows = self._covariance
        return {
            "value": self.value,
            "variance": {cue: row[cue] for cue, row in rows.items()},
            "covariance": {f"{a} & {b}": rows[a][b] for a, b in combinations(rows, 2)},
        }
