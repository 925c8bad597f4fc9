"""An actor and a critic in continuous time.

Rates hold still between updates, so what a stretch teaches has a closed form, and a response need
only be noted. The equations are in docs/models/actor_critic.md.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, fsum, inf, log, log1p

from intertrial.agents.base import AWAY, Agent, Outcome, Scene
from intertrial.agents.learner import Diverged, State, parameter

_NOWHERE = {"": 1.0}  # stands in for a missing context
_SPENT = 1e-6  # of a trace
_RUNAWAY = 1e12


@dataclass(slots=True, eq=False)
class _Link:
    """What the actor holds for one feature and one response."""

    weight: float = 0.0  # theta
    trace: float = 0.0  # e


class ActorCritic(Agent):
    """Responds faster where responses come before good news, and pays for the effort."""

    alpha: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-3, 0.5),
        about="how fast the actor learns which responses pay",
    )
    alpha_critic: float = parameter(
        0.05,
        low=0,
        high=1,
        search=(1e-3, 0.5),
        about="how fast the critic learns what stimuli predict",
    )
    trace: float = parameter(
        2.0,
        low=0.01,
        duration=True,
        search=(0.2, 30),
        about="how long a response can still take credit for an outcome",
    )
    horizon: float = parameter(
        20.0,
        low=0.1,
        duration=True,
        search=(2, 300),
        about="how far ahead the critic looks for outcomes",
    )
    unit_cost: float = parameter(
        0.01, low=0, search=(1e-4, 1), about="cost of one response, in units of outcome value"
    )
    vigour_cost: float = parameter(
        0.005,
        low=0,
        search=(1e-4, 1),
        about="extra cost of responding fast, by the square of the rate",
    )
    pull: float = parameter(
        2.0, low=0, search=(0.01, 20), about="responses a second drawn out by a cue that promises 1"
    )
    suppression: float = parameter(
        6.0, low=0, search=(0.1, 30), about="how strongly a cue for harm suppresses responding"
    )
    base_rate: float = parameter(
        0.02,
        above=0,
        search=(1e-3, 1),
        about="responses a second of each kind, before any learning",
    )
    max_rate: float = parameter(10.0, above=0, about="the most responses a second of each kind")
    memory: float = parameter(
        36_000.0,
        low=1,
        duration=True,
        about="exposure over which the actor forgets its preferences",
    )
    step: float = parameter(
        10.0,
        low=0.01,
        duration=True,
        about="the longest time between updates of the response rates",
    )
    free = ("alpha", "pull")
    understands = frozenset({"sizes", "features", "actions"})
    _cost = 2
    _only_notes_responses = True

    def start(self) -> None:
        self._values: defaultdict[str, float] = defaultdict(float)  # w, by feature
        self._links: dict[tuple[str, str], _Link] = {}  # by feature and response
        self._untaught: dict[tuple[str, str], _Link] = {}  # in this scene, and not yet among those
        self._eligible: set[_Link] = set()  # all that may have a trace
        # Each available response's links in this scene, with x and the cues' part of x.
        self._inputs: dict[str, list[tuple[_Link, float, float]]] = {}
        self._made: defaultdict[str, list[float]] = defaultdict(list)  # since the last update
        self._scene = AWAY
        self._features: Mapping[str, float] = {}
        self._background: Mapping[str, float] = {}  # the features when no cue is on
        self._rates: dict[str, float] = {}
        self._efforts: dict[str, float] = {}  # the part of each rate that is not pulled
        self._updated = 0.0

    def sense(self, scene: Scene) -> None:
        self._catch_up()
        features = scene.features
        if scene.context is None and not scene.away:
            features = {**_NOWHERE, **features}
        if self.learning and not (scene.away or self._scene.away):
            self._reinforce(self._value(features) - self._value(self._features))
        self._scene, self._features = scene, features
        if not scene.cues:
            self._background = features
        self._find_inputs()
        self._set_rates()

    def on_response(self, scene: Scene, response: str) -> None:
        self._made[response].append(self.now)

    def on_outcome(self, scene: Scene, outcome: Outcome) -> None:
        self._catch_up()
        self._reinforce(outcome.size * outcome.value)
        self._set_rates()

    def wake(self) -> None:
        self._catch_up()
        self._set_rates()

    def response_rates(self, scene: Scene) -> dict[str, float]:
        return self._rates

    def rate(self, scene: Scene) -> float:
        return fsum(self._rates.values())

    def state(self) -> State:
        return {
            "value": dict(self._values),
            "preference": {
                f"{cue} > {name}": link.weight for (cue, name), link in self._links.items()
            },
        }

    def _interrupt(self) -> None:
        self._catch_up()
        for link in self._eligible:
            link.trace = 0.0
        self._set_rates()

    def _settle(self) -> None:
        self._catch_up()
        self._set_rates()

    def _find_inputs(self) -> None:
        self._inputs, self._untaught = {}, {}
        self._eligible = {link for link in self._eligible if link.trace}
        for response in self._scene.available:
            inputs = self._inputs[response] = []
            for feature, level in self._features.items():
                key = feature, response
                link = self._links.get(key) or self._untaught.setdefault(key, _Link())
                inputs.append((link, level, level - self._background.get(feature, 0.0)))
                self._eligible.add(link)

    def _value(self, features: Mapping[str, float]) -> float:
        total, values = 0.0, self._values
        for feature, level in features.items():
            total += level * values.get(feature, 0.0)
        return total

    def _reinforce(self, error: float) -> None:
        """An instant's news: an outcome, or a jump in the value."""
        if not abs(error) < _RUNAWAY:
            raise Diverged("the critic's values diverge. Lower `alpha_critic`")
        if self._tap:
            error = self.emit(error)
        for feature, level in self._features.items():
            self._values[feature] += self.alpha_critic * error * level
        for link in self._eligible:
            link.weight += self.alpha * error * link.trace

    def _catch_up(self) -> None:
        """Learn from the stretch since the last update, whose error was -V / horizon a second."""
        now, features, rates = self.now, self._features, self._rates
        seconds, self._updated = now - self._updated, now
        if not (self.learning and features and (seconds or self._made)):
            return
        alpha, tau = self.alpha, self.trace
        error, fade = -self._value(features) / self.horizon, exp(-seconds / tau)
        if self._tap and seconds:
            tick = round(now * 1_000_000) - 1  # just inside the stretch, before this instant's news
            if (signal := self._tap.one(error * seconds, tick, tick, tick)) != error * seconds:
                error = signal / seconds
        for link in self._eligible:
            if trace := link.trace:
                link.weight += alpha * error * trace * tau * (1.0 - fade)
                link.trace = trace * fade if abs(trace * fade) > _SPENT else 0.0
        price = self.unit_cost + 2.0 * self.vigour_cost * sum(rates.values())
        for response, rate in rates.items():
            made, trace = self._made.get(response, ()), rate * tau * (fade - 1.0)
            for time in made:
                trace += exp((time - now) / tau)
            area = tau * (len(made) - rate * seconds - trace)  # under the new part of the trace
            # Effort falls as it slows the response, so a long stretch cannot overshoot.
            effort = log1p(alpha * price * self._efforts[response] * seconds)
            change = alpha * error * area - effort
            for link, level, _ in self._inputs[response]:
                link.weight = link.weight * exp(-level * seconds / self.memory) + level * change
                link.trace += level * trace
        for feature, level in features.items():
            self._values[feature] += self.alpha_critic * error * seconds * level
        self._made.clear()
        if self._untaught:
            self._links |= self._untaught
            self._untaught = {}

    def _set_rates(self) -> None:
        features, background, max_rate = self._features, self._background, self.max_rate
        promise = 0.0 if features is background else self._value(features) - self._value(background)
        drive = log(self.base_rate / max_rate)
        if promise < 0.0:
            drive += self.suppression * promise
        rates, efforts = self._rates, self._efforts = {}, {}
        for response, inputs in self._inputs.items():
            bias = cued = 0.0
            for link, level, cued_level in inputs:
                bias += level * link.weight
                cued += cued_level * link.weight
            rate = efforts[response] = max_rate * (1.0 if drive + bias > 0.0 else exp(drive + bias))
            if promise > 0.0:
                pulled = self.pull * promise / len(self._scene.available) * exp(min(cued, 0.0))
                rate = min(rate + pulled, max_rate)
            rates[response] = rate
        self.alarm = inf if self._scene.away else self.now + self.step
