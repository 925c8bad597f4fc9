"""Kakade and Dayan's (2002) experts, with reliabilities that cues must compete for.

The paper has no rule for the reliability of several cues, so the rules in this file are ours.
"""

import math
from typing import cast

from intertrial.agents.base import Scene
from intertrial.agents.experts import USUAL_HOPPER_REWARDS, CompetingExperts, KalmanExpert
from intertrial.agents.learner import State, parameter

_LARGEST_EXPONENT = 50  # far past the ceiling on reliability


class JudgedExpert(KalmanExpert):
    """Also tracks `spread`, its mean squared log error, by which its predictions are judged."""

    def __init__(self, eta: float) -> None:
        super().__init__(eta)
        self.spread = 1.0  # Eq. 14's, at first
        self.restarting = False

    def log_likelihood(self) -> float:
        """Of the wait that a reward has just ended."""
        variance = self.spread + 1 / self.eta
        return -(self._squared_error() / variance + math.log(variance)) / 2

    def observe(self) -> None:
        if self.mean and not self.restarting:
            squared_error = self._squared_error()
            super().observe()
            self.spread += self.learning_rate * (squared_error - self.spread)
        elif self.wait:  # A first interval of 0 s gives no rate.
            self.mean, self.restarting = 0.0, False
            super().observe()

    def _squared_error(self) -> float:
        return math.log(self.wait / self.mean) ** 2 if self.wait and self.mean else 0.0


class Credit(CompetingExperts):
    """Kakade and Dayan's pigeon, whose cues share the reliability that each reward earns."""

    pi0: float = parameter(0.004, above=0, high=1, search=(1e-4, 1))
    beta: float = parameter(2.06, low=1, search=(1, 30))
    naive: float = parameter(
        0.33,
        above=0,
        high=1,
        search=(0.01, 1),
        about="reliability of a new context, against 1 after 30 rewards",
    )
    power: float = parameter(
        0.34, low=0.01, high=1, about="how a context's reliability grows with rewards; 1: linearly"
    )
    restart: bool = parameter(
        True, about="a new cue's first reward restarts the context's estimate"
    )
    _set_once = ("eta",)
    _cost = 1.5

    def reward(self, scene: Scene) -> None:
        present = cast("list[JudgedExpert]", self._in_scene.get(scene) or self._meet(scene))
        context, *cues = present
        omitted = context.wait * context.stored_rate
        if omitted > self.eta:  # A long unrewarded stay returns a context toward naive.
            context.standing *= math.exp((1 - omitted / self.eta) / self.power)
        if not cues:
            context.standing += 1
        earned = (context.standing / USUAL_HOPPER_REWARDS) ** self.power
        context.context_reliability = self.naive + (1 - self.naive) * earned
        if cues:
            self._share_credit(cues, context.context_reliability)
        for cue in cues:
            if not cue.mean and self.restart and context.mean:
                context.restarting, context.wait = True, 0.0  # A new predictor: a new schedule.
        for expert in present:
            expert.observe()
            expert.wait = 0.0

    def state(self) -> State:
        experts = self._experts.items()
        return {
            "value": {name: expert.rate() for name, expert in experts},
            "reliability": {
                name: expert.reliability if expert.rewards else expert.context_reliability
                for name, expert in experts
                if expert.rewards or expert.stored_rate
            },
        }

    def _share_credit(self, cues: list[JudgedExpert], context_reliability: float) -> None:
        total = sum([cue.reliability for cue in cues])
        exponent = min(2 * self.pi0 / context_reliability, _LARGEST_EXPONENT)
        credit = (total + context_reliability / 2) * math.expm1(exponent)  # Eq. 8, cues as one
        claims = [cue.reliability + self.pi0 for cue in cues]
        if len(cues) > 1:  # Each is weighed by how well its cue foresaw this reward.
            fits = [cue.log_likelihood() for cue in cues]
            best = max(fits)
            for index, fit in enumerate(fits):
                claims[index] *= math.exp(fit - best)
        each = credit / sum(claims)
        ceiling = min(self.eta / (total + credit), 1)  # No surer than the estimates (section 3.2).
        for index, cue in enumerate(cues):
            cue.reliability = (cue.reliability + each * claims[index]) * ceiling
            cue.rewards += 1

    def _naive_expert(self) -> JudgedExpert:
        expert = JudgedExpert(self.eta)
        expert.context_reliability = self.naive
        return expert
