"""`question`: a sentence in which `$name` and `$(arithmetic)` stand for their values as run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

from intertrial.protocols import limits
from intertrial.protocols.errors import InputError, quoted, readable
from intertrial.protocols.syntax.document import Items, Node, Table, Text, as_text, node
from intertrial.protocols.syntax.fields import read_duration, reader
from intertrial.protocols.syntax.quantities import SECOND, Quantity, spoken
from intertrial.protocols.syntax.scope import Scope

_MARK = re.compile(r"\$(\$|\(|[^\W\d]\w*)")
_FOR_SIDE = re.compile(r"(.*) for (\S.*)")
_MOST_LISTED = 8


def _read_question(value: Node, _: Scope) -> str:
    text = readable(" ".join(as_text(value, "a question").split()))
    if len(text) > limits.QUESTION_CHARACTERS:
        cause = f"this question is over the limit of {limits.QUESTION_CHARACTERS:,} characters."
        raise InputError(value.place, cause)
    return text


Sentence = Annotated[str, reader(_read_question)]


class Sentences(NamedTuple):
    """A protocol's written questions, with the values of its vars in place."""

    contrasts: Mapping[str, str] = {}
    anova: Mapping[str, str] = {}
    observed: str = ""


def filled(question: Text, scopes: Mapping[str, Sequence[Scope]]) -> str:
    """`scopes` has those of the subjects asked about under `""`, and a side's under its name."""
    words = []
    for plain, written in _parts(question):
        words.append(plain)
        if written is None:
            continue
        match = _FOR_SIDE.fullmatch(written)
        expression, side = (match[1].strip(), match[2]) if match else (written, "")
        if side not in scopes:
            remedy = "Write `for more` or `for less`." if "more" in scopes else "Remove `for`."
            raise InputError(question.place, f"there is no side {quoted(side)}. {remedy}")
        text = node(expression, question.place)
        values = dict.fromkeys(_value(text, scope) for scope in scopes[side])
        words.append(listed(list(values), "or"))
    return "".join(words)


def _parts(question: Text) -> Iterator[tuple[str, str | None]]:
    """Each stretch of plain text, with the var or the arithmetic that follows it."""
    start = 0
    while mark := _MARK.search(question, start):
        plain, start = question[start : mark.start()], mark.end()
        if mark[1] == "$":
            yield f"{plain}$", None
        elif mark[1] == "(":
            start = _past_closing(question, start)
            yield plain, question[mark.end() : start - 1].strip()
        else:
            yield plain, mark[0]
    yield question[start:], None


def _past_closing(question: Text, start: int) -> int:
    depth = 1
    for index, character in enumerate(question[start:], start):
        depth += {"(": 1, ")": -1}.get(character, 0)
        if not depth:
            return index + 1
    raise InputError(question.place, "this `$(` is never closed. Add `)`, or write `$$` for a `$`.")


def _value(expression: Text, scope: Scope) -> str:
    expanded = scope.expand(expression)
    if not re.fullmatch(r"\$\w+", expression):
        return _amount(_quantity(expression, scope))
    words = _in_words(expanded, scope)
    return words if len(words) <= limits.NAME_CHARACTERS else f"{words[: limits.NAME_CHARACTERS]}…"


def _in_words(value: Node, scope: Scope) -> str:
    if isinstance(value, Items):
        return listed([_in_words(item, scope) for item in value]) or "none"
    with suppress(InputError):  # What is no quantity is a name, or a part of a design.
        if isinstance(value, Table):
            return str(read_duration(value, scope))
        return _amount(_quantity(value, scope))
    if isinstance(value, Table):
        return ", ".join(f"{key} {_in_words(item, scope)}" for key, item in value.items())
    return readable(" ".join(value.split()))


def _quantity(text: Text, scope: Scope) -> Quantity:
    """`1/2 min` is a time and `1/2 kHz` a frequency, as the design reads them."""
    return scope.quantity(text, "arithmetic", -1 if "hz" in text.casefold() else 1)


def _amount(quantity: Quantity) -> str:
    value = float(quantity.value)
    if quantity.time_power == 1:
        return spoken(value * SECOND)
    if quantity.time_power == -1:
        return f"{value / 1000:.6g} kHz" if value >= 1000 else f"{value:.6g} Hz"
    if quantity.time_power:
        return f"{value:.6g} s^{quantity.time_power}"
    if quantity.percent:
        return f"{value * 100:.6g}%"
    return str(quantity.value) if quantity.value.denominator == 1 else f"{value:.6g}"


def listed(words: Sequence[str], joint: str = "and") -> str:
    """Words as a sentence lists them. Of many alternatives, it gives the first few and a count.

    >>> listed(["A", "B", "C"], "or")
    'A, B or C'
    """
    if joint == "or" and len(words) > _MOST_LISTED:
        words = [*words[:3], f"{len(words) - 3} others"]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if words[1:] else "".join(words)
