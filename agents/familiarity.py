"""What the controls `tiring` and `warming` share."""

from collections import defaultdict

from intertrial.agents.base import Agent, Scene
from intertrial.agents.learner import State, parameter


class FamiliarityAgent(Agent):
    """Keeps how long it has seen each cue, and takes no notice of outcomes."""

    gain: float = parameter(2.0, low=0, about="the most responses a second to one cue")
    half_time: float = parameter(
        300.0, above=0, duration=True, about="exposure after which a cue is half familiar"
    )
    understands = frozenset({"sizes", "features"})
    _is_control = True

    def start(self) -> None:
        self._seen_s: defaultdict[str, float] = defaultdict(float)

    def expose(self, scene: Scene, seconds: float) -> None:
        for cue in scene.cues:
            self._seen_s[cue] += seconds

    def state(self) -> State:
        return {"familiarity": {cue: self._familiarity(cue) for cue in self._seen_s}}

    def _familiarity(self, cue: str) -> float:
        seen_s = self._seen_s.get(cue, 0.0)
        return seen_s / (seen_s + self.half_time)
