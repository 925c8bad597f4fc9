"""What a report carries, so that its command works wherever the report is."""

import json
import re
from typing import NamedTuple

from intertrial.analysis.report.command import repeat_command
from intertrial.protocols.migration import Record
from intertrial.protocols.record import RECORD
from intertrial.protocols.sources import built_in, to_yaml


class Repetition(NamedTuple):
    """A command, the text of each file that it reads, and notes on what else it needs."""

    command: str
    files: dict[str, str]
    needs: list[str]


def repetition(record: Record) -> Repetition:
    kind, files, needs = record["kind"], {}, []
    if kind in ("run", "sweep", "power"):
        files[RECORD] = json.dumps(record, indent=1) + "\n"
    elif kind == "compare":
        sources, library = [], built_in()
        for source, (name, document) in zip(
            record["sources"], record["protocols"].items(), strict=False
        ):
            if source not in library:
                source = _file_name(name, files)
                files[source] = to_yaml(document)
            sources.append(source)
        record = record | {"sources": sources}
    elif kind == "import":
        files["MAP.yaml"] = to_yaml(record["map"])
        needs.append("It also needs the files that were read, which are listed below.")
    elif kind != "reproduction":
        needs.append(f"SOURCE_FOLDER stands for the folder of the results `{record['name']}`.")
    if models := [f"`{name}`" for name in record.get("agent_source") or () if ":" in name]:
        needs.append(f"It also needs the code of {' and '.join(models)}.")
    return Repetition(repeat_command(record), files, needs)


def _file_name(name: str, taken: dict[str, str]) -> str:
    stem = re.sub(r"\W+", "_", name, flags=re.ASCII)[:60].lower()
    while f"{stem}.yaml" in taken:
        stem += "_"
    return f"{stem}.yaml"
