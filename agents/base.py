"""The subject of a conditioning experiment."""

from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from intertrial.agents.learner import Learner, Value, parameter
from intertrial.arrays import Floats, Integers


@dataclass(frozen=True, eq=False, slots=True)
class Scene:
    """What is present. `stimuli` is the context, if there is one, followed by the cues.

    `away` tells time outside the chamber from a gap with no context, since both are empty.
    `available` is the responses that can be made: in a choice trial, which is `choosing`, its
    options. `features` has each stimulus, or each element that it excites, with its activation.
    """

    context: str | None
    cues: tuple[str, ...]
    stimuli: tuple[str, ...]
    away: bool = False
    available: tuple[str, ...] = ("response",)
    features: Mapping[str, float] = field(default_factory=dict)
    choosing: bool = False
    _options: tuple[str, ...] = ()  # of the choice, where other responses are available too

    def __post_init__(self) -> None:
        if not self.features:
            object.__setattr__(self, "features", dict.fromkeys(self.stimuli, 1.0))

    def __deepcopy__(self, _: object) -> Self:
        return self  # Scenes are told apart by identity.


@dataclass(frozen=True, slots=True)
class Outcome:
    """What has been delivered. `value` is what one of size 1 is worth now, under 0 if it hurts."""

    name: str
    size: float = 1.0
    value: float = 1.0


AWAY = Scene(None, (), (), away=True, available=())


@lru_cache(maxsize=10_000)
def scene_of(context: str | None, cues: tuple[str, ...]) -> Scene:
    return Scene(context, cues, cues if context is None else (context, *cues))


class SignalTap(Protocol):
    """Takes an agent's signals. Times are in microseconds.

    An error that sums up a stretch of time is dated to the last reward or omission in it.
    """

    def one(self, value: float, since: int, until: int, otherwise: int) -> float:
        """What to learn from. With neither of those in the stretch, its date is `otherwise`."""

    def plan(self, since: int, first_end: int, step: int, steps: int) -> Floats:
        """The clamped error of each coming step, or NaN. Fill those in, and call `record`."""

    def record(self, errors: Floats) -> None:
        """The errors of as many of the planned steps as were taken."""


class Agent(Learner):
    """A theory of conditioning in real time. Only `rate` is required.

    Learn in `expose`, `reward`, `on_outcome` and `on_response`: the engine calls none of them
    during a probe.
    """

    needs_context: ClassVar[bool] = False
    time_scale_invariant: ClassVar[bool] = False
    """Claims that scaling every duration leaves each trial's count of responses unchanged."""
    understands: ClassVar[Set[str]] = frozenset()
    """Out of `sizes`, `features` and `actions`. A protocol that needs another is refused."""
    by_outcome: bool | None = parameter(
        False, about="learn each outcome apart, so that devaluing it acts at once"
    )
    """Keep a copy for each outcome, and not for each response. None where one meets them all."""
    _tap: SignalTap | None = None  # None unless signals are asked for, or clamped.
    _valence = 1.0  # -1 on a copy whose outcomes hurt, so that its error counts as bad news.
    _outcomes_met: Set[str] | None = None  # on a copy
    _weighs_value = False  # Set on a copy that learns from what an outcome is worth.
    _ignores_outcomes: ClassVar[bool] = False  # So it cannot take one for another.
    _is_control: ClassVar[bool] = False  # It learns no association, so a design should fail it.
    _values_add: ClassVar[bool] = True  # A compound's value is the sum of its elements'.
    _rate_suffices: ClassVar[bool] = False  # With one response, `response_rates` is just `rate`.
    _only_chooses: ClassVar[bool] = False  # It learns which response to make, and not how many.
    # The parameters without which a gap's length changes nothing. None if it always may.
    _times_gaps_by: ClassVar[tuple[str, ...] | None] = None

    def __init_subclass__(cls, **options: Any) -> None:
        """Only a theory that is kept in copies has the parameter `by_outcome`."""
        super().__init_subclass__(**options)
        if "by_outcome" not in vars(cls):
            if cls._links_outcomes():
                cls.by_outcome = None
            elif cls.by_outcome is None:
                cls.by_outcome = Agent.by_outcome

    def emit(self, value: float) -> float:
        """Report the signal now, and learn from what comes back: `value`, unless it is clamped."""
        return value if self._tap is None else self._tap.one(value, *self._signal_span())

    def sense(self, scene: Scene) -> None:
        """The scene has changed. Away from the chamber it is empty. Called in probes too."""

    def expose(self, scene: Scene, seconds: float) -> None:
        """The scene has lasted a further `seconds`, up to `now`."""

    def reward(self, scene: Scene) -> None:
        """A reward has come."""

    def rate(self, scene: Scene) -> float:
        """Responses per second, from now until the next event."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `rate(self, scene)`")

    def on_outcome(self, scene: Scene, outcome: Outcome) -> None:
        """An outcome has come. Write this in place of `reward` to use its name, size or value."""
        if outcome.value or not self._weighs_value:
            self.reward(scene)

    def on_response(self, scene: Scene, response: str) -> None:
        """The subject has made this response. Any outcome that it earns comes afterwards."""

    def response_rates(self, scene: Scene) -> Mapping[str, float] | Sequence[float]:
        """A rate for each of `scene.available`, by name or in order, until the next event."""
        return {first: self.rate(scene) for first in scene.available[:1]}

    def traced(self, scene: Scene) -> Mapping[str, float | Mapping[str, float]]:
        """Variables for the traces table: each a number, or one for each cue. Changes nothing."""
        return {}

    @classmethod
    def _links_outcomes(cls) -> bool:
        abilities: object = cls.understands  # A mistaken one is reported when the model is taken.
        chooses = isinstance(abilities, Collection) and "actions" in abilities
        return chooses or cls.response_rates is not Agent.response_rates

    @classmethod
    def _naive(cls, values: Mapping[str, Value], rng: Callable[[], np.random.Generator]) -> Self:
        agent = super()._naive(values, rng)
        for name in ("on_outcome", "on_response", "response_rates", "traced"):
            hook, usual = getattr(agent, name), getattr(Agent, name)
            # The chamber decides by the class whether to call these.
            unseen = getattr(cls, name) is usual and getattr(hook, "__func__", None) is not usual
            if unseen or not callable(hook):
                raise TypeError(f"`{name}` is a hook of every agent. Rename your attribute")
        return agent

    def _signal_span(self) -> tuple[int, int, int]:
        """The stretch that an emission sums up, and its date otherwise, for `SignalTap.one`."""
        now = round(self.now * 1_000_000)
        return now, now, now

    def _measured(self, onsets: Integers, ends: Integers) -> dict[str, Floats]:
        """Further columns for its trials, such as the scores of a subject drawn from a fit."""
        return {}

    def _parts(self) -> list["Agent"]:
        """The agents that do its learning: itself, or the copies that it holds."""
        return [self]

    def _settle(self) -> None:
        """Parameters are about to change, or just have: do the work that was put off until now."""

    def _revalue(self, values: Mapping[str, float]) -> None:
        """These outcomes have new values, though none has been delivered."""

    def _interrupt(self) -> None:
        """A probe is about to start or end, or the subject to leave: finish what is pending."""
