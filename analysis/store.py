"""The tables that a command produced, in a folder or in memory, and the record of the request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from intertrial.analysis.contrasts.answers import Questions, questions_of
from intertrial.analysis.tables.columns import Chunk, Schema, data_frame, joined, length, narrowed
from intertrial.analysis.tables.csv import header, read_csv
from intertrial.analysis.tables.identity import Identity
from intertrial.analysis.tabulate.simulated import tables_for
from intertrial.protocols.agent import label_of
from intertrial.protocols.errors import InputError
from intertrial.protocols.maps.conditioning import LabMap
from intertrial.protocols.maps.reading import read_map
from intertrial.protocols.measures import Measures
from intertrial.protocols.migration import migrated_table
from intertrial.protocols.overrides import Request
from intertrial.protocols.points import Points
from intertrial.protocols.protocol import Resolved, vars_of
from intertrial.protocols.record import read_record
from intertrial.protocols.sources import read_protocol, stored_protocol

if TYPE_CHECKING:
    import pandas as pd

LOGS = ("events", "states", "traces", "signals")


@dataclass(frozen=True)
class RunRecord:
    """What a command was asked to do. `raw` is the contents of `run.json`."""

    raw: dict[str, Any]

    @property
    def kind(self) -> str:
        return str(self.raw["kind"])

    @property
    def name(self) -> str:
        return str(self.raw["name"])

    @property
    def tables(self) -> Schema:
        return dict(self.raw["tables"])

    @property
    def swept(self) -> list[str]:
        return list(self.raw.get("swept_columns", []))

    @cached_property
    def identity(self) -> Identity:
        return Identity.of(self.raw)

    @property
    def paradigm(self) -> str:
        return "listening" if "blocks" in self.tables else "conditioning"

    @property
    def models(self) -> list[str]:
        """The theories' labels."""
        return list(self.model_names)

    @property
    def model_names(self) -> dict[str, str]:
        """The name of each theory's model, by its label."""
        return {label_of(agent): agent["model"] for agent in self.raw.get("agents", ())}

    @cached_property
    def protocol(self) -> Resolved | None:
        """The protocol with the run's settings in place, but not those of a sweep."""
        return stored_protocol(self.raw) if "protocol" in self.raw else None

    @cached_property
    def protocols(self) -> dict[str, Resolved]:
        """The protocols of a comparison."""
        return {n: read_protocol(text, stored=True) for n, text in self.raw["protocols"].items()}

    @property
    def request(self) -> Request | None:
        """What would simulate these subjects again."""
        if self.kind not in ("run", "sweep") or not self.protocol:
            return None
        _, like, settings, over, _ = self.protocol.recorded
        return Request(self.protocol, None, settings, over, like=like)

    @cached_property
    def lab_map(self) -> LabMap | None:
        return read_map(self.raw["map"])[0] if "map" in self.raw else None

    @property
    def has_made_up_times(self) -> bool:
        """Whether rows of trials were laid out by default. NWB has each trial's start and stop."""
        suffixes = {Path(file["path"]).suffix.lower() for file in self.raw.get("files", ())}
        return bool(self.lab_map and self.lab_map.unstated_times) and suffixes != {".nwb"}

    @property
    def measures(self) -> Measures:
        if self.protocol:
            return self.protocol.designs[0].measures
        return self.lab_map.measures if self.lab_map else Measures.model_construct()


@dataclass(frozen=True)
class Store:
    """A command's tables, by name. Each is read when it is first asked for."""

    record: RunRecord
    path: Path | None = None
    chunks: list[Chunk] = field(default_factory=list)  # in memory; kept as made, to be saved
    held_parts: dict[str, "Store"] = field(default_factory=dict)
    _frames: dict[str, "pd.DataFrame"] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path) -> "Store":
        return cls(RunRecord(read_record(folder)), folder)

    @property
    def swept(self) -> list[str]:
        return self.record.swept

    @cached_property
    def parts(self) -> dict[str, "Store"]:
        names = self.record.raw.get("parts", [])
        return self.held_parts or {
            name: Store.open(self.path / name) for name in names if self.path
        }

    @cached_property
    def questions(self) -> Questions:
        record = self.record
        if record.protocol:
            return questions_of(record.protocol, record.tables, record.raw.get("over", {}))
        groups = self["subjects"].group.unique() if "subjects" in self else ()
        contrasts = record.lab_map.contrasts if record.lab_map else {}
        anovas = record.lab_map.anova if record.lab_map else {}
        units = record.lab_map.units if record.lab_map else {}
        return Questions(
            contrasts, {g: g for g in groups}, record.tables, anovas=anovas, units=units
        )

    def protocol_at(self, name: str, point: Mapping[str, Any] = {}) -> Resolved:
        """A protocol of a run or a comparison, as it was where a row has these swept cells."""
        protocol = self.record.protocol or self.record.protocols[name]
        over = self.record.raw.get("over", {})
        cells = {key: point.get(column) for key, column in zip(over, self.swept, strict=True)}
        if swept := [k for k in vars_of(protocol.document) if cells.get(k) is not None]:
            return Points(protocol, {k: over[k] for k in swept}).at([cells[k] for k in swept])
        return protocol

    def questions_in(self, name: str, point: Mapping[str, Any] = {}) -> Questions:
        """The questions of one protocol of a comparison. `point` has a row's swept cells."""
        protocol = self.protocol_at(name, point)
        return questions_of(protocol, tables_for(protocol.designs, frozenset()))

    def __contains__(self, name: str) -> bool:
        return name in self.record.tables

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self:
            remedy = f"They have: {', '.join(self.record.tables)}."
            if name in LOGS and "log" in self.record.raw:
                remedy = f"Run with `--log {name}`."
            elif name == "signal_courses":
                remedy = "Simulate with `--log signals`."
            elif name in ("scores", "all_scores", "points"):
                remedy = "Add `observed` to the protocol."
            elif name in ("anova", "cells"):
                remedy = "Add `anova` to the protocol or map."
            elif name in ("contrasts", "sides", "bins"):
                key = "measures: {bins: 1 s}" if name == "bins" else "contrasts"
                remedy = f"Add `{key}` to the protocol or map."
            raise InputError(
                self.path or "results", f"these results have no {name} table. {remedy}"
            )
        if name not in self._frames:
            self._frames[name] = migrated_table(self._read(name), self.record.raw)
        return self._frames[name]

    def _read(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        columns, raw = self.record.tables[name], self.record.raw
        if self.path is None:
            pieces = [(chunk[name], length(chunk[name])) for chunk in self.chunks if name in chunk]
            return data_frame(joined(columns, pieces), columns)
        path = self.path / f"{name}.{raw['table_format']}"
        try:
            # Git and some transfer tools turn LF into CRLF.
            size = raw["bytes"][name]
            if size != path.stat().st_size and size != len(
                path.read_bytes().replace(b"\r\n", b"\n")
            ):
                raise ValueError("it has changed since it was written")
            if path.suffix == ".parquet":
                return narrowed(pd.read_parquet(path), columns)
            with path.open("rb") as file:
                if file.readline().rstrip(b"\r\n") != header(columns).rstrip(b"\n"):
                    raise ValueError("its columns have changed")
                return read_csv(file, columns)
        except ImportError:
            raise InputError(path, "this needs pyarrow. Install the `parquet` extra.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            remedy = "Restore it, or repeat the run."
            raise InputError(path, f"cannot be read: {cause}. {remedy}") from None
