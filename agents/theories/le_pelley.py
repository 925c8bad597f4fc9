"""Le Pelley's (2004) hybrid model of attention."""

from dataclasses import dataclass

from intertrial.agents.learner import State, parameter
from intertrial.agents.salience import SalienceAgent

_LEAST_ATTENTION = 0.05
_LEAST_SALIENCE = 0.5


@dataclass(slots=True)
class Cue:
    attention: float  # alpha
    salience: float  # sigma
    excitation: float = 0.0  # V
    inhibition: float = 0.0  # W


class LePelley(SalienceAgent):
    """Le Pelley: attention goes to good predictors, and salience to cues followed by surprise."""

    alpha: float = parameter(
        0.9,
        low=0,
        high=1,
        per_cue=True,
        search=(0.05, 1),
        about="attention to a cue at first; good predictors gain it",
    )
    sigma: float = parameter(
        0.9, low=0.5, high=1, per_cue=True, about="salience of a cue at first; surprise keeps it up"
    )
    beta: float = parameter(
        0.3,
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
        0.3, low=0, high=1, about="how fast attention shifts after more reward than expected"
    )
    theta_inhibitory: float = parameter(
        0.1, low=0, high=1, about="how fast attention shifts after less reward than expected"
    )
    gamma: float = parameter(
        0.15, low=0, high=1, about="how fast salience follows the latest surprise"
    )
    asymptote: float = parameter(
        0.8, above=0, high=1, search=(0.1, 1), about="the strength that one reward can support"
    )
    context_alpha: float | None = parameter(0.2, low=0, high=1, search=(1e-4, 1), optional=True)
    free = ("beta", "beta_inhibitory")
    _cost = 1.5
    _set_once = ("alpha", "context_alpha", "sigma")

    def start(self) -> None:
        self._cues: dict[str, Cue] = {}

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        outcome, total = self.asymptote * reward, self.prediction(present)
        error = outcome - total  # R
        if (
            signal := self.emit(error)
        ) != error:  # A clamp acts as an outcome with that error would.
            outcome, error = total + signal, signal
        for name in present:
            if name not in self._cues:
                self._cues[name] = Cue(self._alpha(name), self.for_cue("sigma", name))
            cue, value = self._cues[name], self.value[name]
            others, attention = total - value, cue.attention
            step = attention * cue.salience * abs(error)
            # A step of 1 takes the net strength to its bound, and a longer one would pass it.
            if error > 0:
                cue.excitation += min(step * self.beta, 1.0) * (1 - value)
                attention -= self.theta * (abs(outcome - value) - abs(outcome - others))
            elif error < 0:
                cue.inhibition += min(step * self.beta_inhibitory, 1.0) * (1 + value)
                attention -= self.theta_inhibitory * (abs(value - error) - abs(others - error))
            salience = cue.salience + self.gamma * (abs(error) - cue.salience)
            cue.attention = min(max(attention, _LEAST_ATTENTION), 1.0)
            cue.salience = min(max(salience, _LEAST_SALIENCE), 1.0)
            self.value[name] = cue.excitation - cue.inhibition

    def state(self) -> State:
        cues = self._cues.items()
        return {
            "value": self.value,
            "excitation": {name: cue.excitation for name, cue in cues},
            "inhibition": {name: cue.inhibition for name, cue in cues},
            "alpha": {name: cue.attention for name, cue in cues},
            "sigma": {name: cue.salience for name, cue in cues},
        }
