"""A protocol as a timeline: each group's phases, with a sketch of each trial type."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from intertrial.analysis.figures import style
from intertrial.analysis.figures.labels import in_brief, trial_label
from intertrial.protocols.design import Design
from intertrial.protocols.protocol import Resolved
from intertrial.protocols.trials import TrialType

_MOST_PHASES, _MOST_TYPES, _MOST_DOTS = 21, 4, 12
_MOST_ACROSS = 7  # phases; more go on in further rows
_MOST_ROWS = 12
_LINE = 0.17  # inches


def draw_design(protocol: Resolved, ax: Axes) -> Axes:
    """Draw rows of phases for each group. Heights are counted in lines of text."""
    longest = min(max(len(design.running) for design in protocol.designs), _MOST_PHASES) or 1
    rows = math.ceil(longest / _MOST_ACROSS)
    columns = math.ceil(longest / rows)
    groups = list(protocol.groups.values())[: _MOST_ROWS // rows]
    cues = sorted({cue for design in protocol.designs for cue in design.stimuli})
    top, middles = 0.0, []
    for group in groups:
        design, start = group.designs[0], top
        phases = [] if group.yoked_to else list(enumerate(design.running, 1))
        for first in range(0, min(len(phases), longest), columns):
            row = phases[first : min(first + columns, longest)]
            top = _draw_row(ax, design, row, top, columns, cues, numbered=rows > 1) + 0.2
        if group.yoked_to or len(phases) > longest:
            more = f"and {len(phases) - longest} more, of {len(phases)} phases in all"
            note = f"yoked to {group.yoked_to}" if group.yoked_to else more
            top = _write(ax, 0, top + 0.2, [note], 100) + 0.4
        top = max(top, start + 1.6)
        middles.append((start + top - 0.2) / 2)
        top += 0.2 if rows == 1 else 0.8
    names = ["" if group.name == "all" else style.literal(group.name) for group in groups]
    ax.set_yticks(middles, [textwrap.fill(name, 14) for name in names])
    ax.set(xlim=(0, columns), ylim=(top, 0), xticks=[])
    label = "Phases, in order"
    if len(protocol.groups) > len(groups):
        label += f", of the first {len(groups)} of {len(protocol.groups)} groups"
    ax.set_xlabel(label, size=9)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.figure.set_figheight(top * _LINE + 0.4)  # type: ignore[union-attr]
    return ax


def _draw_row(
    ax: Axes,
    design: Design,
    phases: Sequence[tuple[int, int]],
    top: float,
    columns: int,
    cues: list[str],
    numbered: bool,
) -> float:
    """Draw phases, each given by its number and its index in the design. Returns the row's foot."""
    room, bottom = int(125 / max(columns, 2)), top + 1.4
    for place, (number, index) in enumerate(phases):
        name = design.phases[index].name
        title = f"{number}. {name}" if numbered else name
        y = _write(ax, place, top + 0.2, [title], int(0.88 * room), weight="bold")
        y = _write(ax, place, y, in_brief(design, index), room, color=style.GREY)
        kinds = [k for k in getattr(design.phases[index], "trials", ()) if k.count]
        for kind in kinds[:_MOST_TYPES]:
            y = _write(ax, place, y + 0.2, [trial_label(kind)], room)
            y = _sketch(ax, kind, place, y, cues, kinds)
        if len(kinds) > _MOST_TYPES:
            y = _write(ax, place, y, [f"and {len(kinds) - _MOST_TYPES} more"], room)
        bottom = max(bottom, y + 0.3)
    for place in range(len(phases)):
        panel = Rectangle((place, top), 0.96, bottom - top, color="#f2f2f2", linewidth=0)
        ax.add_patch(panel).set_zorder(0)
    return bottom


def _write(ax: Axes, x: float, y: float, texts: Sequence[str], room: int, **look: Any) -> float:
    for line in (line for text in texts for line in textwrap.wrap(style.literal(text, 200), room)):
        ax.text(x + 0.03, y + 0.5, line, size=8.5, va="center", **look)
        y += 1
    return y


def _sketch(
    ax: Axes, kind: TrialType, x: float, y: float, cues: list[str], others: list[TrialType]
) -> float:
    """A bar for each cue and a dot for each reward, to the scale of the phase's longest trial."""
    if kind.steps or (kind.choice and not kind.cues):
        return y
    length = kind.duration.mean
    scale, left = 0.8 / max(other.duration.mean for other in others if not other.steps), x + 0.05
    for cue in kind.cues:
        width = ((cue.end or length) - cue.start) * scale
        corner, colour = (left + cue.start * scale, y), style.colour(cues.index(cue.name))
        ax.add_patch(Rectangle(corner, width, 0.3, color=colour, linewidth=0))
        y += 0.38
    ax.plot([left, left + length * scale], [y + 0.1] * 2, color=style.GREY, linewidth=0.6)
    for reward in kind.rewards:
        times = [at.mean for at in reward.at] or [length / 2 if reward.every else length]
        if reward.count:
            drawn = min(reward.count, _MOST_DOTS)
            times = [length * (place + 0.5) / drawn for place in range(drawn)]
        filled = "none" if reward.p < 1 or reward.condition or reward.count else "full"
        dots = [left + time * scale for time in times if reward.p]
        ax.plot(dots, [y + 0.1] * len(dots), "o", color="black", markersize=4, fillstyle=filled)
    return y + 0.5
