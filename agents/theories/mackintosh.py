from intertrial.agents.learner import State, parameter
from intertrial.agents.salience import SalienceAgent

_TIE = 1e-12  # Errors this close differ only by rounding.


class Mackintosh(SalienceAgent):
    """Mackintosh: attention goes to the cue that predicts best."""

    alpha: float = parameter(
        0.4, low=0, high=1, per_cue=True, search=(1e-3, 1), about="attention to a cue at first"
    )
    beta: float = parameter(
        0.05, low=0, high=1, search=(1e-4, 1), about="learning rate on trials with a reward"
    )
    beta_off: float | None = parameter(
        None,
        low=0,
        high=1,
        search=(1e-3, 1),
        about="learning rate on trials with no reward; null: as beta",
    )
    theta: float = parameter(
        0.2, low=0, high=1, about="how fast attention moves to the best predictor"
    )
    decline: float = parameter(
        0.05,
        low=0,
        high=1,
        search=(1e-3, 0.2),
        about="share of attention lost when a cue only ties with the rest",
    )
    alpha_min: float = parameter(
        0.01, low=0, high=1, about="the least attention that a cue can have"
    )
    context_alpha: float | None = parameter(0.01, low=0, high=1, search=(1e-4, 1), optional=True)
    free = ("beta", "theta")
    free_in_extinction = ("beta_off",)
    _set_once = ("alpha", "context_alpha")

    def start(self) -> None:
        self._attention: dict[str, float] = {}

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        beta = self.beta if reward or self.beta_off is None else self.beta_off
        total = self.prediction(present)
        signal = self.emit(reward - total)
        is_clamped = signal != reward - total
        for cue in present:
            attention = self._attention.get(cue, self._alpha(cue))
            own_error = reward - self.value[cue]
            error_of_others = reward - (total - self.value[cue])
            self.value[cue] += attention * beta * (signal if is_clamped else own_error)
            advantage = abs(error_of_others) - abs(own_error)
            if abs(advantage) < _TIE:  # Mackintosh has attention fall here too.
                attention *= 1 - self.decline
            attention += self.theta * advantage
            self._attention[cue] = min(max(attention, self.alpha_min), 1)

    def state(self) -> State:
        return {"value": self.value, "alpha": self._attention}
