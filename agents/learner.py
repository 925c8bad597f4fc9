"""What every simulated subject has: parameters, a clock, an alarm and a state to show."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np

State = Mapping[str, Mapping[str, float]]
Value = float | bool | str | None
SIGNALS = ("dopamine",)  # states that report the latest event, and are nothing that was learned


class Diverged(ValueError):
    """Learning has run away. The message names the parameter to change; a fit moves on."""


@dataclass(frozen=True)
class Parameter:
    default: Value
    low: float = -math.inf
    high: float = math.inf
    above: float = -math.inf
    below: float = math.inf
    whole: bool = False
    duration: bool = False
    choices: tuple[str, ...] = ()
    per_cue: bool = False
    search: tuple[float, float] | None = None
    optional: bool = False
    about: str = ""

    def __set_name__(self, owner: type, name: str) -> None:
        """One that is declared again, as for a new default, keeps its line of meaning."""
        inherited = (vars(base).get(name) for base in owner.__mro__)
        lines = [each.about for each in inherited if isinstance(each, Parameter) and each.about]
        if lines and not self.about:
            setattr(owner, name, replace(self, about=lines[0]))

    @property
    def numeric(self) -> bool:
        return not self.choices and not isinstance(self.default, bool)

    def allows(self, value: float) -> bool:
        return self.low <= value <= self.high and self.above < value < self.below

    @property
    def allowed(self) -> str:
        bounds = {
            "at least": self.low,
            "over": self.above,
            "at most": self.high,
            "under": self.below,
        }
        unit = " s" if self.duration else ""
        words = [
            f"{word} {bound:g}{unit}" for word, bound in bounds.items() if math.isfinite(bound)
        ]
        return " and ".join(words) or "finite"


def parameter(
    default: Value,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    above: float = -math.inf,
    below: float = math.inf,
    whole: bool = False,
    duration: bool = False,
    choices: tuple[str, ...] = (),
    per_cue: bool = False,
    search: tuple[float, float] | None = None,
    optional: bool = False,
    about: str = "",
) -> Any:
    """Declare, as a class attribute, a value that protocols may set.

    `low` and `high` are allowed values; `above` and `below` are not. A `duration` is written with
    a unit and arrives in seconds. `per_cue` also admits a value for each cue, read by `for_cue`.
    `search` is the range that `fit` tries, by default `low` to `high`. An `optional` parameter may
    be set to `null`, which arrives as None. One whose default is None is optional.
    `about` is a line that says what it means. Without one, it keeps that of a base class.
    """
    if search is None and math.isfinite(low) and math.isfinite(high):
        search = (low, high)
    bounds, optional = (low, high, above, below), optional or default is None
    return Parameter(default, *bounds, whole, duration, choices, per_cue, search, optional, about)


class Learner:
    """The engine keeps `now` (seconds) and `learning` (false in a probe) up to date.

    To be woken, set `alarm` to a later time. Draw random numbers only from `rng`.
    """

    free: ClassVar[tuple[str, ...]] = ()
    """The parameters that `fit` frees unless told otherwise. Empty means all with a range."""
    free_in_extinction: ClassVar[tuple[str, ...]] = ()
    """Those that it frees as well for a subject whose rewarded cue later goes unrewarded."""
    # Where learning goes by a product: a free factor, and the one that a fit raises once it is 1.
    _other_factor: ClassVar[Mapping[str, str]] = {}
    # Parameters that are read when first needed and then built on, so that no phase can set them.
    _set_once: ClassVar[tuple[str, ...]] = ()
    _cost: ClassVar[float] = 1  # of a trial, relative to a pigeon's; sizes the chunks of work

    __given: Mapping[str, Value] = {}

    def __init__(
        self,
        values: Mapping[str, Value] | None = None,
        rng: Callable[[], np.random.Generator] = np.random.default_rng,
    ) -> None:
        self.now = 0.0
        self.learning = True
        self.alarm = math.inf
        values = values or {}
        self._values_by_cue: dict[tuple[str, str], Any] = {
            key.partition(".")[::2]: value for key, value in values.items() if "." in key
        }
        self.__make_rng = rng
        self.__rng: np.random.Generator | None = None
        for name, declared in parameters_of(type(self)).items():
            setattr(self, name, values.get(name, declared.default))
        self._set_up()
        self.start()

    @property
    def rng(self) -> np.random.Generator:
        """This subject's own random stream."""
        if self.__rng is None:
            self.__rng = self.__make_rng()
        return self.__rng

    def for_cue(self, name: str, cue: str) -> float:
        """The value of a `per_cue` parameter for one cue."""
        value: float = getattr(self, name)
        return self._values_by_cue.get((name, cue), value) if self._values_by_cue else value

    def start(self) -> None:
        """Set up a naive subject. The parameters have their values by now."""

    def wake(self) -> None:
        """The time in `alarm` has come, and `alarm` has been cleared."""

    def sleep(self) -> None:
        """A night's sleep has just ended."""

    def state(self) -> State:
        """What has been learned, as `{variable: {cue: number}}`. Must change nothing."""
        return {}

    @classmethod
    def _naive(cls, values: Mapping[str, Value], rng: Callable[[], np.random.Generator]) -> Self:
        """A new subject, unless the class has taken over something that the engine sets."""
        remedy = "this class has its own `__init__`. Write `start(self)` instead, and declare"
        remedy += " each argument in the class, as in `alpha = intertrial.parameter(0.1)`"
        if not _takes_values_and_rng(cls.__init__):
            raise TypeError(remedy)
        agent = cls(values, rng)
        if getattr(agent, "_Learner__make_rng", None) is not rng:
            raise TypeError(remedy)
        agent.__given = values
        for name, usual in (("learning", True), ("now", 0), ("alarm", math.inf)):
            declared = getattr(cls, name, usual)
            overwritten = not isinstance(declared, property) and declared != usual
            if overwritten or (name != "alarm" and getattr(agent, name) != usual):
                raise TypeError(f"the engine sets every agent's `{name}`. Rename your attribute")
        return agent

    @classmethod
    def _conflict(cls, values: Mapping[str, Any]) -> str:
        """Why these parameters cannot go together, if so."""
        return ""

    def _retune(self, values: Mapping[str, Value]) -> Callable[[], None]:
        """Change these parameters. Returns what puts them back.

        A plain value holds for every cue, even one that had its own.
        """
        by_cue = self._values_by_cue
        usual = {key: getattr(self, key) for key in values if "." not in key}
        self._values_by_cue = {key: value for key, value in by_cue.items() if key[0] not in usual}
        for key, value in values.items():
            if key in usual:
                setattr(self, key, value)
            else:
                self._values_by_cue[key.partition(".")[::2]] = value

        def restore() -> None:
            self._values_by_cue = by_cue
            for key, value in usual.items():
                setattr(self, key, value)

        return restore

    def _start_afresh(self) -> None:
        """Become naive again. The clock and the random stream run on."""
        values, make_rng, rng, now = self.__given, self.__make_rng, self.__rng, self.now
        vars(self).clear()
        type(self).__init__(self, values, make_rng)
        self.__given, self.__rng, self.now = values, rng, now
        self.alarm += now

    def _set_up(self) -> None:
        """For base classes, so that a theory's `start` need not call `super`."""


@lru_cache(maxsize=256)
def _takes_values_and_rng(init: Callable[..., None]) -> bool:
    try:
        inspect.signature(init).bind("self", "values", "rng")
    except TypeError:
        return False
    return True


def parameters_of(model: type[Learner]) -> dict[str, Parameter]:
    """A subclass may fix a parameter by giving the attribute a plain value."""
    attributes = {
        name: value for base in reversed(model.__mro__) for name, value in vars(base).items()
    }
    return {name: value for name, value in attributes.items() if isinstance(value, Parameter)}
