"""Rate estimation theory, as section 2 of Kakade and Dayan (2002) states it."""

import math
from collections import defaultdict
from functools import lru_cache
from itertools import combinations
from operator import mul

import numpy as np

from intertrial.agents.base import Scene
from intertrial.agents.learner import State, parameter
from intertrial.agents.pigeon import Pigeon
from intertrial.arrays import Floats

_MOST_SETS = 5000  # of predictors, to choose among


class RateEstimation(Pigeon):
    """Gallistel and Gibbon: rates add, and pecking starts when a cue multiplies the rate enough."""

    beta: float = parameter(
        300.0,
        low=1,
        search=(1, 1e4),
        about="pecking starts when cues multiply the reward rate by this",
    )
    omitted: float = parameter(
        50.0,
        above=0,
        search=(1, 1e3),
        about="expected rewards that must fail to come to extinguish a cue",
    )
    redundant: str = parameter(
        "share",
        choices=("share", "fewest"),
        about="whether redundant cues share their rate, or the fewest take it",
    )
    free = ("beta",)
    free_in_extinction = ("omitted",)
    _cost = 2

    def start(self) -> None:
        self._seconds: defaultdict[tuple[str, ...], float] = defaultdict(float)
        self._rewards: defaultdict[tuple[str, ...], int] = defaultdict(int)
        self._exposure: defaultdict[str, float] = defaultdict(float)
        self._at_last_reward: dict[str, tuple[int, float]] = {}  # a cue's rewards and exposure
        self._handicaps: list[float] = []
        self._reassignments: tuple[int, Floats] = 0, np.zeros(0)  # and the scenes that they cover

    def expose(self, scene: Scene, seconds: float) -> None:
        self._seconds[scene.stimuli] += seconds
        for stimulus in scene.stimuli:
            self._exposure[stimulus] += seconds

    def reward(self, scene: Scene) -> None:
        self._rewards[scene.stimuli] += 1
        for cue in scene.cues:
            rewards, _ = self._at_last_reward.get(cue, (0, 0.0))
            self._at_last_reward[cue] = rewards + 1, self._exposure.get(cue, 0.0)

    def rate(self, scene: Scene) -> float:
        if not scene.cues:
            return 0.0
        cues = [cue for cue in scene.cues if cue in self._exposure and not self._extinguished(cue)]
        if not cues:
            return 0.0
        context, lengths = scene.stimuli[0], {self._length(cue) for cue in cues}
        # Rounding decides between two equal cues, which matters only if their lengths differ.
        rates, doubt = self._apportion_quickly() if len(lengths) == 1 else (self._apportion(), 0.0)
        excess = self._excess(context, cues, rates)
        if abs(excess) < doubt:
            excess = self._excess(context, cues, self._apportion())
        if excess <= 0:
            return 0.0
        length = self._length(max(cues, key=rates.__getitem__))
        return self.pecks / length if length else 0.0

    def state(self) -> State:
        return {"value": self._apportion()}

    def _extinguished(self, cue: str) -> bool:
        rewards, exposure = self._at_last_reward.get(cue, (0, 0.0))
        expected_since = (self._exposure[cue] - exposure) * rewards / exposure if exposure else 0
        return expected_since >= self.omitted * (1 - 1e-9)

    def _excess(self, context: str, cues: list[str], rates: dict[str, float]) -> float:
        """By how much the rate with these cues passes `beta` times that without (Eq. 2 and 4)."""
        alone = self._seconds.get((context,)) or self._exposure.get(context)
        if not alone:
            return -math.inf
        background = rates.get(context, 0.0)
        with_cues = background + sum(map(rates.__getitem__, cues))
        # The margin makes a tie fail however the sums were rounded.
        return with_cues - self.beta * max(background, 1 / alone) * (1 + 1e-9)

    def _apportion_quickly(self) -> tuple[dict[str, float], float]:
        """The same rates but for rounding, and the most that this could matter to `_excess`."""
        needs_numpy = len(self._exposure) > 2 and self.redundant == "share"
        if not needs_numpy or (shares := _shares(tuple(self._seconds))) is None:
            return self._apportion(), 0.0
        seen = [self._rewards.get(s, 0) / seconds for s, seconds in self._seconds.items()]
        rates = {name: sum(map(mul, row, seen)) for name, row in shares.items()}
        return rates, 1e-6 * self.beta * max(seen)

    def _apportion(self) -> dict[str, float]:
        """The additive rates that account for the rewards seen in each stimulus's presence."""
        names = list(self._exposure)
        scenes = sorted(self._seconds, key=len)
        if len(names) == 2 and list(map(len, scenes)) == [1, 2]:
            gap, trial = scenes
            alone = self._rewards.get(gap, 0) / self._seconds[gap]
            both = self._rewards.get(trial, 0) / self._seconds[trial]
            return {trial[0]: alone, trial[1]: both - alone}  # the same, without numpy
        if not names:
            return {}
        present = np.array([[name in stimuli for name in names] for stimuli in scenes], float)
        root_seconds = np.sqrt([self._seconds[stimuli] for stimuli in scenes])
        rewards = np.array([self._rewards.get(stimuli, 0) for stimuli in scenes])
        # Its normal equations are the linear system over joint exposure times. Cues that only
        # ever come together leave that singular, and the shortest solution shares evenly.
        rates = np.linalg.lstsq(present * root_seconds[:, None], rewards / root_seconds, 1e-10)[0]
        if self.redundant == "fewest":
            rates = self._with_fewest_predictors(present, rates)
        return dict(zip(names, rates.tolist(), strict=True))

    def _with_fewest_predictors(self, present: Floats, rates: Floats) -> Floats:
        """Of the solutions with no redundant stimulus, the one whose absolute rates sum least."""
        if self._reassignments[0] != len(present):
            self._reassignments = len(present), _reassignments(present)
            while len(self._handicaps) < len(rates):  # They break ties, differently in each bird.
                self._handicaps.append(1 + 1e-6 * self.rng.random())
        solutions = self._reassignments[1] @ rates
        best: Floats = solutions[np.argmin(np.abs(solutions) @ self._handicaps)]
        return best


@lru_cache(maxsize=64)
def _shares(scenes: tuple[tuple[str, ...], ...]) -> dict[str, list[float]] | None:
    """Each stimulus's rate as a weighted sum of the scenes' rates, if all those can be matched.

    How long each scene lasted then makes no difference.
    """
    names = list(dict.fromkeys(name for stimuli in scenes for name in stimuli))
    if len(scenes) > len(names):
        return None
    present = np.array([[name in stimuli for name in names] for stimuli in scenes], float)
    if np.linalg.matrix_rank(present) < len(scenes):
        return None
    return dict(zip(names, np.linalg.pinv(present, 1e-10).tolist(), strict=True))


def _reassignments(present: Floats) -> Floats:
    """For each smallest set of stimuli that can explain every scene, the map of rates onto it."""
    stimuli, rank = present.shape[1], int(np.linalg.matrix_rank(present))
    if math.comb(stimuli, rank) > _MOST_SETS:
        limit = f"the limit of {_MOST_SETS:,} sets of predictors"
        raise ValueError(f"these compounds pass {limit}. Set `redundant` to `share`")
    maps = []
    for kept in map(list, combinations(range(stimuli), rank)):
        onto_kept, _, kept_rank, _ = np.linalg.lstsq(present[:, kept], present, 1e-10)
        if kept_rank == rank:
            maps.append(np.zeros((stimuli, stimuli)))
            maps[-1][kept] = onto_kept
    return np.array(maps)
