"""The protocols that the page offers: the library's, and one named on the command line."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from intertrial.loading import AnyProtocol, Protocol, load, resolved
from intertrial.protocols.errors import InputError, readable
from intertrial.protocols.protocol import Resolved
from intertrial.protocols.record import RECORD
from intertrial.protocols.sources import built_in, locate
from intertrial.protocols.syntax.document import read_text

OWN_FILE = "Your file"


class Entry(NamedTuple):
    """A protocol in the page's menu. `source` is what the commands call it, if anything."""

    name: str
    topic: str
    text: str
    source: str = ""


class Shelf:
    """The menu, with one protocol chosen. One with a mistake opens too, to show its line."""

    def __init__(self, protocol: AnyProtocol, show: Callable[[Path], str]) -> None:
        library = {path: _entry(name, path) for name, path in built_in().items()}
        self._library = sorted(library.values(), key=lambda entry: (entry.topic, entry.name))
        self._show = show
        self._path: Path | None = None  # of the user's file
        self._stamp: tuple[int, ...] = ()
        stored = not isinstance(protocol, Mapping | Protocol) and locate(protocol).name == RECORD
        if stored or isinstance(protocol, Protocol):
            refuse_partial_record(resolved(protocol))
        if isinstance(protocol, Mapping | Protocol):
            loaded = load(protocol)
            self.first = Entry(file_stem(f"{loaded.name}.yaml"), OWN_FILE, loaded.to_yaml())
        elif (path := locate(protocol)) in library:
            self.first = library[path]
        else:
            self._path, self._stamp = Path(os.path.abspath(path)), _stamp(path)
            self.first = Entry(file_stem(path.name), OWN_FILE, show(path), readable(self._path))

    @property
    def entries(self) -> list[Entry]:
        return [self.first, *self._library] if self.first.topic == OWN_FILE else self._library

    def refresh(self) -> None:
        """Read the user's file again if it has changed. One that is gone is no longer a source."""
        if self._path and (stamp := _stamp(self._path)) != self._stamp:
            self._stamp, self.first = stamp, self.first._replace(source="")
            with suppress(InputError):
                text = self._show(self._path)
                self.first = self.first._replace(text=text, source=readable(self._path))

    def source_of(self, name: str, text: str) -> str:
        """The file or built-in name that holds this text. Empty if it is edited, or uploaded."""
        self.refresh()
        for entry in self.entries:
            if entry.name == name and entry.text.splitlines() == text.splitlines():
                return entry.source
        return ""


def refuse_partial_record(protocol: Resolved) -> None:
    if gap := protocol.recorded.gap:
        remedy = "Save what `show` prints, and open that."
        raise InputError(RECORD, f"the page cannot repeat this run, as {gap}. {remedy}")


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        return (status := file.stat()).st_mtime_ns, status.st_size
    except OSError:
        return ()


def _entry(name: str, path: Path) -> Entry:
    # To resolve the whole library would delay the start by seconds. Only listeners have tasks.
    keys = dict(re.findall(r"^(\w+): *([\w -]*)", text := read_text(path), re.MULTILINE))
    paradigm = "listening" if "tasks" in keys else "conditioning"
    topic = dict.fromkeys([paradigm, keys.get("topic", "other").strip()])
    return Entry(name, ": ".join(topic).capitalize(), text, name)


def file_stem(name: str) -> str:
    """A name that is safe as a file's, and as a word of a command.

    >>> file_stem("../-my design (2).yaml")
    'my_design_2'
    """
    return re.sub(r"[^\w-]+", "_", PurePosixPath(name).stem)[:60].strip("_-") or "protocol"
