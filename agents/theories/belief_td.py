"""TD(0) over a belief about hidden states (Starkweather et al., 2017; Qian et al., 2025).

One array holds every state's weight: two for each context's gap, and a run for each chain. The
theory sets no alarm. It takes the silent steps when it is next told of anything.
"""

import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from intertrial.agents.base import AWAY, Scene
from intertrial.agents.beliefs import (
    PENDING,
    READY,
    TINY,
    WAIT,
    Delays,
    Gaps,
    after_silence,
    expectation,
)
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import State, parameter
from intertrial.agents.sized import SizedAgent
from intertrial.arrays import Floats, Integers

Since = Literal["onset", "reward", "offset"]
Belief = tuple[float, float, float]

_IN_CUE, _WAITING, _READY = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_NO_HAZARD, _NO_ERRORS, _NO_PLACES = np.zeros(1), np.zeros(0), np.zeros((0, 2), np.int64)
_MOST_STEPS = 20_000  # in `span` or `cue_span`
_LIFETIME_STEPS = 200_000_000  # 463 days in the chamber, at the default step
_BATCH = 10_000  # steps in one compiled call
_TICKS = 1_000_000  # a second; whole numbers keep steps from drifting


class Chain:
    """The states that count the steps since a cue's event. None after `reached` has been met."""

    def __init__(self, cue: str, since: Since, states: range) -> None:
        self.cue, self.since = cue, since
        self.state = self.first = self.reached = states[0]
        self.last = states[-1]

    def advance(self, steps: int) -> None:
        self.state += steps
        if self.state > self.reached:
            self.state = self.reached = min(self.state, self.last)


class BeliefTD(SizedAgent):
    """Temporal-difference learning over a belief that a reward is pending, or that it is not."""

    alpha: float = parameter(
        0.1, low=0, high=1, search=(1e-3, 1), about="learning rate at each time step"
    )
    gamma: float = parameter(
        0.925,
        low=0,
        below=1,
        search=(0.5, 0.999),
        about="share of its value that a reward keeps for each step of delay",
    )
    step: float = parameter(
        0.2,
        low=0.01,
        duration=True,
        about="length of a time step; learning and decay go by the step",
    )
    span: float = parameter(
        8.0, above=0, duration=True, about="the longest trace interval that it can bridge"
    )
    cue_span: float = parameter(
        120.0, above=0, duration=True, about="how long a cue is timed from its onset"
    )
    memory: float = parameter(
        100.0,
        low=2,
        search=(2, 1000),
        about="how many past intervals its sense of timing remembers",
    )
    gain: float = parameter(2.0, low=0, about="responses a second when the value ahead is 1")
    free = ("alpha", "gamma")
    understands = frozenset({"sizes"})
    _set_once = ("step", "span", "cue_span")
    _cost = 7

    @classmethod
    def _conflict(cls, values: Mapping[str, Any]) -> str:
        if max(values["span"], values["cue_span"]) > _MOST_STEPS * values["step"]:
            return f"`span` and `cue_span` may each be at most {_MOST_STEPS:,} times `step`"
        return ""

    def start(self) -> None:
        if conflict := self._conflict(vars(self)):  # A drawn value is known only now.
            raise ValueError(conflict)
        self._weights = np.zeros(0)
        self._dwell = np.zeros(0)  # a fading sum of the belief in each state
        self._chains: dict[tuple[str, Since], Chain] = {}
        self._delays: dict[str, Delays] = {}
        self._contexts: dict[str | None, tuple[int, Gaps]] = {}
        self._step_ticks = round(self.step * _TICKS)
        self._steps_left = _LIFETIME_STEPS
        self._scene = AWAY
        self._expected = 0.0  # the mean value ahead, as of the latest event
        # Of the step that the latest event ended: each state's earlier weight and rate of learning.
        self._credited: dict[int, tuple[float, float]] = {}
        # That step's error so far, the V_next in it, and the V that it has yet to take away.
        self._error = self._foreseen = self._owed = 0.0

    def sense(self, scene: Scene) -> None:
        if scene.away:
            self._catch_up(including_now=True)
            self._scene = scene
            return
        if self._scene.away:
            self._enter(scene)
        before, self._scene = self._scene.cues, scene
        if len(before) == len(scene.cues) and set(before) == set(scene.cues):
            return
        self._end_step()
        chains = []
        for chain in self._active:
            if chain.cue in before and chain.cue in scene.cues:
                chains.append(chain)
            elif chain.since == "onset" and not scene.cues:
                chains.append(self._started(chain.cue, "offset"))
        for cue in scene.cues:
            if cue not in before:
                chains.append(self._started(cue, "onset"))
        self._observe(chains, 0.0)

    def expose(self, scene: Scene, seconds: float) -> None:
        self._catch_up()

    def reward(self, scene: Scene) -> None:
        if not self._scene.away:
            self._end_step()
            chains = [self._started(cue, "reward") for cue in self._scene.cues]
            self._observe(chains, self._reward_size)

    def rate(self, scene: Scene) -> float:
        return 0.0 if self._expected < 0 else self.gain * self._expected

    def state(self) -> State:
        cues = {
            chain.cue: range(chain.first, chain.reached + 1)
            for chain in self._chains.values()
            if chain.since == "onset" and self._dwell[chain.first]
        }
        contexts = {
            context: range(wait, wait + 2)
            for context, (wait, _) in self._contexts.items()
            if context is not None and self._dwell[wait : wait + 2].any()
        }
        return {
            "value": {name: self._mean(s[0], s[-1]) for name, s in (contexts | cues).items()},
            "onset_value": {cue: self._weights.item(states[0]) for cue, states in cues.items()},
            "pending": {cue: expectation([delays])[0] for cue, delays in self._delays.items()},
        }

    def _interrupt(self) -> None:
        """Nothing is learned from a step, or a delay, that a probe has touched."""
        if not self._scene.away:
            self._catch_up()
            self._credited, self._unbroken = {}, False
            if not self.learning and not self._scene.cues and self._active:
                pending, wait, ready = self._belief
                self._believe([], (0.0, pending + wait, ready))
            self._foreseen = self._value()

    def _settle(self) -> None:
        self._catch_up()

    def _enter(self, scene: Scene) -> None:
        if scene.context not in self._contexts:
            self._contexts[scene.context] = self._new_states(2)[0], Gaps()
        self._wait, self._gaps = self._contexts[scene.context]
        self._step_began = round(self.now * _TICKS)
        self._silences, self._unbroken = 0, self.learning
        self._believe([], _READY)
        self._expected = self._mean(self._wait, self._wait + 1)
        self._credited = {}
        self._foreseen = self._value()

    def _believe(self, chains: list[Chain], belief: Belief, hazard: Floats = _NO_HAZARD) -> None:
        self._active, self._belief, self._hazard = chains, belief, hazard

    def _started(self, cue: str, since: Since) -> Chain:
        """The chain, put in its first state."""
        if (chain := self._chains.get((cue, since))) is None:
            states = self._new_states(
                self._steps_in(self.span if since == "offset" else self.cue_span)
            )
            chain = self._chains[cue, since] = Chain(cue, since, states)
        if self.learning:
            _fade(self._dwell, chain.first, chain.reached, 1 - 1 / self.memory)
        chain.state = chain.first
        return chain

    def _new_states(self, count: int) -> range:
        self._weights = np.append(self._weights, np.zeros(count))
        self._dwell = np.append(self._dwell, np.zeros(count))
        return range(len(self._weights) - count, len(self._weights))

    def _steps_in(self, seconds: float) -> int:
        return max(math.ceil(round(seconds / self.step, 9)), 1)

    def _features(self) -> list[tuple[int, float]]:
        """Each state that is possible, with the belief in it."""
        pending, wait, ready = self._belief
        features = [(self._wait, wait), (self._wait + 1, ready)] if wait or ready else []
        for chain in self._active:
            features.append((chain.state, pending))
        return features

    def _value(self) -> float:
        """V, by the weights as they were before this instant."""
        value, credited = 0.0, self._credited
        for i, belief in self._features():
            value += belief * (credited[i][0] if i in credited else self._weights.item(i))
        return value

    def _mean(self, first: int, last: int) -> float:
        """The mean weight of these states, by the time spent in each."""
        return _weighted_mean(self._weights, self._dwell, first, last)

    def _learning_rate(self) -> float:
        """Capped, so that a step in a large compound cannot overshoot its target."""
        alpha, cap = self.alpha if self.learning else 0.0, 1 / (len(self._active) or 1)
        return cap if cap < alpha else alpha

    def _end_step(self) -> None:
        """An event ends the present step, unless an earlier one of this instant has."""
        now = round(self.now * _TICKS)
        if now == self._step_began:
            return
        if now - self._step_began > self._step_ticks:
            self._catch_up()
        self._credited = {}
        self._error = self._foreseen = self._owed = 0.0
        rate = self._learning_rate()
        for state, belief in self._features():
            weight = self._weights.item(state)
            self._owed += belief * weight
            if self.learning:
                self._credited[state] = weight, rate * belief
                self._dwell[state] += belief
        if self.learning and self._unbroken:
            self._count(self._silences + 1)
        for chain in self._active:
            chain.advance(1)
        self._step_began, self._silences, self._unbroken = now, 0, self.learning

    def _count(self, steps: int) -> None:
        """Learn the task's transitions from the steps between two events."""
        if self._active and self._active[0].since != "offset":  # Offsets run only with their like.
            return
        kept = 1 - 1 / self.memory
        for chain in self._active:
            if chain.cue not in self._delays:
                self._delays[chain.cue] = Delays(len(self._hazard))
            self._delays[chain.cue].count(steps, kept)
        if not self._active or steps > len(self._hazard):
            self._gaps.count(steps, kept)
            _fade(self._dwell, self._wait, self._wait + 1, kept)

    def _observe(self, chains: list[Chain], reward: float) -> None:
        """Believe what an event implies, and learn. The events of an instant share one error."""
        if self._scene.cues:
            self._believe(chains, _IN_CUE)
            self._expected = 0.0
            for chain in chains:
                self._expected += self._mean(chain.state, chain.reached)
        else:
            if chains:
                delays = [self._delays.get(c.cue) or Delays(c.last - c.first + 1) for c in chains]
                pending, hazard = expectation(delays)
                self._believe(chains, (pending, 1 - pending, 0.0), hazard)
            else:
                self._believe([], _WAITING)
            self._expected = self._mean(self._wait, self._wait + 1)
        value = self._value()
        self._error += self.emit(reward + self.gamma * (value - self._foreseen) - self._owed)
        self._foreseen, self._owed = value, 0.0
        for state, (weight, rate) in self._credited.items():
            self._weights[state] = weight + rate * self._error

    def _catch_up(self, including_now: bool = False) -> None:
        """Take the silent steps that have ended. One that ends now awaits this instant's events."""
        if self._scene.away:
            return
        latest = round(self.now * _TICKS) - (0 if including_now else 1)
        due = (latest - self._step_began) // self._step_ticks
        if due > self._steps_left:
            raise ValueError(f"this passes the limit of {_LIFETIME_STEPS:,} steps. Raise `step`")
        while due > 0:
            steps = due if due < _BATCH else _BATCH
            self._pass_silently(steps)
            due -= steps

    def _pass_silently(self, steps: int) -> None:
        began, ticks = self._step_began, self._step_ticks
        errors = self._tap.plan(began, began + ticks, ticks, steps) if self._tap else _NO_ERRORS
        chains = self._active
        places = np.array([(c.state, c.last) for c in chains], np.int64) if chains else _NO_PLACES
        self._belief = _silent_steps(
            self._weights, self._dwell, places, self._wait, self._belief, self._hazard,
            self._silences, self._gaps.exits, steps, self._learning_rate(), self.gamma,
            self.learning, errors,
        )  # fmt: skip
        if self._tap:
            self._tap.record(errors)
        for chain in chains:
            chain.advance(steps)
        self._steps_left -= steps
        self._silences += steps
        self._step_began += steps * ticks


@compiled()
def _fade(dwell: Floats, first: int, last: int, kept: float) -> None:
    for state in range(first, last + 1):
        dwell[state] *= kept


@compiled()
def _weighted_mean(weights: Floats, dwell: Floats, first: int, last: int) -> float:
    total = time = 0.0
    for state in range(first, last + 1):
        total += dwell[state] * weights[state]
        time += dwell[state]
    return total / time if time else 0.0


@compiled()
def _silent_steps(
    weights: Floats,
    dwell: Floats,
    places: Integers,
    wait: int,
    belief: Belief,
    hazard: Floats,
    silences: int,
    exits: tuple[float, float],
    steps: int,
    rate: float,
    gamma: float,
    learning: bool,
    errors: Floats,
) -> Belief:
    """Take steps with no event, after `silences` such. Returns the belief.

    `places` has each running chain's state, and its last.
    If there are `errors`, a NaN is filled in with its step's error, and any other takes its place.
    """
    in_wait, in_ready = weights[wait], weights[wait + 1]  # Held here, they are updated faster.
    for step in range(steps):
        new = after_silence(belief, hazard[min(silences + step, len(hazard) - 1)], exits)
        error = in_wait * (gamma * new[WAIT] - belief[WAIT])
        error += in_ready * (gamma * new[READY] - belief[READY])
        for chain in range(len(places)):
            state, following = places[chain, 0], min(places[chain, 0] + 1, places[chain, 1])
            error += gamma * new[PENDING] * weights[following] - belief[PENDING] * weights[state]
        if len(errors):
            if math.isnan(errors[step]):
                errors[step] = error
            error = errors[step]
        change = rate * error if abs(error) > TINY else 0.0
        if learning:
            in_wait += change * belief[WAIT]
            in_ready += change * belief[READY]
            dwell[wait] += belief[WAIT]
            dwell[wait + 1] += belief[READY]
            for chain in range(len(places)):
                weights[places[chain, 0]] += change * belief[PENDING]
                dwell[places[chain, 0]] += belief[PENDING]
        for chain in range(len(places)):
            places[chain, 0] = min(places[chain, 0] + 1, places[chain, 1])
        belief = new
    weights[wait], weights[wait + 1] = in_wait, in_ready
    return belief
