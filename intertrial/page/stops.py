"""The values at which a slider stops. Each runs just as it is shown."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache

from intertrial.agents.learner import Parameter
from intertrial.analysis.fitting.ranges import Range
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import overridden, setting
from intertrial.protocols.protocol import Resolved
from intertrial.protocols.syntax.quantities import Quantity, evaluate

_STEPS = 20
_MULTIPLES = (0.1, 0.2, 0.25, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7, 10)
_SHARES = tuple(step / _STEPS for step in range(_STEPS + 1))
_AMOUNT = re.compile(r"(-?[0-9]{0,15}\.?[0-9]{1,15}(?:e[-+]?[0-9]{1,2})?)( ?(?:[a-zA-Z]+|%))?")
_ODD_PART = 0.137  # No usual multiple of it is whole.


def quantity(text: str) -> Quantity | None:
    try:
        return evaluate(text)
    except ValueError:
        return None


def with_value(stops: Sequence[str], text: str) -> tuple[list[str], int | None]:
    """The stops with a typed value in its place, and that place. A distribution has none.

    >>> with_value(["10 s", "100 s", "400 s"], "5 min")
    (['10 s', '100 s', '5 min', '400 s'], 2)
    """
    if text in stops:
        return list(stops), stops.index(text)
    typed, known = quantity(text), [evaluate(stop) for stop in stops]
    if not (typed and known and typed.time_power == known[0].time_power):
        return list(stops), None
    others = [stop for stop, at in zip(stops, known, strict=True) if at.value != typed.value]
    place = sum(at.value < typed.value for at in known)
    return [*others[:place], text, *others[place:]], place


def of_parameter(usual: str, declared: Parameter) -> list[str]:
    """Stops across the range that a fit would search, in the unit of the usual value."""
    amount = _AMOUNT.fullmatch(usual)
    if not amount or not (unit := quantity(f"1{amount[2] or ''}")):
        return []
    values = _multiples(float(amount[1]) or 1)
    if declared.search:
        values = [Range("", *declared.search, 0).value(share) / unit.value for share in _SHARES]
    rounded = _rounded(values, declared.whole)
    return _texts(amount, [value for value in rounded if declared.allows(value * unit.value)])


def of_var(protocol: Resolved, name: str, usual: str) -> list[str]:
    """A var declares no range, so its stops are found by resolving the protocol at them."""
    if not (amount := _AMOUNT.fullmatch(usual)) or not quantity(usual):
        return []
    value, unit = float(amount[1]), amount[2] or ""

    @cache
    def rounded_at(number: float) -> frozenset[Fraction] | None:
        """The counts that are rounded at this value. None if the protocol refuses it."""
        try:
            moved = setting(f"{number:.12g}{unit}", name)
            return overridden(protocol, None, {name: moved}).rounded
        except InputError:
            return None

    def is_refused(number: float) -> bool:
        return rounded_at(number) is None

    values = _rounded(_multiples(value or 10), whole=False)
    if not unit and 0 < value <= 1 and is_refused(1 + _ODD_PART) and is_refused(2):
        values = list(_SHARES)
    elif not unit and value.is_integer() and rounded_at(value + _ODD_PART) != protocol.rounded:
        values = _rounded([*_multiples(value or 10), value - 1, value + 1], whole=True)
    lower = sorted({number for number in values if number < value}, reverse=True)
    higher = sorted({number for number in values if number > value})
    # What a protocol accepts is an interval, so only its ends are looked for.
    for side in (lower, higher):
        if side and is_refused(side[-1]):
            del side[bisect_left(side, True, key=is_refused) :]
    return _texts(amount, lower + higher)


def _multiples(value: float) -> list[float]:
    return [value * multiple for multiple in _MULTIPLES]


def _rounded(values: Iterable[float], whole: bool) -> list[float]:
    return [round(value) if whole else float(f"{value:.2g}") for value in values]


def _texts(usual: re.Match[str], values: Iterable[float]) -> list[str]:
    texts = {value: f"{value:.12g}{usual[2] or ''}" for value in values}
    texts[float(usual[1])] = usual[0]
    return [texts[value] for value in sorted(texts)] if len(texts) > 1 else []
