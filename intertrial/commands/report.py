"""Writes a page from stored results."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from intertrial.flags import FOLDER, Arguments, Command, File, as_path

if TYPE_CHECKING:
    from intertrial.results import Results


def report(results: Results | File, *, data: File | None = None, out: File | None = None) -> Path:
    """Write `report.html` and its figures, by default beside the results. Returns the page.

    `data` is a table of points to lay over a sweep's acquisition. Nothing is simulated but each
    group's first listener, whose stores are drawn.
    """
    from intertrial.analysis.report.html import write_report
    from intertrial.analysis.report.listening import with_stores_of
    from intertrial.kinds import view_of
    from intertrial.planning.first_listeners import first_listeners
    from intertrial.results import store_of

    store = store_of(results)
    view = view_of(store)
    if "states" not in store and (listeners := first_listeners(store)):
        view = with_stores_of(listeners, view)
    return write_report(view, store, as_path(data), as_path(out))


_FLAGS: Arguments = {
    "--data": {
        "metavar": "FILE",
        "help": "your points of I/T or C/T and rewards, to lay over a sweep",
    },
    "--out": {"metavar": "DIR", "help": "write it here and not beside the results"},
}
COMMAND = Command(
    "report",
    7,
    "write report.html from stored results",
    FOLDER | _FLAGS,
    lambda **options: print(report(**options)),
)
