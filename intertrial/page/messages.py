"""Messages that were written for the command line, in the page's own words."""

import re
from typing import NamedTuple

_REWORDED = {
    r" \(with --[^\n]*?\)(?=: )": "",
    r", from --set [^\n;]*?(?=; |\): )": ", as moved",
    r"^--(?:set (?:agent\.)?|(?=subjects|seed))([^=: ]+)[^\n]*?: (?=[a-z`])": r"\1: ",
    r"^--agent [^\n]*?: (?=[a-z`])": "",
    r", or pass `--agent`": ", or tick a theory",
    r"Pass `--agent (\S+)` instead\.": r"To use it, start the page with `\1` as your own theory.",
    r"; `intertrial list` names them": "",
    r"Edit the file": "Edit the protocol",
}


class Remark(NamedTuple):
    """Something wrong in the protocol's text. The likeliest of its `lines` comes first."""

    text: str
    lines: tuple[int, ...] = ()


def reworded(message: str) -> str:
    """A message with no flag in it.

    >>> reworded("--set agent.alpha=2: the parameter `alpha` must be at most 1.")
    'alpha: the parameter `alpha` must be at most 1.'
    """
    for pattern, replacement in _REWORDED.items():
        message = re.sub(pattern, replacement, message)
    return message


def remark(message: str, file: str) -> Remark:
    """A message with the lines that it names. A var's definition comes before its use.

    >>> remark("p.yaml, line 9 ($T is `5 z`, from p.yaml, line 2): no such unit.", "p.yaml")
    Remark(text='Line 9 ($T is `5 z`, from line 2): no such unit.', lines=(2, 9))
    """
    at_line = rf"{re.escape(file)}, line ([0-9]+)"
    place = message.partition("): ")[0] if re.match(rf"{at_line} \(", message) else ""
    named = [*re.findall(f"from {at_line}", place), *re.findall(at_line, message)]
    text = re.sub(at_line, r"line \1", reworded(message)).removeprefix(f"{file}: ")
    return Remark(text[:1].upper() + text[1:], tuple(dict.fromkeys(map(int, named))))
