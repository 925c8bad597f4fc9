"""Prints a protocol's YAML, or what a theory's parameters mean."""

from __future__ import annotations

import inspect
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from intertrial.flags import Command, File
from intertrial.protocols.errors import InputError, suggest

if TYPE_CHECKING:
    from intertrial.agents.learner import Parameter
    from intertrial.sim.theory import Model

_CLASS_PATH = re.compile(r"[\w.]+:[\w.]+")
_HEADINGS = ("parameter", "default", "range", "meaning")


def show(protocol: File | Model) -> str:
    """A protocol's YAML as it was written, to copy and edit. For a theory, its parameters.

    A name is first taken as a file's, then as a built-in protocol's, and last as a theory's.
    """
    if isinstance(protocol, type) or (isinstance(protocol, str) and _names_a_theory(protocol)):
        return _theory(protocol)
    from intertrial.loading import load
    from intertrial.protocols.record import RECORD
    from intertrial.protocols.sources import locate
    from intertrial.protocols.syntax.document import read_text

    path = locate(protocol)
    return load(path).to_yaml() if path.name == RECORD else read_text(path)


def _names_a_theory(name: str) -> bool:
    """False for a protocol's name. One that names neither is refused."""
    from intertrial.agents import registry
    from intertrial.protocols.migration import present_name
    from intertrial.protocols.sources import built_in

    if (os.path.exists(name) and not os.path.isdir(name)) or name in built_in():
        return False
    theories = registry.names()
    if _CLASS_PATH.fullmatch(name) or registry.usual_spelling(present_name(name)) in theories:
        return True
    remedy = suggest(Path(name).stem, [*built_in(), *theories])
    if not remedy.endswith("?"):  # There are too many names to give here.
        remedy = "`intertrial list` names them."
    raise InputError(name, f"no such file, built-in protocol or theory. {remedy}")


def _theory(given: str | Model) -> str:
    from intertrial.agents.learner import parameters_of
    from intertrial.agents.traits import traits
    from intertrial.models import given_model, name_of

    try:
        model = given_model(given)
    except InputError as error:  # Its place is a flag that this command does not have.
        raise InputError(name_of(given), error.args[1]) from error
    summary = inspect.cleandoc(model.__doc__ or "").partition("\n")[0]
    lines = [f"{name_of(given)}: {summary}" if summary else name_of(given)]
    if abilities := sorted(traits(model).understands):
        lines.append(f"It understands: {', '.join(abilities)}.")
    if declared := parameters_of(model):
        # Its own parameters come before those that it shares with other theories.
        names = dict.fromkeys(n for base in model.__mro__ for n in vars(base) if n in declared)
        rows = [_row(name, declared[name]) for name in names]
        lines += ["", *_aligned([_HEADINGS, *rows]), ""]
        lines.append("Change one with `--set agent.NAME=VALUE`, or under `agent` in a protocol.")
    else:
        lines.append("It has no parameters.")
    if by_cue := [name for name, parameter in declared.items() if parameter.per_cue]:
        lines.append(f"Also by cue, as in `agent.{by_cue[0]}.CUE`: {', '.join(by_cue)}.")
    return "\n".join(lines) + "\n"


def _row(name: str, declared: Parameter) -> tuple[str, ...]:
    values = _range(declared) + (", or null" if declared.optional else "")
    return name, default_in_words(declared), values, " ".join(str(declared.about).split())


def default_in_words(declared: Parameter) -> str:
    """A parameter's default as a protocol would give it, to six figures."""
    from intertrial.sim.theory import as_written

    if declared.numeric and isinstance(declared.default, float):
        return f"{declared.default:g} s" if declared.duration else f"{declared.default:g}"
    return as_written(declared.default, declared)


def _range(declared: Parameter) -> str:
    if not declared.numeric:
        return " or ".join(declared.choices or ("true", "false"))
    span = declared.allowed
    if math.isfinite(declared.high - declared.low):
        span = span.replace("at least ", "").replace("and at most", "to")
    if span == "finite":
        span = "any duration" if declared.duration else "any number"
    return f"{span}, whole" if declared.whole else span


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [" | ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


COMMAND = Command(
    "show",
    2,
    "print a protocol's YAML, to copy and edit, or a theory's parameters",
    {
        "protocol": {
            "metavar": "NAME",
            "help": "a YAML file, a built-in protocol, a registered theory, or module:Class",
        }
    },
    lambda protocol: print(show(protocol), end=""),
)
