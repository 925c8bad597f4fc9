"""The Shiny application: it carries choices to a board, and the board's regions back."""

import asyncio
import tempfile
from base64 import b64decode
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from shiny import App, Inputs, Outputs, Session, reactive, ui
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

from intertrial.page import editing, files
from intertrial.page.board import Board
from intertrial.page.cards import cards
from intertrial.page.choices import Choices
from intertrial.page.guard import guard_requests
from intertrial.page.messages import remark, reworded
from intertrial.page.pool import Failure, Pool
from intertrial.page.regions import frame, regions
from intertrial.page.shelf import OWN_FILE, Shelf
from intertrial.page.warming import warm_up
from intertrial.page.worker import Kit

_OF_RESULTS = {"tables": (".zip", files.tables_of), "report": (".html", files.report_of)}
_BETWEEN_REDRAWS_S = 0.02
_BETWEEN_LOOKS_S = 0.5  # at the user's file


@asynccontextmanager
async def application(shelf: Shelf, kit: Kit) -> AsyncIterator[ASGIApp]:
    head = ui.head_content(
        ui.tags.title("Intertrial"),
        ui.tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        ui.tags.link(rel="icon", href="data:,"),
        ui.tags.link(rel="stylesheet", href="static/page.css"),
        ui.tags.script(type="module", src="static/page.js"),
    )
    page = ui.tags.html(head, ui.tags.body(ui.HTML(frame(shelf, list(kit.models)))), lang="en")
    with tempfile.TemporaryDirectory(prefix="intertrial-") as folder:
        pool = Pool(kit, Path(folder), partial(warm_up, Path(folder)))

        def connect(inputs: Inputs, _: Outputs, session: Session) -> None:
            _Tab(shelf, pool, session).listen(inputs)

        try:
            app = App(page, connect, static_assets={"/static": Path(__file__).with_name("static")})
            assert isinstance(app.ui, dict)
            yield guard_requests(app, app.ui["html"])
        finally:
            await pool.close()


class _Tab:
    """One browser tab. It never waits for a worker while Shiny waits, so it stays responsive."""

    def __init__(self, shelf: Shelf, pool: Pool, session: Session) -> None:
        self._shelf, self._pool, self._session = shelf, pool, session
        self._board = Board(pool, shelf)
        self._turn = 0  # The browser numbers its choices, to know which one a redraw is for.
        self._tasks: set[asyncio.Task[None]] = set()
        download: Any = self._download  # Shiny awaits it, though its types do not say so.
        self._soon(self._redraw(session.dynamic_route("download", download)))
        self._soon(self._watch_file())
        session.on_ended(self._close)

    def listen(self, inputs: Inputs) -> None:
        handlers: dict[str, Callable[[Any], None]] = {
            "choices": self._choose,
            "upload": lambda file: self._soon(self._open(file["name"], file["bytes"])),
            "bins": lambda _: self._soon(self._add_bins()),
        }
        for name, handle in handlers.items():
            self._on(inputs[name], handle)

    def _on(self, value: reactive.Value[Any], handle: Callable[[Any], None]) -> None:
        @reactive.effect
        def _() -> None:
            handle(value())

    def _soon(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def _close(self) -> None:
        self._board.close()
        for task in self._tasks:
            task.cancel()

    def _choose(self, sent: Any) -> None:
        self._turn = int(sent["turn"])
        if sent.get("retry"):
            self._board.retry()
        self._board.choose(Choices.model_validate(sent))

    async def _tell(self, kind: str, /, **message: object) -> None:
        await self._session.send_custom_message(kind, message)

    async def _redraw(self, downloads: str) -> None:
        board, sent = self._board, dict[str, str]()
        while await board.changed.wait():
            board.changed.clear()
            if not board.is_read:
                continue
            shown = cards(board)
            now = regions(board, shown)
            remarks = [*board.errors, *(board.broken_rules or ())]
            await self._tell(
                "redraw",
                regions={name: html for name, html in now.items() if sent.get(name) != html},
                turn=self._turn,
                busy=board.busy,
                lines=[line for each in remarks for line in each.lines],
                downloads=downloads,
                runs={
                    card.theory: {"command": card.repeat.command, "state": card.state}
                    for card in shown
                    if card.repeat
                },
            )
            sent = now
            await asyncio.sleep(_BETWEEN_REDRAWS_S)

    async def _watch_file(self) -> None:
        """Tell the browser what the user's file holds, at first and whenever that changes."""
        told = None
        while self._shelf.first.topic == OWN_FILE:
            self._shelf.refresh()
            if told != self._shelf.first:
                told = self._shelf.first
                await self._tell("file", **told._asdict())
                self._board.changed.set()
            await asyncio.sleep(_BETWEEN_LOOKS_S)

    async def _open(self, name: str, encoded: str) -> None:
        """Open an uploaded file. It comes as bytes: Shiny's own upload would name a path."""
        read = partial(files.opened, name, b64decode(encoded), self._pool.folder)
        try:
            await self._tell("opened", **(await self._pool.call(read))._asdict())
        except Failure as failure:
            await self._tell("notice", text=reworded(str(failure)))

    async def _add_bins(self) -> None:
        draft = self._board.draft
        try:
            text = await self._pool.call(partial(editing.with_bins, draft))
        except Failure as failure:
            await self._tell("notice", text=remark(str(failure), draft.file).text)
        else:
            await self._tell("edited", old=draft.text, new=text)

    async def _download(self, request: Request) -> Response:
        what, theory, turn = (request.query_params.get(k, "") for k in ("what", "theory", "turn"))
        board = self._board
        job, column = board.jobs.get(theory), board.gallery.columns.get(theory)
        if turn != str(self._turn) or not job:
            return PlainTextResponse("The choices changed first. Ask for it again.", 409)
        if what == "protocol":
            name, make = job.file(".yaml"), partial(editing.as_run, job)
        elif what in _OF_RESULTS and column and column.summary:
            ending, from_folder = _OF_RESULTS[what]
            name, make = job.file(f"-{what}{ending}"), partial(from_folder, column.folder)
        else:
            return PlainTextResponse("These results are not on the page.", 404)
        try:
            content = await self._pool.call(make)
        except Failure as failure:
            return PlainTextResponse(reworded(str(failure)), 500)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
        return Response(content, headers=headers, media_type="application/octet-stream")
