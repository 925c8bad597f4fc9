"""A field for each var and parameter, and for the size and seed of the sample."""

from collections.abc import Sequence
from typing import NamedTuple

from intertrial.agents.learner import Parameter, parameters_of
from intertrial.page import stops
from intertrial.page.choices import DEFAULT_SEED, SEED, SUBJECTS
from intertrial.protocols.protocol import Resolved, flow, groups_of, vars_of
from intertrial.protocols.syntax.document import Table
from intertrial.sim.theory import Model


class Control(NamedTuple):
    """A field and its slider. `usual` holds until the user moves it. Any value may be typed."""

    key: str
    usual: str
    stops: Sequence[str] = ()
    choices: Sequence[str] = ()
    about: str = ""

    @property
    def name(self) -> str:
        return self.key.partition(".")[2] or self.key


def for_vars(protocol: Resolved) -> list[Control]:
    """A control for each var, but for those that every group replaces, which move nothing."""
    written = vars_of(protocol.document).items()
    return [
        Control(str(name), flow(value)) for name, value in written if name in protocol.vars_used
    ]


def for_sample(protocol: Resolved) -> list[Control]:
    seed = Control(SEED, str(DEFAULT_SEED if protocol.seed is None else protocol.seed))
    if not takes_subjects(protocol):
        return [seed]
    sizes = {group.subjects for group in protocol.groups.values()}
    return [Control(SUBJECTS, str(min(sizes)) if len(sizes) == 1 else ""), seed]


def takes_subjects(protocol: Resolved) -> bool:
    """Whether a number of subjects can be laid over it: a var or each group may set its own."""
    groups = groups_of(protocol.document).values()
    follows = any({"subjects", "yoked_to"}.isdisjoint(group) for group in groups)
    return follows and "$" not in str(protocol.document.get("subjects"))


def for_parameters(model: Model, written: Table) -> list[Control]:
    """A control for each parameter, and each value for a single cue that is `written`.

    Those that a fit would free come first, as they matter most.
    """
    declared = parameters_of(model)
    usual = {name: _as_typed(parameter) for name, parameter in declared.items()}
    usual |= {str(name): flow(value) for name, value in written.items()}
    controls = [
        _parameter(name, value, declared[base])
        for name, value in usual.items()
        if (base := name.partition(".")[0]) in declared
    ]
    uninherited = vars(model)
    return sorted(
        controls, key=lambda c: (c.name not in model.free, not c.stops, c.name not in uninherited)
    )


def _as_typed(declared: Parameter) -> str:
    if (value := declared.default) is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g} s" if declared.duration else f"{value:.12g}"


def _parameter(name: str, usual: str, declared: Parameter) -> Control:
    control = Control(f"agent.{name}", usual, about=declared.about)
    if declared.numeric:
        return control._replace(stops=stops.of_parameter(usual, declared))
    choices = dict.fromkeys([*(declared.choices or ("true", "false")), usual])
    return control._replace(choices=list(choices))
