"""The types of the protocol language's values, as pydantic fields over document nodes."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from intertrial.protocols import limits
from intertrial.protocols.errors import InputError, Place, quoted, readable, suggest
from intertrial.protocols.syntax.document import Node, Table, as_items, as_table, as_text, place_of
from intertrial.protocols.syntax.durations import Duration, fleshler_hoffman
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.protocols.syntax.scope import Scope

SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LAWS = ("exponential", "uniform", "choice", "fleshler_hoffman")
_FLESHLER_HOFFMAN_STEPS = 12


class Spec(BaseModel):
    """A mapping in a file. `places` holds the line of each key, and of the whole under ``""``."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    title: ClassVar[str]
    places: dict[str, Place] = Field(default={}, exclude=True, repr=False)

    @classmethod
    def read(cls, value: Node, scope: Scope) -> Self:
        return cls.model_validate(value, context=scope)

    @classmethod
    def known_keys(cls) -> tuple[str, ...]:
        return _keys_of(cls)

    @classmethod
    def spelled_out(cls, value: Node) -> Node:
        """Turn a short form into the mapping that it stands for."""
        return value

    def check(self) -> None:
        """Refuse keys that make no sense together."""

    def error(self, key: str, cause: str) -> InputError:
        return InputError(self.places.get(key, self.places[""]), cause)

    @model_validator(mode="wrap")
    @classmethod
    def _from_node(cls, value: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        table = as_table(cls.spelled_out(value), cls.title, cls.known_keys())
        for name, field in cls.model_fields.items():
            if field.is_required() and (field.alias or name) not in table:
                raise InputError(table.place, f"{cls.title} needs `{field.alias or name}`. Add it.")
        places = {str(key): place_of(key) for key in table} | {"": table.place}
        model = handler({str(key): item for key, item in table.items()} | {"places": places})
        model.check()
        return model


def reader(read: Callable[[Node, Scope], Any]) -> PlainValidator:
    def validate(value: Node, info: ValidationInfo) -> Any:
        assert isinstance(info.context, Scope)
        return read(value, info.context)

    return PlainValidator(validate)


def each(read: Callable[[Node, Scope], Any]) -> PlainValidator:
    return reader(lambda value, scope: tuple(read(item, scope) for item in as_items(value)))


def one_of(*choices: str) -> PlainValidator:
    def read(value: Node, _: Scope) -> str:
        word = as_text(value, "a choice")
        if word.casefold() not in choices:
            raise InputError(word.place, f"unknown value {quoted(word)}. {suggest(word, choices)}")
        return word.casefold()

    return reader(read)


def read_name(value: Node, _: object = None) -> str:
    name = as_text(value, "a name")
    if not name.strip() or len(name) > limits.NAME_CHARACTERS or name.splitlines() != [name]:
        cause = f"a name must be one line of 1 to {limits.NAME_CHARACTERS} characters."
        raise InputError(name.place, cause)
    return readable(name)


def read_switch(value: Node, _: object = None) -> bool:
    word = as_text(value, "a switch")
    if word.casefold() not in SWITCHES:
        raise InputError(word.place, f"{quoted(word)} is not a switch. Write `true` or `false`.")
    return SWITCHES[word.casefold()]


def read_number(value: Node, scope: Scope, what: str = "a number") -> Fraction:
    quantity = scope.quantity(value, what)
    if quantity.time_power:
        raise scope.error(value, f"{quoted(value)} has a unit, but this is {what}. Remove it.")
    if quantity.value < 0:
        raise scope.error(value, f"{quoted(value)} is negative. Give {what} of 0 or more.")
    return quantity.value


def read_count(value: Node, scope: Scope) -> int:
    if (count := read_number(value, scope, "a count")).denominator != 1:
        scope.rounded.add(count)
    return math.ceil(count)


def read_positive_count(value: Node, scope: Scope) -> int:
    if count := read_count(value, scope):
        return count
    raise scope.error(value, "this count cannot be 0. Give 1 or more.")


def read_probability(value: Node, scope: Scope) -> Fraction:
    probability = read_number(value, scope, "a probability")
    if probability > 1:
        cause = f"the probability {quoted(value)} is over 1. Write it as `0.25`, `1/4` or `25%`."
        raise scope.error(value, cause)
    return probability


def read_ticks(value: Node, scope: Scope) -> int:
    if (ticks := read_signed_ticks(value, scope)) < 0:
        raise scope.error(value, f"the duration {quoted(value)} is negative. Give 0 s or more.")
    return ticks


def read_signed_ticks(value: Node, scope: Scope) -> int:
    seconds, time_power, _ = scope.quantity(value, "a duration", 1)
    if time_power != 1:
        cause = f"the duration {quoted(value)} needs a unit of time, as in `8 s` or `15 min`."
        raise scope.error(value, cause)
    if abs(seconds) > limits.SECONDS:
        raise scope.error(value, f"{quoted(value)} is over the limit of {limits.DAYS:,} days.")
    if 0 < abs(seconds) * SECOND < 1:
        raise scope.error(value, f"{quoted(value)} is under the clock's step of a microsecond.")
    return round(seconds * SECOND)


def read_duration(value: Node, scope: Scope) -> Duration:
    if isinstance(value, Table):
        return _read_random(value, scope)
    return Duration.fixed(read_ticks(value, scope))


def _read_random(table: Table, scope: Scope) -> Duration:
    as_table(table, "a random duration", (*_LAWS, "min", "max"))
    laws = [key for key in table if key in _LAWS]
    if len(laws) != 1:
        raise InputError(table.place, f"a random duration needs one of: {', '.join(_LAWS)}.")
    law, given = laws[0], table[laws[0]]
    if law != "exponential" and len(table) > 1:
        raise InputError(table.place, "`min` and `max` go only with `exponential`. Remove them.")
    if law in ("uniform", "choice"):
        values = tuple(read_ticks(item, scope) for item in as_items(given))
        if law == "choice" and values:
            return Duration("choice", values, min(values), max(values))
        if law == "uniform" and len(values) == 2 and values[0] <= values[1]:
            return Duration("uniform", values, *values)
        form = "[SHORTEST, LONGEST]" if law == "uniform" else "[A, B, ...]"
        raise InputError(given.place, f"write this as `{{{law}: {form}}}`.")
    if not (mean := read_ticks(given, scope)):
        raise scope.error(given, "the mean cannot be 0 s. Give a longer one.")
    if law == "fleshler_hoffman":
        values = fleshler_hoffman(mean, _FLESHLER_HOFFMAN_STEPS)
        return Duration("fleshler_hoffman", values, min(values), max(values))
    shortest = read_ticks(table["min"], scope) if "min" in table else 0
    longest = read_ticks(table["max"], scope) if "max" in table else math.inf
    if shortest >= longest:
        raise InputError(table.place, "`min` must be less than `max`.")
    return Duration("exponential", (mean,), shortest, longest)


Name = Annotated[str, reader(read_name)]
Switch = Annotated[bool, reader(read_switch)]
Number = Annotated[Fraction, reader(read_number)]
Count = Annotated[int, reader(read_count)]
PositiveCount = Annotated[int, reader(read_positive_count)]
Probability = Annotated[Fraction, reader(read_probability)]
Ticks = Annotated[int, reader(read_ticks)]
AnyDuration = Annotated[Duration, reader(read_duration)]
Listed = BeforeValidator(as_items)


@cache
def _keys_of(spec: type[Spec]) -> tuple[str, ...]:
    return tuple(f.alias or name for name, f in spec.model_fields.items() if name != "places")
