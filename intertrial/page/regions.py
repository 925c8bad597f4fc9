"""A board as HTML: one piece for each region of the page."""

from pathlib import Path
from typing import Any

import jinja2

from intertrial.analysis import report
from intertrial.page import cards
from intertrial.page.board import Board
from intertrial.page.rows import TITLES
from intertrial.page.shelf import Entry, Shelf

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).with_name("templates"), *report.__path__]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)


def frame(shelf: Shelf, ticked: list[str]) -> str:
    """The page before anything is computed. It holds every protocol's text."""
    entries = list(map(Entry._asdict, shelf.entries))
    start = {"entries": entries, "first": shelf.entries.index(shelf.first), "ticked": ticked}
    return _TEMPLATES.get_template("frame.html").render(start=start, rows=TITLES)


def regions(board: Board, shown: list[cards.Card]) -> dict[str, str]:
    controls, answers, results, protocol = (
        _macros(name) for name in ("controls", "answers", "results", "protocol")
    )
    fields = cards.shared_fields(board)
    caption = cards.lead_caption(board.outline.name if board.outline else "", shown)
    pieces = {
        "status": answers.status(board, shown),
        "about": answers.about(board, shown, cards.questions(board, shown)),
        "answer": answers.answer(board, shown, caption),
        "theories": controls.theories(board),
        "vars": controls.shared(fields),
        "problem": protocol.problem(board),
        "design": protocol.design(board),
        "keep": results.keep(shown),
    }
    for row, title in TITLES.items():
        pieces[row] = results.row(board, row, title, cards.row_of(board, shown, row))
    return {name: str(html).strip() for name, html in pieces.items()}


def _macros(name: str) -> Any:
    return _TEMPLATES.get_template(f"{name}.html").module
