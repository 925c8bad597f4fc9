from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from intertrial.agents.learner import Diverged, parameter
from intertrial.agents.patterns import Graded
from intertrial.agents.salience import SalienceAgent


class RescorlaWagner(SalienceAgent):
    """Rescorla and Wagner: cues share one prediction error."""

    alpha: float = parameter(
        0.4,
        low=0,
        high=1,
        per_cue=True,
        search=(1e-4, 1),
        about="salience of a cue: how fast it is learned about",
    )
    beta: float = parameter(
        0.1, low=0, high=1, search=(1e-3, 1), about="learning rate on trials with a reward"
    )
    beta_off: float | None = parameter(
        0.05,
        low=0,
        high=1,
        search=(1e-3, 1),
        optional=True,
        about="learning rate on trials with no reward; null: as beta",
    )
    free = ("alpha",)
    free_in_extinction = ("beta_off",)
    understands = frozenset({"sizes", "features"})
    _other_factor: ClassVar[Mapping[str, str]] = {"alpha": "beta"}
    _takes_arrays = True  # A fit may give each parameter as an array, to try many values at once.

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        beta = self.beta if reward else self.beta_off
        if beta is None:
            beta = self.beta
        error, total = reward - self.prediction(present), 0.0
        if self._tap:  # The call would slow a run that does not ask.
            error = self.emit(error)
        if type(present) is Graded:
            self._refuse_lost_saliences(present)
            for feature, level in present.levels.items():
                rate = self._alpha(feature) * beta * level
                self.value[feature] += rate * error
                total += rate * level
        else:
            alike, value = self.context_alpha is None and not self._values_by_cue, self.value
            for cue in present:
                # `_alpha` serves in both cases, but the call would slow the usual one.
                rate = (self.alpha if alike else self._alpha(cue)) * beta
                value[cue] += rate * error
                total += rate
        overshoots = total > 2 + 1e-9  # so that the trial leaves a larger error than it found
        if overshoots is not False and np.any(overshoots):  # `np.any` alone is slow
            name = "beta" if reward or self.beta_off is None else "beta_off"
            raise Diverged(
                f"`alpha` times `{name}` sums to {np.max(total):.4g} over {', '.join(present)}, "
                f"and strengths diverge above 2. Lower `alpha` or `{name}`"
            )
