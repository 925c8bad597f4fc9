"""A protocol's groups with their theories, ready to hand out subjects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from intertrial.agents.traits import traits
from intertrial.analysis.tables.sizes import bins_of, check_bin_rows, sessions_of
from intertrial.models import name_of, refuse_borrowed_name, registered_model
from intertrial.planning.suitability import check_interventions, never_made, refuse_misreading
from intertrial.protocols import limits
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError, nearest, quoted
from intertrial.protocols.protocol import Group, Resolved
from intertrial.protocols.record import Recorded
from intertrial.sim.chamber.stopping import refuse_blind_criterion
from intertrial.sim.streams import Streams
from intertrial.sim.subject import Subject
from intertrial.sim.theory import Model, Theory, checked_theory

# In the time of one pigeon trial, about 10 microseconds. Chunks depend on the protocol alone,
# so that a resumed run divides its work as the first did.
_CHUNK_COST = 20_000
_SUBJECT_COST = 50
_CHUNKS_AT_UNKNOWN_COST = 64


@dataclass(frozen=True)
class Cohort:
    """A group, with a theory for each of its counterbalanced designs."""

    group: Group
    theories: tuple[Theory, ...]
    seed: int
    master: "Cohort | None" = None
    # What brings its responding to the level of the theories that it is to be told from.
    matching_gain: float = field(default=1.0, kw_only=True)

    def at_gain(self, gain: float) -> "Cohort":
        """The same subjects, responding `gain` times as fast as their theory has it."""
        theories = tuple(replace(theory, extra_gain=gain) for theory in self.theories)
        return replace(self, theories=theories, master=self.master and self.master.at_gain(gain))

    @property
    def depends_on_responses(self) -> bool:
        designs = self.group.designs
        return any(design.depends_on_responses for design in designs) or bool(
            self.master and self.master.depends_on_responses
        )

    def subject(self, number: int) -> Subject:
        return Subject(
            self.group.design(number),
            self.theories[(number - 1) % len(self.theories)],
            Streams(self.seed, self.group.name, number),
            self.master.subject(number) if self.master else None,
        )

    @property
    def cost(self) -> float:
        """The cost of simulating one subject."""
        effort = self.group.designs[0].effort
        work = (
            max(effort.trials, effort.events / 3, effort.responses)
            * traits(self.theories[0].model).cost
        )
        return _SUBJECT_COST + work + (self.master.cost if self.master else 0)

    def chunks(self, everyone: int) -> Iterator[range]:
        """Divides the subjects' numbers into chunks. `everyone` counts those of the whole job."""
        size, end = max(int(_CHUNK_COST / self.cost), 1), self.group.subjects + 1
        rows = max(bins_of(design) + sessions_of(design) for design in self.group.designs)
        size = min(size, max(limits.ROWS // (rows or 1), 1))  # A chunk is held in memory.
        if not all(traits(theory.model).built_in for theory in self.theories):
            size = min(size, -(-everyone // _CHUNKS_AT_UNKNOWN_COST))
        return (range(first, min(first + size, end)) for first in range(1, end, size))


def cohorts(protocol: Resolved, seed: int, models: Mapping[str, Model]) -> list[Cohort]:
    """Each group's cohort. `models` has the caller's, by the names that the protocol uses."""
    stimuli = set().union(*(design.stimuli for design in protocol.designs))

    for design in protocol.designs:
        refuse_blind_criterion(design)

    def cohort(group: Group) -> Cohort:
        theories = tuple(
            _theory(design, models, stimuli, protocol.recorded, bool(group.yoked_to))
            for design in group.designs
        )
        master = cohort(protocol.groups[group.yoked_to]) if group.yoked_to else None
        return Cohort(group, theories, seed, master)

    return [cohort(group) for group in protocol.groups.values()]


def _theory(
    design: Design, models: Mapping[str, Model], stimuli: set[str], stored: Recorded, yoked: bool
) -> Theory:
    choice = design.agent
    if not (name := name_of(choice.model)):
        if key := nearest("model", choice.settings):
            cause = f"unknown key {quoted(key)} in `agent`. Did you mean `model`?"
            raise InputError(choice.settings[key].place, cause)
        remedy = "Add one, such as `agent: competitive`, or pass `--agent`."
        raise InputError(choice.place, f"no `agent` names a model. {remedy}")
    model = models.get(name) or registered_model(name, choice.place)
    if (paradigm := traits(model).paradigm) != design.paradigm:
        cause = f"`{name}` is a {paradigm} model, but this is a {design.paradigm} protocol."
        remedy = f"Choose a {design.paradigm} model; `intertrial list` names them."
        raise InputError(choice.place, f"{cause} {remedy}")
    for phase in design.conditioning.values():
        if phase.context is None and getattr(model, "needs_context", False):
            raise phase.error("context", f"`{name}` needs a context. Remove `context: none`.")
    refuse_borrowed_name(choice.name, name, choice.place)
    defaults = stored.defaults.get(name, {})
    theory = checked_theory(name, model, choice.settings, stimuli, defaults, choice.name)
    refuse_misreading(theory, design, yoked)
    check_interventions(theory, design, stimuli)
    return theory


def check_bins_in_all(groups: Sequence[Cohort]) -> None:
    rows = 0
    for cohort in groups:
        design = max(cohort.group.designs, key=bins_of)
        rows += cohort.group.subjects * bins_of(design)
        check_bin_rows(design.measures, rows, everyone=True)


def _passive(groups: Sequence[Cohort]) -> Iterator[InputError]:
    """Each theory that sits on a schedule without learning from its responses."""
    cause = "does not learn from what it does: it responds as it predicts, whatever that earns."
    for cohort in (cohort for cohort in groups if not cohort.master):
        for theory, design in zip(cohort.theories, cohort.group.designs, strict=True):
            able = traits(theory.model)
            learns = "actions" in able.understands or "on_response" in able.hooks
            if "consequences" in design.needs and not learns:
                yield InputError(design.needs["consequences"], f"`{theory.name}` {cause}")


def refuse_passive(groups: Sequence[Cohort]) -> None:
    """Such a theory may pass an operant design by its food alone, so it gets no verdict."""
    for error in _passive(groups):
        raise error


def passive_theories(groups: Sequence[Cohort]) -> list[str]:
    """Warnings of theories that do not learn from, or never make, a response that matters."""
    unmade = (
        warning
        for cohort in groups
        for theory, design in zip(cohort.theories, cohort.group.designs, strict=True)
        for warning in never_made(theory, design)
    )
    return list(dict.fromkeys([*(error.args[-1] for error in _passive(groups)), *unmade]))
