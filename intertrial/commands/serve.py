"""Opens the interactive page."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import util
from typing import TYPE_CHECKING

from intertrial.flags import PROTOCOL, Arguments, Command, flags, whole
from intertrial.protocols.errors import InputError

if TYPE_CHECKING:
    from intertrial.loading import AnyProtocol
    from intertrial.sim.theory import Model


def serve(
    protocol: AnyProtocol = "blocking",
    *,
    port: int = 8642,
    agent: str | Model | Sequence[str | Model] = (),
) -> None:
    """Serve the page to this computer alone, until interrupted. Port 0 takes any that is free.

    `agent` adds models of your own to the theories on the page, already ticked.
    """
    if not util.find_spec("shiny"):
        remedy = "Install the `page` extra, as in `pip install '.[page]'` in the project's folder."
        raise InputError("serve", f"the page needs Shiny. {remedy}")
    from intertrial.commands.report import report
    from intertrial.commands.run import run
    from intertrial.commands.show import show
    from intertrial.page.server import open_port, serve_on

    with open_port(port) as listener:
        from intertrial.models import given_models
        from intertrial.page.app import application
        from intertrial.page.shelf import Shelf
        from intertrial.page.worker import Kit

        kit = Kit(run, report, given_models(agent))
        shelf = Shelf(protocol, show)
        serve_on(listener, lambda: application(shelf, kit))


_FLAGS: Arguments = {
    "protocol": {**PROTOCOL["protocol"], "nargs": "?"},
    "--port": whole("on this computer (default: 8642)"),
}
COMMAND = Command(
    "serve",
    0,
    "open the interactive page",
    _FLAGS | flags("agent", action="append", help="add a theory, as module:Class; repeatable"),
    serve,
)
