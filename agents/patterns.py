"""What a trial-level theory takes to be present in a scene."""

from collections.abc import Mapping
from typing import Self

from intertrial.agents.base import Scene

Pattern = tuple[str, ...]


class Graded(tuple[str, ...]):
    """Features that are not all simply on. `levels` has each one's activation.

    `placed` names the stimuli that have a position, and so are here only as their elements.
    """

    levels: Mapping[str, float]
    placed: Pattern

    def __new__(cls, levels: Mapping[str, float], placed: Pattern = ()) -> Self:
        pattern = super().__new__(cls, levels)
        pattern.levels, pattern.placed = levels, placed
        return pattern

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graded) and self.levels == other.levels

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(frozenset(self.levels.items()))


def levels_of(present: Pattern) -> Mapping[str, float]:
    return present.levels if type(present) is Graded else dict.fromkeys(present, 1.0)


def is_graded(scene: Scene) -> bool:
    return scene.features != dict.fromkeys(scene.stimuli, 1.0)


def compound_name(stimuli: Pattern) -> str:
    return " + ".join(sorted(stimuli))


def joined(earlier: Pattern, later: Pattern) -> Pattern:
    """Everything in either, at its highest activation."""
    if type(earlier) is not Graded and type(later) is not Graded:
        return tuple(dict.fromkeys(earlier + later))
    levels = dict(levels_of(earlier))
    for name, level in levels_of(later).items():
        levels[name] = max(level, levels.get(name, 0.0))
    placed = (name for part in (earlier, later) if type(part) is Graded for name in part.placed)
    return Graded(levels, tuple(dict.fromkeys(placed)))


class Patterns(dict[Scene, Pattern]):
    """The pattern in each scene, worked out when it is first looked up."""

    def __init__(self, configural: bool, graded: bool) -> None:
        self._configural, self._graded = configural, graded

    def __missing__(self, scene: Scene) -> Pattern:
        compound = (compound_name(scene.cues),) if self._configural and len(scene.cues) > 1 else ()
        self[scene] = scene.stimuli + compound
        if self._graded and is_graded(scene):
            placed = tuple(name for name in scene.stimuli if name not in scene.features)
            self[scene] = Graded({**scene.features, **dict.fromkeys(compound, 1.0)}, placed)
        return self[scene]
