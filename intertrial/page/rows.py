"""The rows of results, each drawn for all its theories at once. These run in a worker."""

import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from intertrial.analysis.report import anova, answers, scores
from intertrial.analysis.report.html import drawn_figure
from intertrial.analysis.report.lead import lead_picture
from intertrial.analysis.report.view import Picture, Section
from intertrial.analysis.store import Store
from intertrial.kinds import view_of
from intertrial.page.choices import Job
from intertrial.page.controls import takes_subjects
from intertrial.page.drawing import Drawing, Ranges, ranges_of, saved, set_ranges, widest
from intertrial.page.running import run_job, stored
from intertrial.page.worker import Kit, stop_if_cancelled

LEAD, REST = "lead", "rest"
TITLES = {
    "detail": "The answers in full",
    "course": "Learning",
    "signal": "Signal",
    "within": "Within a trial",
    REST: "More tables and figures",
}
_ROW_BY_NAME = {
    "thresholds": "course",
    "time-course": "within",
    "stores": "within",
    "signal": "signal",
    "signal-course": "signal",
}
_ANSWERS = {"scores": scores, "contrasts": answers, "anova": anova}  # by the table that they need
_OF_TWO, _OF_THREE, _ACROSS = (4.9, 3.0), (3.7, 2.8), (9.5, 2.7)  # inches


class Scale(NamedTuple):
    """The ranges that a cell's figures need, and those at which they were drawn."""

    needed: Ranges
    drawn: Ranges
    is_narrow: bool = False

    def fits(self, ranges: Ranges, is_narrow: bool) -> bool:
        same = all(ranges[key] == ends for key, ends in self.drawn.items())
        return same and (is_narrow == self.is_narrow or not self.drawn)


class Cell(NamedTuple):
    """What one theory shows in one row."""

    sections: Sequence[Section] = ()
    drawings: Sequence[Drawing] = ()
    scale: Scale = Scale({}, {})


class Source(NamedTuple):
    """One theory's stored results, with the scale of any cell that it has already."""

    job: Job
    folder: Path
    scale: Scale | None = None


class _Unsaved(NamedTuple):
    sections: list[Section]
    figures: list[tuple[Picture, Any]]

    @property
    def ranges(self) -> Ranges:
        return widest(ranges_of(*figure) for figure in self.figures)


def draw_row(row: str, sources: Sequence[Source], is_narrow: bool, kit: Kit) -> dict[Job, Cell]:
    """The cells that are missing, or that must be drawn again for the row to share its ranges."""
    with ExitStack() as open_figures:

        def build(source: Source) -> _Unsaved:
            figures = []
            try:
                sections, pictures = _content(row, source, kit)
                for picture in pictures:
                    stop_if_cancelled()
                    size = _ACROSS if picture.wide else _OF_THREE if is_narrow else _OF_TWO
                    figure = open_figures.enter_context(drawn_figure(picture, size))
                    figures.append((picture, figure))
            except Exception as error:  # The other theories' figures are still good.
                traceback.print_exc()
                return _Unsaved([Section("Not drawn", notes=[repr(error)])], [])
            return _Unsaved(sections, figures)

        built = {source.job: build(source) for source in sources if not source.scale}
        kept = [source.scale.needed for source in sources if source.scale]
        shared = widest([*kept, *(unsaved.ranges for unsaved in built.values())])
        for source in sources:
            if source.scale and not source.scale.fits(shared, is_narrow):
                built[source.job] = build(source)
        return {job: _cell(unsaved, shared, is_narrow) for job, unsaved in built.items()}


def _cell(unsaved: _Unsaved, shared: Ranges, is_narrow: bool) -> Cell:
    needed, drawings = unsaved.ranges, []
    for picture, figure in unsaved.figures:
        stop_if_cancelled()
        set_ranges(picture, figure, shared)
        drawings.append(saved(picture, figure))
    scale = Scale(needed, {key: shared[key] for key in needed}, is_narrow)
    return Cell(unsaved.sections, drawings, scale)


def _content(row: str, source: Source, kit: Kit) -> tuple[list[Section], list[Picture]]:
    view = view_of(store := stored(source.folder))
    if row == LEAD:
        return [], [lead._replace(name=LEAD, wide=False)] if (lead := lead_picture(store)) else []
    sections, listening = [], store.record.paradigm == "listening"
    if row in ("detail", REST):
        parts = (part.sections(store) for table, part in _ANSWERS.items() if table in store)
        # A listener's thresholds belong with its answer, as does any first table if it has none.
        leading = max(len([*chain(*parts)]) + listening, 1)
        ends = (0, leading) if row == "detail" else (leading, None)
        sections = list(islice(view.sections(store), *ends))
    if row == "within" and listening:
        store = _first_subjects(source.job, kit)
    pictures = iter(view.pictures(store, None))
    if lead_picture(store):  # It comes first.
        next(pictures)
    return sections, list(_named_alike(p for p in pictures if _row_of(p) == row))


def _named_alike(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """Names that mean the same under every theory. One may lack a picture, and so renumber."""
    seen = Counter[str]()
    for picture in pictures:
        kind = picture.name.rstrip("-0123456789")
        seen[name := kind if kind == picture.name else f"{kind}: {picture.caption}"] += 1
        yield picture._replace(name=f"{name} {seen[name]}")


def _row_of(picture: Picture) -> str:
    row = _ROW_BY_NAME.get(picture.name.rstrip("-0123456789"), picture.part)
    return "detail" if row == "answer" else row


def _first_subjects(job: Job, kit: Kit) -> Store:
    """Rerun each group's first listener with its states, as everyone's would fill the memory.

    A subject is the same in a sample of any size.
    """
    smallest = replace(job, subjects=1) if takes_subjects(job.draft.read()) else job
    return run_job(smallest, kit, None, "states")
