"""The command that repeats some results."""

import os
import shlex
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, cast

from intertrial.agents.learner import parameters_of
from intertrial.agents.registry import BUILT_IN, registered
from intertrial.protocols.agent import label_of, model_of
from intertrial.protocols.errors import InputError, Place
from intertrial.protocols.migration import Record
from intertrial.protocols.overrides import overridden
from intertrial.protocols.protocol import flow
from intertrial.protocols.sources import read_protocol
from intertrial.protocols.syntax.document import node
from intertrial.sim.theory import Model, as_written


def command_line(words: Sequence[str]) -> str:
    """The words as a command, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def as_typed(value: object) -> str:
    return flow(node(value, Place("")))


def repeat_command(record: Record) -> str:
    """The command that repeats this, to be given beside the files that it names."""
    if "renamed" not in record or record["kind"] not in ("fit", "replay", "compare"):
        return _command(record, "again")
    # `--set` reaches every theory, so each needs a command of its own for its recorded values.
    labels = [theory["model"] for theory in record["agents"]]
    if record["kind"] == "compare":
        parts = [part for label in labels for part in _comparisons(record, label)]
    else:
        parts = [_spelled_out(record, label) for label in _named(labels)]
    return " && ".join(
        _command(part, f"again-{number}" if number > 1 else "again")
        for number, part in enumerate(parts, 1)
    )


def _named(models: list[Any]) -> list[Any]:
    """A fit adds `no_learning` by itself."""
    return [model for model in models if model != "no_learning"] or models


def _spelled_out(record: Record, label: str, written: Collection[str] = ()) -> Record:
    """One theory's part of a record of format 1, whose defaults were not those of this release.

    The parameters that a protocol has `written` took no default.
    """
    from intertrial.analysis.fitting.observations import HOLDABLE

    name = label.partition("/")[0]
    free = [column.removeprefix("fitted.") for column in record.get("free", {}).get(label, ())]
    settings = record.get("set", {})
    if name in BUILT_IN:
        declared = parameters_of(cast("Model", registered(name)))
        settings = {
            f"agent.{key}": as_written(value, declared[key])
            for key, value in record["defaults"].get(label, {}).items()
            if key in declared and key not in free and key not in written
        } | _applicable(settings, {*declared, *HOLDABLE})
    return record | {"agents": [{"model": name}], "named": [name], "asked": free, "set": settings}


def _applicable(settings: Record, parameters: Collection[str]) -> Record:
    """The settings of vars, and of these parameters."""
    return {
        key: value
        for key, value in settings.items()
        if not key.startswith("agent.") or key.split(".")[1] in parameters
    }


def _comparisons(record: Record, label: str) -> list[Record]:
    """One theory's part of a comparison, split where its protocols need different flags."""
    theory = next(theory for theory in record["agents"] if theory["model"] == label)
    parts: dict[str, Record] = {}
    sources = record["sources"] or record["protocols"]
    for source, document in zip(sources, record["protocols"].values(), strict=True):
        settings = {
            key: value
            for key, value in _applicable(record["set"], theory).items()
            if key.startswith("agent.") or key in document.get("vars", {})
        }
        part = _spelled_out(record | {"set": settings}, label, _written(document, label))
        parts.setdefault(str(part["set"]), part | {"sources": []})["sources"].append(source)
    return list(parts.values())


def _written(document: Record, label: str) -> set[str]:
    """The parameters that a protocol sets in every group, when it runs under this theory."""
    try:
        protocol = overridden(read_protocol(document, stored=True), label)
    except InputError:  # The theory was not applicable.
        return set()
    return set.intersection(*(set(design.agent.settings) for design in protocol.designs))


def _as_labelled(model: str, protocol: Record) -> object:
    """The model, with the `name` that it had in this protocol."""
    agent = protocol.get("agent", "")
    return {"model": model, "name": agent["name"]} if label_of(agent) != model_of(agent) else model


def _command(record: Record, out: str) -> str:
    kind, models = record["kind"], list(dict.fromkeys(a["model"] for a in record.get("agents", ())))
    flags: list[tuple[str, object]] = [("--log", ",".join(record.get("log", ())))]
    flags += [
        ("--set", f"{name}={as_typed(value)}") for name, value in record.get("set", {}).items()
    ]
    over = record.get("over", {})
    flags += [("--over", f"{name}={','.join(map(as_typed, over[name]))}") for name in over]
    if kind in ("run", "sweep"):
        words = [kind, "run.json"]
        flags += [
            ("--agent", as_typed(_as_labelled(name, record["protocol"])))
            for name in record["agent_source"]
            if ":" in name and "agent" not in over
        ]
    elif kind in ("compare", "power"):
        words = [kind, *(["run.json"] if kind == "power" else record["sources"])]
        flags += [("--agent", as_typed(agent)) for agent in record["named"]]
        flags += [(f"--{key}", value) for key, value in record["given"].items()]
        flags += [("--seed", str(record["seed"]))]
    elif kind == "reproduction":
        words = ["reproduce", record["name"]]
        flags += [("--agent", as_typed(record.get("named", [record.get("agent") or ""])[0]))]
        flags += [(f"--{key}", str(record[key])) for key in ("seed", "subjects", "replications")]
    elif kind == "import":
        files = [Path(file["path"]).name for file in record["files"]]
        words = ["import", *files, "--map", "MAP.yaml"]
    else:
        words = [kind, "SOURCE_FOLDER"]
        flags += [("--agent", as_typed(agent)) for agent in _named(record.get("named", models))]
        flags += [("--free", ",".join(record.get("asked", ())))]
        flags += [(f"--{key}", str(record.get(key, ""))) for key in ("seed", "starts")]
        flags += [("--to", record.get("to")), ("--hold-out", record.get("hold_out"))]
        words += [f"--{key}" for key in ("drift", "pool") if record.get(key)]
        if kind == "fit" and record["source"]["kind"] == "import" and not record.get("drift"):
            words.append("--no-drift")
    words += [str(word) for flag in flags if flag[1] for word in flag]
    return command_line(["intertrial", *words, "--out", out])
