"""The latent-cause model of Gershman and Niv (2012).

`counts` is by particle, cause and column: the cause's trials, those with a reward, then those
with each stimulus. `recency` holds the cause's faded trials, as a sum over several rates of decay.
"""

import math

import numpy as np

from intertrial.agents.compiled import compiled
from intertrial.agents.learner import State, parameter
from intertrial.agents.trial import TrialAgent
from intertrial.arrays import Floats, Integers, Mask

_TRIALS, _REWARDED, _STIMULI = 0, 1, 2  # columns of the counts
# 1 / (1 + x) is the integral of exp(-s (1 + x)) over s. These terms give it within 0.1% up to
# x = 1e7, so that a trial's cost does not grow with the number before it.
_DECAYS = np.exp(np.arange(-24.0, 3.0))
_SHARES = _DECAYS * np.exp(-_DECAYS)


class LatentCause(TrialAgent):
    """Gershman and Niv: trials are sorted by their hidden causes, and each cause predicts."""

    alpha: float = parameter(
        1.0,
        low=0,
        high=1e6,
        search=(1e-3, 10),
        about="readiness to put a trial down to a new cause",
    )
    stickiness: float = parameter(
        0.0,
        low=0,
        high=1e6,
        search=(0, 10),
        about="extra weight, in trials, for the last trial's cause",
    )
    a: float = parameter(
        0.5,
        low=1e-6,
        high=1e6,
        search=(0.01, 10),
        about="prior count of a cue or reward being present, in each cause",
    )
    b: float = parameter(
        0.5,
        low=1e-6,
        high=1e6,
        search=(0.01, 10),
        about="prior count of a cue or reward being absent, in each cause",
    )
    fade: float | None = parameter(
        3600.0,
        low=1e-3,
        duration=True,
        search=(10, 1e6),
        optional=True,
        about="age at which a trial's weight has halved; null: no fading",
    )
    particles: int = parameter(
        1,
        low=1,
        high=10_000,
        whole=True,
        search=(1, 1),
        about="how many ways of sorting the trials are kept at once",
    )
    causes: int = parameter(
        20,
        low=1,
        high=100,
        whole=True,
        search=(20, 20),
        about="the most causes; after that, trials join old ones",
    )
    stimuli: int = parameter(
        0,
        low=0,
        high=200,
        whole=True,
        search=(0, 0),
        about="cues and contexts to allow for before they are met",
    )
    configural = None  # A cause stands for a configuration already.
    _times_gaps_by = None
    free = ("alpha", "a")
    understands = frozenset()  # A reward is there or not, whatever its size.
    _cost = 2

    def start(self) -> None:
        self._columns: dict[str, int] = {}
        self._counts = np.zeros((self.particles, self.causes, _STIMULI + self.stimuli))
        self._recency = np.zeros((self.particles, self.causes, len(_DECAYS) if self.fade else 0))
        self._last_cause = np.zeros(self.particles, np.int64)
        self._joint = np.zeros((self.particles, self.causes))  # at the latest trial
        self._unused_joint = self._joint.copy()
        self._prior = self.alpha, self.stickiness, self.a, self.b
        self._patterns: dict[tuple[str, ...], Mask] = {}
        self._latest: tuple[str, ...] = ()
        self._latest_time = 0.0

    def prediction(self, present: tuple[str, ...]) -> float:
        return self._prediction(present, self._age())

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        for name in present:
            if name not in self._columns:
                self._columns[name] = _STIMULI + len(self._columns)
                if self._columns[name] == self._counts.shape[2]:
                    self._counts = np.pad(self._counts, ((0, 0), (0, 0), (0, 1)))
                self._patterns.clear()
        shown, age, outcome = self._shown(present), self._age(), int(reward > 0)
        counts, recency, last_cause = self._counts, self._recency, self._last_cause
        if self.particles == 1:
            _add_to_likeliest(
                counts, recency, last_cause, shown, age, self._prior, outcome, self._joint
            )
        else:
            _infer(counts, recency, last_cause, shown, age, self._prior, outcome, self._joint)
            posterior = self._posterior().ravel()
            chosen = self.rng.choice(len(posterior), self.particles, p=posterior)
            parents, self._last_cause = np.divmod(chosen, self.causes)
            self._counts, self._recency = counts[parents], recency[parents]
            _add_trial(self._counts, self._recency, self._last_cause, shown, age, outcome)
        self._latest, self._latest_time = present, self.now

    def state(self) -> State:
        context = tuple(name for name in self._latest if name in self._context_names)
        by_cause = {"trials": self._counts[:, :, _TRIALS].mean(axis=0)}
        if self._latest:
            by_cause["posterior"] = self._posterior().sum(axis=0)
        return {
            "value": {
                name: self._prediction(
                    (name,) if name in self._context_names else (*context, name), 0.0
                )
                for name in self._columns
            }
        } | {
            variable: {f"cause {k}": x for k, x in enumerate(values.tolist(), 1) if x}
            for variable, values in by_cause.items()
        }

    def _prediction(self, present: tuple[str, ...], age: float) -> float:
        shown, prior, joint = self._shown(present), self._prior, self._unused_joint
        return _infer(self._counts, self._recency, self._last_cause, shown, age, prior, 0, joint)

    def _posterior(self) -> Floats:
        """P(particle, cause), after the latest trial's outcome."""
        shares: Floats = np.exp(self._joint - self._joint.max())
        shares /= shares.sum()
        return shares

    def _age(self) -> float:
        """The time since the latest trial, in units of `fade`."""
        return (self.now - self._latest_time) / self.fade if self.fade else 0.0

    def _shown(self, present: tuple[str, ...]) -> Mask:
        """By column. Stimuli that no trial has held yet take the next columns, for the while."""
        if present not in self._patterns:
            columns = dict(self._columns)
            for name in present:
                columns.setdefault(name, _STIMULI + len(columns))
            shown = np.zeros(_STIMULI + max(len(columns), self.stimuli), np.bool_)
            shown[[columns[name] for name in present]] = True
            self._patterns[present] = shown
        return self._patterns[present]


# Plain loops throughout: numba takes many seconds to compile expressions on whole arrays.
@compiled()
def _infer(
    counts: Floats,
    recency: Floats,
    last_cause: Integers,
    shown: Mask,
    age: float,
    prior: tuple[float, float, float, float],
    outcome: int,
    joint: Floats,
) -> float:
    """Returns V. Fills `joint` with the log of P(cause, stimuli, `outcome`), by particle."""
    alpha, stickiness, a, b = prior
    particles, causes, columns = counts.shape
    prediction = 0.0
    for p in range(particles):
        used, weights, likeliest = 0, 0.0, -math.inf
        for k in range(causes):
            weight = trials = counts[p, k, _TRIALS]
            if not trials:
                weight = alpha if k else 1.0
            elif recency.shape[2]:
                weight = 1e-300  # However long the wait, some cause must remain.
                for term in range(len(_DECAYS)):
                    weight += _SHARES[term] * math.exp(-_DECAYS[term] * age) * recency[p, k, term]
            if k == last_cause[p]:
                weight += stickiness
            joint[p, k] = math.log(weight) if weight else -math.inf
            for d in range(_STIMULI, len(shown)):
                seen = counts[p, k, d] if d < columns else 0.0
                matches = seen + a if shown[d] else trials - seen + b
                joint[p, k] += math.log(matches / (trials + a + b))
            used, weights, likeliest = k + 1, weights + weight, max(likeliest, joint[p, k])
            if not trials:
                break
        total = expected = 0.0
        for k in range(used):
            trials, rewards = counts[p, k, _TRIALS], counts[p, k, _REWARDED]
            share = math.exp(joint[p, k] - likeliest)
            total += share
            expected += share * (rewards + a) / (trials + a + b)
            matches = rewards + a if outcome else trials - rewards + b
            joint[p, k] += math.log(matches / (trials + a + b) / weights)
        for k in range(used, causes):
            joint[p, k] = -math.inf
        prediction += expected / total / particles
    return prediction


@compiled()
def _add_trial(
    counts: Floats, recency: Floats, cause: Integers, shown: Mask, age: float, outcome: int
) -> None:
    for p in range(len(counts)):
        counts[p, cause[p], _TRIALS] += 1
        counts[p, cause[p], _REWARDED] += outcome
        for d in range(_STIMULI, len(shown)):
            counts[p, cause[p], d] += shown[d]
        for term in range(recency.shape[2]):
            kept = math.exp(-_DECAYS[term] * age)
            for k in range(counts.shape[1]):
                if not counts[p, k, _TRIALS]:  # Causes are taken in order.
                    break
                recency[p, k, term] *= kept
            recency[p, cause[p], term] += 1


@compiled()
def _add_to_likeliest(
    counts: Floats,
    recency: Floats,
    last_cause: Integers,
    shown: Mask,
    age: float,
    prior: tuple[float, float, float, float],
    outcome: int,
    joint: Floats,
) -> None:
    """A whole trial, for a single particle."""
    _infer(counts, recency, last_cause, shown, age, prior, outcome, joint)
    best = 0
    for k in range(joint.shape[1]):
        if joint[0, k] > joint[0, best] + 1e-12:  # A tie goes to the older, however it was rounded.
            best = k
    last_cause[0] = best
    _add_trial(counts, recency, last_cause, shown, age, outcome)
