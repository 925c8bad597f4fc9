"""ANCCR (Jeong et al., 2022): the adjusted net contingency for causal relations.

The types of event are the cues' onsets, in the order met, and last the reward. `types` holds the
paper's vectors, a row each, and `pairs` its matrices.
"""

import math

import numpy as np

from intertrial.agents.base import AWAY, Scene
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import Diverged, State, parameter
from intertrial.agents.sized import SizedAgent
from intertrial.arrays import Floats

_TRACE, _RECENCY, _BASELINE, _COUNT, _TARGET, _DOPAMINE = range(6)  # E, D, B and n come first
_MEMORY, _MAGNITUDE, _ADJUSTED, _NET = range(4)  # M, R, C and NC
_REWARD = -1
_TICKS = 1_000_000  # a second; whole numbers keep samples from drifting
_RUNAWAY = 1e100


class ANCCR(SizedAgent):
    """Jeong and colleagues: each reward prompts a look back for what caused it."""

    alpha: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-3, 0.5),
        about="how fast it learns what comes before a meaningful event",
    )
    alpha_reward: float = parameter(
        0.2,
        low=0,
        high=1,
        search=(0.01, 1),
        about="how fast it learns the size of the reward after a cue",
    )
    k: float = parameter(
        0.002,
        low=0,
        high=1,
        search=(1e-4, 1),
        about="how fast it learns events' base rates, relative to alpha",
    )
    w: float = parameter(
        0.5, low=0, high=1, about="weight of contingency looking forward, against looking back"
    )
    threshold: float = parameter(
        0.3,
        low=0,
        search=(0.1, 0.9),
        about="level at which an event counts as a cause, or as meaningful",
    )
    beta: float = parameter(
        0.0,
        low=0,
        per_cue=True,
        about="innate meaning of a cue; over threshold, its causes are sought",
    )
    reward_beta: float = parameter(1.0, low=0, about="innate meaning of the reward")
    t_ratio: float = parameter(
        0.6,
        low=1e-3,
        high=1e3,
        search=(0.1, 10),
        about="span of memory for events, as a share of the time between rewards",
    )
    t_constant: float | None = parameter(
        None, low=1e-3, duration=True, about="a fixed span of memory for events; null: by t_ratio"
    )
    sampling_interval: float = parameter(
        0.2, low=1e-3, duration=True, about="time between updates of the base rates"
    )
    minimum_rate: float = parameter(
        0.0001, above=0, about="base rate a second under which an event predicts nothing"
    )
    cost: float = parameter(
        -0.4,
        low=-10,
        high=0,
        search=(-1, 0),
        about="added to the cues' value: the lower, the less responding",
    )
    temperature: float = parameter(
        0.1, above=0, search=(0.02, 1), about="how gradually responding rises with the cues' value"
    )
    gain: float = parameter(2.0, low=0, about="the most responses a second")
    by_outcome: bool = parameter(True)
    free = ("alpha", "k")
    understands = frozenset({"sizes"})
    _cost = 2

    def start(self) -> None:
        self._numbers: dict[str, int] = {}
        self._types, self._pairs = np.zeros((6, 1)), np.zeros((4, 1, 1))
        self._types[_TARGET, _REWARD] = self.reward_beta > self.threshold
        self._scene = AWAY
        self._at_onset: dict[str, float] = {}  # the value of each cue that is on
        self._sample_ticks = round(self.sampling_interval * _TICKS)
        self._clock = self._lived = self._rewards = 0  # The first two are in ticks.
        self._timescale = self.t_constant or self.sampling_interval  # T
        self.dopamine = 0.0  # at the latest event
        # No dopamine is computed in a probe, so none from before it stands in or after it.
        self._probed = False
        self._counts_at_probe: dict[str, float] = {}

    def sense(self, scene: Scene) -> None:
        self._catch_up()
        before, self._scene = self._scene.cues, scene
        if not scene.cues:
            return
        onsets = [cue for cue in scene.cues if cue not in before]
        if self.learning:
            if len(onsets) > 1:  # As in the authors' code, chance orders simultaneous events.
                self.rng.shuffle(onsets)
            for cue in onsets:
                if cue not in self._numbers:
                    self._add(cue)
                self._event(self._numbers[cue], 0.0, self.for_cue("beta", cue))
        for cue in onsets:
            self._at_onset[cue] = self._value(cue)

    def reward(self, scene: Scene) -> None:
        self._catch_up()
        self._event(_REWARD, float(self._reward_size), self.reward_beta)
        self._rewards += 1

    def rate(self, scene: Scene) -> float:
        if not scene.cues:
            return 0.0
        worth = sum(map(self._at_onset.__getitem__, scene.cues)) + self.cost
        return self.gain * (1 + math.tanh(worth / self.temperature / 2)) / 2  # the logistic

    def traced(self, scene: Scene) -> dict[str, float]:
        return {"dopamine": self.dopamine} if self.learning and not self._probed else {}

    def state(self) -> State:
        cues = self._numbers.items()
        everything = [("reward", _REWARD), *cues]
        contingencies = {name: self._contingencies(i) for name, i in cues}
        return {
            "value": {name: self._value(name) for name in self._numbers},
            "successor": {name: successor for name, (successor, _) in contingencies.items()},
            "contingency": {name: net for name, (_, net) in contingencies.items()},
            "magnitude": {name: self._pairs[_MAGNITUDE, i, _REWARD] for name, i in cues},
            "baseline": {name: self._types[_BASELINE, i] for name, i in everything},
            "dopamine": {
                name: self._types[_DOPAMINE, i]
                for name, i in everything
                if self.learning and self._types[_COUNT, i] != self._counts_at_probe.get(name)
            },
        }

    def _interrupt(self) -> None:
        self._catch_up()
        if not self.learning:
            self._probed = True
            types = [("reward", _REWARD), *self._numbers.items()]
            self._counts_at_probe = {name: self._types[_COUNT, i] for name, i in types}

    def _settle(self) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        """Traces always fade. Baselines are sampled only in the chamber, and not in probes."""
        then, now, each = self._clock, round(self.now * _TICKS), self._sample_ticks
        if now > then:
            wait, samples = -then % each, 0
            if self.learning and not self._scene.away:
                samples = -((then + wait - now) // each)
                self._lived += now - then
            unit = self._timescale * _TICKS
            elapsed, rate = (now - then) / unit, self._baseline_rate()
            _pass_time(self._types, elapsed, wait / unit, each / unit, samples, rate)
            self._clock = now

    def _event(self, kind: int, magnitude: float, beta: float) -> None:
        if kind == _REWARD or not self._rewards:
            self._rescale(self._lived / _TICKS / (self._rewards + 1))
        types, pairs, threshold = self._types, self._pairs, self.threshold
        dopamine = _occur(
            types, pairs, kind, magnitude, self.alpha, self.w, threshold, self._rarest()
        )
        if not abs(dopamine) < _RUNAWAY:
            raise Diverged("events that cause one another make dopamine diverge. Raise `threshold`")
        self.dopamine, self._probed = float(self.emit(dopamine)), False
        _learn(types, pairs, kind, magnitude, self.dopamine, beta, self.alpha_reward, threshold)

    def _rescale(self, interval: float) -> None:
        """Follow the mean interval between rewards so far."""
        if self.t_constant is None:
            self._timescale = max(self.t_ratio * interval, self.sampling_interval)

    def _baseline_rate(self) -> float:
        return self.k * self.alpha

    def _rarest(self) -> float:
        """The least baseline by which the successor contingency will divide."""
        return self.minimum_rate * self._timescale

    def _contingencies(self, cue: int) -> tuple[float, float]:
        return _contingencies(self._types, self._pairs, cue, _REWARD, self.w, self._rarest())

    def _value(self, cue: str) -> float:
        if (number := self._numbers.get(cue)) is None:
            return 0.0
        return self._contingencies(number)[0] * self._pairs.item(_MAGNITUDE, number, _REWARD)

    def _add(self, cue: str) -> None:
        new = self._numbers[cue] = len(self._numbers)
        self._types = np.ascontiguousarray(np.insert(self._types, new, 0, axis=1))
        self._pairs = np.insert(np.insert(self._pairs, new, 0, axis=1), new, 0, axis=2)
        self._types[_TARGET, new] = self.for_cue("beta", cue) > self.threshold


@compiled()
def _pass_time(
    types: Floats, elapsed: float, wait: float, each: float, samples: int, rate: float
) -> None:
    """Fade traces, and take `samples` of them, the first after `wait`. Times are in units of T."""
    kept, faded = 1 - rate, math.exp(-each)
    # The sum of kept^(samples - 1 - n) faded^n, in a form that holds when the two are close.
    larger, smaller = max(kept, faded), min(kept, faded)
    series = float(samples)
    if samples and smaller < larger:
        log_ratio = np.log(smaller / larger)
        series = math.expm1(samples * log_ratio) / math.expm1(log_ratio)
    gained = rate * math.exp(-wait) * larger ** max(samples - 1, 0) * series
    kept_by_all, left = kept**samples, math.exp(-elapsed)
    for i in range(types.shape[1]):
        types[_BASELINE, i] = types[_BASELINE, i] * kept_by_all + gained * types[_TRACE, i]
        types[_TRACE, i] *= left
        types[_RECENCY, i] *= left


@compiled(inline="always")
def _contingencies(
    types: Floats, pairs: Floats, i: int, j: int, w: float, rarest: float
) -> tuple[float, float]:
    """SRC and NC, from i to j."""
    if not (types[_COUNT, i] and types[_COUNT, j]):
        return 0.0, 0.0
    baseline = types[_BASELINE, i]
    predecessor = pairs[_MEMORY, i, j] - baseline
    successor = predecessor * types[_BASELINE, j] / baseline if baseline >= rarest else 0.0
    return successor, w * successor + (1 - w) * predecessor


@compiled()
def _occur(
    types: Floats,
    pairs: Floats,
    j: int,
    magnitude: float,
    alpha: float,
    w: float,
    threshold: float,
    rarest: float,
) -> float:
    """An event of type j. Returns its dopamine."""
    count = types.shape[1]
    j %= count
    memory, magnitudes, adjusted = pairs[_MEMORY], pairs[_MAGNITUDE], pairs[_ADJUSTED]
    types[_TRACE, j] += 1
    types[_RECENCY, j] = 1
    types[_COUNT, j] += 1
    net = pairs[_NET]
    for i in range(count):
        adjusted[j, i] = 0
        memory[i, j] += types[_TARGET, j] * alpha * (types[_TRACE, i] - memory[i, j])
        for k in range(count):
            net[i, k] = _contingencies(types, pairs, i, k, w, rarest)[1]
    magnitudes[j, j] = magnitude
    for k in range(count):
        for to in range(count):
            adjusted[k, to] = net[k, to] * magnitudes[k, to]
            for i in range(count):
                if i != k and net[i, k] > threshold:
                    adjusted[k, to] -= types[_RECENCY, i] * adjusted[i, to]
    dopamine = 0.0
    for to in range(count):
        dopamine += adjusted[j, to] * types[_TARGET, to]
    return dopamine


@compiled()
def _learn(
    types: Floats,
    pairs: Floats,
    j: int,
    magnitude: float,
    dopamine: float,
    beta: float,
    alpha_reward: float,
    threshold: float,
) -> None:
    """What the dopamine at an event of type j teaches."""
    count, magnitudes, net = types.shape[1], pairs[_MAGNITUDE], pairs[_NET]
    j %= count
    types[_DOPAMINE, j] = dopamine
    if dopamine + beta > threshold:
        types[_TARGET, j] = 1
    blame, total = np.zeros(count), 0.0  # u
    for i in range(count):
        if dopamine >= 0 and types[_COUNT, i]:
            magnitudes[i, j] += alpha_reward * (magnitude - magnitudes[i, j])
        elif i != j and net[i, j] > threshold:
            blame[i] = types[_RECENCY, i] / types[_COUNT, i]
            total += blame[i]
    for i in range(count if total else 0):
        magnitudes[i, j] *= 1 - alpha_reward * blame[i] / total
