"""Sometimes-competing retrieval: Stout and Miller's (2007) form of the comparator hypothesis.

Stimuli are numbered as they are met, and the reward is number 0.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from intertrial.agents.compiled import compiled
from intertrial.agents.learner import Diverged, State, parameter
from intertrial.agents.salience import SalienceAgent
from intertrial.arrays import Floats, Mask

_MOST_COMPARISONS = 1_000_000  # for one response


class Comparator(SalienceAgent):
    """Stout and Miller: cues learn by contiguity alone, and compete when they are tested."""

    alpha: float = parameter(
        0.3,
        low=0,
        high=1,
        per_cue=True,
        search=(1e-3, 1),
        about="salience of a cue: how fast its links form",
    )
    reward_alpha: float | None = parameter(
        0.15,
        low=0,
        high=1,
        search=(1e-3, 1),
        optional=True,
        about="salience of the reward; null: as alpha",
    )
    omega: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-3, 1),
        about="how fast a link weakens when its cue comes alone",
    )
    rho: float = parameter(
        1.0, low=0, high=2, about="how much a stimulus is activated by being present"
    )
    gamma: float = parameter(
        0.4, low=0, high=1, about="how strongly comparators weigh on the response to a cue"
    )
    tau: float = parameter(
        0.2,
        low=0,
        high=1,
        search=(1e-3, 1),
        about="how fast a comparator turns from helping to competing",
    )
    order: int = parameter(
        0,
        low=0,
        high=5,
        whole=True,
        search=(0, 2),
        about="levels of comparators that have comparators of their own",
    )
    switch_when_absent: bool = parameter(
        False, about="let comparators turn on trials without their cue too"
    )
    context_alpha: float | None = parameter(0.15, low=0, high=1, search=(1e-4, 1), optional=True)
    by_outcome: bool = parameter(True)
    free = ("alpha", "omega")
    _other_factor: ClassVar[Mapping[str, str]] = {"alpha": "reward_alpha"}
    _cost = 1.5
    _set_once = ("alpha", "context_alpha")

    def start(self) -> None:
        self._numbers: dict[str, int] = {}
        self._alphas = np.array([self.alpha if self.reward_alpha is None else self.reward_alpha])
        self._links = np.zeros((1, 1))  # v, from row to column
        self._switches = np.full((1, 1, 1), -1.0)  # o, by cue, comparator and target
        self._patterns: dict[tuple[str, ...], tuple[Mask, Mask]] = {}
        self._learned: dict[tuple[str, ...], None] = {}
        self._latest: tuple[str, ...] = ()

    def prediction(self, present: tuple[str, ...]) -> float:
        shown, context = self._patterns.get(present) or self._meet(present)
        links, switches, alphas = self._links, self._switches, self._alphas
        return _response(links, switches, alphas, shown, context, self.rho, self.gamma, self.order)

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        shown, _ = self._patterns.get(present) or self._meet(present)
        rates = self.omega, self.tau, self.switch_when_absent
        if not _learn(self._links, self._switches, self._alphas, shown, float(reward), *rates):
            raise Diverged("the switches diverge with rewards this large. Lower `tau`")
        self._learned[present], self._latest = None, present

    def state(self) -> State:
        context = tuple(name for name in self._latest if name in self._context_names)
        met = {name: self._numbers[name] for pattern in self._learned for name in pattern}
        links, baseline = self._links.tolist(), self.prediction(context)
        return {
            "value": {
                name: self.prediction((name,))
                if name in self._context_names
                else self.prediction((*context, name)) - baseline
                for name in met
            },
            "strength": {name: links[i][0] for name, i in met.items()},
            "link": {f"{a} > {b}": links[met[a]][met[b]] for a in met for b in met if a != b},
        }

    def _meet(self, present: tuple[str, ...]) -> tuple[Mask, Mask]:
        """Which stimuli are shown, and which of those is the context."""
        for name in present:
            if name not in self._numbers:
                self._add(name)
        shown, context = np.zeros((2, len(self._links)), np.bool_)
        for name in present:
            shown[self._numbers[name]] = True
            context[self._numbers[name]] = name in self._context_names
        self._patterns[present] = shown, context
        return shown, context

    def _add(self, name: str) -> None:
        new = self._numbers[name] = len(self._links)
        if (2 * new) ** (self.order + 1) > _MOST_COMPARISONS:
            limit = f"the limit of {_MOST_COMPARISONS:,} comparisons"
            raise ValueError(f"a response among {new} stimuli passes {limit}. Lower `order`")
        self._alphas = np.append(self._alphas, self._alpha(name))
        self._links = np.pad(self._links, (0, 1))
        self._switches = np.pad(self._switches, (0, 1), constant_values=-1)
        # A cue has no link to itself, so its own slot holds the switch for a stranger.
        self._switches[:, new] = self._switches.diagonal().T
        self._patterns.clear()


@compiled()
def _learn(
    links: Floats,
    switches: Floats,
    alphas: Floats,
    shown: Mask,
    reward: float,
    omega: float,
    tau: float,
    switch_when_absent: bool,
) -> bool:
    """One trial, from the values before it. Returns whether the switches stayed in bounds."""
    count, bounded = len(links), True
    for i in range(count):
        for j in range(count):
            for k in range(count):
                if links[i, j]:
                    switches[i, k, j] = 1
                elif i != j and (switch_when_absent or (shown[i] if i else reward > 0)):
                    step = tau * alphas[i] * links[i, k] * links[k, j]
                    switches[i, k, j] += step * (1 - switches[i, k, j])
                    bounded &= abs(switches[i, k, j]) < 10
    for i in range(count):
        for j in range(count if (shown[i] if i else reward > 0) else 0):
            asymptote = (1.0 if shown[j] else 0.0) if j else reward
            if asymptote and i != j:
                links[i, j] += alphas[i] * alphas[j] * (asymptote - links[i, j])
            else:
                links[i, j] -= alphas[i] * omega * links[i, j]
    return bounded


@compiled()
def _response(
    links: Floats,
    switches: Floats,
    alphas: Floats,
    shown: Mask,
    context: Mask,
    rho: float,
    gamma: float,
    order: int,
) -> float:
    """The cues' summed responses, on top of the one that the context gets in the gap."""
    reward = len(links) * 0  # A literal 0 would have numba compile the recursion twice.
    total, direct, barred = 0.0, np.zeros(len(links)), np.zeros(len(links))
    for i in range(len(links)):
        if shown[i]:
            for j in range(len(links)):
                direct[j] = rho * alphas[j] * (context[j] if context[i] else shown[j])
            total += _retrieved(links, switches, direct, barred, gamma, order, i, reward)
    return total


@compiled()
def _retrieved(
    links: Floats,
    switches: Floats,
    direct: Floats,
    barred: Floats,
    gamma: float,
    order: int,
    i: int,
    j: int,
) -> float:
    """r(i, j): how strongly i retrieves j, less what it retrieves of j through comparators."""
    total: float = links[i, j] + direct[j]
    if order < 0:
        return total
    for k in range(len(links)):
        if k != i and k != j and not barred[k]:
            to_comparator = _retrieved(links, switches, direct, barred, gamma, order - 1, i, k)
            barred[i] = True
            onward = _retrieved(links, switches, direct, barred, gamma, order - 1, k, j)
            barred[i] = False
            total -= gamma * switches[i, k, j] * to_comparator * onward
    return total
