"""What a report says beside its verdict, what it carries, and how it sets theories side by side."""

import base64
import html
import json
import re
import shlex
from pathlib import Path

import pytest
from matplotlib import pyplot

import intertrial
from intertrial import plots
from intertrial.analysis.figures import style
from intertrial.analysis.figures.design import draw_design
from intertrial.analysis.report import text
from intertrial.analysis.report.departures import departures
from intertrial.analysis.report.repeating import repetition
from intertrial.analysis.report.scales import kinds_on_one_scale
from intertrial.analysis.report.view import Section
from intertrial.kinds import view_of
from intertrial.loading import resolved
from intertrial.planning.first_listeners import first_listeners
from intertrial.results import store_of
from support import document, table_bytes

SEEDED = {"seed": 1, "jobs": 1}
TONES = document("""
name: tones
agent: rescorla_wagner
subjects: 2
vars: {T: 8 s, n: 6}
phases: [{name: train, iti: 30 s, trials: [{cues: [A], duration: $T, reward: 1, count: $n}]}]
contrasts: {rises: {more: {last: 2}, less: {first: 2}}}
""")
LISTENERS = document("""
agent: limited_memory
subjects: 2
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  T2: {discriminate: interval, interval: 350 ms, frequency: 1 kHz}
groups: {control: {vars: {task: T1, days: 0}}, same: {vars: {task: T1}}, other: {vars: {task: T2}}}
vars: {days: 1}
phases:
  - {name: pre, days: 1, probe: true, blocks: [{task: T1}]}
  - {name: practice, days: $days, blocks: [{task: $task}]}
  - {name: post, days: 1, probe: true, blocks: [{task: T1}]}
contrasts: {helps: {phase: post, more: {group: control}, less: {group: same}}}
""")


@pytest.fixture(autouse=True)
def quick_figures(monkeypatch):
    """A report's figures are left blank here, as other tests draw them."""
    monkeypatch.setattr("intertrial.analysis.report.html._images", lambda _: {"svg": b""})
    yield
    pyplot.close("all")


def said(results):
    return " ".join(departures(store_of(results).record))


def pictures(results):
    store = store_of(results)
    return {picture.name: picture for picture in view_of(store).pictures(store, None)}


def drawn(picture):
    return picture.draw(ax=style.detached_axes())


def test_a_report_says_what_was_moved_and_carries_what_its_command_reads(cli, monkeypatch):
    moved = {"agent.alpha": 0.0025, "T": "30 s", "n": 6}
    results = intertrial.run(TONES, set=moved, out="out", **SEEDED)
    lines = ["ran with alpha = 0.0025 (default 0.4).", "The protocol ran with T = 30 s (not 8 s)."]
    page = html.unescape(intertrial.report(results).read_text("utf-8"))
    for shown in (str(results), results._repr_html_(), page):
        assert all(shown.index(line) < shown.index("Answer") for line in lines)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for name, data in re.findall(r'download="(.*?)" href="data:.*?base64,(.*?)"', page):
        Path(name).write_bytes(base64.b64decode(data))
    status, printed, _ = cli(*shlex.split(re.search("<pre>intertrial (.*)</pre>", page)[1]))
    assert status == 0 and all(line in printed for line in lines)
    assert table_bytes("again") == table_bytes("../out")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"agent": {"model": "rescorla_wagner", "alpha": 0.4}}, ""),
        (
            {"groups": {"a": {}, "b": {"agent": {"alpha": 0.1}}}},
            "`rescorla_wagner` ran with alpha = 0.4 or 0.1 (default 0.4).",
        ),
        (
            {"agent": {"model": "rescorla_wagner", "name": "mixed", "alpha": {"uniform": [0, 1]}}},
            "`mixed` ran with alpha = {uniform: [0, 1]} (default 0.4).",
        ),
        (
            {"phases": [TONES["phases"][0] | {"agent": {"alpha": 0.05}}]},
            "The phase `train` sets alpha = 0.05.",
        ),
    ],
)
def test_parameters_are_told_wherever_the_protocol_sets_them(changes, expected):
    assert said(intertrial.run(TONES | changes, **SEEDED)) == expected


def test_what_is_swept_or_fitted_is_left_to_the_tables():
    swept = intertrial.sweep(TONES, {"agent.alpha": [0.1, 0.2]}, set={"n": 4}, **SEEDED)
    assert said(swept) == "The protocol ran with n = 4 (not 6)."
    options = {"free": "beta", "set": {"agent.alpha": 0.1}, "to": "responses", "starts": 1}
    fit = intertrial.fit(intertrial.run(TONES, subjects=1, **SEEDED), "pearce", jobs=1, **options)
    assert re.fullmatch(r"`pearce` ran with alpha = 0.1 \(default [\d.]+\)\.", said(fit))
    assert "--to responses" in repetition(fit.record).command


def test_a_comparison_tells_a_protocols_own_parameters_and_carries_the_protocol(cli):
    slow = TONES | {"agent": {"model": "rescorla_wagner", "alpha": 0.1}}
    agents = ["rescorla_wagner", "no_learning"]
    results = intertrial.compare([slow], agents, set={"n": 8}, out="out", **SEEDED)
    assert said(results) == (
        "The protocols ran with n = 8. "
        "In `tones`, `rescorla_wagner` ran with alpha = 0.1 (default 0.4)."
    )
    assert drawn(pictures(results)["contrast-1"]).get_ylim()[0] <= 0
    command, files, _ = repetition(results.record)
    Path("tones.yaml").write_text(files["tones.yaml"], "utf-8")
    assert cli(*shlex.split(command)[1:], "--jobs", 1)[0] == 0
    assert table_bytes("again") == table_bytes("out")


def test_the_grid_has_a_row_for_each_contrast_under_its_topic():
    topics = ["early", "late"]
    protocols = [TONES | {"name": f"p{n}", "topic": topics[n % 2]} for n in range(13)]
    ax = plots.verdicts(intertrial.compare(protocols, ["no_learning"], **SEEDED))
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        *["early", *(f"p{n}" for n in range(0, 13, 2))],
        *["late", *(f"p{n}" for n in range(1, 13, 2))],
    ]


def test_a_wide_grid_is_folded_for_the_terminal_and_loses_no_cell():
    cells = [f"c{n}" for n in range(40)]
    grid = Section("", ["contrast", *cells], [["row", *map(str.upper, cells)]], links=[[]])
    printed = text._section(grid)
    assert max(map(len, printed.splitlines())) <= 120
    assert re.findall(r"C\d+", printed) == list(map(str.upper, cells))
    assert printed.count("row") == printed.count("contrast") == 3


def test_a_swept_parameter_has_one_label_in_the_scores_and_the_grid():
    series = {"by": {"trials": 1}, "mean": list(range(8))}
    study = TONES | {"vars": {"T": "8 s", "n": 8}, "observed": {"series": [series]}}
    results = intertrial.compare(study, ["pearce"], over={"agent.alpha": [0.1, 0.25]}, **SEEDED)
    scores, grid = str(results).split("\n\n")[1:3]
    for label in ("pearce (alpha=0.1)", "pearce (alpha=0.25)"):
        assert label in scores and label in grid


def test_theories_in_figures_of_their_own_share_one_range_that_holds_0():
    groups = {"groups": {name: {} for name in "abcd"}, "subjects": 1}
    results = intertrial.sweep(TONES | groups, {"agent": ["pearce", "no_learning"]}, **SEEDED)
    apart = [p for name, p in pictures(results).items() if name.startswith("phases")]
    first, second = (drawn(picture).get_ylim() for picture in kinds_on_one_scale(apart))
    assert first == second
    assert first[0] <= 0 and first[1] >= results.trials.responses.max()


@pytest.fixture(scope="module")
def listeners():
    return intertrial.run(LISTENERS, **SEEDED)


def test_a_group_of_listeners_has_one_colour_whatever_the_task(listeners):
    def colour(ax):
        key = ax.get_legend()
        labels = [label.get_text() for label in key.texts]
        return key.legend_handles[labels.index("other")].get_color()

    on_both = [colour(plots.thresholds(listeners, task=task)) for task in ("T1", "T2")]
    assert on_both == [style.colour(2), style.colour(2)]


def test_the_table_of_thresholds_says_what_it_holds_and_has_its_test_at_the_left(listeners):
    store = store_of(listeners)
    table = next(s for s in view_of(store).sections(store) if s.title == "Thresholds")
    assert table.columns[:6] == ["group", "task", "pre (ms)", "post (ms)", "learned", "p"]
    assert "Geometric means" in table.lead[0] and "arithmetic" in table.lead[0]


def test_a_listeners_stores_are_drawn_only_if_its_trials_come_out_the_same(listeners):
    logged = intertrial.run(LISTENERS, subjects=1, log="states", **SEEDED).states
    assert first_listeners(store_of(listeners))["states"].value.equals(logged.value)
    listeners.save("out")
    page = intertrial.report("out").read_text("utf-8")
    assert re.findall(r'id="stores-(\d)"', page) == ["2", "3"]  # Controls do not practise.
    record = json.loads(Path("out/run.json").read_text("utf-8"))
    record["protocol"]["seed"] = 2
    Path("out/run.json").write_text(json.dumps(record), "utf-8")
    assert first_listeners(store_of("out")) is None


def test_a_legend_stays_inside_its_panel_where_no_layout_makes_room(listeners):
    figure, panels = pyplot.subplots(2, 2)
    key = plots.thresholds(listeners, panels[0, 0]).get_legend().get_window_extent()
    assert not any(key.overlaps(other.bbox) for other in figure.axes[1:])


def test_the_timeline_goes_on_in_rows_and_counts_the_phases_that_it_leaves_out():
    phases = [{"name": f"p{n}", "rest": "1 h"} for n in range(1, 24)]
    ax = draw_design(resolved({"agent": "td", "phases": phases}), style.detached_axes())
    texts = [each.get_text() for each in ax.texts]
    assert "21. p21" in texts and texts[-1] == "and 2 more, of 23 phases in all"


def test_the_paths_of_several_groups_are_drawn_as_each_phases_shares():
    forked = document("""
    agent: no_learning
    subjects: 2
    groups: {a: {}, b: {}}
    phases:
      - iti: 5 s
        trials:
          - count: 30
            steps:
              fork: {for: 1 s, to: {x: 0.5, y: 0.25, z: 0.25}}
              x: {for: 1 s, to: end}
              y: {for: 1 s, to: end}
              z: {for: 1 s, to: end}
    """)
    results = intertrial.run(forked, **SEEDED)
    ax = drawn(pictures(results)["paths-1"])
    paths = results.trials.query("group == 'b'").path
    shares = [(paths == label.get_text()).mean() for label in ax.get_yticklabels()]
    assert len(shares) == 3
    assert ax.containers[1][0].get_xdata().tolist() == pytest.approx(shares)
