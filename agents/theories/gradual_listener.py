"""The paper's memory with a decision of ours, which starts near people's and improves over days."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from intertrial.agents.learner import parameter
from intertrial.agents.listener.hearing import heard
from intertrial.agents.listener.template import Evidence
from intertrial.agents.listening import Decision, Discrimination, Sound
from intertrial.agents.theories.limited_memory import LimitedMemory
from intertrial.arrays import Floats

_TINY = 1e-200  # With nothing in memory the template has no length, and the listener guesses.


def chance_of_second(
    evidence: Any, decision_noise: Any, prior_error: Any, prior_weight: Any, lapse: Any
) -> Any:
    """The chance of picking the second sound, from `Evidence`. Numbers or arrays, throughout."""
    from scipy.special import ndtr

    pg, qg, pp, pq, qq = evidence
    squared_length = prior_weight**2 * (1 + prior_error**2) * pp + 2 * prior_weight * pq + qq
    spread = decision_noise * (2 * abs(squared_length) + _TINY) ** 0.5
    return lapse + (1 - 2 * lapse) * ndtr((prior_weight * pg + qg) / spread)


@lru_cache(maxsize=20_000)
def _heard_pair(first: Sound, second: Sound) -> Floats:
    return np.array([heard(first), heard(second)])


class GradualListener(LimitedMemory):
    """`limited_memory`'s stores, read through a template whose first error practice dilutes."""

    sigma: float = parameter(0.26, low=1e-3, high=1e3, about="noise in what is stored")
    prior_delta: float = parameter(0.32, low=0, high=10)
    prior_spread: float = parameter(0.04, low=0, high=10)

    decision_noise: float = parameter(
        0.26,
        low=1e-3,
        high=1e3,
        search=(0.03, 8),
        about="noise in the decision, which sets the final threshold",
    )
    prior_error: float = parameter(
        1.4,
        low=0,
        high=1e3,
        search=(0.05, 10),
        about="error in the first template, which raises the first threshold",
    )
    prior_weight: float = parameter(
        90.0,
        above=0,
        high=1e9,
        search=(5, 5000),
        about="observations the first template is worth: more slows learning",
    )
    lapse: float = parameter(
        0.0,
        low=0,
        high=0.5,
        search=(0, 0.2),
        about="share of answers that are wrong on the easiest trials",
    )

    # Five days of trials cannot tell `prior_error` or `lapse` from `decision_noise`.
    free = ("decision_noise", "prior_weight")

    def prepare(self, tasks: Mapping[str, Discrimination]) -> None:
        super().prepare(tasks)
        self._naive_templates = {
            name: self._mixture.template(index) for name, index in self._tasks.items()
        }

    def chances(self, task: str, first: Sound, second: Sound) -> tuple[float, float]:
        evidence = self._evidence(task, first, second)
        values = self.decision_noise, self.prior_error, self.prior_weight, self.lapse
        chance = float(chance_of_second(evidence, *values))
        return 1 - chance, chance

    def choose(self, task: str, first: Sound, second: Sound) -> int:
        _, chance = self.chances(task, first, second)
        self._catch_up()
        self._pair, self._uniforms = next(self._noise)
        self._pair += _heard_pair(first, second)
        self._restart_timer(task)
        return int(self._uniforms[2] < chance)

    def _evidence(self, task: str, first: Sound, second: Sound) -> Evidence:
        if not self.consolidation:  # Only then does the decision read what decays.
            self._catch_up()
        naive, sounds = self._naive_templates[task], (heard(first), heard(second))
        return self._mixture.evidence(self._tasks[task], self.consolidation, *naive, *sounds)

    _decision = Decision((*free, "prior_error", "lapse"), _evidence, chance_of_second)

    @classmethod
    def _hears(cls, dimension: str) -> bool:
        decides_as_ours = (cls.choose, cls.chances) == (
            GradualListener.choose,
            GradualListener.chances,
        )
        return dimension == "interval" or not decides_as_ours
