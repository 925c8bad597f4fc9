"""The files that enter and leave the page. These functions run in a worker."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

from intertrial.loading import load, resolved
from intertrial.page.shelf import Entry, file_stem, refuse_partial_record
from intertrial.page.worker import Kit
from intertrial.protocols import limits
from intertrial.protocols.errors import InputError
from intertrial.protocols.record import RECORD
from intertrial.protocols.syntax.document import decode

OPENED = "Opened copies"


def opened(name: str, content: bytes, scratch: Path, _: Kit) -> Entry:
    """An uploaded protocol, or that of a run's record, whatever the browser has named it."""
    text = decode(content, name, limits.FILE_BYTES)
    if not _is_record(text):
        return Entry(file_stem(name), OPENED, text)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        (path := Path(folder, RECORD)).write_text(text, "utf-8")
        try:
            protocol = load(path)
        except InputError as error:
            raise InputError(name, error.args[1]) from None
    refuse_partial_record(resolved(protocol))
    return Entry(file_stem(f"{protocol.name}.yaml"), OPENED, protocol.to_yaml())


def _is_record(text: str) -> bool:
    try:
        return isinstance(record := json.loads(text), dict) and "kind" in record
    except (ValueError, RecursionError):
        return False


def report_of(folder: Path, kit: Kit) -> bytes:
    with tempfile.TemporaryDirectory(dir=folder.parent) as out:
        return kit.report(folder, out=out).read_bytes()


def tables_of(folder: Path, _: Kit) -> bytes:
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for path in filter(Path.is_file, sorted(folder.iterdir())):
            zipped.write(path, path.name)
    return archive.getvalue()
