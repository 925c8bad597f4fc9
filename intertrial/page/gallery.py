"""The runs in view, and the drawing of their rows."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean

from intertrial.analysis.report.view import Section
from intertrial.page import rows
from intertrial.page.choices import Job
from intertrial.page.column import Column
from intertrial.page.drawing import widest
from intertrial.page.pool import Failure, Pool
from intertrial.page.rows import LEAD, REST, TITLES, Cell

_KEPT = 6  # finished runs besides those shown, so that a slider can go back at once
_MOST_ROOMY = 2  # More theories than this get narrow figures.


class Gallery:
    """Runs each job, and keeps every row of figures on ranges that all its theories share."""

    def __init__(self, pool: Pool, changed: Callable[[], None]) -> None:
        self.columns: dict[str, Column] = {}  # by theory
        self.earlier: dict[str, Column] = {}  # shown, as out of date, until there are new ones
        self._pool, self._changed = pool, changed
        self._known: OrderedDict[Job, Column] = OrderedDict()
        self._rows: list[str] = []
        self._is_narrow = False
        self._painting: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return any(column.busy for column in self.columns.values())

    @property
    def busy(self) -> bool:
        return self.running or self._painting is not None

    @property
    def share(self) -> float:
        """The share of the runs that is done."""
        return fmean(c.share or 0 if c.busy else 1 for c in self.columns.values())

    def knows(self, job: Job) -> bool:
        return job in self._known

    def cell(self, theory: str, row: str) -> tuple[Cell | None, bool]:
        """A theory's cell, and whether it is out of date: an earlier run's, or on other ranges."""
        column, earlier = self.columns.get(theory), self.earlier.get(theory)
        if column and row in column.cells:
            scales = [c.cells[row].scale for c in self.columns.values() if row in c.cells]
            shared = widest(scale.drawn for scale in scales)
            return column.cells[row], not all(s.fits(shared, s.is_narrow) for s in scales)
        if column and (column.failure or (column.summary and row in column.summary.empty_rows)):
            return None, False
        return earlier.cells.get(row) if earlier else None, True

    def show(self, jobs: Mapping[str, Job], cards: int, more: bool, start: bool) -> None:
        """Put these jobs in view, among so many `cards`. `more` asks for the last row too."""
        self.earlier |= {theory: shown for theory, shown in self.columns.items() if shown.cells}
        for theory, column in self.columns.items():
            if column.job != jobs.get(theory) or not start:
                column.stop()
        self._stop_painting()
        for job in jobs.values():
            if job not in self._known:
                self._known[job] = Column(job, self._pool, self._advance)
            self._known.move_to_end(job)
            if start:
                self._known[job].start()
        self.columns = {theory: self._known[job] for theory, job in jobs.items()}
        for job in list(self._known)[: -len(jobs) - _KEPT]:
            self._known.pop(job).discard()
        self._rows = [LEAD, *(row for row in TITLES if more or row != REST)]
        self._is_narrow = cards > _MOST_ROOMY
        self._advance()

    def clear(self) -> None:
        self.show({}, 0, more=False, start=False)
        self.earlier = {}

    def close(self) -> None:
        self._stop_painting()
        for column in self._known.values():
            column.discard()

    def _stop_painting(self) -> None:
        if self._painting:
            self._painting.cancel()
            self._painting = None

    def _advance(self) -> None:
        if not self._painting and self._next_row():
            self._painting = asyncio.create_task(self._paint())
        self._changed()

    def _ready(self, row: str) -> list[Column]:
        return [c for c in self.columns.values() if c.summary and row not in c.summary.empty_rows]

    def _next_row(self) -> str | None:
        """While a run goes on, its ranges are unknown, so only a missing lead figure is drawn."""
        if self.running:
            return LEAD if any(LEAD not in c.cells for c in self._ready(LEAD)) else None
        for row in self._rows:
            scales = [c.cells[row].scale for c in self._ready(row) if row in c.cells]
            shared = widest(scale.needed for scale in scales)
            if sum(scale.fits(shared, self._is_narrow) for scale in scales) < len(self._ready(row)):
                return row
        return None

    async def _paint(self) -> None:
        while row := self._next_row():
            ready = self._ready(row)
            sources = [
                rows.Source(c.job, c.folder, c.cells[row].scale if row in c.cells else None)
                for c in ready
            ]
            try:
                cells = await self._pool.call(partial(rows.draw_row, row, sources, self._is_narrow))
            except Failure as failure:  # The other rows and the downloads are still good.
                note = Section("Not drawn", notes=[str(failure)])
                cells = {column.job: Cell([note]) for column in ready}
            for column in (column for column in ready if column.job in cells):
                column.cells[row] = cells[column.job]
            self._changed()
        self._painting = None
        self._changed()
