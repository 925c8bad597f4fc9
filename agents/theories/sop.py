"""Wagner's (1981) SOP: the standard operating procedures of memory.

Each stimulus is a node, numbered as it is met, and the reward is node 0. `nodes` holds the shares
of its elements in A1 and A2, and its p1 and p2 at this moment.
"""

import numpy as np

from intertrial.agents.base import Scene
from intertrial.agents.compiled import compiled
from intertrial.agents.learner import State, parameter
from intertrial.agents.salience import for_context
from intertrial.agents.stepping import SteppingAgent
from intertrial.arrays import Floats

Rule = tuple[float, float, float, float, float, float, float, float, float]

_A1, _A2, _P1, _P2 = range(4)
_SPENT = 1e-9  # in A1: too little left to learn from


class SOP(SteppingAgent):
    """Wagner: elements pass through two active states, and cues prime what they predict."""

    p1: float = parameter(
        0.5,
        low=0,
        high=1,
        per_cue=True,
        search=(0.01, 1),
        about="intensity of a cue: share of idle elements it excites a step",
    )
    context_p1: float | None = parameter(
        0.05,
        low=0,
        high=1,
        search=(1e-4, 1),
        optional=True,
        about="intensity of contexts; null: as for cues",
    )
    reward_p1: float = parameter(
        0.8, low=0, high=1, search=(0.01, 1), about="intensity of the reward"
    )
    reward_duration: float = parameter(
        2.5, above=0, duration=True, about="how long a reward stays on, rounded up to whole steps"
    )
    pd1: float = parameter(
        0.2,
        low=1e-3,
        high=1,
        search=(0.01, 1),
        about="share of primary activity (A1) that turns secondary each step",
    )
    pd2: float = parameter(
        0.04,
        low=0,
        high=1,
        search=(1e-3, 0.5),
        about="share of secondary activity (A2) that dies away each step",
    )
    r1: float = parameter(
        1.0, low=0, high=1, about="how strongly a cue's primary activity primes what it predicts"
    )
    r2: float = parameter(
        0.01, low=0, high=1, about="how strongly a cue's secondary activity primes what it predicts"
    )
    l_plus: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-4, 1),
        about="rate of excitatory learning, with cue and reward both in A1",
    )
    l_minus: float = parameter(
        0.012,
        low=0,
        high=1,
        search=(1e-5, 1),
        about="rate of inhibitory learning, with the reward in A2",
    )
    between_cues: float = parameter(
        1.0, low=0, high=1, about="rate of learning between stimuli, relative to that of rewards"
    )
    w1: float = parameter(
        1.0, low=0, high=1, about="weight of the reward's primary activity in responding"
    )
    w2: float = parameter(
        1.0, low=0, high=1, about="weight of the reward's secondary activity in responding"
    )
    step: float = parameter(1.0, low=0.01, duration=True)
    gain: float = parameter(6.0, low=0, about="responses a second when the reward is fully active")
    by_outcome: bool = parameter(True)
    free = ("l_plus", "l_minus")
    understands = frozenset({"sizes"})
    _set_once = ("p1", "context_p1")
    _cost = 8

    def start(self) -> None:
        self._numbers: dict[str, int] = {}
        self._p1s: dict[str, float] = {}
        self._nodes = np.zeros((1, 4))
        self._links = np.zeros((1, 1))  # V, from row to column
        self._reward_steps = 0  # for which the reward will still be on

    def reward(self, scene: Scene) -> None:
        self._catch_up()
        self._end_step()
        steps = self._steps_in(self.reward_duration) or 1
        # Two at one instant act as one stronger reward, and one of size 2 does the same.
        missed = 1 - self._nodes.item(0, _P1) if self._reward_steps == steps else 1
        self._nodes[0, _P1] = 1 - missed * (1 - self.reward_p1) ** self._reward_size
        self._reward_steps = steps

    def state(self) -> State:
        links, numbers = self._links.tolist(), self._numbers.items()
        return {
            "value": {name: links[i][0] for name, i in numbers},
            "link": {
                f"{a} > {b}": links[i][j] for a, i in numbers for b, j in numbers if links[i][j]
            },
        }

    def _change(self, scene: Scene) -> None:
        self._end_step()
        for name in self._scene.stimuli:
            if name not in scene.stimuli:
                self._nodes[self._numbers[name], _P1] = 0.0
        for name in scene.stimuli:
            if name not in self._scene.stimuli:
                if name not in self._numbers:
                    self._add(name, name == scene.context)
                self._nodes[self._numbers[name], _P1] = self._p1s[name]

    def _add(self, name: str, is_context: bool) -> None:
        self._numbers[name] = len(self._nodes)
        self._nodes = np.pad(self._nodes, ((0, 1), (0, 0)))
        self._links = np.pad(self._links, (0, 1))
        self._p1s[name] = for_context(self, "p1", name, self.context_p1 if is_context else None)

    def _interrupt(self) -> None:
        """Learn at once what the elements in A1 had still to teach, and move them on to A2."""
        self._catch_up()
        self._end_step()
        nodes = self._nodes
        if self.learning:
            rehearsed, rule = nodes.copy(), self._rule()
            rehearsed[1:, _P1] = 0
            reward_steps, unused = self._reward_steps, np.empty(50)
            while rehearsed[1:, _A1].sum() > _SPENT:
                _moments(rehearsed, self._links, 50, reward_steps, rule, unused)
                reward_steps = max(reward_steps - 50, 0)
        nodes[:, _A2] += nodes[:, _A1]
        nodes[:, _A1] = self._reward_steps = 0
        self._respond()

    def _stay_away(self, steps: int) -> None:
        self._nodes[:, _A2] *= (1 - self.pd2) ** steps  # Leaving has emptied A1.
        self._respond()

    def _advance(self, steps: int) -> float:
        reward_steps = self._reward_steps
        self._reward_steps = reward_steps - steps if reward_steps > steps else 0
        return _moments(self._nodes, self._links, steps, reward_steps, self._rule(), self._path)

    def _respond(self) -> None:
        self._prediction = float(self.w1 * self._nodes[0, _A1] + self.w2 * self._nodes[0, _A2])

    def _rule(self) -> Rule:
        plus, minus = (self.l_plus, self.l_minus) if self.learning else (0.0, 0.0)
        cues = self.between_cues
        return self.pd1, self.pd2, self.r1, self.r2, plus, minus, cues, self.w1, self.w2


@compiled()
def _moments(
    nodes: Floats, links: Floats, steps: int, reward_steps: int, rule: Rule, responses: Floats
) -> float:
    """Take steps, the first `reward_steps` with the reward on. Returns the last of `responses`."""
    pd1, pd2, r1, r2, l_plus, l_minus, between_cues, w1, w2 = rule
    count = len(nodes)
    targets = count if between_cues else 1
    for step in range(steps):
        for j in range(1, count):
            p2 = 0.0
            for i in range(1, targets):
                p2 += links[i, j] * (r1 * nodes[i, _A1] + r2 * nodes[i, _A2])
            nodes[j, _P2] = p2
        p2 = 0.0  # The reward comes last, and meets the cues as they now are.
        for j in range(1, count):
            a1, a2 = _moved(nodes[j, _A1], nodes[j, _A2], nodes[j, _P1], nodes[j, _P2], pd1, pd2)
            nodes[j, _A1], nodes[j, _A2] = a1, a2
            p2 += links[j, 0] * (r1 * a1 + r2 * a2)
        p1 = nodes[0, _P1] if step < reward_steps else 0.0
        nodes[0, _A1], nodes[0, _A2] = _moved(nodes[0, _A1], nodes[0, _A2], p1, p2, pd1, pd2)
        for j in range(targets):
            change = (l_plus * nodes[j, _A1] - l_minus * nodes[j, _A2]) * (between_cues if j else 1)
            for i in range(1, count):
                if i != j:
                    links[i, j] += nodes[i, _A1] * change
        responses[step] = w1 * nodes[0, _A1] + w2 * nodes[0, _A2]
    return float(responses[steps - 1])


@compiled()
def _moved(
    a1: float, a2: float, p1: float, p2: float, pd1: float, pd2: float
) -> tuple[float, float]:
    """A node's shares in A1 and A2, one step later."""
    if p2 > 0:
        a2 += min(p2, 1.0) * (1 - a1 - a2)
    if p1:
        a1 += p1 * (1 - a1 - a2)
    a2 = (a2 + pd1 * a1) * (1 - pd2)
    a1 *= 1 - pd1
    # Tiny shares become 0, as subnormal numbers are a hundred times slower.
    return a1 if a1 > 1e-100 else 0.0, a2 if a2 > 1e-100 else 0.0
