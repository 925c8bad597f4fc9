from intertrial.agents.base import Agent, Scene
from intertrial.agents.learner import parameter


class NoLearning(Agent):
    """Learns nothing and responds at a steady rate: the baseline for every comparison."""

    base_rate: float = parameter(0.05, low=0, about="responses a second, whatever happens")
    understands = frozenset({"sizes", "features", "actions"})
    _ignores_outcomes = True
    _rate_suffices = True
    _times_gaps_by = ()

    def rate(self, scene: Scene) -> float:
        return self.base_rate

    def response_rates(self, scene: Scene) -> list[float]:
        return [self.rate(scene)] * len(scene.available)
