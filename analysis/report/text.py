"""Results as plain text."""

import textwrap

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from intertrial.analysis.report.departures import departures
from intertrial.analysis.report.view import Section, View, all_sections, heading
from intertrial.analysis.store import Store

_NOTE_WIDTH = 100
_UNCUT = 100_000  # a width at which no cell is cut


def as_text(view: View, store: Store) -> str:
    top = Section(heading(store), lead=departures(store.record))
    return "\n\n".join(map(_section, [top, *all_sections(view, store)]))


def _section(section: Section) -> str:
    wrapper = textwrap.TextWrapper(
        _NOTE_WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    lines = [section.title, *map(wrapper.fill, section.lead)]
    if section.columns:
        table = Table(box=box.MARKDOWN, show_edge=False, pad_edge=False)
        for column in section.columns:
            table.add_column(Text(column))
        for row in section.rows:
            table.add_row(*map(Text, row))
        console = Console(width=_UNCUT, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(table)
        lines += [line.rstrip() for line in captured.get().splitlines()]
    return "\n".join([*lines, *map(wrapper.fill, section.notes)])
