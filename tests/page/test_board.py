"""What the page shows for each choice, with its work done in this process and no browser."""

import asyncio
import re
from base64 import b64decode
from html import unescape
from pathlib import Path

import pytest

import intertrial
from intertrial.page import cards, gallery, regions
from intertrial.page.board import Board
from intertrial.page.choices import Choices
from intertrial.page.pool import Failure
from intertrial.page.shelf import Shelf
from intertrial.page.worker import Kit
from support import document

pytestmark = pytest.mark.slow
SMALL = """\
vars: {T: 10 s, n: 1, p: 1}
agent: rescorla_wagner
subjects: 3
phases:
  - iti: 60 s
    days: $n
    trials: [{cues: [A], duration: $T, reward: $p, count: 8}]
contrasts:
  late: {measure: responses, more: {between: [$T / 2, $T]}, less: {between: [0 s, $T / 2]}}
"""
USUAL = {"T": "10 s", "n": "1", "p": "1", "agent.alpha": "0.4", "sample.subjects": "3"}
PANELS = {"agent": "theory rescorla_wagner", "sample": "sample"}


class InProcess:
    """Stands in for the pool of workers."""

    def __init__(self):
        self.folder, self.simulating = Path.cwd(), asyncio.Lock()

    async def call(self, function, progress=None):
        await asyncio.sleep(0)
        try:
            return function(Kit(intertrial.run, intertrial.report, {}))
        except intertrial.InputError as error:
            raise Failure(": ".join(error.args)) from None


@pytest.fixture(scope="module")
def shelf():
    return Shelf("blocking", intertrial.show)


@pytest.fixture
def board(shelf):
    return Board(InProcess(), shelf)


def choose(board, text=SMALL, theories=("",), moved=(), until=None, **more):
    """Makes these choices, and waits until all is shown or `until`. Gives each region's text."""
    values = {}
    for key, value in dict(moved).items():
        panel = PANELS.get(key.partition(".")[0], "vars")
        values.setdefault(panel, {})[key] = {"value": value, "usual": USUAL[key]}

    async def follow():
        board.choose(Choices(name="p", text=text, theories=theories, values=values, **more))
        while (board.busy or board.is_searching) and not (until and until()):
            await asyncio.sleep(0)

    asyncio.run(follow())
    html = regions.regions(board, cards.cards(board))
    return {
        name: " ".join(unescape(re.sub("<.*?>", "", each)).split()) for name, each in html.items()
    }


def read(board, *arguments, **options):
    """The same, but nothing is run or drawn."""
    return choose(board, *arguments, until=lambda: board.is_read, cancelled=True, **options)


def drawn(board, row):
    return lambda: board.is_read and all(row in c.cells for c in board.gallery.columns.values())


def y_ticks(drawing):
    svg = b64decode(drawing.address.split(",")[1]).decode()
    return re.findall(r'id="ytick_\d+".*?y="([\d.]+)".*?>([^<>]+)</text>', svg, re.DOTALL)


def test_a_row_shares_one_range_that_follows_its_theories(board):
    def ticks(row):
        return [y_ticks(c.cells[row].drawings[0]) for c in board.gallery.columns.values()]

    shown = choose(board, theories=["", "no_learning"])
    assert "All are on one scale." in shown["answer"]
    for row in ("lead", "course"):
        learner, control = ticks(row)
        assert learner == control and "0" in [text.removesuffix(".0") for _, text in control]
    shared = ticks("lead")[1]
    choose(board, theories=["no_learning"], until=lambda: ticks("lead")[-1] != shared)
    assert ticks("lead")[-1] != shared


def test_the_question_follows_a_moved_var_and_the_change_stands_by_the_verdict(board):
    shown = choose(board, moved={"T": "30 s", "agent.alpha": "0.0025"}, until=drawn(board, "lead"))
    assert "15 s to 30 s" in shown["about"] and "10 s" not in shown["about"]
    assert "Moved: alpha from 0.4 to 0.0025; T from 10 s to 30 s." in shown["answer"]
    assert "salience of a cue" in shown["answer"]
    # A value that cannot run leaves the last answer, with its own question.
    shown = read(board, moved={"T": "soon"})
    assert "15 s to 30 s" in shown["about"] and "out of date" in shown["answer"]


@pytest.mark.parametrize(
    ("moved", "errors"),
    [
        ({"agent.alpha": "2", "T": "5 s"}, {"alpha": "at most 1"}),
        ({"agent.alpha": "{normal: [1"}, {"alpha": "not valid YAML"}),
        ({"T": "5", "p": "1.5", "n": "2"}, {"T": "needs a unit", "p": "over 1"}),
        ({"n": "1.1"}, {"n": "is a count"}),
        ({"sample.subjects": "0"}, {"subjects": "from 1 to"}),
        ({"sample.subjects": "few", "T": "-1 s"}, {"subjects": "whole number", "T": "negative"}),
    ],
)
def test_a_bad_value_gets_its_message_at_its_own_field(board, moved, errors):
    shown = read(board, moved=moved)
    fields = sum(cards.shared_fields(board).values(), cards.cards(board)[0].fields)
    said = {field.control.name: field.error for field in fields if field.error}
    assert said.keys() == errors.keys() and all(errors[name] in said[name] for name in said)
    assert "--" not in "".join(shown.values()) and not board.gallery.columns
    assert shown["status"] == "A value cannot be used."


@pytest.mark.parametrize(
    ("old", "new", "lines", "says"),
    [
        ("agent: rescorla_wagner", "agent: {modle: rescorla_wagner}", (2,), "Did you mean `model`"),
        ("rescorla_wagner", "{model: rescorla_wagner, alhpa: 1}", (2,), "Did you mean `alpha`"),
        ("rescorla_wagner", "mine:Own", (2,), "start the page with `mine:Own`"),
        ("{T: 10 s", "{TT: 10 s", (1,), "nothing uses the var `TT`"),
        ("T: 10 s", "T: 10 z", (1, 7), "not a unit"),
    ],
)
def test_a_mistake_in_the_text_is_marked_where_it_was_made(board, old, new, lines, says):
    shown = read(board, SMALL.replace(old, new))
    (error,) = board.errors
    assert error.lines == lines and says in error.text and "--" not in error.text
    assert shown["status"] == f"Error on line {lines[0]}."


def test_only_theories_that_can_take_the_design_are_offered_and_controls_apart(board):
    text = SMALL.replace("reward: $p", "reward: {p: $p, size: 2}")
    shown = choose(board, text, ["competitive"], until=lambda: board.options, cancelled=True)
    theories, controls, unsuited = re.split("Controls|cannot take this design", shown["theories"])
    assert "kalman" in theories and "no_learning" in controls
    assert "competitive" in unsuited and "competitive" not in theories
    assert list(board.jobs) == [""]  # What was ticked gives way to the protocol's own.
    grid = intertrial.compare(document(text), ["competitive"], jobs=1).contrasts
    assert grid.verdict.tolist() == ["not_applicable"]


def test_a_broken_timing_rule_is_marked_at_its_line(board, monkeypatch):
    monkeypatch.setattr(gallery, "TITLES", [])
    rule = "requires:\n  fed: {each: cue_on, has: reward, within: [0 s, 5 s]}\n"
    shown = choose(board, SMALL + rule)
    assert [remark.lines for remark in board.broken_rules] == [(11,)]
    assert "the rule fed is broken" in shown["problem"]
    assert shown["status"] == "A timing rule fails."


def test_factors_and_published_means_are_answered_on_the_card(board):
    text = SMALL.partition("contrasts")[0] + (
        "factors: {chance: {full: {}, half: {vars: {p: 0.5}}}}\n"
        "anova: {effect: {by: [chance], measure: responses}}\n"
    )
    results = intertrial.run(document(text), seed=1, jobs=1)
    shown = choose(board, text, until=drawn(board, "lead"))
    assert f"chance: F(1, 4) = {results.anova.F[0]:.2f}" in shown["answer"]
    text = intertrial.show("saavedra_1975").replace("subjects: 4", "subjects: 1")
    results = intertrial.run(document(text), seed=1, jobs=1)
    shown = choose(board, text, until=drawn(board, "lead"))
    assert f"explains {results.scores.explained[0]:.2f}" in shown["answer"]
    assert "Points are the animals' means" in shown["answer"]


def test_the_signal_has_a_row_where_the_protocol_is_about_it(board, monkeypatch):
    text = SMALL.partition("contrasts")[0] + "measures: {signal: {}}"
    monkeypatch.setattr(gallery, "TITLES", ["signal"])  # The other rows would only take time.
    choose(board, text, ["", "td"])
    # The first theory has no signal at a cue, so the two number their figures differently.
    groups = cards.row_of(board, cards.cards(board), "signal")
    assert all(len({piece.content.caption for piece in group}) == 1 for group in groups)
    assert {len(group) for group in groups} == {1, 2}
