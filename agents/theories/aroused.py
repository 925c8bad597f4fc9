import math

from intertrial.agents.base import Scene
from intertrial.agents.learner import State, parameter
from intertrial.agents.sized import SizedAgent


class Aroused(SizedAgent):
    """A control with no association: answers any cue by how much food it has lately had."""

    gain: float = parameter(0.1, low=0, about="responses a second to a cue, for each recent reward")
    memory: float = parameter(
        3000.0, above=0, duration=True, about="time in which arousal from a reward falls to 37%"
    )
    understands = frozenset({"sizes", "features"})
    _is_control = True

    def start(self) -> None:
        self._arousal = 0.0

    def expose(self, scene: Scene, seconds: float) -> None:
        self._arousal *= math.exp(-seconds / self.memory)

    def reward(self, scene: Scene) -> None:
        self._arousal += self._reward_size

    def rate(self, scene: Scene) -> float:
        return self.gain * self._arousal * len(scene.cues)

    def state(self) -> State:
        return {"arousal": {"": self._arousal}}
