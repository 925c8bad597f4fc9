"""The vars that one group of subjects sees."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from intertrial.protocols import limits
from intertrial.protocols.errors import InputError, Place, nearest, quoted, suggest
from intertrial.protocols.syntax.document import (
    Items,
    Node,
    Table,
    Text,
    as_table,
    as_text,
    node,
    place_of,
)
from intertrial.protocols.syntax.quantities import Quantity, evaluate

_VAR = re.compile(r"\$(\w+)")
_LARGEST = 10**30


@dataclass
class Budget:
    """Shared by a protocol's scopes, so that vars and groups cannot multiply without bound."""

    values: int = limits.RESOLVED_VALUES


class UndefinedVar(InputError):
    """A var is used and not defined. `near` is the defined name that is most like it, if any."""

    name = near = ""


class Scope:
    """`used` collects the vars that were read, and `rounded` the counts that were not whole."""

    def __init__(self, variables: Mapping[str, Node], budget: Budget) -> None:
        self.used: set[str] = set()
        self.rounded: set[Fraction] = set()
        self._variables = variables
        self._budget = budget
        self._open: list[str] = []
        self._quantities: dict[tuple[str, bool], Quantity] = {}

    def within(self, variables: Table) -> "Scope":
        """A scope in which these vars come before this one's."""
        self._budget.values -= len(self._variables) // 10
        inner = Scope({**self._variables, **check_var_names(variables)}, self._budget)
        inner.rounded = self.rounded
        return inner

    def follow(self, value: Node) -> Node:
        """Replace a value that is exactly `$name`, or a mapping's keys, and nothing deeper."""
        if isinstance(value, Text) and (match := _VAR.fullmatch(value)):
            with self._reading(match[1], value.place) as definition:
                return self.follow(definition)
        if isinstance(value, Table):
            keys = as_table(self.expand(node(dict.fromkeys(value, ""), value.place)), "this")
            table: Table = node(dict(zip(keys, value.values(), strict=True)), value.place)
            return table
        return value

    def expand(self, value: Node, depth: int = 0) -> Node:
        """Replace each value or key that is exactly `$name`. Other text stays as it is."""
        self._budget.values -= 1
        if self._budget.values < 0 or depth > limits.NESTING:
            limit = f"{limits.RESOLVED_VALUES:,} values or {limits.NESTING} levels"
            raise InputError(value.place, f"with vars and groups expanded, this is over {limit}.")
        made: Node
        if isinstance(value, Items):
            made = node([self.expand(item, depth + 1) for item in value], value.place)
        elif isinstance(value, Table):
            made = table = node({}, value.place)
            for written, item in value.items():
                key = as_text(self.expand(node(written, value.place)), "a key")
                if key in table:
                    raise InputError(key.place, f"duplicate key {quoted(key)}. Keep one.")
                table[key] = self.expand(item, depth + 1)
        elif match := _VAR.fullmatch(value):
            with self._reading(match[1], value.place) as definition:
                made = self.expand(definition, depth)
            if isinstance(made, Text):
                made = node(str(made), self._noted(value))
        else:
            made = value
        return made

    def quantity(self, value: Node, what: str, time_power: int | None = None) -> Quantity:
        """`1/2 min` is read as a fraction of its unit where only that has the wanted power."""
        for fractions in () if time_power is None else (False, True):
            with suppress(InputError):
                if (quantity := self._evaluate(value, what, fractions)).time_power == time_power:
                    return quantity
        return self._evaluate(value, what, False)

    def _evaluate(self, value: Node, what: str, fractions: bool) -> Quantity:
        text = as_text(value, what)
        try:
            lookup = partial(self._lookup, place=text.place, fractions=fractions)
            result = evaluate(text, lookup, fractions=fractions)
        except ValueError as error:
            raise self.error(text, f"cannot read {quoted(text)} as {what}: {error}.") from None
        if abs(result.value) > _LARGEST:
            raise self.error(text, f"{quoted(text)} is too large for {what}.")
        return result

    def error(self, value: Node, cause: str) -> InputError:
        """An error at a value, which also points to the vars in it."""
        return InputError(self._noted(value) if isinstance(value, Text) else value.place, cause)

    def _noted(self, text: Text) -> Place:
        notes = [
            f"${name} is {quoted(definition)}, from {definition.place}"
            for name in dict.fromkeys(_VAR.findall(text))
            if isinstance(definition := self._variables.get(name), Text)
        ]
        return replace(text.place, note="; ".join(notes[:4])) if notes else text.place

    def _lookup(self, name: str, place: Place, fractions: bool) -> Quantity:
        if (key := (name, fractions)) not in self._quantities:
            with self._reading(name, place) as written:
                self._quantities[key] = self._evaluate(
                    written, f"`${name}` in arithmetic", fractions
                )
        return self._quantities[key]

    @contextmanager
    def _reading(self, name: str, place: Place) -> Iterator[Node]:
        if name not in self._variables:
            remedy = f"Define it under `vars`. {suggest(name, self._variables)}"
            error = UndefinedVar(place, f"undefined var `${name}`. {remedy}")
            error.name, error.near = name, nearest(name, self._variables)
            raise error
        if name in self._open:
            raise InputError(place, f"the var `${name}` is defined by itself. Break the circle.")
        if len(self._open) >= limits.VAR_NESTING:
            raise InputError(place, f"vars nest deeper than the limit of {limits.VAR_NESTING}.")
        self.used.add(name)
        self._open.append(name)
        try:
            yield self._variables[name]
        finally:
            self._open.pop()


def check_var_names(variables: Table) -> Table:
    for name in variables:
        if not name.isidentifier() or name == "agent":
            remedy = "Use letters, digits and `_`, with no `$`, and not the word `agent`."
            raise InputError(place_of(name), f"{quoted(name)} cannot name a var. {remedy}")
    return variables
