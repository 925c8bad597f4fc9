"""`run.json`: the record of what made some results."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from intertrial.protocols.agent import NAMING
from intertrial.protocols.errors import InputError
from intertrial.protocols.migration import migrated_record

FORMAT = 2  # of results; protocols and maps have their own
RECORD = "run.json"
UNFINISHED = "unfinished"


class Recorded(NamedTuple):
    """What a stored run needs beside its protocol, to run again as it did.

    `defaults` has each theory's parameters, for a subject whose protocol does not set them.
    `like` is what was taken from a fit, and `settings` and `over` are what the flags gave.
    `replaced_vars` has what the protocol first said, for each var that `--set` replaced in it.
    """

    defaults: Mapping[str, Mapping[str, Any]] = {}
    like: Mapping[str, Any] | None = None
    settings: Mapping[str, Any] = {}
    over: Mapping[str, list[Any]] = {}
    replaced_vars: Mapping[str, Any] = {}

    @property
    def gap(self) -> str:
        """What the protocol's text cannot say of this run, if anything."""
        if self.like:
            return "its subjects were drawn from a fit"
        names = ", ".join(f"`{name}`" for name in (*self.over, *self.settings))
        return f"its flags gave {names}" if names else ""


def recorded(record: Mapping[str, Any]) -> Recorded:
    """A value that all of a theory's subjects shared is read from `agents`."""
    defaults = {name: dict(values) for name, values in record.get("defaults", {}).items()}
    for name, shared in shared_parameters(record.get("agents", ())).items():
        defaults.setdefault(name, {}).update(shared)
    theories = {"agent": record["named"]} if record.get("named") else {}
    over = record.get("over", {}) | theories
    replaced = record.get("replaced_vars", {})
    return Recorded(defaults, record.get("like"), record.get("set", {}), over, replaced)


def shared_parameters(theories: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """For each theory of a record's `agents`, the fixed values that all its entries have."""
    shared: dict[str, dict[str, Any]] = {}
    for theory in theories:
        shared[theory["model"]] = {
            key: value
            for key, value in shared.get(theory["model"], theory).items()
            if key not in NAMING and not isinstance(value, dict) and theory.get(key, {}) == value
        }
    return shared


def load_record(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
        if record["format"] == 1:
            record = migrated_record(record)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(path, "this is damaged, or was not written by Intertrial.") from None
    if newer:
        cause = f"these results are of format {record['format']}, and this release reads up to"
        raise InputError(path, f"{cause} {FORMAT}. Upgrade Intertrial.")
    return record


def read_record(folder: Path) -> dict[str, Any]:
    if (folder / RECORD).is_file():
        return load_record(folder / RECORD)
    if (folder / UNFINISHED).is_dir():
        raise InputError(folder, "this run is unfinished. Repeat it with `--resume` to finish it.")
    raise InputError(folder, f"there are no results here: `{RECORD}` is missing.")
