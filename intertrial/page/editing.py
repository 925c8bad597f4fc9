"""Writes values into a protocol's text, and keeps its comments and layout."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import yaml

from intertrial.page.choices import Draft, Job
from intertrial.page.worker import Kit
from intertrial.planning.run import Plan
from intertrial.protocols.errors import InputError, Place
from intertrial.protocols.protocol import Resolved, flow
from intertrial.protocols.sources import to_yaml
from intertrial.protocols.syntax.document import node, parse, plain
from intertrial.protocols.syntax.quantities import spoken

_BINS = 10  # in the shortest trial
_Edit = tuple[int, int, str]  # a stretch of the text, and what takes its place


def trial_lengths(protocol: Resolved) -> Sequence[float]:
    phases = [phase for design in protocol.designs for phase in design.conditioning.values()]
    return [kind.duration.mean for phase in phases for kind in phase.trials]


def with_bins(draft: Draft, _: Kit) -> str:
    """The text with `measures.bins` added."""
    width = spoken(max(min(trial_lengths(draft.read()), default=0) // _BINS, 1000))
    document = plain(parse(draft.text, draft.file))
    if isinstance(measures := document.get("measures") or {}, dict):
        wanted = document | {"measures": measures | {"bins": width}}
        if text := rewritten(draft.text, wanted):
            return text
    raise InputError(draft.file, f"add `bins: {width}` under `measures` yourself.")


def as_run(job: Job, kit: Kit) -> bytes:
    """The protocol that a job runs, with its theory, its seed and every moved value written in."""
    protocol = Plan(job.request(kit)).base
    document = {"name": protocol.name} | plain(protocol.document)
    if isinstance(agent := document.get("agent"), dict) and list(agent) == ["model"]:
        document["agent"] = agent["model"]
    return (rewritten(job.draft.text, document) or to_yaml(document)).encode()


def rewritten(text: str, document: Mapping[str, Any]) -> str | None:
    """The text, changed only where it must be to read as `document`. None if that fails."""
    with suppress(InputError, yaml.YAMLError):
        # A plain space has the same length, so every place stays true.
        top = yaml.compose(text.replace("\N{NO-BREAK SPACE}", " "), yaml.BaseLoader)
        edits = list(_edits(top, plain(parse(text, "")), document))
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        if plain(parse(text, "")) == document:  # An anchor may have carried an edit elsewhere.
            return text
    return None


def _edits(written: Any, old: Any, new: Any) -> Iterator[_Edit]:
    if old == new:
        return
    is_mapping = isinstance(written, yaml.MappingNode) and isinstance(new, dict)
    if not (is_mapping and old and old.keys() <= new.keys()):
        start, end = written.start_mark.index, _end(written)
        yield start, end, _typed(new) if start < end else f" {_typed(new)}"
        return
    for key, value in written.value:
        if key.value in old:
            yield from _edits(value, old[key.value], new[key.value])
    mark = written.value[-1][0].start_mark
    gap = ", " if written.flow_style else "\n" + " " * mark.column
    added = [f"{_typed(key)}: {_typed(new[key])}{gap}" for key in new if key not in old]
    yield mark.index, mark.index, "".join(added)


def _end(written: Any) -> int:
    """Where a value's text ends. The parser's own mark for a block takes in the next indent."""
    while isinstance(written, yaml.CollectionNode) and not written.flow_style:
        last = written.value[-1]
        written = last[1] if isinstance(last, tuple) else last
    return int(written.end_mark.index)


def _typed(value: Any) -> str:
    return flow(node([value], Place("")))[1:-1]
