"""How some results depart from their theories' defaults, and from their protocol as written."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from intertrial.agents.learner import Parameter, parameters_of
from intertrial.agents.registry import BUILT_IN, registered
from intertrial.analysis.report.command import as_typed
from intertrial.analysis.store import RunRecord
from intertrial.protocols.agent import NAMING, Draw, Setting, label_of
from intertrial.protocols.design import Design
from intertrial.protocols.protocol import Resolved

if TYPE_CHECKING:
    from intertrial.sim.theory import Model

Values = Mapping[str, Iterable[str]]  # in words, each value that each parameter had
_MOST_VALUES, _LONGEST_VALUE = 4, 80
_FITTED = "as fitted"


def departures(record: RunRecord) -> list[str]:
    """Sentences to stand beside a verdict. What is swept or fitted is in the tables instead."""
    lines = [*_of_theories(record), *_of_vars(record)]
    if like := record.raw.get("like"):
        lines.insert(0, f"Subjects are drawn from the fit of `{like['fit']}`.")
    if record.kind == "compare":
        for name, protocol in record.protocols.items():
            lines += _of_groups(record, protocol)
            lines += _of_phases(protocol.designs, f" of `{name}`")
    elif record.kind in ("run", "sweep", "power") and record.protocol:
        lines += _of_phases(record.protocol.designs)
    return lines


def _declared(model: str) -> Mapping[str, Parameter]:
    """A built-in model's parameters. Stored results never cause a user's to be imported."""
    name = model.partition("/")[0]
    return parameters_of(cast("Model", registered(name))) if name in BUILT_IN else {}


def _flagged(flags: Iterable[str]) -> set[str]:
    return {name.removeprefix("agent.") for name in flags if name.startswith("agent.")}


def _of_theories(record: RunRecord) -> Iterator[str]:
    raw = record.raw
    for label, model in record.model_names.items():
        declared, written = _declared(model), _written(record, label)
        varied = _flagged(raw.get("over", ()))
        varied |= {name.removeprefix("fitted.") for name in raw.get("free", {}).get(label, ())}
        values: defaultdict[str, list[str]] = defaultdict(list)
        for theory in (theory for theory in raw["agents"] if label_of(theory) == label):
            for key, value in (raw.get("defaults", {}).get(model, {}) | theory).items():
                parameter = declared.get(key.partition(".")[0])
                if key not in varied and (parameter or key in written):
                    values[key].append(_recorded(value, parameter))
        if listed := _unlike_defaults(values, declared):
            yield f"`{label}` ran with {listed}."


def _written(record: RunRecord, label: str) -> set[str]:
    """The parameters that a flag or the protocol gave this theory."""
    keys = _flagged(record.raw.get("set", ()))
    for theory in [*record.raw.get("named", ()), *record.raw.get("over", {}).get("agent", ())]:
        if isinstance(theory, dict) and label_of(theory) == label:
            keys |= theory.keys() - set(NAMING)
    for design in record.protocol.designs if record.protocol else ():
        if design.agent.label == label:
            keys |= design.agent.settings.keys()
    return keys


def _of_groups(record: RunRecord, protocol: Resolved) -> Iterator[str]:
    """In a comparison, a protocol's own parameters hold under the theory that it names."""
    flagged = _flagged([*record.raw.get("set", ()), *record.raw.get("over", ())])
    for label, model in record.model_names.items():
        named = (t for t in record.raw.get("named", ()) if label_of(t) == label)
        replaced = flagged.union(*(theory for theory in named if isinstance(theory, dict)))
        agents = [d.agent for d in protocol.designs if d.agent.model == model]
        values = _gathered((agent.settings for agent in agents), replaced)
        if agents and (listed := _unlike_defaults(values, _declared(model))):
            yield f"In `{protocol.name}`, `{label}` ran with {listed}."


def _of_phases(designs: Iterable[Design], whose: str = "") -> Iterator[str]:
    by_phase: defaultdict[str, list[Mapping[str, Setting]]] = defaultdict(list)
    for phase in (phase for design in designs for phase in design.conditioning.values()):
        by_phase[phase.name].append(phase.agent)
    for name, settings in by_phase.items():
        if listed := _unlike_defaults(_gathered(settings), {}):
            yield f"The phase `{name}`{whose} sets {listed}."


def _gathered(settings: Iterable[Mapping[str, Setting]], but: Collection[str] = ()) -> Values:
    values = defaultdict(list)
    for key, setting in (item for each in settings for item in each.items()):
        if key not in but:
            values[key].append(_as_set(setting.value))
    return values


def _of_vars(record: RunRecord) -> Iterator[str]:
    raw = record.raw
    in_protocol = raw.get("protocol", {}).get("vars", {})
    flags = {name: value for name, value in raw.get("set", {}).items() if not _flagged([name])}
    if record.kind in ("run", "sweep"):  # Their protocol is stored with the new values in it.
        before = raw.get("replaced_vars", {})
        flags = {name: in_protocol[name] for name in before if name not in raw.get("over", ())}
    else:
        before = in_protocol
    parts = [
        f"{name} = {_short(value)}" + (f" (not {_short(before[name])})" if name in before else "")
        for name, value in flags.items()
        if value != before.get(name)
    ]
    if parts:
        changed = "The protocols ran" if record.kind == "compare" else "The protocol ran"
        yield f"{changed} with {', '.join(parts)}."


def _short(value: object) -> str:
    text = as_typed(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _unlike_defaults(values: Values, declared: Mapping[str, Parameter]) -> str:
    parts = []
    for key, each in values.items():
        distinct, parameter = list(dict.fromkeys(each)), declared.get(key.partition(".")[0])
        default = _recorded(parameter.default, parameter) if parameter else ""
        if distinct not in ([default], [_FITTED]):
            had = " or ".join(distinct)
            had = had if len(distinct) <= _MOST_VALUES else f"one of {len(distinct)} values"
            parts.append(f"{key} = {had}" + (f" (default {default})" if default else ""))
    return ", ".join(parts)


def _recorded(value: Any, parameter: Parameter | None) -> str:
    """A value of `run.json`, as a protocol would write it."""
    if isinstance(value, dict):
        ((law, numbers),) = value.items()
        if law == "like":
            return _FITTED
        spread = _recorded(numbers[1], None if law == "lognormal" else parameter)
        return f"{{{law}: [{_recorded(numbers[0], parameter)}, {spread}]}}"
    if value is None or isinstance(value, bool | str):
        return value if isinstance(value, str) else json.dumps(value)
    return f"{value:.12g}" + (" s" if parameter and parameter.duration else "")


def _as_set(value: Any) -> str:
    """A protocol's value, in the same form."""
    if isinstance(value, Draw):
        return f"{{{value.law}: [{_as_set(value.first)}, {_as_set(value.second)}]}}"
    if isinstance(value, str):
        return value
    return f"{float(value.value):.12g}" + (" s" if value.time_power else "")
