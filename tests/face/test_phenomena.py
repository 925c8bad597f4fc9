"""The library, and the page that says what each theory explains."""

import re

import pytest

import intertrial
from intertrial.agents.traits import traits
from intertrial.commands.compare import library
from intertrial.loading import resolved
from intertrial.models import given_model
from support import ROOT

PAGE = (ROOT / "docs/phenomena.md").read_text("utf-8")
VERDICTS = {"+": "shown", "-": "reversed", "0": "absent", ".": "silent", "": "not_applicable"}
LIBRARY = {name: resolved(name) for name in intertrial.list_protocols()}
ASKING = {
    name: protocol
    for name, protocol in LIBRARY.items()
    if protocol.paradigm == "conditioning" and protocol.designs[0].contrasts
}
MOST_WORK = 4_000  # pigeon trials, for one cell that is worked out again


def cells_under(heading):
    """Each cell of the tables under such a heading: its row, column, text and table's flags."""
    for part in PAGE.split("\n## "):
        if part.startswith(heading):
            lead = part.partition("\n|")[0]
            key = dict(re.findall(r"(\w+)\s+`(\w+)`", lead.partition("Columns:")[2]))
            flags = {name: int(n) for name, n in re.findall(r"--(subjects|seed) (\d+)", lead)}
            lines = [line for line in part.splitlines() if line.startswith("|")]
            heads, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in lines)
            heads = [head.strip("*") for head in heads]
            for label, *cells in rows:
                if not label.startswith("**"):  # A topic repeats the heads.
                    for head, cell in zip(heads[1:], cells, strict=True):
                        yield label, key.get(head, head), cell, flags


def grid():
    """Verdicts by protocol, then theory, then contrast; and the flags of each pair."""
    verdicts, options = {}, {}
    for label, theory, cell, flags in cells_under("Verdicts"):
        name, _, contrast = label.partition(": ")
        contrast = contrast or next(iter(ASKING[name].designs[0].contrasts))
        verdicts.setdefault(name, {}).setdefault(theory, {})[contrast] = VERDICTS.get(cell, cell)
        options[name, theory] = flags
    return verdicts, options


GRID, FLAGS = grid()
SCORES = {(study, row): (cell, flags) for row, study, cell, flags in cells_under("Scores on")}


def is_cheap(theory, protocol, subjects):
    """A theory that learns from its responses takes a step for each one."""
    efforts = [group.designs[0].effort for group in protocol.groups.values()]
    work = sum(max(effort.trials, effort.events / 3, effort.responses) for effort in efforts)
    return traits(given_model(theory)).cost * work * subjects <= MOST_WORK


def cheap_cells():
    """A theory for each row that has a cheap one. They take turns, and most show something."""
    for turn, (name, theories) in enumerate(GRID.items()):
        cheap = [t for t in theories if is_cheap(t, ASKING[name], FLAGS[name, t]["subjects"])]
        showing = [theory for theory in cheap if "shown" in theories[theory].values()]
        if choices := showing if showing and turn % 3 else cheap:
            yield name, choices[turn % len(choices)]


def test_every_study_and_every_question_of_the_library_is_on_the_page():
    on_page = {name: list(next(iter(theories.values()))) for name, theories in GRID.items()}
    assert on_page == {
        name: list(protocol.designs[0].contrasts)
        for name, protocol in ASKING.items()
        if not protocol.variant_of and protocol.about("topic") != "dopamine"
    }
    assert {study for study, _ in SCORES} == {
        "mean",
        "tuned",
        *(n for n, p in LIBRARY.items() if p.observed),
    }
    assert PAGE.index("## Scores on") < PAGE.index("## Verdicts")


def test_compare_by_default_leads_with_studies_and_asks_each_question_once():
    names = [protocol.name for protocol in library()]
    assert LIBRARY[names[0]].observed
    variants = {name: p.variant_of for name, p in LIBRARY.items() if p.variant_of}
    assert set(variants.values()) <= set(names) - set(variants) == set(names)


@pytest.mark.parametrize(
    ("study", "theory"),
    [
        ("redhead_pearce_1995", "pearce"),
        ("ricker_bouton_1996", "kalman"),
        ("su_2024_partial", "mackintosh"),
        ("papachristos_gallistel_mice", "competitive"),
    ],
)
def test_a_score_is_what_compare_gives(study, theory):
    cell, flags = SCORES[study, theory]
    score = intertrial.compare(study, theory, jobs=1, **flags).scores.iloc[0]
    assert cell.rstrip("\\*") == f"{score.explained:.2f}"
    assert SCORES[study, "(best control)"][0] == f"{score.control:.2f}"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "theory"), list(cheap_cells()))
def test_a_cell_is_what_compare_gives(name, theory):
    rows = intertrial.compare(name, theory, jobs=1, **FLAGS[name, theory]).contrasts
    assert dict(zip(rows.contrast, rows.verdict, strict=True)) == GRID[name][theory]


def test_every_protocol_has_a_topic_and_every_question_a_source():
    assert [name for name, protocol in LIBRARY.items() if not protocol.about("topic")] == []
    sources = {n: [c.source for c in p.designs[0].contrasts.values()] for n, p in ASKING.items()}
    unsourced = [name for name, given in sources.items() if not any(given)]
    assert {LIBRARY[name].about("topic") for name in unsourced} <= {"procedures"}


def test_list_groups_protocols_by_topic_and_marks_cautions(cli):
    listed = {}
    for group in cli("list")[1].split("\n\n"):
        title, *lines = group.splitlines()
        if title.startswith("Protocols: "):
            topic = title.removeprefix("Protocols: ")
            listed |= {line[2:].split()[0]: (topic, line[0] == "!") for line in lines}
    assert listed == {n: (p.about("topic"), bool(p.about("caution"))) for n, p in LIBRARY.items()}
    assert (listed["blocking"], listed["renewal"]) == (("competition", True), ("extinction", False))
