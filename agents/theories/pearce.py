"""Pearce's (1987, 1994) configural theory."""

import math

from intertrial.agents.learner import Diverged, State, parameter
from intertrial.agents.patterns import Graded, Pattern, compound_name, levels_of
from intertrial.agents.salience import SalienceAgent

_RUNAWAY = 1000  # times the largest reward
_MOST_PATTERNS = 2000  # Their similarities take memory as the square.


class Pearce(SalienceAgent):
    """Pearce: each whole pattern has one strength, which spreads to similar patterns."""

    alpha: float = parameter(
        1.0,
        low=0,
        high=1,
        per_cue=True,
        search=(0.01, 1),
        about="intensity of a cue in its pattern; only ratios matter",
    )
    beta: float = parameter(
        0.2, low=0, high=1, search=(1e-4, 1), about="learning rate on trials with a reward"
    )
    beta_off: float | None = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-3, 1),
        optional=True,
        about="learning rate on trials with no reward; null: as beta",
    )
    d: float = parameter(
        2.0,
        above=0,
        high=100,
        search=(1, 10),
        about="how sharply generalisation falls as patterns differ",
    )
    configural = None  # Every pattern is a configuration already.
    context_alpha: float | None = parameter(0.5, low=0, high=1, search=(1e-4, 1), optional=True)
    free = ("beta", "d")
    free_in_extinction = ("beta_off",)
    _values_add = False
    _set_once = ("alpha", "context_alpha", "d")
    understands = frozenset({"sizes", "features"})

    def start(self) -> None:
        self._units: dict[Pattern, int] = {}  # by the pattern in any order
        self._trained: list[Pattern] = []
        self._strengths: list[float] = []  # E
        self._similarities: dict[Pattern, list[float]] = {}  # S, to each trained pattern
        self._latest: Pattern = ()
        self._largest_reward = 1.0

    def prediction(self, present: Pattern) -> float:
        similarities = self._similarities.setdefault(present, [])
        if len(similarities) < len(self._trained):
            for trained in self._trained[len(similarities) :]:
                similarities.append(self._similarity(present, trained))
        total = 0.0
        for unit, strength in enumerate(self._strengths):
            total += similarities[unit] * strength
        return total

    def learn(self, present: Pattern, reward: float) -> None:
        if present not in self._units:
            self._units[present] = self._unit(
                present if type(present) is Graded else tuple(sorted(present))
            )
        error = reward - self.prediction(present)
        if reward > self._largest_reward:
            self._largest_reward = reward
        if abs(error) > _RUNAWAY * self._largest_reward:
            raise Diverged(f"the strengths diverge with `d` = {self.d:g}. Use a whole number")
        beta = self.beta if reward or self.beta_off is None else self.beta_off
        self._strengths[self._units[present]] += beta * self.emit(error)
        self._latest = present

    def state(self) -> State:
        context = tuple(name for name in self._latest if name in self._context_names)
        met = dict.fromkeys(name for pattern in self._trained for name in pattern)
        names = map(_label, self._trained)
        return {
            "value": {
                name: self.prediction((name,) if name in self._context_names else (*context, name))
                for name in met
            },
            "strength": dict(zip(names, self._strengths, strict=True)),
        }

    def _unit(self, pattern: Pattern) -> int:
        if pattern not in self._units:
            if len(self._trained) == _MOST_PATTERNS:
                raise ValueError(f"this passes the limit of {_MOST_PATTERNS:,} distinct patterns")
            self._units[pattern] = len(self._trained)
            self._trained.append(pattern)
            self._strengths.append(0.0)
        return self._units[pattern]

    def _similarity(self, one: Pattern, other: Pattern) -> float:
        """The cosine between the patterns' intensities, to the power d."""
        for pattern in (one, other):
            if type(pattern) is Graded:
                self._refuse_lost_saliences(pattern)
        u, v = levels_of(one), levels_of(other)
        shared, first, second = (
            sum(self._alpha(name) ** 2 * a[name] * b[name] for name in a if name in b)
            for a, b in ((u, v), (u, u), (v, v))
        )
        return math.pow(shared / math.sqrt(first) / math.sqrt(second), self.d) if shared else 0.0


def _label(pattern: Pattern) -> str:
    """An element's activation tells apart the patterns of nearby stimuli."""
    levels = levels_of(pattern).items()
    return compound_name(tuple(name if x == 1 else f"{x:.6g} {name}" for name, x in levels))
