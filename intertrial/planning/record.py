"""What every command settles and writes in `run.json`: its seed, its logs and its theories."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from intertrial.agents.learner import parameters_of
from intertrial.analysis.store import LOGS
from intertrial.analysis.tables.identity import factor_rows
from intertrial.execution.fingerprint import fingerprints
from intertrial.protocols.errors import InputError, Place, quoted, suggest
from intertrial.protocols.overrides import setting
from intertrial.protocols.protocol import Resolved, read_seed, vars_of
from intertrial.protocols.record import shared_parameters
from intertrial.protocols.syntax.document import Node, node, plain
from intertrial.sim.theory import Theory


def choose_seed(*candidates: object) -> int:
    """The first that is not None, checked, or else a new seed."""
    seed = next((seed for seed in candidates if seed is not None), secrets.randbelow(10**9))
    return read_seed(node(seed, Place(f"--seed {seed}")))


def read_logs(log: str | Sequence[str]) -> frozenset[str]:
    names = [name.strip() for name in (log.split(",") if isinstance(log, str) else log)]
    for name in filter(None, names):
        if name not in LOGS:
            raise InputError("--log", f"unknown log {quoted(name)}. {suggest(name, LOGS)}")
    return frozenset(filter(None, names))


def setting_nodes(settings: Mapping[str, object]) -> dict[str, Node]:
    return {name: setting(value, f"--set {name}={value}") for name, value in settings.items()}


def named_document(protocol: Resolved) -> dict[str, Any]:
    """A protocol as it is stored, with its name even if that came from its file."""
    return {"name": protocol.name, **plain(protocol.document)}


def replaced_vars(written: Resolved, ran: Resolved) -> dict[str, Any]:
    """What the protocol first said, for each var that ran with another value."""
    first = plain(vars_of(written.document)) | dict(written.recorded.replaced_vars)
    now = plain(vars_of(ran.document))
    return {name: value for name, value in first.items() if now.get(name, value) != value}


def record_of(
    kind: str, protocol: Resolved, seed: int, theories: Sequence[Theory]
) -> dict[str, Any]:
    """The record of simulating one protocol. `agents` has each set of parameters that ran.

    Where a theory's sets differ, they do not say which value was the default, so `defaults` does.
    """
    models = {theory.model_name: theory.model for theory in theories}
    agents = list({repr(values := theory.described()): values for theory in theories}.values())
    shared, defaults = shared_parameters(agents), {}
    for name, model in models.items():
        stored = protocol.recorded.defaults.get(name, {})
        if sum(values["model"] == name for values in agents) > 1:
            defaults[name] = {
                key: stored.get(key, declared.default)
                for key, declared in parameters_of(model).items()
                if key not in shared[name]
            }
    record: dict[str, Any] = {"kind": kind, "name": protocol.name, "seed": seed}
    record |= {"protocol": named_document(protocol), "agents": agents}
    if levels := protocol.levels:
        record["factors"] = factor_rows(levels)
    if defaults:
        record["defaults"] = defaults
    return record | {"agent_source": fingerprints(models)}
