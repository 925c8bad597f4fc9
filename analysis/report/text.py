"""Results as plain text."""

import textwrap

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from intertrial.analysis.report.departures import departures
from intertrial.analysis.report.view import Section, View, all_sections, heading
from intertrial.analysis.store import Store

_NOTE_WIDTH, _GRID_WIDTH = 100, 120
_UNCUT = 100_000  # a width at which no cell is cut


def as_text(view: View, store: Store) -> str:
    top = Section(heading(store), lead=departures(store.record))
    return "\n\n".join(map(_section, [top, *all_sections(view, store)]))


def _section(section: Section) -> str:
    wrapper = textwrap.TextWrapper(
        _NOTE_WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    lines = [section.title, *map(wrapper.fill, section.lead)]
    for columns in _folds(section):
        table = Table(box=box.MARKDOWN, show_edge=False, pad_edge=False)
        for column in columns:
            table.add_column(Text(section.columns[column]))
        for row in section.rows:
            table.add_row(*(Text(row[column]) for column in columns))
        console = Console(width=_UNCUT, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(table)
        lines += [""] if columns[1:] and columns[1] > 1 else []
        lines += [line.rstrip() for line in captured.get().splitlines()]
    return "\n".join([*lines, *map(wrapper.fill, section.notes)])


def _folds(section: Section) -> list[list[int]]:
    """The columns of each part of a table. A wide grid is folded, each part with its labels."""
    columns = list(range(len(section.columns)))
    if not section.links:
        return [columns] if columns else []
    widths = [max(map(len, cells)) for cells in zip(section.columns, *section.rows, strict=True)]
    folds = [[0]]
    for column in columns[1:]:
        if folds[-1][1:] and sum(widths[c] + 3 for c in folds[-1]) + widths[column] > _GRID_WIDTH:
            folds.append([0])
        folds[-1].append(column)
    return folds
