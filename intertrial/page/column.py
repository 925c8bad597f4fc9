"""One theory's run, from its place in the queue to its stored results."""

import asyncio
import secrets
import shutil
from collections.abc import Callable
from functools import partial

from intertrial.page import running
from intertrial.page.choices import Job
from intertrial.page.pool import Failure, Pool
from intertrial.page.rows import Cell


class Column:
    """One theory's results. `changed` is called whenever there is something new to show."""

    def __init__(self, job: Job, pool: Pool, changed: Callable[[], None]) -> None:
        self.job = job
        self.key = secrets.token_hex(8)
        self.folder = pool.folder / self.key
        self.share: float | None = None  # of the run, once it has started
        self.summary: running.Summary | None = None
        self.cells: dict[str, Cell] = {}  # by row
        self.failure = ""
        self._pool = pool
        self._changed = changed
        self._task: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None

    def start(self) -> None:
        if not (self.summary or self.busy or self.failure):
            self.share = None
            self._task = asyncio.create_task(self._run())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None

    def discard(self) -> None:
        self.stop()
        shutil.rmtree(self._pool.folder / self.key, ignore_errors=True)

    async def _run(self) -> None:
        # A stopped attempt may still be writing to its own folder.
        self.folder = self._pool.folder / self.key / secrets.token_hex(4)
        try:
            async with self._pool.simulating:
                self._advance(0)
                simulate = partial(running.simulate, self.job, self.folder)
                self.summary = await self._pool.call(simulate, self._advance)
        except Failure as failure:
            self.failure = str(failure)
        self._task = None
        self._changed()

    def _advance(self, share: float) -> None:
        self.share = share
        self._changed()
