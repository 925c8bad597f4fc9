"""Q-learning with a choice kernel: model 5 of Wilson and Collins (2019)."""

import math

import numpy as np

from intertrial.agents.base import Agent, Outcome, Scene
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import State, parameter
from intertrial.arrays import Floats, Integers, Mask

Option = tuple[frozenset[str], str]  # the cues that are on, and a response


@compiled()
def _bandit_rates(picks: Integers, rewards: Floats, offered: Mask, parameters: Floats) -> Floats:
    """Each option's rate at each choice of a plain bandit. A pick under 0 is no choice."""
    alpha, beta, alpha_k, beta_k, initial_value, base_rate = parameters
    options = offered.shape[1]
    values, habits = np.full(options, initial_value), np.zeros(options)
    rates = np.zeros((len(picks), options))
    for trial, pick in enumerate(picks):
        if pick < 0:
            continue
        best, total = -math.inf, 0.0
        for option in range(options):
            if offered[trial, option]:
                rates[trial, option] = beta * values[option] + beta_k * habits[option]
                best = max(best, rates[trial, option])
        for option in range(options):
            if offered[trial, option]:
                rates[trial, option] = math.exp(rates[trial, option] - best)
                total += rates[trial, option]
        for option in range(options):
            if offered[trial, option]:
                rates[trial, option] *= base_rate / total
                habits[option] += alpha_k * ((option == pick) - habits[option])
        values[pick] += alpha * (rewards[trial] - values[pick])
    return rates


def _fast_replay(agent: "QLearning", picks: Integers, rewards: Floats, offered: Mask) -> Floats:
    """Compiled, since a mouse makes thousands of choices. A fit first checks it on the record."""
    rates = agent.alpha, agent.beta, agent.alpha_k, agent.beta_k
    values = np.array([*rates, agent.initial_value, agent.base_rate], float)
    return _bandit_rates(picks, rewards, offered, values)


class QLearning(Agent):
    """Chooses by a softmax over what each response has earned, and tends to repeat itself."""

    alpha: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-3, 1),
        about="how fast an option's value follows what it earns",
    )
    beta: float = parameter(
        5.0,
        low=0,
        high=1000,
        search=(0.01, 50),
        about="how strongly choice favours the option of higher value",
    )
    alpha_k: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-3, 1),
        about="how fast a habit follows choices; 1: only the last counts",
    )
    beta_k: float = parameter(
        1.0,
        low=-1000,
        high=1000,
        search=(-5, 10),
        about="how strongly habit repeats a choice; under 0, it alternates",
    )
    initial_value: float = parameter(0.5, about="value of an option that has not been tried")
    base_rate: float = parameter(
        1.0, above=0, about="responses a second, shared among the options on offer"
    )
    free = ("alpha", "beta", "alpha_k", "beta_k")
    understands = frozenset({"sizes", "actions"})
    _fast_replay = _fast_replay
    _only_chooses = True
    _times_gaps_by = ()
    _set_once = ("initial_value",)

    def start(self) -> None:
        self._values: dict[Option, float] = {}  # Q
        self._kernel: dict[str, float] = {}  # K
        self._chosen: Option | None = None
        self._choosing = False
        # While signals are asked for: the chosen option's Q, until its error is emitted.
        self._expected: float | None = None
        self._chosen_at = 0.0

    def sense(self, scene: Scene) -> None:
        if scene.choosing and not self._choosing:
            self._emit_shortfall()
            self._chosen = None
        self._choosing = scene.choosing

    def on_response(self, scene: Scene, response: str) -> None:
        """Learn as if nothing will come. The rule is linear, so an outcome adds its part later."""
        if response not in scene.available:  # A record may hold presses between its trials.
            return
        if self._tap:
            self._emit_shortfall()
        self._chosen = chosen = frozenset(scene.cues), response
        if self._tap:
            self._expected, self._chosen_at = self._values.get(chosen, self.initial_value), self.now
        self._values[chosen] = (1 - self.alpha) * self._values.get(chosen, self.initial_value)
        for name in scene.available:
            habit = self._kernel.get(name, 0.0)
            self._kernel[name] = habit + self.alpha_k * ((name == response) - habit)

    def on_outcome(self, scene: Scene, outcome: Outcome) -> None:
        if self._chosen:
            self._values[self._chosen] += self.alpha * outcome.size * outcome.value
            if self._tap:
                error, self._expected = outcome.size * outcome.value - (self._expected or 0), None
                self._values[self._chosen] += self.alpha * (self.emit(error) - error)

    def response_rates(self, scene: Scene) -> list[float]:
        if len(scene.available) < 2:  # There is nothing to choose between.
            return [self.base_rate for _ in scene.available]
        cues, preferences = frozenset(scene.cues), []
        for name in scene.available:
            value = self._values.get((cues, name), self.initial_value)
            preferences.append(self.beta * value + self.beta_k * self._kernel.get(name, 0.0))
        best = max(preferences)
        odds = [math.exp(preference - best) for preference in preferences]
        total = sum(odds)
        return [self.base_rate * weight / total for weight in odds]

    def rate(self, scene: Scene) -> float:
        return self.base_rate if scene.available else 0.0

    def state(self) -> State:
        values = {
            f"{' + '.join(sorted(cues))} > {response}" if cues else response: value
            for (cues, response), value in self._values.items()
        }
        return {"value": values, "kernel": self._kernel}

    def _interrupt(self) -> None:
        self._emit_shortfall()
        self._chosen = None

    def _emit_shortfall(self) -> None:
        """A response has earned nothing. The error is dated to its omission, or else to itself."""
        if self._tap and self._chosen and self._expected is not None:
            made, now = round(self._chosen_at * 1_000_000), round(self.now * 1_000_000)
            error, self._expected = -self._expected, None
            signal = self._tap.one(error, made - 1, now, made)
            self._values[self._chosen] += self.alpha * (signal - error)
