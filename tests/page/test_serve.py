import sys
from pathlib import Path

import pytest

import intertrial
from intertrial.loading import resolved
from intertrial.models import given_model, given_theory, theory_with
from intertrial.page import checking, controls, describing, editing, files, running, stops
from intertrial.page.choices import Draft, Job
from intertrial.page.server import open_port
from intertrial.page.shelf import Shelf
from intertrial.page.worker import Kit
from intertrial.protocols.protocol import agent_of
from intertrial.protocols.syntax.document import parse
from support import document, refusal, table_bytes, write

KIT = Kit(intertrial.run, intertrial.report, {})
PHASES = "phases: [{iti: 9 s, trials: [{cues: [A], duration: 5 s}]}]"


def test_it_listens_on_loopback_and_says_what_to_do_if_the_port_is_taken(cli):
    with open_port(0) as taken:
        host, port = taken.getsockname()
        status, _, said = cli("serve", "--port", port)
    assert (host, status) == ("127.0.0.1", 2)
    assert "this port is taken" in said and "`--port 0`" in said


def test_without_the_extra_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "shiny", None)
    status, _, said = cli("serve")
    assert status == 2 and "Install the `page` extra" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": 70_000}, "1 to 65535"),
        ({"port": 0, "protocol": "blokcing"}, "Did you mean `blocking`"),
        ({"port": 0, "agent": "no_such_module:Agent"}, "cannot be loaded"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_starts(options, cause):
    assert cause in refusal(intertrial.serve, **options)


def test_a_file_with_a_mistake_opens_and_only_its_unedited_text_is_called_by_its_path():
    path = write("mine.yaml", "phasse: []\n")
    shelf = Shelf(path, intertrial.show)
    assert shelf.source_of("mine", "phasse: []\n") == str(path.absolute())
    assert shelf.source_of("mine", "phases: []") == ""
    write(path, "phases: []\n")
    assert shelf.source_of("mine", "phasse: []\n") == ""
    assert shelf.first.text == "phases: []\n"


@pytest.mark.parametrize("name", intertrial.list_agents())
def test_a_control_shows_the_value_in_use_and_its_slider_only_allowed_ones(name):
    model = given_model(name)
    untouched = theory_with(given_theory(name), {}, set()).described()
    for control in controls.for_parameters(model, parse("{}", "")):
        key = control.key
        if control.usual:
            typed = theory_with(given_theory(name), {key: control.usual}, set()).described()
            assert typed == pytest.approx(untouched)
        for stop in (*control.stops[:1], *control.stops[-1:]):
            try:
                theory_with(given_theory(name), {key: stop}, set())
            except intertrial.InputError as error:  # It may conflict with another parameter.
                assert "the parameter" not in str(error)


def test_a_control_starts_at_what_the_protocol_sets():
    protocol = resolved(
        {"agent": {"model": "rescorla_wagner", "alpha": {"A": 0.1}}} | document(PHASES)
    )
    found = controls.for_parameters(given_model("rescorla_wagner"), agent_of(protocol.document))
    assert {control.name: control.usual for control in found}["alpha.A"] == "0.1"
    found = controls.for_parameters(given_model("td"), parse("{span: 5 min}", ""))
    assert {"2.5 min", "5 min"} < {*next(c.stops for c in found if c.name == "span")}


@pytest.mark.parametrize(
    ("name", "var", "first", "last"),
    [
        ("practice_break", "half", ["0", "1", "2"], "10"),
        ("autoshaping", "p", ["0.05", "0.1", "0.15"], "1"),
        ("autoshaping", "T", ["0.8 s", "1.6 s", "2 s"], "80 s"),
    ],
)
def test_a_var_s_slider_stops_only_at_values_that_run_as_shown(name, var, first, last):
    protocol = resolved(name)
    found = stops.of_var(protocol, var, str(protocol.document["vars"][var]))
    assert (found[:3], found[-1]) == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        PHASES,
        f"{{{PHASES}}}",
        f"measures:\n{PHASES}",
        f"subjects:\N{NO-BREAK SPACE}2\n{PHASES}",
        f"measures: {{elevation: {{rise: 5}}}}\n{PHASES}",
        f"{PHASES}\nmeasures:\n    # kept\n    elevation:\n      rise: 5\n",
    ],
)
def test_bins_are_added_to_any_layout_and_nothing_else_changes(text):
    expected = parse(text, "")
    expected["measures"] = {**(expected.get("measures") or {}), "bins": "500 ms"}
    edited = editing.with_bins(Draft("p", text), KIT)
    assert parse(edited, "") == expected and edited.count("# kept") == text.count("# kept")


@pytest.mark.parametrize(
    ("head", "theory", "keeps_comments"),
    [
        ("agent: pearce\nvars: {T: 5 s}", "", True),
        ("agent:\n  model: td\n  alpha: 0.1\nvars:\n  T:\n    uniform: [1 s, 2 s]", "pearce", True),
        ("vars: {T: &t 5 s, U: *t}", "pearce", False),
    ],
)
def test_the_downloaded_protocol_alone_repeats_the_run(head, theory, keeps_comments):
    text = f"{head}\n# kept\n{PHASES.replace('5 s', '$T, reward: 1, count: 4')}"
    job = Job(Draft("p", text), theory, (("T", "7 s"), ("agent.beta", "0.9")), 2, 5)
    saved = write("other.yaml", editing.as_run(job, KIT).decode())
    assert ("# kept" in saved.read_text()) == keeps_comments
    intertrial.run(saved, out="file", jobs=1)
    running.simulate(job, Path("page"), KIT)
    assert table_bytes("file") == table_bytes("page")
    # The run's record opens too, whatever a browser has called it.
    entry = files.opened("run (1).json", Path("page/run.json").read_bytes(), Path(), KIT)
    intertrial.run(write("record.yaml", entry.text), out="record", jobs=1)
    assert (entry.name, table_bytes("record")) == ("p", table_bytes("page"))


@pytest.mark.parametrize("entry", Shelf("blocking", intertrial.show).entries, ids=lambda e: e.name)
def test_every_built_in_protocol_is_listed_by_kind_and_topic_and_within_the_pages_limits(entry):
    protocol = (draft := Draft(entry.name, entry.text)).read()
    assert entry.topic.lower().startswith(protocol.paradigm)
    assert entry.topic.lower().endswith(protocol.about("topic"))
    assert describing.outline(draft, KIT).theories[""].is_written
    assert checking.refusals([Job(draft)], KIT) == {}


def test_a_slow_theory_meets_the_limit_with_fewer_trials():
    draft = Draft("p", PHASES.replace("5 s}", "5 s, count: 1000}"))
    quick, slow = (Job(draft, theory, subjects=500) for theory in ("no_learning", "td"))
    refusals = checking.refusals([quick, slow], KIT)
    assert list(refusals) == [slow] and refusals[slow].is_too_large


def test_a_protocol_of_steps_is_sketched_with_its_diagram():
    sketch = describing.sketch(Job(Draft("two_step", intertrial.show("two_step"))), KIT)
    assert [diagram.caption[:22] for diagram in sketch.diagrams] == ["The steps of two_step."]
