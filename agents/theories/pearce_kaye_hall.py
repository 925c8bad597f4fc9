from collections import defaultdict

from intertrial.agents.learner import State, parameter
from intertrial.agents.salience import SalienceAgent


class PearceKayeHall(SalienceAgent):
    """Pearce, Kaye and Hall: attention goes to cues whose outcome was a surprise."""

    alpha: float = parameter(0.8, low=0, high=1, per_cue=True, about="attention to a cue at first")
    beta: float = parameter(
        0.2,
        low=0,
        high=1,
        search=(1e-4, 1),
        about="learning rate when the reward is more than expected",
    )
    beta_inhibitory: float = parameter(
        0.1,
        low=0,
        high=1,
        search=(1e-4, 1),
        about="learning rate when the reward is less than expected",
    )
    theta: float = parameter(
        0.3, low=0, high=1, about="how fast attention follows the latest surprise"
    )
    free = ("beta", "beta_inhibitory")
    _set_once = ("alpha", "context_alpha")

    def start(self) -> None:
        self._attention: dict[str, float] = {}
        self._excitation: defaultdict[str, float] = defaultdict(float)
        self._inhibition: defaultdict[str, float] = defaultdict(float)

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        error = reward - self.prediction(present)
        if (signal := self.emit(error)) != error:  # A clamp acts as a reward with that error would.
            reward, error = reward + signal - error, signal
        for cue in present:
            attention = self._attention.get(cue, self._alpha(cue))
            if error > 0:
                self._excitation[cue] += self.beta * attention * reward
            else:
                self._inhibition[cue] -= self.beta_inhibitory * attention * error
            self.value[cue] = self._excitation[cue] - self._inhibition[cue]
            self._attention[cue] = min(attention + self.theta * (abs(error) - attention), 1)

    def state(self) -> State:
        return {
            "value": self.value,
            "excitation": self._excitation,
            "inhibition": self._inhibition,
            "alpha": self._attention,
        }
