"""A board's state, laid out as the templates show it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from intertrial.analysis.report.view import Section
from intertrial.page import stops
from intertrial.page.board import SAMPLE, VARS, Board
from intertrial.page.checking import Refusal
from intertrial.page.controls import Control
from intertrial.page.drawing import Drawing
from intertrial.page.messages import remark
from intertrial.page.offers import Offer
from intertrial.page.repeating import Repeat, repeat
from intertrial.page.rows import LEAD, REST, Cell
from intertrial.page.running import Question, Summary


class Field(NamedTuple):
    """A control as it stands. `place` is its slider's stop, if its value is at one."""

    control: Control
    value: str
    stops: list[str]
    place: int | None
    error: str

    @property
    def is_moved(self) -> bool:
        return self.value != self.control.usual


class Card(NamedTuple):
    """One theory's answer and controls. `changes` are those of the run whose `summary` it has."""

    theory: str
    offer: Offer
    fields: list[Field]
    summary: Summary | None
    changes: tuple[str, ...]
    is_stale: bool
    lead: Cell | None
    is_lead_stale: bool
    state: str  # why it has no present answer, if it has none
    problem: str
    refusal: Refusal | None
    repeat: Repeat | None


class Piece(NamedTuple):
    """One theory's share of a row."""

    label: str
    is_stale: bool
    content: Drawing | Section


def cards(board: Board) -> list[Card]:
    offers = board.outline.theories if board.outline else {}
    return [_card(board, theory, offers[theory]) for theory in board.jobs if theory in offers]


def _card(board: Board, theory: str, offer: Offer) -> Card:
    column, refusal = board.gallery.columns.get(theory), board.refusals.get(theory)
    cause = board.cause(theory)
    is_stale = not (column and column.summary)
    shown = None if cause else board.gallery.earlier.get(theory) if is_stale else column
    state = ""
    if is_stale:
        state = "did not run" if not column or cause else "cancelled"
    if column and column.busy:
        state = "waiting" if column.share is None else "running"
    can_run = (column and not cause) or (refusal and refusal.is_too_large)
    return Card(
        theory,
        offer,
        _fields(board, offer.panel, offer.parameters, refusal.fields if refusal else {}),
        shown.summary if shown else None,
        shown.job.changes if shown else (),
        is_stale,
        *(board.gallery.cell(theory, LEAD) if shown else (None, False)),
        state,
        remark(cause, board.draft.file).text,
        refusal,
        repeat(board.jobs[theory], board.shelf) if can_run else None,
    )


def shared_fields(board: Board) -> dict[str, list[Field]]:
    """The fields of the vars and of the sample, by panel."""
    if not board.outline:
        return {}
    errors = {k: v for refusal in board.refusals.values() for k, v in refusal.fields.items()}
    by_var = board.options.stops if board.options else {}
    variables = [
        control._replace(stops=by_var.get(control.key, ())) for control in board.outline.vars
    ]
    panels = {VARS: variables, SAMPLE: board.outline.sample}
    return {panel: _fields(board, panel, controls, errors) for panel, controls in panels.items()}


def _fields(
    board: Board, panel: str, controls: list[Control], errors: Mapping[str, str]
) -> list[Field]:
    moved, fields = board.moved(panel, controls), []
    for control in controls:
        value, error = moved.get(control.key, control.usual), errors.get(control.key, "")
        slider = stops.with_value(control.stops, control.usual if error else value)
        fields.append(Field(control, value, *slider, error))
    return fields


def questions(board: Board, shown: Iterable[Card]) -> list[Question]:
    """The questions that the answers in view are to. With none in view, those of the design."""
    for card in sorted(shown, key=lambda card: card.is_stale):
        if card.summary:
            return [finding.question for finding in card.summary.findings]
    return board.sketch.questions if board.sketch else []


def lead_caption(title: str, shown: Iterable[Card]) -> str:
    """What the lead figures show, less the question, which stands above them."""
    captions, y_axes = dict[str, None](), []
    for card in sorted(shown, key=lambda card: card.is_stale):
        if card.summary and card.lead and card.lead.drawings and not (card.is_stale and captions):
            caption = card.lead.drawings[0].caption
            for name, text, source in (finding.question for finding in card.summary.findings):
                for said in (
                    f"{name}: {text}",
                    f"{title}: {text}",
                    text,
                    f"Source: {source.rstrip('.')}.",
                ):
                    caption = caption.replace(said, "")
            captions[" ".join(caption.split())] = None
            y_axes.append({key for key in card.lead.scale.drawn if key.letter == "y"})
    if y_axes[1:]:
        is_shared = all(keys == y_axes[0] for keys in y_axes)
        captions["All are on one scale." if is_shared else "Their axes differ."] = None
    return " ".join(captions)


def row_of(board: Board, shown: Iterable[Card], row: str) -> list[list[Piece]]:
    """A row's sections and then its figures, each with a piece from every theory that has it."""
    alike: defaultdict[tuple[bool, str], list[Piece]] = defaultdict(list)
    for card in shown if row != REST or board.choices.more else ():
        cell, is_stale = board.gallery.cell(card.theory, row)
        if cell and not card.problem:
            for section in cell.sections:
                alike[False, section.title].append(Piece(card.offer.label, card.is_stale, section))
            for drawing in cell.drawings:
                alike[True, drawing.name].append(Piece(card.offer.label, is_stale, drawing))
    return [alike[key] for key in sorted(alike, key=lambda key: key[0])]
