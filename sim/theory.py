"""A theory: a model with checked parameters, some of them drawn for each subject."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from intertrial.agents.learner import Learner, Parameter, Value, parameters_of
from intertrial.protocols.agent import Draw, Setting
from intertrial.protocols.errors import InputError, quoted, suggest
from intertrial.protocols.record import RECORD
from intertrial.protocols.syntax.fields import SWITCHES
from intertrial.protocols.syntax.quantities import Quantity
from intertrial.sim.streams import Streams

Model = type[Learner]
_REDRAWS = 1000


class Spread(NamedTuple):
    """A parameter that differs between subjects."""

    law: str
    first: float
    second: float
    declared: Parameter

    def draw(self, streams: Streams, name: str) -> float:
        """A value outside the parameter's range is drawn again."""
        generator = streams.generator(f"parameters {name}")
        first = math.log(self.first) if self.law == "lognormal" else self.first
        for _ in range(_REDRAWS):
            value = float(getattr(generator, self.law)(first, self.second))
            if self.declared.whole and math.isfinite(value):
                value = round(value)
            if self.declared.allows(value):
                return value
        raise InputError(f"agent.{name}", f"draws are hardly ever {self.declared.allowed}.")


@dataclass(frozen=True)
class Theory:
    """A model with checked parameters. Its responses are drawn at `extra_gain` times its rates."""

    name: str  # its label, which is usually that of its model
    model: Model
    fixed: dict[str, Value]
    spreads: dict[str, Spread]
    setting_of: str = field(default="", kw_only=True)  # the model's name, under another label
    extra_gain: float = field(default=1.0, kw_only=True)

    @property
    def model_name(self) -> str:
        return self.setting_of or self.name

    @property
    def differs_by_subject(self) -> bool:
        return bool(self.spreads)

    def draw(self, streams: Streams) -> dict[str, float]:
        return {name: spread.draw(streams, name) for name, spread in self.spreads.items()}

    def described(self) -> dict[str, object]:
        """Every parameter, defaults included, so that a later change of default shows."""
        defaults = {name: declared.default for name, declared in parameters_of(self.model).items()}
        drawn = {name: {s.law: [s.first, s.second]} for name, s in self.spreads.items()}
        named = {"name": self.name} if self.name != self.model_name else {}
        return {"model": self.model_name, **named, **defaults, **self.fixed, **drawn}


def checked_theory(
    name: str,
    model: Model,
    settings: Mapping[str, Setting],
    stimuli: set[str],
    recorded: Mapping[str, Value] = {},
    label: str = "",
) -> Theory:
    """`recorded` has a stored run's parameters, which take the place of the defaults."""
    stored = unlike_defaults(name, model, recorded)
    fixed = {key: value for key, value in stored.items() if key not in settings}
    theory = Theory(label or name, model, fixed, {}, setting_of=name if label else "")
    for key, setting in settings.items():
        declared = declared_parameter(name, model, key, stimuli, setting.place)
        try:
            if isinstance(setting.value, Draw):
                theory.spreads[key] = _spread(setting.value, declared)
            else:
                theory.fixed[key] = _value(setting.value, declared)
        except ValueError as error:
            raise InputError(setting.place, f"the parameter {quoted(key)} {error}.") from None
    if settings and not theory.spreads and (conflict := model._conflict(theory.described())):
        raise InputError(next(iter(settings.values())).place, f"{conflict}.")
    return theory


def unlike_defaults(name: str, model: Model, recorded: Mapping[str, Value]) -> dict[str, Value]:
    """Those of a record's values that the model does not have by default."""
    values = {}
    for key, declared in parameters_of(model).items():
        if (value := recorded.get(key, declared.default)) != declared.default:
            number = isinstance(value, int | float) and declared.numeric and declared.allows(value)
            switch = isinstance(value, bool) and isinstance(declared.default, bool)
            word = declared.optional if value is None else value in declared.choices
            if not (number or switch or word):
                raise InputError(RECORD, f"`{name}` cannot take the recorded `{key}`, {value!r}.")
            values[key] = value
    return values


def as_written(value: Value, declared: Parameter) -> str:
    """A parameter's value as a protocol or a flag gives it."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return f"{value} s" if declared.duration else str(value)


def declared_parameter(
    model_name: str, model: Model, key: str, stimuli: set[str], place: object
) -> Parameter:
    declared = parameters_of(model)
    name, dot, cue = key.partition(".")
    if name not in declared:
        cause = f"`{model_name}` has no parameter {quoted(name)}. {suggest(name, declared)}"
        raise InputError(place, cause)
    if dot and not declared[name].per_cue:
        cause = f"`{name}` takes one value, or a draw such as `{{normal: [MEAN, SD]}}`."
        raise InputError(place, cause)
    if dot and cue not in stimuli:
        raise InputError(place, f"there is no cue {quoted(cue)}. {suggest(cue, sorted(stimuli))}")
    return declared[name]


def _value(value: Quantity | str, declared: Parameter) -> Value:
    word = value.casefold() if isinstance(value, str) else ""
    if declared.optional and word in ("null", "none") and not declared.choices:
        return None
    if declared.choices:
        by_case = {choice.casefold(): choice for choice in declared.choices}
        if word not in by_case:
            raise ValueError(f"must be one of: {', '.join(declared.choices)}")
        return by_case[word]
    if not declared.numeric:
        if word not in SWITCHES:
            raise ValueError("must be `true` or `false`")
        return SWITCHES[word]
    number = _number(value, declared.duration)
    if not declared.allows(number):
        raise ValueError(f"must be {declared.allowed}, not {number:g}")
    if declared.whole and not number.is_integer():
        raise ValueError("must be a whole number")
    return int(number) if declared.whole else number


def _number(value: Quantity | str, duration: bool) -> float:
    if isinstance(value, str):
        raise ValueError(f"must be a number, not {quoted(value)}")
    if value.time_power != duration:
        raise ValueError("needs a unit of time, as in `0.5 s`" if duration else "takes no unit")
    return float(value.value)


def _spread(draw: Draw, declared: Parameter) -> Spread:
    if not declared.numeric:
        raise ValueError("is not a number, so it cannot be drawn")
    first = _number(draw.first, declared.duration)
    second = _number(draw.second, declared.duration and draw.law != "lognormal")
    if not declared.allows(first) or (draw.law == "uniform" and not declared.allows(second)):
        raise ValueError(f"must be {declared.allowed}")
    if draw.law == "lognormal" and first <= 0:
        raise ValueError("needs a median over 0")
    if second < (first if draw.law == "uniform" else 0):
        raise ValueError(
            "needs its lower end first" if draw.law == "uniform" else "has a negative spread"
        )
    return Spread(draw.law, first, second, declared)
