"""`anova`: a measure, and the factors by which its variance is analysed."""

from collections.abc import Collection
from typing import Any

from intertrial.protocols import limits
from intertrial.protocols.contrasts import Names, Side
from intertrial.protocols.errors import InputError, quoted, suggest
from intertrial.protocols.questions import Sentence
from intertrial.protocols.syntax.document import Node, as_table, node
from intertrial.protocols.syntax.fields import read_name
from intertrial.protocols.syntax.scope import Scope

WITHIN = ("phase", "day", "trial_type")


class Anova(Side):
    """A side that is read once for each combination of the levels of `within_subjects`."""

    title = "an ANOVA"
    by: Names
    question: Sentence = ""

    def check(self) -> None:
        super().check()
        if not 0 < len(set(self.by)) == len(self.by) <= limits.ANOVA_FACTORS:
            cause = f"list 1 to {limits.ANOVA_FACTORS} factors, each once"
            raise self.error("by", f"{cause}, as in `by: [group, day]`.")
        if self.constant is not None:
            raise self.error("constant", "a constant has no variance. Remove it.")

    def check_factors(self, factors: Collection[str]) -> None:
        known = ("group", *factors, *WITHIN)
        for name in (name for name in self.by if name not in known):
            raise self.error("by", f"there is no factor {quoted(name)}. {suggest(name, known)}")

    @property
    def between_subjects(self) -> list[str]:
        return [name for name in self.by if name not in WITHIN]

    @property
    def within_subjects(self) -> list[str]:
        return [name for name in self.by if name in WITHIN]

    @property
    def picks(self) -> dict[str, Any]:
        """The factors within subjects count, since each cell picks a level of them."""
        given = {key: value for key, value in super().picks.items() if key in Side.known_keys()}
        return given | {key: getattr(self, key) for key in self.within_subjects}

    @property
    def sides(self) -> dict[str, Side]:
        return {"cells": self}


def read_anovas(value: Node, scope: Scope) -> dict[str, Anova]:
    table = as_table(value, "`anova`")
    if "by" in table and not isinstance(table["by"], dict):
        raise InputError(table.place, "name each ANOVA, as in `learning: {by: [group, day]}`.")
    if len(table) > limits.CONTRASTS:
        raise InputError(table.place, f"this is over the limit of {limits.CONTRASTS} ANOVAs.")
    return {read_name(node(n, table.place)): Anova.read(item, scope) for n, item in table.items()}
