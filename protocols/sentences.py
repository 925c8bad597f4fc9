"""A protocol's written questions, filled in with the vars of the subjects that each asks about."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from intertrial.protocols.anova import Anova
from intertrial.protocols.contrasts import Contrast, Side
from intertrial.protocols.design import Design
from intertrial.protocols.observed import Observed
from intertrial.protocols.questions import Sentences, filled
from intertrial.protocols.syntax.document import node
from intertrial.protocols.syntax.scope import Scope

Asking = Contrast | Anova | Observed


def sentences_of(
    designs: Sequence[Design], groups: Collection[str], scopes: Mapping[str, list[Scope]]
) -> Sentences:
    """The written questions. They come last, so that naming a var in one is no use of it."""

    def of_subjects(sides: Iterable[Side]) -> list[Scope]:
        asked = (group for side in sides for group in side.group or groups)
        return [scope for group in dict.fromkeys(asked) for scope in scopes.get(group, ())]

    def sentence(asking: Asking) -> str:
        if not asking.question:
            return ""
        sides = asking.series if isinstance(asking, Observed) else asking.sides.values()
        whose = {"": of_subjects(sides)}
        if isinstance(asking, Contrast) and not asking.same:
            whose |= {name: of_subjects([side]) for name, side in asking.sides.items()}
        return filled(node(asking.question, asking.places["question"]), whose)

    first = designs[0]
    for design in designs[1:]:
        pairs: list[tuple[Asking | None, Asking | None]] = [(design.observed, first.observed)]
        pairs += [(design.contrasts.get(name), usual) for name, usual in first.contrasts.items()]
        pairs += [(design.anova.get(name), usual) for name, usual in first.anova.items()]
        for asking, usual in pairs:
            if asking and usual and asking.question != usual.question:
                cause = "this question differs between subjects, but one answer is for them all."
                raise asking.error("question", f"{cause} Write one, with vars inside it.")
    return Sentences(
        {name: sentence(contrast) for name, contrast in first.contrasts.items()},
        {name: sentence(anova) for name, anova in first.anova.items()},
        sentence(first.observed) if first.observed else "",
    )
