import html
import math
import re
import shlex

import pytest
from scipy import stats

import intertrial
from intertrial.analysis.power import separation
from support import document, refusal, table_bytes, write


class Breaks(intertrial.Agent):
    def rate(self, scene):
        return 1 / len(scene.cues)


def test_each_cell_has_a_verdict_and_no_theory_loses_the_rest():
    agents = ["rescorla_wagner", Breaks, "limited_memory", "no_learning"]
    results = intertrial.compare(
        ["blocking", "backward_blocking"], agents, subjects=4, seed=1, out="out"
    )
    rows = results.contrasts
    refused = "not_applicable"
    assert rows.verdict.tolist() == [
        "shown",
        "failed",
        refused,
        "silent",
        "absent",
        "failed",
        refused,
        "silent",
    ]
    assert ("ZeroDivisionError" in rows.reason[1], "listening model" in rows.reason[2]) == (
        True,
        True,
    )
    page = intertrial.report(results).read_text("utf-8")
    assert "each count is its expectation" in page and "what is expected of a subject" in page
    links = re.findall(r'<a href="#(.*?)">(\w+)</a>', page)
    assert [text for _, text in links] == ["shown", "absent", "silent", "silent"]
    assert all(f'<figure id="{target}"' in page for target, _ in links)


class Threshold(intertrial.Agent):
    """Responds to any cue that was rewarded, and to A too in the top quarter of its range."""

    level = intertrial.parameter(0.9, low=0, high=1)

    rewarded = ()

    def reward(self, scene):
        self.rewarded = scene.cues

    def rate(self, scene):
        preferred = {*self.rewarded, "A"} if self.level > 0.75 else set(self.rewarded)
        return 9.0 * len(preferred.intersection(scene.cues))


ONE_CUE = """
subjects: 3
phases: [{iti: 9 s, trials: [{cues: [A], duration: 9 s, count: 9}, {cues: [B], duration: 9 s}]}]
contrasts: {prefers: {more: {trial_type: A}, less: {trial_type: B}}}
"""


def test_draws_give_the_share_of_the_parameters_that_show_the_effect():
    results = intertrial.compare(
        document(ONE_CUE), [Threshold, "no_learning"], draws=60, seed=1, jobs=1
    )
    share = results.contrasts.share_shown
    levels = results.draws.parameters.dropna().str.removeprefix("agent.level=").astype(float)
    assert (share[0], math.isnan(share[1])) == ((levels > 0.75).mean(), True)
    assert stats.kstest(levels, "uniform").pvalue > 0.001


@pytest.mark.parametrize(
    "words",
    [
        "compare blocking --agent ret --agent kalman --draws 1 --subjects 2"
        " --set agent.drift=0.1 --set T=5s",
        "power blocking --sizes 2 --replications 10 --agent ret --agent no_learning --over T=2s,4s",
    ],
)
@pytest.mark.slow
def test_the_reports_command_repeats_it_on_workers_and_resuming_keeps_the_seed(
    cli, monkeypatch, words
):
    assert cli(*words.split(), "--out", "out", "--jobs", 1)[0] == 0
    assert cli(*words.split(), "--out", "out", "--resume")[0] == 0
    page = html.unescape(intertrial.report("out").read_text("utf-8"))
    monkeypatch.chdir("out")
    assert cli(*shlex.split(re.search("<pre>intertrial (.*)</pre>", page)[1]), "--jobs", 2)[0] == 0
    assert table_bytes("again") == table_bytes(".")


@pytest.mark.parametrize(
    ("function", "options", "says"),
    [
        (intertrial.compare, {"set": {"agent.alfa": 1}}, "Did you mean `alpha`?"),
        (intertrial.compare, {"set": {"t": "1 s"}}, "no protocol here has the var"),
        (intertrial.compare, {"draws": 10**6}, "give 0 to 1,000"),
        (intertrial.power, {"sizes": "1,6"}, "each 2 or more"),
        (intertrial.power, {"over": {"agent": ["ret"]}}, "with `agent` instead"),
    ],
)
def test_a_bad_request_is_refused(function, options, says):
    assert says in refusal(function, "blocking", agent="rescorla_wagner", **options)


@pytest.mark.parametrize("function", [intertrial.compare, intertrial.power])
def test_a_protocol_with_no_question_is_refused(function):
    path = write("p.yaml", ONE_CUE.partition("contrasts")[0])
    assert "p.yaml, line 1: this protocol asks no question" in refusal(function, path, agent="ret")


@pytest.mark.slow
def test_power_matches_the_noncentral_t():
    protocol = document("""
        agent: "no_learning"
        groups: {fast: {agent: {base_rate: 11}}, slow: {agent: {base_rate: 10}}}
        phases: [{iti: 1 s, trials: [{cues: [A], duration: 10 s}]}]
        contrasts:
          faster: {measure: responses, within: 0%, more: {group: fast}, less: {group: slow}}
    """)
    results = intertrial.power(protocol, [8, 16], replications=150, seed=1, jobs=1)
    for row, experiments in zip(results.power.itertuples(), (300, 150), strict=True):
        df, shift = 2 * row.subjects - 2, 10 / math.sqrt((110 + 100) / row.subjects)
        expected = stats.nct.sf(stats.t.ppf(0.975, df), df, shift)
        assert stats.binomtest(round(row.power * experiments), experiments, expected).pvalue > 0.001
        assert row.low < row.power < row.high
    varied = protocol | {
        "groups": {
            n: {"agent": {"base_rate": {"normal": [r, 2]}}} for n, r in (("fast", 11), ("slow", 10))
        }
    }
    results = intertrial.power(varied, [16], replications=30, seed=1, jobs=1)
    assert results.power.power[0] < 0.5


TWO_RATES = """
    agent: rescorla_wagner
    groups: {a: {vars: {p: 1}%s}, b: {vars: {p: 0}}}
    phases:
      - {iti: 9 s, context: none, trials: [{cues: [A], duration: 90 s, reward: $p, count: 4}]}
    contrasts: {c: {%s more: {group: a}, less: {group: b}}}
"""
DRAWN = "{lognormal: [2, 0.1]}"


@pytest.mark.parametrize(
    ("only_a", "sides", "settings", "says"),
    [
        ("", "", {}, "Give `--like` a fit to real subjects, or draw a parameter"),
        (f", agent: {{gain: {DRAWN}}}", "", {}, "No size is advised"),
        ("", "", {"agent.gain": "{normal: [2, 0]}"}, "No size is advised"),
        ("", "measure: value, cue: A,", {"agent.gain": DRAWN}, "gives the same number"),
        ("", "", {"agent.gain": DRAWN}, "The smallest size here that reaches 80% is 4"),
        ("", "day: 3,", {}, "has no verdict, as the side `a` picks no rows"),
    ],
)
def test_a_size_is_advised_only_from_subjects_who_differ(only_a, sides, settings, says):
    protocol = document(TWO_RATES % (only_a, sides))
    results = intertrial.power(protocol, [4], replications=10, set=settings, seed=1, jobs=1)
    words = " ".join(str(results).split())
    assert (says in words, "subjects a group" in words) == (True, "smallest" in says)
    assert results.power.power.isna()[0] == ("no verdict" in says)


def test_a_contrast_that_one_theory_cannot_answer_does_not_tell_theories_apart():
    protocol = document(TWO_RATES % ("", "measure: value, cue: A,"))
    agents = ["rescorla_wagner", "no_learning"]
    results = intertrial.power(protocol, [2], agents, replications=10, seed=1, jobs=1, out="out")
    assert results.designs.separation.isna().all()
    assert "keeps no" in results.power.reason[1]
    assert "No contrast has a verdict under every" in intertrial.report(results).read_text("utf-8")


@pytest.mark.parametrize(
    ("first", "second", "chance"),
    [("ssss", "aaaa", 1), ("ssss", "ssss", 0.5), ("ssaa" * 5, "aaaa" * 5, 0.75)],
)
def test_separation_is_the_chance_of_picking_the_true_theory(first, second, chance):
    assert separation([[(verdict,) for verdict in own] for own in (first, second)]) == chance


def test_the_design_that_tells_theories_apart_is_named():
    protocol = document("""
        vars: {n: 0, test: [{cues: [B], duration: 90 s, count: 3}]}
        phases:
          - {iti: 9 s, context: none, trials: [{cues: [A, B], duration: 9 s, reward: 1, count: 10}]}
          - {name: before, iti: 9 s, context: none, probe: true, trials: $test}
          - {iti: 9 s, context: none, trials: [{cues: [A], duration: 9 s, reward: 1, count: $n}]}
          - {name: after, iti: 9 s, context: none, probe: true, trials: $test}
        contrasts: {backward: {more: {phase: before}, less: {phase: after}}}
    """)
    agents, over = ["kalman", "rescorla_wagner"], {"n": [0, 20]}
    results = intertrial.power(protocol, [4], agents, over=over, replications=20, seed=1, jobs=1)
    useless, telling = results.designs.separation
    assert (abs(useless - 0.5) < 0.1, telling > 0.9) == (True, True)
    assert "The best design is n=20.\nNo size is advised" in str(results)


def test_the_grid_puts_each_verdict_in_its_cell():
    from intertrial import plots

    protocols, agents = ["blocking", "backward_blocking"], ["rescorla_wagner", "no_learning"]
    ax = plots.verdicts(intertrial.compare(protocols, agents, subjects=4, seed=1))
    shown, _, absent, silent = (marks.get_offsets().tolist() for marks in ax.collections[1:])
    assert (shown, absent, silent) == ([[0.5, 0.5]], [[0.5, 1.5]], [[1.5, 0.5], [1.5, 1.5]])
    assert [label.get_text() for label in ax.get_xticklabels()] == agents
