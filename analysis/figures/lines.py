"""What figures share that draw a contrast's sides as lines: their names, looks and bars."""

from collections import defaultdict
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from intertrial.analysis.contrasts.answers import Answer
from intertrial.analysis.figures import style
from intertrial.analysis.figures.picked import (
    Part,
    event_words,
    role_of,
)

_OF_A_LINE = ("trial_type", "task", "response", "via", "step", "at")
_BAR: dict[str, Any] = {"linewidth": 5, "alpha": 0.4, "solid_capstyle": "projecting"}


class Line(NamedTuple):
    """A line that sides share if they differ only in groups and times. `role` gives its look."""

    name: str
    role: str


def line_of(answer: Answer, parts: list[Part], label: str) -> Line:
    """A side's line, which has no name if all sides share it."""
    asked = answer.contrast.sides
    side, sides = asked[label], [side for side in asked.values() if side.constant is None]
    apart = [key for key in _OF_A_LINE if len({getattr(each, key) for each in sides}) > 1]
    if not apart:
        return Line("", "")
    design = parts[0].design
    words = {key: getattr(side, key) for key in apart}
    if "at" in apart:
        words["at"] = f"at {event_words(side)}"
    if "trial_type" in apart:
        each = (side.model_copy(update={"trial_type": (name,)}) for name in side.trial_type)
        words["trial_type"] = tuple(role_of(design, one) for one in each)
    texts = [" and ".join(x) if type(x) is tuple else str(x) for x in words.values()]
    role = side.response if apart == ["response"] else role_of(design, side)
    return Line(", ".join(filter(None, texts)) or "all", role)


def line_looks(looks: style.Looks, lines: list[Line]) -> dict[str, int | None]:
    roles = {line.name: line.role for line in lines}
    if not any(roles):
        return {"": None}
    if len(set(roles.values()) - {""}) < len(roles):
        return {name: number for number, name in enumerate(roles)}
    numbers = looks.kinds(roles.values())
    return {name: numbers[role] for name, role in roles.items()}


def cohort_looks(looks: style.Looks, parts: list[Part]) -> dict[Any, tuple[int, str]]:
    """The number of each cohort's look and its label, by the index of its first part."""
    every = [part.who for part in parts]
    apart = [key for key in every[0] if len({who[key] for who in every}) > 1]
    return {
        every.index(who): (
            looks.cohort({key: who[key] for key in apart or ["group"]}),
            style.label({key: who[key] for key in apart}),
        )
        for who in every
    }


def shared_kind(parts: list[Part]) -> str:
    """The role of the one trial type or task that all sides name, if there is one."""
    sides = [(part.design, side) for part in parts for side in part.sides.values()]
    roles = {role_of(design, side) for design, side in sides}
    is_single = all(len(side.trial_type or side.task) == 1 for _, side in sides)
    return roles.pop() if is_single and len(roles) == 1 else ""


def legend(
    ax: Axes, looks: style.Looks, cohorts: dict[Any, tuple[int, str]], kinds: dict[str, int | None]
) -> Axes:
    marks = {"marker": ""} if any(kinds) else {"markersize": 4}  # Markers may be the kinds'.
    entries: style.Entries = [
        (Line2D([], [], **looks.of(number) | marks), name) for number, name in cohorts.values()
    ]
    for name, kind in kinds.items():
        if kind is not None:
            entries.append((Line2D([], [], **looks.key(kind, markersize=4)), style.literal(name)))
    if any(line.get_gid() == "compared" for line in ax.lines):
        entries.append((Line2D([], [], color=style.GREY, **_BAR), "compared"))
    return style.legend(ax, entries)


def pools(parts: list[Part]) -> list[tuple[str, list[int]]]:
    """Each side's label at each point of a sweep, with the first part of each cohort on it."""
    every = [part.who for part in parts]
    members: defaultdict[tuple[Any, ...], dict[int, None]] = defaultdict(dict)
    for part in (part for part in parts if not part.is_extra):
        for label in part.sides:
            members[label, *(part.who | {"group": ""}).values()][every.index(part.who)] = None
    return [(label, list(cohorts)) for (label, *_), cohorts in members.items()]


def draw_bar(ax: Axes, ends: list[float], height: float, colour: str) -> None:
    """Mark a side's mean, over the stretch that it is taken from."""
    ax.plot(ends, [height, height], color=colour, gid="compared", **_BAR)
