"""`contrasts`: the questions that an experiment asks, each as sides to compare."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Annotated, Any, Protocol

from pydantic import Field

from intertrial.protocols import limits
from intertrial.protocols.errors import InputError, quoted, suggest
from intertrial.protocols.questions import Sentence
from intertrial.protocols.signals import At, SignedNumber
from intertrial.protocols.syntax.document import (
    Node,
    Table,
    Text,
    as_items,
    as_table,
    as_text,
    node,
)
from intertrial.protocols.syntax.fields import (
    Listed,
    Name,
    PositiveCount,
    Spec,
    each,
    one_of,
    read_name,
    read_positive_count,
    read_ticks,
    reader,
)
from intertrial.protocols.syntax.quantities import Quantity
from intertrial.protocols.syntax.scope import Scope

Names = Annotated[tuple[str, ...], each(read_name)]
_NOUNS = {"trial_type": "trial type", "via": "step"}
Prose = Annotated[str, reader(lambda value, _: " ".join(as_text(value, "this").split()))]


def _read_size(value: Node, scope: Scope) -> Quantity:
    size = scope.quantity(value, "a difference")
    if size.time_power or size.value < 0:
        raise scope.error(value, "give a share such as `20%`, or a number in the measure's unit.")
    return size


def _read_levels(value: Node, _: Scope) -> dict[str, tuple[str, ...]]:
    picks = as_table(value, "`factors`")
    return {str(factor): tuple(map(read_name, as_items(picks[factor]))) for factor in picks}


class Side(Spec):
    """The rows that a side picks. A key that is left out admits every row."""

    title = "a side of a contrast"
    group: Names = ()
    # Only in a map, whose factors may cut across groups. A protocol's levels become `group`.
    factors: Annotated[dict[str, tuple[str, ...]], reader(_read_levels)] = Field(default={})
    phase: Names = ()
    day: Annotated[tuple[int, ...], each(read_positive_count)] = ()
    trial_type: Names = ()
    task: Names = ()
    via: Names = ()
    response: Name = ""
    first: PositiveCount | None = None
    last: PositiveCount | None = None
    between: Annotated[tuple[int, ...], each(read_ticks)] = ()
    measure: Name = ""
    cue: Name = ""
    step: Names = ()
    at: At | None = None
    against: Annotated[str, one_of("number", "interval")] = ""
    constant: SignedNumber | None = None  # It stands for the number that the rest would give.

    def check(self) -> None:
        if self.measure == "signal" and not (self.at or self.cue):
            raise self.error("measure", "`signal` needs an event. Add one, such as `at: reward`.")
        if self.first and self.last:
            raise self.error("last", "a side takes `first` or `last`, not both. Remove one.")
        if "between" in self.places and (
            len(self.between) != 2 or self.between[0] >= self.between[1]
        ):
            raise self.error(
                "between", "write this as `[START, END]`, with the earlier time first."
            )

    def admits(self, group: str) -> bool:
        return not self.group or group in self.group

    def admits_levels(self, levels: Mapping[str, str]) -> bool:
        return all(levels.get(factor) in picked for factor, picked in self.factors.items())

    def check_levels(self, everyone: Collection[Mapping[str, str]]) -> None:
        """Refuses a factor or a level that no subject has."""
        for factor, picked in self.factors.items():
            known = {levels[factor]: None for levels in everyone if factor in levels}
            for level in (level for level in picked if level not in known):
                cause = f"no subject has {quoted(level)} as its {quoted(factor)}."
                raise self.error("", f"{cause} {suggest(level, known)}")

    @property
    def picks(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.known_keys() if key in self.places}


class Question(Protocol):
    """A contrast or an ANOVA."""

    @property
    def sides(self) -> dict[str, Side]: ...


class Contrast(Side):
    title = "a contrast"
    question: Sentence = ""
    more: Side | None = None
    less: Side | None = None
    same: Annotated[tuple[Side, ...], Listed] = ()
    within: Annotated[Quantity, reader(_read_size)] = Quantity(Fraction(1, 10), percent=True)
    source: Prose = ""

    @classmethod
    def spelled_out(cls, value: Node) -> Node:
        """Copies the keys that stand beside the sides into each of them."""
        table = as_table(value, cls.title, cls.known_keys())
        shared = {key: item for key, item in table.items() if key in Side.known_keys()}

        written = [
            s for key in ("more", "less", "same") if key in table for s in as_items(table[key])
        ]
        measured = [side for side in written if not isinstance(side, Text)]

        def whole(side: Node) -> Any:
            if isinstance(side, Text):  # A number is given to the subjects of the side beside it.
                if not measured:
                    cause = "a contrast needs a side that is measured, such as `{group: paired}`."
                    raise InputError(side.place, cause)
                if side.strip()[:1].isalpha():
                    as_table(side, Side.title)
                constant = {node("constant", side.place): side}
                return node(shared | as_table(measured[0], Side.title) | constant, side.place)
            return node(shared | as_table(side, Side.title), side.place)

        rest: dict[str, Any] = {key: item for key, item in table.items() if key not in shared}
        for key in {"more", "less", "same"} & set(rest):
            rest[key] = [*map(whole, as_items(rest[key]))] if key == "same" else whole(rest[key])
        spelled: Table = node(rest, table.place)
        return spelled

    def check(self) -> None:
        ordered = [self.more is not None, self.less is not None]
        if not (all(ordered) and not self.same) and (any(ordered) or len(self.same) < 2):
            raise self.error(
                "", "a contrast needs `more` and `less`, or a list of sides as `same`."
            )
        if len(self.same) > limits.SIDES:
            raise self.error("same", f"this is over the limit of {limits.SIDES} sides.")
        if self.within.percent and any(side.constant == 0 for side in self.same):
            cause = "nothing is within a percentage of 0."
            raise self.error("same", f"{cause} Give `within` as a number, in the measure's unit.")
        if self.same and not self.within.value:
            raise self.error("within", "no sample can show a difference of 0. Give a margin.")

    @property
    def sides(self) -> dict[str, Side]:
        if self.more and self.less:
            return {"more": self.more, "less": self.less}
        return {f"same {number}": side for number, side in enumerate(self.same, 1)}


def read_contrasts(value: Node, scope: Scope) -> dict[str, Contrast]:
    table = as_table(value, "`contrasts`")
    if len(table) > limits.CONTRASTS:
        raise InputError(table.place, f"this is over the limit of {limits.CONTRASTS} contrasts.")
    return {
        read_name(node(n, table.place)): Contrast.read(item, scope) for n, item in table.items()
    }


def pairing(first: Side, second: Side, masters: Mapping[str, str]) -> bool:
    """Whether two sides hold the same subjects, or yoked ones.

    `masters` gives each group's master, which is itself unless it is yoked.
    """
    groups = [set(side.group or masters) for side in (first, second)]
    sources = [sorted(masters[group] for group in named) for named in groups]
    levels = [{factor: set(of) for factor, of in side.factors.items()} for side in (first, second)]
    if any(picked.isdisjoint(levels[1].get(f, picked)) for f, picked in levels[0].items()):
        return False
    if levels[0] == levels[1] and (
        groups[0] == groups[1]
        or (sources[0] == sources[1] and len(set(sources[0])) == len(groups[0]))
    ):
        return True
    if groups[0] & groups[1]:
        cause = "these sides share some subjects and not others, so no test fits them."
        raise second.error("group", f"{cause} Give them the same groups, or different ones.")
    return False


def check_contrasts(
    contrasts: Sequence[tuple[str, Mapping[str, Question]]],
    known: Mapping[str, Collection[str]],
    masters: Mapping[str, str],
) -> None:
    """Refuses unknown names, and sides that cannot be compared.

    Each entry is a group, and the contrasts as its vars make them.
    `known` has the names that each key may take. One that it lacks is not checked.
    """
    for group, by_name in contrasts:
        for contrast in by_name.values():
            for side in contrast.sides.values():
                for key in known if side.admits(group) or set(side.group) - set(masters) else ():
                    picked = getattr(side, key)
                    for name in filter(None, [picked] if isinstance(picked, str) else picked):
                        if name not in known[key]:
                            cause = f"there is no {_NOUNS.get(key, key)} {quoted(name)}."
                            raise side.error(key, f"{cause} {suggest(name, known[key])}")
            for first, second in combinations(contrast.sides.values(), 2):
                pairing(first, second, masters)
                if first.picks == second.picks:
                    raise second.error("", "two sides pick the same rows. Make them differ.")
