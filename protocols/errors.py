"""The error for bad input, and the place that it points to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Place:
    """A file and line, or the flag that a value came from."""

    source: str
    line: int | None = None
    note: str = ""

    def __str__(self) -> str:
        where = self.source if not self.line else f"{self.source}, line {self.line}"
        return readable(f"{where} ({self.note})" if self.note else where)


class InputError(Exception):
    """A file or setting cannot be used. The message names the place, the cause and the remedy."""

    def __init__(self, place: object, cause: str) -> None:
        super().__init__(readable(place), readable(cause))

    def __str__(self) -> str:
        return in_python(": ".join(self.args))


def in_python(message: str) -> str:
    """Messages are written for the command line. In Python, each flag is a keyword.

    >>> in_python("--seed -1: add `--resume`, `--jobs 1` or `--log events`.")
    'seed -1: add `resume=True`, `jobs=1` or `log="events"`.'
    """

    def keyword(flag: re.Match[str]) -> str:
        name, value = flag[1].replace("-", "_"), flag[2]
        if not value:
            return f"`{name}=True`" if name in ("resume", "drift", "pool") else f"`{name}`"
        return f"`{name}={value}`" if value.isdigit() else f'`{name}="{value}"`'

    message = re.sub(r"`--([a-z][a-z-]+)(?: ([^`]+))?`", keyword, message)
    return re.sub(r"(?<!\S)--(?=[a-z]{3,}[a-z-]*[ :])", "", message)


def readable(text: object) -> str:
    r"""Text that can be written out, though it holds a file name that is not UTF-8.

    >>> print(readable("caf\udce9.csv"))
    caf\xe9.csv
    """
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", str(text))


def quoted(text: object) -> str:
    """A user's text for a message, cut short and on one line."""
    flat = " ".join(str(text).split())
    return f"`{flat[:77]}...`" if len(flat) > 80 else f"`{flat}`"


def nearest(name: str, known: Iterable[str]) -> str:
    """The known name that this one may be a slip for, if any."""
    by_case = {choice.casefold(): choice for choice in known}
    close = get_close_matches(name.casefold()[:200], by_case, n=1)
    return by_case[close[0]] if close else ""


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else all of them."""
    by_case = {choice.casefold(): choice for choice in known}
    if close := nearest(name, by_case.values()):
        return f"Did you mean `{close}`?"
    if not by_case:
        return "None is defined."
    return "Choose from: " + ", ".join(list(by_case.values())[:40]) + "."
