"""A whole protocol, with a design for each group and counterbalancing."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from intertrial.protocols import limits
from intertrial.protocols.agent import agent_table
from intertrial.protocols.conditioning import ConditioningPhase
from intertrial.protocols.contrasts import check_contrasts
from intertrial.protocols.design import Design, read_design
from intertrial.protocols.errors import InputError, quoted, suggest
from intertrial.protocols.factors import GROUP_KEYS, Levels, crossed_groups, levels_by_group
from intertrial.protocols.migration import migrated_protocol
from intertrial.protocols.observed import Observed
from intertrial.protocols.occurrences import check_signals
from intertrial.protocols.questions import Sentences
from intertrial.protocols.record import Recorded
from intertrial.protocols.roles import with_roles
from intertrial.protocols.rules import Rule, check_rules, read_rules
from intertrial.protocols.sentences import sentences_of
from intertrial.protocols.syntax.document import (
    Node,
    Table,
    Text,
    as_items,
    as_table,
    as_text,
    node,
    place_of,
    plain,
)
from intertrial.protocols.syntax.fields import read_name, read_number, read_switch
from intertrial.protocols.syntax.scope import Budget, Scope, UndefinedVar, check_var_names

FORMAT = 1
_TOP_KEYS = (
    *("format", "name", "description", "vars", "agent", "subjects", "seed", "phases"),
    *("counterbalance", "groups", "tasks", "staircase", "measures", "contrasts"),
    *("topic", "caution", "responses", "outcomes", "dimensions", "stimuli", "requires"),
    *("prediction", "variant_of", "associative", "observed", "factors", "anova"),
)


@dataclass(frozen=True)
class Group:
    """`designs` has one entry per counterbalancing; subjects cycle through them."""

    name: str
    subjects: int
    designs: tuple[Design, ...]
    yoked_to: str | None = None

    def design(self, subject: int) -> Design:
        return self.designs[(subject - 1) % len(self.designs)]


@dataclass(frozen=True)
class Resolved:
    name: str
    seed: int | None
    groups: dict[str, Group]
    document: Table = field(repr=False)
    vars_used: frozenset[str] = frozenset()
    unused: tuple[InputError, ...] = ()  # for vars of groups and counterbalancing
    recorded: Recorded = field(default_factory=Recorded, repr=False)
    sentences: Sentences = field(default_factory=Sentences, repr=False)
    rounded: frozenset[Fraction] = frozenset()  # the counts that were rounded up, as written

    @property
    def designs(self) -> list[Design]:
        return [design for group in self.groups.values() for design in group.designs]

    @property
    def rules(self) -> dict[str, Rule]:
        """Each timing rule, as the first design that has it reads it."""
        rules: dict[str, Rule] = {}
        for design in self.designs:
            rules |= {name: rule for name, rule in design.rules.items() if name not in rules}
        return rules

    @property
    def observed(self) -> Observed | None:
        return self.designs[0].observed

    @property
    def paradigm(self) -> str:
        return self.designs[0].paradigm

    @property
    def masters(self) -> dict[str, str]:
        """Each group's master, which is itself unless it is yoked."""
        return {name: group.yoked_to or name for name, group in self.groups.items()}

    @property
    def levels(self) -> dict[str, Levels]:
        """Each group's level of each factor. Empty where there are no factors."""
        return levels_by_group(self.document)

    def about(self, key: str) -> str:
        """Its `description`, its `topic`, or a `caution` such as that it fails to replicate."""
        return str(as_text(self.document[key], f"`{key}`")).strip() if key in self.document else ""

    @property
    def is_prediction(self) -> bool:
        """No animals have shown its effect, so no theory is scored on it."""
        return "prediction" in self.document and read_switch(self.document["prediction"])

    @property
    def variant_of(self) -> str:
        """The protocol that asks the same question, and stands for it in a grid, if any."""
        return self.about("variant_of")

    @property
    def needs_association(self) -> bool:
        """If not, as in habituation, a control may show its effect."""
        return "associative" not in self.document or read_switch(self.document["associative"])

    @property
    def control(self) -> str | None:
        name = self.designs[0].measures.control or "control"
        return name if name in self.groups else None


def resolve(document: Node, default_name: str = "protocol") -> Resolved:
    check_format(as_table(document, "a protocol"))
    top = migrated_protocol(as_table(document, "a protocol", _TOP_KEYS))
    written = groups_of(top)
    reader = _GroupReader(top, written)
    try:
        groups = {
            name: reader.group(name, own) for name, own in written.items() if "yoked_to" not in own
        }
    except UndefinedVar as error:
        raise _at_the_slip(error, top) from None
    for name, own in written.items():
        if "yoked_to" in own:
            groups[name] = reader.yoked(name, own, written, groups)
    resolved = Resolved(
        read_name(top["name"]) if "name" in top else default_name,
        read_seed(top["seed"]) if "seed" in top else None,
        {name: groups[name] for name in written},
        top,
        frozenset(reader.top_vars_used),
        reader.unused(written),
        rounded=frozenset(n for each in reader.scopes.values() for s in each for n in s.rounded),
    )
    _check_across_groups(resolved)
    for key in ("description", "topic", "caution", "variant_of"):
        resolved.about(key)
    for key in ("prediction", "associative"):
        if key in top:
            read_switch(top[key])
    return replace(
        resolved, sentences=sentences_of(resolved.designs, resolved.groups, reader.scopes)
    )


def _at_the_slip(error: UndefinedVar, top: Table) -> InputError:
    """Where a var of nearly this name is defined and never used, the slip may be there."""
    uses = re.findall(r"\$(\w+)", str(plain(top)))
    defined = (name for owner in (top, *groups_of(top).values()) for name in vars_of(owner))
    if error.near in uses or not (near := next((n for n in defined if n == error.near), "")):
        return error
    if uses.count(error.name) == 1:
        return InputError(error.args[0], f"{error.args[1]} That is from {place_of(near)}.")
    cause = f"nothing uses the var {quoted(near)}, and `${error.name}` is used but not defined."
    return InputError(place_of(near), f"{cause} Did you mean `{error.name}`?")


def check_format(top: Table) -> None:
    if top.get("format", str(FORMAT)) not in (str(FORMAT), f"{FORMAT}.0"):
        cause = f"this release reads files of format {FORMAT}, not {quoted(top['format'])}."
        raise InputError(top["format"].place, f"{cause} Upgrade Intertrial.")


def read_seed(value: Node) -> int:
    text = as_text(value, "the seed")
    if not (text.isascii() and text.isdigit() and len(text) < 40):
        raise InputError(text.place, f"the seed {quoted(text)} must be a whole number, 0 or more.")
    return int(text)


def groups_of(top: Table) -> dict[str, Table]:
    if crossed := crossed_groups(top):
        return crossed
    groups = as_table(top.get("groups", node({}, top.place)), "`groups`")
    return {
        read_name(node(name, top.place)): as_table(own, "a group", GROUP_KEYS)
        for name, own in (groups or node({"all": {}}, top.place)).items()
    }


def vars_of(owner: Table) -> Table:
    return check_var_names(as_table(owner.get("vars", node({}, owner.place)), "`vars`"))


def agent_of(owner: Table) -> Table:
    return agent_table(owner.get("agent", node({}, owner.place)))


def names_model(agent: Table, model: Node) -> bool:
    return str(agent.get("model")).casefold() == str(model).casefold()


def merged_agent(top: Table, own: Table) -> Node:
    """A group's agent over the protocol's. Another model starts from its own defaults."""
    if "agent" not in own:
        return top.get("agent", node({}, top.place))
    base, override = agent_of(top), agent_of(own)
    same_model = "model" not in override or names_model(base, override["model"])
    merged: Table = node(base | override, override.place) if same_model else override
    return merged


class _GroupReader:
    def __init__(self, top: Table, names: Collection[str]) -> None:
        self.top_vars_used: set[str] = set()
        self.scopes: defaultdict[str, list[Scope]] = defaultdict(list)  # by group
        self._used: defaultdict[str, set[str]] = defaultdict(set)  # by group
        self._top, self._names = top, names
        self._budget, self._levels = Budget(), levels_by_group(top)
        listed = as_items(top.get("counterbalance", node([], top.place)))
        self._assignments = [
            check_var_names(as_table(item, "an entry of `counterbalance`")) for item in listed
        ] or [node({}, top.place)]

    def group(self, name: str, own: Table, yoked_to: str | None = None) -> Group:
        top = self._top
        document = node(top | own | {"agent": merged_agent(top, own)}, top.place)
        designs = []
        for assignment in self._assignments:
            local = assignment | vars_of(own)
            variables = vars_of(top) | local
            self._budget.values -= len(variables) // 10 + 20
            scope = Scope(variables, self._budget)
            recorded = {str(var): flow(scope.expand(local[var])) for var in assignment}
            design = read_design(document, scope, recorded, self._levels)
            designs.append(replace(design, rules=read_rules(top, scope, name, self._names)))
            subjects = _read_subjects(document.get("subjects", node(1, top.place)), scope)
            self.top_vars_used |= scope.used - set(local)
            self._used[yoked_to or name] |= scope.used
            self.scopes[name].append(scope)
        return Group(name, subjects, with_roles(designs), yoked_to)

    def unused(self, groups: dict[str, Table]) -> tuple[InputError, ...]:
        used = self._used
        shared = set().union(*(used[name] - set(vars_of(groups[name])) for name in used))
        owners = [(f"the group {quoted(name)}", vars_of(groups[name]), used[name]) for name in used]
        owners += [("`counterbalance`", entry, shared) for entry in self._assignments]
        return tuple(
            InputError(
                place_of(var),
                f"{owner} sets the var {quoted(var)}, which nothing uses. "
                + (suggest(var, sorted(known)) if known else "Remove it."),
            )
            for owner, variables, known in owners
            for var in variables
            if var not in known
        )

    def yoked(
        self, name: str, own: Table, written: dict[str, Table], groups: dict[str, Group]
    ) -> Group:
        place, master = own["yoked_to"].place, read_name(own["yoked_to"])
        if master not in written:
            raise InputError(
                place, f"no group is named {quoted(master)}. {suggest(master, written)}"
            )
        if "yoked_to" in written[master]:
            raise InputError(place, f"{quoted(master)} is yoked itself. Name a group that is not.")
        for key in ("phases", "vars"):
            if key in own:
                cause = f"a yoked group replays its master, so it takes no `{key}`. Remove them."
                raise InputError(own[key].place, cause)
        inherited = {key: value for key, value in written[master].items() if key != "agent"}
        group = self.group(name, node(inherited | own, own.place), master)
        if group.subjects != groups[master].subjects:
            cause = f"a yoked group has its master's {groups[master].subjects} subjects."
            raise InputError(own["subjects"].place, f"{cause} Remove `subjects`.")
        return group


def _read_subjects(value: Node, scope: Scope) -> int:
    subjects = read_number(scope.expand(value), scope, "a count")
    if subjects.denominator != 1 or not 1 <= subjects <= limits.SUBJECTS:
        raise scope.error(
            value, f"`subjects` must be a whole number from 1 to {limits.SUBJECTS:,}."
        )
    return int(subjects)


def _check_across_groups(protocol: Resolved) -> None:
    designs = protocol.designs
    for design in designs:
        if design.paradigm != protocol.paradigm:
            cause = "groups mix listening and conditioning phases. Use one protocol for each."
            raise design.phases[0].error("", cause)
    _check_labels(protocol.document)
    phases = [p for design in designs for p in design.phases if isinstance(p, ConditioningPhase)]
    known: dict[str, Mapping[str, object]] = {
        "trial_type": {kind.name: None for phase in phases for kind in phase.trials},
        "task": {name: None for design in designs for name in design.named_tasks},
        "control": protocol.groups,
    }
    for design in designs:
        for key, names in known.items():
            if (name := getattr(design.measures, key)) and name not in names:
                cause = f"`{key}` names {quoted(name)}, which this protocol does not have."
                raise design.measures.error(key, f"{cause} {suggest(name, names)}")
    tasks = known["task"]
    steps = {name: None for phase in phases for kind in phase.trials for name in kind.steps}
    phase_names = {phase.name: None for design in designs for phase in design.phases}
    responses = {name: None for design in designs for name in design.responses}
    check_rules(
        [rule for design in designs for rule in design.rules.values()],
        protocol.paradigm,
        {
            "phase": phase_names,
            "trial type": known["trial_type"],
            "task": tasks,
            "step": steps,
            "response": responses if phases else ("first", "second"),
            "outcome": {name: None for design in designs for name in design.equipment.values},
            "cue": sorted({name for phase in phases for name in phase.cue_names}),
            "context": {phase.context: None for phase in phases if phase.context},
        },
    )
    check_contrasts(
        [
            (name, asked)
            for name, group in protocol.groups.items()
            for design in group.designs
            for asked in (
                design.contrasts,
                design.anova,
                design.observed.as_contrasts if design.observed else {},
            )
        ],
        {
            "group": protocol.groups,
            "phase": phase_names,
            "trial_type": known["trial_type"] or tasks,
            "task": tasks,
            "via": steps,
            "step": steps,
            "response": responses,
            "cue": sorted(set().union(*(design.learned_about for design in designs))),
        },
        protocol.masters,
    )
    check_signals({name: group.designs for name, group in protocol.groups.items()})


def _check_labels(top: Table) -> None:
    """Refuses one `name` that is written for two settings. A group may inherit the protocol's."""
    named: dict[str, Table] = {}
    for owner in (top, *groups_of(top).values()):
        if isinstance(label := agent_of(owner).get("name"), Text) and "$" not in label:
            agent = agent_table(merged_agent(top, owner))
            if named.setdefault(label, agent) != agent:
                cause = f"two theories are named {quoted(label)}. Give each its own `name`."
                raise InputError(label.place, cause)


def flow(value: Node) -> str:
    """A value as one line of YAML, for a table's cell."""
    if isinstance(value, Text):
        return str(value)

    def inner(item: Node | str) -> str:
        quote = isinstance(item, str) and not re.fullmatch(r"[\w$(.+-][\w $()*/%.+-]*", item)
        return json.dumps(item, ensure_ascii=False) if quote else flow(node(item, value.place))

    if isinstance(value, Table):
        return "{" + ", ".join(f"{inner(k)}: {inner(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(inner, value))}]"
