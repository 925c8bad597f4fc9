"""One browser tab's state: it follows the user's choices, and keeps what has been computed."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from intertrial.page import checking, describing
from intertrial.page.checking import Refusal
from intertrial.page.choices import AS_WRITTEN, SEED, SUBJECTS, Choices, Draft, Job
from intertrial.page.controls import Control
from intertrial.page.gallery import Gallery
from intertrial.page.messages import Remark, remark
from intertrial.page.pool import Failure, Pool
from intertrial.page.shelf import Shelf

VARS, SAMPLE = "vars", "sample"  # the panels that are no theory's


class Board:
    """What one tab shows. `changed` is set whenever there is something new."""

    def __init__(self, pool: Pool, shelf: Shelf) -> None:
        self.changed = asyncio.Event()
        self.shelf = shelf
        self.gallery = Gallery(pool, self._advance)
        self.choices = Choices(name="", text="", theories=[])
        self.is_read = False  # Until then, what follows is of the choices before.
        self._pool = pool
        self._following: asyncio.Task[None] | None = None
        self._searching: asyncio.Task[None] | None = None
        self._forget()

    def _forget(self) -> None:
        self.outline: describing.Outline | None = None
        self.options: checking.Options | None = None
        self.sketch: describing.Sketch | None = None
        self.problem = ""  # in the text
        self.jobs: dict[str, Job] = {}  # by theory, for each that has a card
        self.refusals: dict[str, Refusal] = {}
        self._broken_rules: dict[Job, list[Remark]] = {}
        self._outlined = self._surveyed = Draft("", "")
        self._sketched: Job | None = None

    @property
    def draft(self) -> Draft:
        return Draft(self.choices.name, self.choices.text)

    @property
    def busy(self) -> bool:
        return self._following is not None or self.gallery.busy

    @property
    def is_searching(self) -> bool:
        return self._searching is not None

    @property
    def broken_rules(self) -> list[Remark] | None:
        """None if the protocol has no timing rules, or they have yet to be checked."""
        return self._broken_rules.get(job) if (job := self._ruled_job()) else None

    @property
    def errors(self) -> list[Remark]:
        """What is wrong in the text. A theory's run may be the first to find it."""
        if self.problem:
            return [remark(self.problem, self.draft.file)]
        causes = dict.fromkeys(map(self.cause, self.jobs))
        return [error for cause in causes if (error := remark(cause, self.draft.file)).lines]

    def cause(self, theory: str) -> str:
        """Why a theory did not run, unless that is said at a field."""
        column = self.gallery.columns.get(theory)
        return column.failure if column else self.refusals.get(theory, Refusal()).cause

    def moved(self, panel: str, controls: Iterable[Control]) -> dict[str, str]:
        """The moved controls' values. Only the page's own count, whatever the browser sends."""
        sent = self.choices.values.get(panel, {})
        return {
            control.key: moved.value.strip()
            for control in controls
            if (moved := sent.get(control.key)) and moved.usual == control.usual
            if moved.value.strip() not in ("", control.usual)
        }

    def choose(self, choices: Choices) -> None:
        self._stop()
        if choices.name != self.choices.name:
            self._forget()
            self.gallery.clear()
        if choices.cancelled:  # at once, as a run may hold the worker that would read the choices
            for column in self.gallery.columns.values():
                column.stop()
        self.choices, self.is_read = choices, False
        self._following = asyncio.create_task(self._follow())
        self.changed.set()

    def retry(self) -> None:
        """Let the next choices run what has failed."""
        for column in self.gallery.columns.values():
            column.failure = ""

    def close(self) -> None:
        self._stop()
        self.gallery.close()

    def _stop(self) -> None:
        for task in filter(None, (self._following, self._searching)):
            task.cancel()
        self._following = self._searching = None

    def _advance(self) -> None:
        """The search for broken rules is slow, so it waits until all else is shown."""
        is_idle = self.is_read and not (self.busy or self._searching or self.choices.cancelled)
        if is_idle and (job := self._ruled_job()) and job not in self._broken_rules:
            self._searching = asyncio.create_task(self._search(job))
        self.changed.set()

    async def _follow(self) -> None:
        try:
            design = await self._read()
            await self._describe(design)
        except Failure as failure:
            self.problem, self.refusals = str(failure), {}
            self._show({})
        self._following = None
        self._advance()

    async def _read(self) -> Job:
        """Start the runs that can start, and give the design that they share."""
        if (draft := self.draft) != self._outlined:
            self.outline = await self._pool.call(partial(describing.outline, draft))
            self._outlined = draft
        assert self.outline
        offers, ticked = self.outline.theories, set(self.choices.theories)
        design, mistyped = self._design(self.outline)
        written = [theory for theory, offer in offers.items() if offer.is_written]
        chosen = [
            theory
            for theory, offer in offers.items()
            if offer.label in ticked or (offer.is_written and AS_WRITTEN in ticked)
        ]
        jobs, refusals = await self._check(design, chosen)
        if ticked and not jobs:  # They were ticked for another design, so it starts with its own.
            jobs, refusals = await self._check(design, written)
        for theory in jobs if mistyped else ():
            refusals[theory] = Refusal(
                fields={**refusals.get(theory, Refusal()).fields, **mistyped}
            )
        self.problem, self.jobs, self.refusals = "", jobs, refusals
        self._show({theory: job for theory, job in jobs.items() if theory not in refusals})
        return design

    def _design(self, outline: describing.Outline) -> tuple[Job, dict[str, str]]:
        """The job with no theory's parameters, and the faults in the sample's fields."""
        variables, sample = self.moved(VARS, outline.vars), self.moved(SAMPLE, outline.sample)
        numbers = {key: int(text) for key, text in sample.items() if _is_whole(text)}
        seed = numbers.get(SEED, int(outline.sample[-1].usual))
        changes = _changes([*outline.vars, *outline.sample], variables | sample)
        settings = tuple(variables.items())
        job = Job(self.draft, AS_WRITTEN, settings, numbers.get(SUBJECTS), seed, changes)
        return job, {key: "Give a whole number." for key in sample if key not in numbers}

    async def _check(
        self, design: Job, theories: list[str]
    ) -> tuple[dict[str, Job], dict[str, Refusal]]:
        """The jobs of those theories that can take the design, and why any of them cannot run."""
        assert self.outline
        jobs = {}
        for theory in theories:
            offer = self.outline.theories[theory]
            moved = self.moved(offer.panel, offer.parameters)
            changes = _changes(offer.parameters, moved) + design.changes
            settings = design.settings + tuple(moved.items())
            jobs[theory] = replace(design, theory=theory, settings=settings, changes=changes)
        unknown = [job for job in jobs.values() if not self.gallery.knows(job)]
        by_job = await self._pool.call(partial(checking.refusals, unknown)) if unknown else {}
        jobs = {t: job for t, job in jobs.items() if not by_job.get(job, Refusal()).is_unsuited}
        return jobs, {theory: by_job[job] for theory, job in jobs.items() if job in by_job}

    def _show(self, jobs: dict[str, Job]) -> None:
        self.is_read = True
        self.gallery.show(jobs, len(self.jobs), self.choices.more, not self.choices.cancelled)

    async def _describe(self, design: Job) -> None:
        assert self.outline
        if design.draft != self._surveyed:
            survey = partial(checking.options, design.draft, list(self.outline.theories))
            self.options, self._surveyed = await self._pool.call(survey), design.draft
            self.changed.set()
        if design != self._sketched:
            try:
                self.sketch = await self._pool.call(partial(describing.sketch, design))
            except Failure:
                if not design.moved_keys:
                    raise
                self.sketch = None  # The moved value's field says why.
            self._sketched = design

    def _ruled_job(self) -> Job | None:
        """The job on which timing rules are checked. They are tried on many ways of responding."""
        job = next((column.job for column in self.gallery.columns.values()), None)
        if not (job and self.outline and self.outline.has_rules):
            return None
        return job.without(*(key for key in job.moved_keys if "." in key))

    async def _search(self, job: Job) -> None:
        source = self.shelf.source_of(job.draft.name, job.draft.text)
        try:
            broken = await self._pool.call(partial(checking.broken_rules, job, source))
        except Failure as failure:
            broken = [remark(str(failure), job.draft.file)]
        self._broken_rules, self._searching = {job: broken}, None
        self.changed.set()


def _is_whole(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 40


def _changes(controls: Iterable[Control], moved: dict[str, str]) -> tuple[str, ...]:
    return tuple(
        f"{c.name} from {c.usual} to {moved[c.key]}" if c.usual else f"{c.name} to {moved[c.key]}"
        for c in controls
        if c.key in moved
    )
