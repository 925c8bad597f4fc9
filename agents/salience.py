"""Lets contexts have a salience of their own."""

from intertrial.agents.learner import Learner, parameter
from intertrial.agents.patterns import Graded
from intertrial.agents.trial import TrialAgent


def for_context(agent: Learner, name: str, context: str, fallback: float | None) -> float:
    """As `for_cue`, but a context that was not given a value by name takes `fallback`, if any."""
    usual = getattr(agent, name)
    setattr(agent, name, usual if fallback is None else fallback)
    value = agent.for_cue(name, context)
    setattr(agent, name, usual)
    return value


class SalienceAgent(TrialAgent):
    """A subclass declares `alpha` with `per_cue`, and reads it through `_alpha`."""

    context_alpha: float | None = parameter(
        None,
        low=0,
        high=1,
        search=(1e-4, 1),
        about="the alpha of contexts, such as the chamber; null: as for cues",
    )

    def _alpha(self, stimulus: str) -> float:
        if self.context_alpha is not None and stimulus in self._context_names:
            return for_context(self, "alpha", stimulus, self.context_alpha)
        return self.for_cue("alpha", stimulus)

    def _refuse_lost_saliences(self, present: Graded) -> None:
        """Stimuli share their elements, so an element cannot take one stimulus's `alpha`."""
        for name in present.placed:
            if self._alpha(name) is not self.alpha:  # type: ignore[attr-defined]
                cause = f"`{name}` has a position, so it cannot have a salience of its own"
                raise ValueError(f"{cause}. Give it an `intensity`")
