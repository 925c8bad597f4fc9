"""ANCCR whose rate of learning follows the time between rewards (Burke et al., 2026)."""

import math

from intertrial.agents.learner import parameter
from intertrial.agents.theories.anccr import ANCCR


class ScaledANCCR(ANCCR):
    """Burke and colleagues: the rarer rewards are, the more each one teaches."""

    alpha0: float = parameter(
        4e-5,
        above=0,
        below=1,
        search=(1e-6, 1e-2),
        about="learning rate for each sampling_interval of time that passes",
    )
    interval: float | None = parameter(
        None, above=0, duration=True, about="a fixed time between rewards; null: the mean so far"
    )
    alpha_reward: float = parameter(1.0, low=0, high=1, search=(0.01, 1))
    threshold: float = parameter(0.4, low=0, search=(0.1, 0.9))
    reward_beta: float = parameter(0.8, low=0)
    t_ratio: float = parameter(0.5, low=1e-3, high=1e3, search=(0.1, 10))
    minimum_rate: float = parameter(1e-6, above=0)
    cost: float = parameter(-0.3, low=-10, high=0, search=(-1, 0))
    temperature: float = parameter(0.2, above=0, search=(0.02, 1))
    alpha = k = 0.0  # No parameters here: `alpha0` takes the place of both.
    free = ("alpha0", "t_ratio")

    def start(self) -> None:
        super().start()
        self._latest_size = self._mean_interval = 0.0

    def _settle(self) -> None:
        self._catch_up()
        self._rescale(self._mean_interval)

    def _event(self, kind: int, magnitude: float, beta: float) -> None:
        self._latest_size = magnitude or self._latest_size
        super()._event(kind, magnitude, beta)

    def _rescale(self, interval: float) -> None:
        self._mean_interval = interval
        interval = self.interval or max(interval, self.sampling_interval)
        super()._rescale(interval)
        self.alpha = -math.expm1(math.log1p(-self.alpha0) * interval / self.sampling_interval)

    def _baseline_rate(self) -> float:
        return self.alpha0

    def _value(self, cue: str) -> float:
        if cue not in self._numbers:
            return 0.0
        return self._contingencies(self._numbers[cue])[1] * self._latest_size
