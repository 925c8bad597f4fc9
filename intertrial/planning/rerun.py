"""Makes a stored `run.json` run again as it did: the same parameters, fit and flags."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from intertrial.agents.learner import parameters_of
from intertrial.models import Chosen, given_theories, name_of, recorded_models, registered_model
from intertrial.protocols.agent import agent_table, model_of
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import Request
from intertrial.protocols.protocol import Resolved, groups_of, merged_agent
from intertrial.protocols.record import RECORD
from intertrial.protocols.syntax.document import plain
from intertrial.sim.theory import as_written, unlike_defaults


def as_recorded(request: Request) -> Request:
    """A request with the fit and flags of its stored run, where the caller gives no others."""
    _, like, settings, over, _ = request.protocol.recorded
    chosen = {*request.settings, *request.over}
    if request.agent is not None:
        chosen.add("agent")
    for name in map(model_of, over.get("agent", ()) if "agent" not in chosen else ()):
        if ":" in name:  # Stored results never cause an import.
            raise InputError(RECORD, f"this ran your own model `{name}`. Name each theory again.")
    return replace(
        request,
        settings={n: v for n, v in settings.items() if n not in chosen} | dict(request.settings),
        over={n: v for n, v in over.items() if n not in chosen} | dict(request.over),
        like=request.like or like,
    )


def as_one_run(request: Request) -> Request:
    """Refuses the record of a sweep, unless the caller has chosen one of its points."""
    request = as_recorded(request)
    for name, values in request.over.items():
        if len(list(values)) > 1:
            flag = "--agent MODEL" if name == "agent" else f"--set {name}=VALUE"
            remedy = f"Choose one with `{flag}`, or repeat them all with `sweep`."
            raise InputError(RECORD, f"this ran at several values of `{name}`. {remedy}")
    point = {name: next(iter(values)) for name, values in request.over.items()}
    agent = point.pop("agent", request.agent)
    return replace(request, agent=agent, settings=point | dict(request.settings), over={})


def as_recorded_study(
    request: Request, models: Mapping[str, Chosen]
) -> tuple[Request, Mapping[str, Chosen]]:
    """A stored request for `power`, which takes its theories apart from what it sweeps."""
    if "agent" in request.over:
        return request, models
    request = as_recorded(replace(request, agent=models or None))
    over = dict(request.over)
    names = list(over.pop("agent", ()))
    stored = given_theories(names, known=recorded_models(map(model_of, names)))
    return replace(request, agent=None, over=over), models or stored


def with_recorded_parameters(protocol: Resolved) -> dict[str, Any]:
    """A protocol's document, with the recorded parameters that are not defaults written in."""
    top = protocol.document
    document: dict[str, Any] = plain(top)
    for name, group in groups_of(top).items():
        if values := _recorded_values(protocol, name):
            agent = {"agent": plain(agent_table(merged_agent(top, group))) | values}
            if "groups" in top:
                document["groups"][name] = plain(group) | agent
            else:
                document |= agent
    return document


def _recorded_values(protocol: Resolved, group: str) -> dict[str, str]:
    """What a group's `agent` must add, to run as recorded without the record."""
    choice = protocol.groups[group].designs[0].agent
    label = name_of(choice.model)
    if ":" in label or label not in protocol.recorded.defaults:  # A record never causes an import.
        return {}
    model = registered_model(name := label.partition("/")[0], choice.place)
    values = unlike_defaults(label, model, protocol.recorded.defaults[label])
    return ({"model": name} if name != label else {}) | {
        key: as_written(value, parameters_of(model)[key])
        for key, value in values.items()
        if key not in choice.settings
    }
