"""What a model can do, worked out once for each class."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, cast

from intertrial.agents.base import Agent
from intertrial.agents.learner import Learner
from intertrial.agents.listening import Decision, ListeningAgent
from intertrial.agents.members import mistakes_in
from intertrial.agents.sized import SizedAgent
from intertrial.arrays import Floats, Integers, Mask

# From an agent, the options chosen, their rewards and those on offer, to each trial's rates.
FastReplay = Callable[[Any, Integers, Floats, Mask], Floats]
_OPTIONAL_HOOKS = ("on_outcome", "on_response", "response_rates", "traced")


@dataclass(frozen=True)
class Traits:
    """What the engine may ask of a model. Other layers read this, and never the class's flags."""

    paradigm: Literal["conditioning", "listening"]
    cost: float  # of a trial, relative to a pigeon's
    built_in: bool
    mistake: str | None  # such as a hook with the wrong signature, and how to mend it
    understands: frozenset[str] = frozenset()
    hooks: frozenset[str] = frozenset()  # the optional ones that it writes itself
    acts: bool = False  # It must hear of each response, or be asked for each one's rate.
    only_notes_responses: bool = False  # One leaves its rates as they were, and it has no `expose`.
    meets_all_outcomes: bool = False  # Any other theory is Pavlovian, and kept in copies.
    reads_outcomes: bool = False  # Its `on_outcome` may use more than an outcome's worth.
    reads_only_sizes: bool = False  # For an outcome of size 1, `on_outcome` is just `reward`.
    tells_outcomes_apart: bool = False
    values_add: bool = True  # A compound's value is the sum of its elements'.
    is_control: bool = False  # It learns no association, so a design should fail it.
    takes_arrays: bool = False  # A fit may give each parameter as an array of values.
    fast_replay: FastReplay | None = None
    decision: Decision | None = None  # A listener's `chances`, for many values from one pass.
    may_emit: bool = False  # Only a run can tell whether a user's theory does.
    only_chooses: bool = False  # Where there is one response, making it does not change its rate.
    times_gaps_by: tuple[str, ...] | None = None

    def minds_gaps(self, parameters: Mapping[str, object]) -> bool:
        """Whether the length of a gap in which nothing happens may change any rate."""
        return self.times_gaps_by is None or any(map(parameters.get, self.times_gaps_by))


def _traits(model: type[Learner]) -> Traits:
    mistake, built_in = next(mistakes_in(model), None), _is_ours(model)
    if not issubclass(model, Agent):
        return Traits(
            "listening",
            model._cost,
            built_in,
            mistake,
            hooks=frozenset(["chances"] if _gives_chances(model) else []),
            decision=vars(model).get("_decision"),  # A subclass's own code may differ.
        )
    hooks = frozenset(h for h in _OPTIONAL_HOOKS if getattr(model, h) is not getattr(Agent, h))
    on_outcome_owner = next(base for base in model.__mro__ if "on_outcome" in vars(base))
    reads_outcomes = not _is_ours(on_outcome_owner) or (
        issubclass(on_outcome_owner, Agent) and on_outcome_owner._links_outcomes()
    )
    return Traits(
        "conditioning",
        model._cost,
        built_in,
        mistake,
        understands=frozenset(() if mistake else model.understands),
        hooks=hooks,
        acts="on_response" in hooks or ("response_rates" in hooks and not model._rate_suffices),
        meets_all_outcomes=model._links_outcomes(),
        reads_outcomes=reads_outcomes,
        reads_only_sizes=on_outcome_owner is SizedAgent and built_in,
        tells_outcomes_apart=reads_outcomes or model._ignores_outcomes,
        values_add=model._values_add,
        is_control=model._is_control and built_in,
        # A subclass inherits none of these claims, as its own code may differ.
        takes_arrays=vars(model).get("_takes_arrays", False),
        only_notes_responses=vars(model).get("_only_notes_responses", False),
        fast_replay=vars(model).get("_fast_replay"),
        may_emit=not built_in or _mentions_signals(model),
        only_chooses=model._only_chooses and built_in,
        times_gaps_by=model._times_gaps_by if built_in else None,
    )


traits = cast("Callable[[type[Learner]], Traits]", lru_cache(maxsize=1024)(_traits))


def _gives_chances(model: type[Learner]) -> bool:
    """Inherited `chances` say nothing of a `choose` that was written after them."""
    for base in model.__mro__:
        if "chances" in vars(base):
            return base is not ListeningAgent
        if "choose" in vars(base):
            break
    return False


def _mentions_signals(model: type[Agent]) -> bool:
    members = (m for base in model.__mro__ if base is not Agent for m in vars(base).values())
    names = {name for m in members if inspect.isfunction(m) for name in m.__code__.co_names}
    return not names.isdisjoint({"emit", "_tap"})


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("intertrial", "builtins")
