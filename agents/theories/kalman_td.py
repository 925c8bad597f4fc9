"""Gershman's (2015) Kalman TD.

Each stimulus has a channel that counts the steps since its onset, and the next counts those since
its offset. A channel's feature gets a slot among the weights when it is first learned about, so
the covariance stays as small as the design allows. Slot 0 stands for all the others.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from intertrial.agents.base import Scene
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import Diverged, State, parameter
from intertrial.agents.stepping import SteppingAgent
from intertrial.arrays import Floats, Integers

Rule = tuple[float, float, float]  # gamma, drift and the noise's variance

# A channel's age now, next step, at most, and after that, and how many have been learned about.
_NOW, _NEXT, _LAST, _THEN, _TAUGHT = range(5)
_NO_ERRORS = np.zeros(0)
_SILENT = -1
_MOST_STEPS = 2000  # in `span` or `memory`
_MOST_FEATURES = 1000  # A step takes time as their square.


class KalmanTD(SteppingAgent):
    """Gershman: temporal-difference learning that tracks its own uncertainty, cue with cue."""

    prior_variance: float = parameter(
        1.0, low=0, high=1e6, search=(1e-4, 100), about="uncertainty about each weight at first"
    )
    noise_variance: float = parameter(
        1.0,
        low=1e-6,
        search=(1e-3, 1e3),
        about="how noisy rewards are taken to be; more slows learning",
    )
    drift: float = parameter(
        0.0003,
        low=0,
        high=1e3,
        search=(1e-8, 1),
        about="uncertainty that each weight gains every step",
    )
    gamma: float = parameter(
        0.8,
        low=0,
        below=1,
        search=(0.5, 0.999),
        about="share of its value that a reward keeps for each step of delay",
    )
    span: float = parameter(
        60.0, above=0, duration=True, about="how long a cue is timed from its onset"
    )
    memory: float = parameter(
        10.0, low=0, duration=True, about="how long a cue is timed after its offset"
    )
    features: str = parameter(
        "serial_compound",
        choices=("serial_compound", "microstimulus"),
        about="how time is coded: a feature for each step, or broad bumps",
    )
    microstimuli: int = parameter(
        6,
        low=1,
        high=200,
        whole=True,
        search=(6, 6),
        about="number of bumps that time a cue, with microstimulus features",
    )
    width: float = parameter(0.08, above=0, about="width of each microstimulus: more blurs time")
    fade: float = parameter(
        0.985,
        above=0,
        below=1,
        about="share of the microstimuli's memory trace left after each step",
    )
    step: float = parameter(2.0, low=0.01, duration=True)
    gain: float = parameter(4.0, low=0)
    free = ("prior_variance", "drift")
    understands = frozenset({"sizes"})
    _cost = 10

    @classmethod
    def _conflict(cls, values: Mapping[str, Any]) -> str:
        if max(values["span"], values["memory"]) > _MOST_STEPS * values["step"]:
            return f"`span` and `memory` may each be at most {_MOST_STEPS:,} times `step`"
        return ""

    def start(self) -> None:
        if conflict := self._conflict(vars(self)):  # A drawn value is known only now.
            raise ValueError(conflict)
        ages = max(self._steps_in(self.span), self._steps_in(self.memory), 1)
        bumps = self.microstimuli if self.features == "microstimulus" else 0
        height = self.fade ** np.arange(ages)[:, None]
        centres = np.arange(1, bumps + 1) / self.microstimuli
        self._bumps = height * np.exp(-0.5 * ((height - centres) / self.width) ** 2)
        self._channels: dict[str, int] = {}
        self._changes: dict[tuple[Scene, Scene], dict[int, int]] = {}
        self._ages = np.zeros((0, 5), np.int64)
        self._slots = np.zeros((0, max(ages, bumps)), np.int64)  # by channel and feature
        self._weights = np.zeros(1)
        self._covariance = np.full((1, 1), float(self.prior_variance))
        self._rewards = 0.0
        self.error = 0.0  # delta, at the latest step

    def reward(self, scene: Scene) -> None:
        self._catch_up()
        self._rewards += self._reward_size

    def traced(self, scene: Scene) -> dict[str, float]:
        return {"error": self.error}

    def state(self) -> State:
        values, variances = {}, {}
        for name, channel in self._channels.items():
            if ages := self._ages.item(channel, _TAUGHT):
                bumps = self._has_bumps(channel)
                mean = self._bumps[:ages].mean(axis=0) if bumps else np.full(ages, 1 / ages)
                slots = self._slots[channel, : len(mean)]
                values[name] = float(mean @ self._weights[slots])
                variances[name] = float(mean @ self._covariance[np.ix_(slots, slots)] @ mean)
        return {"value": values, "variance": variances}

    def _change(self, scene: Scene) -> None:
        pair = self._scene, scene
        if (changes := self._changes.get(pair)) is None:
            changes = self._changes[pair] = self._next_ages(*pair)
        for channel, age in changes.items():
            self._ages[channel, _NEXT] = age
        if not self._end_step(bool(self._rewards)):
            for channel in changes:
                _grow_older(self._ages, channel)
            self._predict()

    def _next_ages(self, old: Scene, new: Scene) -> dict[int, int]:
        ages = {self._channel(s, new): 0 for s in new.stimuli if s not in old.stimuli}
        for stimulus in old.stimuli:
            if stimulus not in new.stimuli:
                ages[self._channels[stimulus]] = _SILENT
                if stimulus in old.cues and self.memory and not new.away:
                    ages[self._channels[stimulus] + 1] = 0
        return ages

    def _interrupt(self) -> None:
        self._catch_up()
        self._end_step(bool(self._rewards))
        self._ages[1::2, :_LAST] = _SILENT
        self._predict()

    def _stay_away(self, steps: int) -> None:
        if self.learning:
            self._covariance += steps * self.drift * np.eye(len(self._weights))

    def _advance(self, steps: int) -> float:
        while self.learning and (untaught := _untaught(self._ages, steps))[1]:
            self._give_slots(*untaught)
        tap = self._tap
        errors = tap.plan(*self._coming_steps(steps)) if tap else _NO_ERRORS
        prediction, self.error = _steps(
            self._weights, self._covariance, self._ages, self._slots, self._bumps, steps,
            self._rewards, (self.gamma, self.drift, self.noise_variance), self.learning,
            self._path, errors,
        )  # fmt: skip
        self._rewards = 0.0
        if not math.isfinite(self.error):
            raise Diverged("the weights diverge. Raise `noise_variance`")
        if tap:
            tap.record(errors)
        return prediction

    def _predict(self) -> None:
        features = np.empty(len(self._weights))
        _set_features(features, self._ages, self._slots, self._bumps)
        self._prediction = _dot(features, self._weights)

    def _has_bumps(self, channel: int) -> bool:
        return bool(self._bumps.size and self._ages[channel, _LAST])

    def _channel(self, stimulus: str, scene: Scene) -> int:
        if stimulus not in self._channels:
            self._channels[stimulus] = len(self._ages)
            last = max(self._steps_in(self.span) - 1, 0) if stimulus in scene.cues else 0
            onset = _SILENT, _SILENT, last, last, 0
            offset = _SILENT, _SILENT, max(self._steps_in(self.memory) - 1, 0), _SILENT, 0
            self._ages = np.vstack([self._ages, onset, offset])
            self._slots = np.pad(self._slots, ((0, 2), (0, 0)))
        return self._channels[stimulus]

    def _give_slots(self, channel: int, ages: int) -> None:
        self._ages[channel, _TAUGHT] = ages
        slots = self._slots[channel, : self.microstimuli if self._has_bumps(channel) else ages]
        old, more = len(self._weights), int((slots == 0).sum())
        if old + more > _MOST_FEATURES + 1:
            remedy = "Raise `step`, or lower `span`, `memory` or `microstimuli`"
            raise ValueError(f"these cues pass the limit of {_MOST_FEATURES:,} features. {remedy}")
        slots[slots == 0] = np.arange(old, old + more)
        self._weights = np.append(self._weights, np.zeros(more))
        grown = self._covariance[0, 0] * np.eye(old + more)
        grown[:old, :old] = self._covariance
        self._covariance = grown


@compiled()
def _grow_older(ages: Integers, channel: int) -> None:
    age = ages[channel, _NOW] = ages[channel, _NEXT]
    if age != _SILENT:
        ages[channel, _NEXT] = age + 1 if age < ages[channel, _LAST] else ages[channel, _THEN]


@compiled()
def _untaught(ages: Integers, steps: int) -> tuple[int, int]:
    """The first channel that these steps take to new ages, and how many it needs, or else 0."""
    for channel in range(len(ages)):
        oldest, following = ages[channel, _NOW], ages[channel, _NEXT]
        if following != _SILENT:
            oldest = max(oldest, min(following + steps - 1, ages[channel, _LAST]))
        if oldest >= ages[channel, _TAUGHT]:
            return channel, oldest + 1
    return 0, 0


@compiled()
def _set_features(features: Floats, ages: Integers, slots: Integers, bumps: Floats) -> None:
    for i in range(len(features)):
        features[i] = 0
    for channel in range(len(ages)):
        age = ages[channel, _NOW]
        if age != _SILENT and bumps.size and ages[channel, _LAST]:
            for bump in range(bumps.shape[1]):
                features[slots[channel, bump]] = bumps[age, bump]
        elif age != _SILENT:
            features[slots[channel, age]] = 1
    features[0] = 0


@compiled()
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@compiled()
def _steps(
    weights: Floats,
    covariance: Floats,
    ages: Integers,
    slots: Integers,
    bumps: Floats,
    steps: int,
    reward: float,
    rule: Rule,
    learning: bool,
    predictions: Floats,
    errors: Floats,
) -> tuple[float, float]:
    """Take steps, the first with `reward`. `predictions` gets each V. Returns the last, and delta.

    If there are `errors`, a NaN is filled in with its step's delta, and any other takes its place.
    """
    gamma, drift, noise = rule
    count, free_from, error = len(weights), 0, 0.0
    for step in range(len(errors)):
        if not math.isnan(errors[step]):
            free_from = step + 1
    now, h, with_error = np.empty(count), np.empty(count), np.empty(count)  # The last is C h.
    _set_features(now, ages, slots, bumps)
    for step in range(steps):
        moving = False
        for channel in range(len(ages)):
            moving |= ages[channel, _NOW] != ages[channel, _NEXT]
            _grow_older(ages, channel)
        lit = slot = 0
        for i in range(count):
            if now[i]:
                lit, slot = lit + 1, i
        if learning and lit <= 1 and step >= free_from and not (moving or reward):
            rest = predictions[step:steps]
            error = _idle(weights, covariance, slot, now[slot], rest, errors[step:], rule)
            break
        for i in range(count):
            h[i], with_error[i] = now[i], 0
        _set_features(now, ages, slots, bumps)
        for i in range(count):
            h[i] -= gamma * now[i]
        error, reward = reward - _dot(h, weights), 0.0
        if len(errors):
            if math.isnan(errors[step]):
                errors[step] = error
            error = errors[step]
        if learning:
            for i in range(count):
                covariance[i, i] += drift
                if h[i]:
                    for j in range(count):
                        with_error[j] += covariance[i, j] * h[i]
            precision = 1 / (_dot(h, with_error) + noise)
            for i in range(count):
                weights[i] += with_error[i] * precision * error
            _shrink(covariance, with_error, precision)
        predictions[step] = _dot(now, weights)
    return predictions[steps - 1], error


@compiled()
def _idle(
    weights: Floats,
    covariance: Floats,
    slot: int,
    level: float,
    predictions: Floats,
    errors: Floats,
    rule: Rule,
) -> float:
    """The same steps while one feature stays on alone, as in a gap. Returns the last delta.

    Its covariances then all shrink by one factor, so each step needs only a few numbers.
    """
    gamma, drift, noise = rule
    h, weight, variance = (1 - gamma) * level, weights[slot], covariance[slot, slot]
    factor, moved, shrunk, error = 1.0, 0.0, 0.0, 0.0
    for step in range(len(predictions)):
        variance += drift
        error, precision = -h * weight, 1 / (h * h * variance + noise)
        weight += variance * h * precision * error
        moved += factor * h * precision * error
        shrunk += (factor * h) ** 2 * precision
        factor *= noise * precision
        variance *= noise * precision
        predictions[step] = level * weight
        if len(errors):
            errors[step] = error
    shared = covariance[slot].copy()
    _shrink(covariance, shared, shrunk)
    for i in range(len(weights)):
        weights[i] += shared[i] * moved
        covariance[i, i] += drift * len(predictions)
        covariance[i, slot] = covariance[slot, i] = shared[i] * factor
    weights[slot], covariance[slot, slot] = weight, variance
    return error


@compiled()
def _shrink(covariance: Floats, along: Floats, scale: float) -> None:
    for i in range(len(along)):
        level = along[i]
        if level:
            for j in range(len(along)):
                covariance[i, j] -= level * along[j] * scale  # in this order, to stay symmetric
