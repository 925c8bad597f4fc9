"""Stimuli as experts that compete by reliability: Kakade and Dayan (2002), sections 3.2 and 4."""

import math
from typing import ClassVar

from intertrial.agents.base import Scene
from intertrial.agents.learner import State, parameter
from intertrial.agents.pigeon import Pigeon

USUAL_HOPPER_REWARDS = 30  # after which the slope of Eq. 8 is pi0
_HOPPER_EXPONENT = 0.28  # ours: spans the paper's Figure 6A
_LARGEST_EXPONENT = 500.0  # keeps a reliability finite


class Expert:
    """One stimulus's estimate of the reward rate. Its clock runs only while it is present."""

    def __init__(self, eta: float) -> None:
        self.eta = eta
        self.wait = 0.0  # exposure since its last reward
        self.stored_rate = 0.0  # the estimate at that reward; 0 before the first
        self.rewards = 0
        self.standing = 0.0  # as a context: the rewards it has had alone
        self.slope = 0.0  # as a cue: its pi0
        self.reliability = 0.0  # as a cue: its rho
        self.context_reliability = 1.0  # as a context: its rho

    def observe(self) -> None:
        """Take `wait` as one interval between rewards, and set `stored_rate`."""
        raise NotImplementedError

    def rate(self) -> float:
        """The estimate now, given the wait so far. Never stored."""
        raise NotImplementedError


class KalmanExpert(Expert):
    """Tracks the interval between rewards: `mean` is the paper's s, and `variance` its v."""

    def __init__(self, eta: float) -> None:
        super().__init__(eta)
        self.drift = 1 / (eta * (eta - 1))  # sigma squared, Eq. 20
        self.mean = 0.0
        self.variance = 0.0
        self.learning_rate = 1.0

    def observe(self) -> None:
        mean = self.mean
        if mean:
            uncertainty = self.drift + self.variance / (mean * mean)
            self.learning_rate = alpha = uncertainty / (1.0 + uncertainty)  # Eq. 19
            self.variance = uncertainty * mean * mean * (1.0 - alpha)  # Eq. 18
            self.mean = mean + alpha * (self.wait - mean)  # Eq. 17
        else:  # A prior in seconds would break time-scale invariance.
            self.mean, self.variance = self.wait, self.wait**2
        self.stored_rate = 1.0 / self.mean

    def rate(self) -> float:
        if self.wait > self.mean > 0.0:
            return 1.0 / (self.mean + (self.wait - self.mean) / self.eta)  # Eq. 22
        return self.stored_rate


class CompetingExperts(Pigeon):
    eta: float = parameter(
        25.0,
        above=1,
        high=1e6,
        search=(2, 500),
        about="how many past rewards an estimate of rate remembers",
    )
    pi0: float = parameter(
        0.004, low=0, search=(1e-4, 1), about="how fast a cue gains weight with each reward"
    )
    beta: float = parameter(
        2.2,
        low=1,
        search=(1, 30),
        about="pecking starts at this multiple of the context's reward rate",
    )
    beta_e: float = parameter(
        1 / 3,
        above=0,
        below=1,
        search=(0.02, 0.98),
        about="share of a cue's estimated rate at which pecking has halved",
    )
    min_pecks: float = parameter(
        2.0, low=0, about="fewest pecks a trial once pecking starts, until extinction"
    )
    free = ("pi0", "beta")
    free_in_extinction = ("beta_e",)
    _set_once: ClassVar[tuple[str, ...]] = ("eta", "pi0")
    _expert: type[Expert]

    def start(self) -> None:
        self._experts: dict[str, Expert] = {}
        self._in_scene: dict[Scene, list[Expert]] = {}
        # Pecking halves when the estimate has fallen to beta_e of what it was (Eq. 24).
        self._fading = math.log(0.5) / math.log(self.beta_e)

    def expose(self, scene: Scene, seconds: float) -> None:
        for expert in self._in_scene.get(scene) or self._meet(scene):
            expert.wait += seconds

    def reward(self, scene: Scene) -> None:
        present = self._in_scene.get(scene) or self._meet(scene)
        context = present[0]
        omitted = context.wait * context.stored_rate
        if omitted > self.eta:  # Ours: a long unrewarded stay returns a context toward naive.
            context.standing *= math.exp(1 - omitted / self.eta)
        if not scene.cues:
            context.standing += 1.0
        for expert in present:
            if expert.wait or expert.stored_rate:  # A first interval of 0 s gives no rate.
                expert.observe()
                expert.wait = 0.0
            if expert is not context:
                if not expert.rewards:
                    novelty = (USUAL_HOPPER_REWARDS + 1) / (context.standing + 1)
                    expert.slope = self.pi0 * novelty**_HOPPER_EXPONENT
                expert.rewards += 1
                # The odds of tanh(pi0 n), so that Eq. 7 gives Eq. 8 for a single cue.
                exponent = 2.0 * expert.slope * expert.rewards
                if exponent > _LARGEST_EXPONENT:
                    exponent = _LARGEST_EXPONENT
                expert.reliability = math.expm1(exponent) / 2.0

    def rate(self, scene: Scene) -> float:
        if not scene.cues:
            return 0.0
        reliability = estimate = stored = length = 0.0  # the last three weighted by the first
        for name in scene.cues:
            cue = self._experts.get(name)
            if cue is not None and cue.stored_rate:
                reliability += cue.reliability
                estimate += cue.reliability * cue.rate()
                stored += cue.reliability * cue.stored_rate
                length += cue.reliability * self._length(name)
        if not length:
            return 0.0
        context = self._experts.get(scene.stimuli[0]) or self._naive_expert()
        baseline, rival = context.rate(), context.context_reliability
        joint = (rival * baseline + estimate) / (rival + reliability)  # Eq. 6
        if joint <= self.beta * baseline:  # Eq. 9
            return 0.0
        pecks = self.pecks * (joint - baseline) * (reliability / estimate)  # Figure 5
        if pecks < self.min_pecks:
            pecks = self.min_pecks
        fade: float = (estimate / stored) ** self._fading
        return pecks * fade * reliability / length

    def state(self) -> State:
        cues = {name: expert for name, expert in self._experts.items() if expert.rewards}
        return {
            "value": {name: expert.rate() for name, expert in self._experts.items()},
            "reliability": {name: cue.reliability for name, cue in cues.items()},
            "weight": {name: cue.reliability / (1 + cue.reliability) for name, cue in cues.items()},
        }

    def _naive_expert(self) -> Expert:
        return self._expert(self.eta)

    def _meet(self, scene: Scene) -> list[Expert]:
        for name in scene.stimuli:
            if name not in self._experts:
                self._experts[name] = self._naive_expert()
        self._in_scene[scene] = [self._experts[name] for name in scene.stimuli]
        return self._in_scene[scene]
