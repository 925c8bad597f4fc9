"""YAML as plain text, lists and mappings that remember where they were written.

Every scalar stays text, so `on`, `no` and `010` mean what the schema says they mean.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from intertrial.protocols import limits
from intertrial.protocols.errors import InputError, Place, quoted, suggest


class Text(str):
    place: Place


class Items(list["Node"]):
    place: Place


class Table(dict[str, "Node"]):
    """A mapping whose keys are `Text`."""

    place: Place


Node: TypeAlias = Text | Items | Table


def node(value: object, place: Place) -> Any:
    """A Python value as a node. Parts that are nodes already keep their own places."""
    made: Node
    if isinstance(value, Text | Items | Table):
        return value
    if hasattr(value, "tolist") and not isinstance(value, type):  # numpy's arrays and numbers
        value = value.tolist()
    if isinstance(value, Mapping):
        made = Table({node(key, place): node(item, place) for key, item in value.items()})
    elif isinstance(value, list | tuple):
        made = Items(node(item, place) for item in value)
    else:
        made = Text(str(value).lower() if isinstance(value, bool) else str(value))
    made.place = place
    return made


def plain(value: Node) -> Any:
    """A node as built-in types, for JSON and for workers."""
    if isinstance(value, Table):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Items):
        return [plain(item) for item in value]
    return str(value)


def place_of(value: object) -> Place:
    place: Place = value.place  # type: ignore[attr-defined]
    return place


def as_text(value: Node, what: str) -> Text:
    if not isinstance(value, Text):
        raise InputError(value.place, f"{what} must be a single value, not a list or a mapping.")
    return value


def as_table(value: Node, what: str, known: tuple[str, ...] | None = None) -> Table:
    """The node as a mapping, which is empty if nothing follows its key."""
    if value == "":
        value = node({}, value.place)
    if not isinstance(value, Table):
        raise InputError(value.place, f"{what} must be a mapping, such as `{{key: value}}`.")
    for key in value:
        if known is not None and key not in known:
            cause = f"unknown key {quoted(key)} in {what}."
            if ":" in key:
                raise InputError(place_of(key), f"{cause} Put a space after the colon.")
            raise InputError(place_of(key), f"{cause} {suggest(key, known)}")
    return value


def as_items(value: Node) -> Items:
    """The node as a list. A lone value is a list of one."""
    items: Items = node([] if value == "" else [value], value.place)
    return value if isinstance(value, Items) else items


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(limits.FILE_BYTES + 1), str(path), limits.FILE_BYTES)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}.") from None


def decode(data: bytes | bytearray, source: str, limit: int, encoding: str = "") -> str:
    """In the `encoding` given, or as its byte-order mark says, or as UTF-8 or Windows-1252."""
    from bs4 import UnicodeDammit

    if len(data) > limit:
        raise InputError(source, f"the file is over the limit of {limit:,} bytes.")
    # Latin-1 reads any bytes, so the library never goes on to guess. It warns if given none.
    read = UnicodeDammit(
        bytes(data) or b"\n",
        known_definite_encodings=[encoding] if encoding else [],
        user_encodings=["utf-8", "windows-1252", "latin-1"],
    )
    if encoding and read.original_encoding != encoding:
        cause = f"some of its bytes are not {encoding}, which is the map's `encoding`."
        raise InputError(source, f"{cause} Change that, or save the file again.")
    text = str(read.unicode_markup)
    if "\0" in text:
        place = Place(source, text.count("\n", 0, text.index("\0")) + 1)
        raise InputError(
            place, "a control character shows that this is not plain text. Save it as UTF-8 text."
        )
    return text


def parse(text: str, source: str, *, lines: bool = True) -> Node:
    """Read one YAML document. `lines` is false for text that came from a flag."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # Text copied from a web page has them.
    try:
        return _Composer(yaml.parse(text, yaml.BaseLoader), source, lines).document()
    except yaml.MarkedYAMLError as error:
        mark, start = error.problem_mark, error.context_mark
        place = Place(source, mark.line + 1 if mark and lines else None)
        cause = f"this is not valid YAML: {error.problem}"
        if start and mark and start.line != mark.line:
            cause += f", {error.context} that starts on line {start.line + 1}"
        remedy = "Check brackets, quotes and indentation (spaces, not tabs)."
        raise InputError(place, f"{cause}. {remedy}") from None
    except yaml.reader.ReaderError as error:
        place = Place(source, text.count("\n", 0, error.position) + 1)
        raise InputError(place, "a control character is in the text. Save it as UTF-8.") from None


class _Composer:
    """Builds nodes from parser events, counting what aliases would expand to."""

    def __init__(self, events: Iterator[Any], source: str, lines: bool) -> None:
        self._events = events
        self._source = source
        self._lines = lines
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Node:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                document = self._compose(next(self._events), 0)
                if document != "":
                    documents.append(document)
            if len(documents) > 1:
                raise InputError(documents[1].place, "a second YAML document starts. Keep one.")
        if not documents:
            raise InputError(self._source, "there is nothing here to read.")
        return documents[0]

    def _compose(self, event: Any, depth: int) -> Node:
        place = Place(self._source, event.start_mark.line + 1 if self._lines else None)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(place, f"the alias `*{event.anchor}` has no finished anchor.")
            made, size, height = self._anchors[str(event.anchor)]
            self._count(size, depth + height, place)
            return made
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise InputError(place, f"YAML tags such as {quoted(event.tag)} are not allowed.")
        values_before, deepest_before, self._deepest = self._values, self._deepest, 0
        self._count(1, depth, place)
        if isinstance(event, yaml.ScalarEvent):
            made = node(event.value, place)
        elif isinstance(event, yaml.SequenceStartEvent):
            made = node(list(self._children(depth)), place)
        else:
            made = self._mapping(self._children(depth), place)
        if event.anchor:
            self._anchors[event.anchor] = made, self._values - values_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return made

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._compose(event, depth + 1)

    def _mapping(self, children: Iterator[Node], place: Place) -> Node:
        written: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for child in children:
            key, value = as_text(child, "a key"), next(children)
            if key == "<<":
                for item in as_items(value):
                    merged = as_table(item, "what `<<` merges") | merged
            elif key in written:
                raise InputError(key.place, f"duplicate key {quoted(key)}. Keep one of the two.")
            else:
                written[key] = value
        table: Table = node(merged | written, place)
        return table

    def _count(self, values: int, depth: int, place: Place) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > limits.NESTING:
            raise InputError(place, f"nesting is deeper than the limit of {limits.NESTING} levels.")
        if self._values > limits.VALUES:
            cause = (
                f"with aliases expanded, the file is over the limit of {limits.VALUES:,} values."
            )
            raise InputError(place, cause)
