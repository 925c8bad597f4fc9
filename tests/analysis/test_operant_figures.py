"""The output of runs on schedules and of choices, against their own tables."""

from functools import cache

import numpy as np
import pytest

import intertrial
from intertrial import plots
from intertrial.analysis.figures.labels import in_brief, trial_label
from intertrial.analysis.figures.style import detached_axes
from support import document, refusal, simulate, write

CONCURRENT = """
    responses: [left, right]
    subjects: 2
    groups:
      one: {vars: {a: 5 s, b: 20 s}}
      two: {vars: {a: 20 s, b: 5 s}}
    phases:
      - name: training
        days: 2
        schedules: {left: {vi: $a}, right: {vi: $b}}
        until: {time: 10 min}
"""
BANDIT = """
    responses: [left, right]
    subjects: 3
    phases:
      - {iti: 1 s, trials: [{duration: 5 s, choice: {left: 0.8, right: {size: 2}}, count: 20}]}
"""


class Sided(intertrial.Agent):
    understands = frozenset({"actions"})

    def response_rates(self, scene):
        return {"left": 1.5, "right": 0.5}


@cache
def concurrent():
    return simulate(CONCURRENT, agent=Sided)


def test_the_summary_of_a_run_on_schedules_has_each_responses_rate():
    summary = concurrent().summary
    assert summary.rate.tolist() == pytest.approx([1.5, 0.5] * 2, rel=0.1)
    assert "Mean rates" in str(concurrent())


def test_session_rates_draws_the_mean_of_each_session():
    ax = plots.session_rates(concurrent(), detached_axes(), where={"group": "one"})
    sessions = concurrent().sessions.query("group == 'one'")
    expected = sessions.groupby(["response", "day"]).responses.mean() / 600
    drawn = [y for line in ax.lines if line.get_clip_on() for y in line.get_ydata()]
    assert drawn == pytest.approx(expected.tolist())
    assert [text.get_text() for text in ax.get_xticklabels()] == ["1", "2"]


def test_a_cumulative_record_ends_at_the_count_and_marks_each_reward():
    ax = plots.cumulative_record(concurrent(), detached_axes(), where={"group": "two"})
    last = concurrent().sessions.query("group == 'two' and subject == 1 and day == 2")
    left, right, marks, _ = ax.lines
    assert [left.get_ydata()[-1], right.get_ydata()[-1]] == last.responses.tolist()
    assert len(marks.get_xdata()) == last.rewards.sum()


def test_a_cumulative_record_by_time_asks_for_the_events():
    assert "events" in refusal(plots.cumulative_record, simulate(CONCURRENT, log=""))


def test_a_subject_that_ignores_its_rewards_has_no_slope_and_keeps_its_bias():
    ax = plots.matching(concurrent(), detached_axes())
    x, y = np.log10(ax.lines[2].get_data())
    slope = (y[1] - y[0]) / (x[1] - x[0])
    assert slope == pytest.approx(0, abs=0.06)
    assert 10 ** y.mean() == pytest.approx(3, rel=0.1)
    assert ax.get_legend().texts[2].get_text() == f"slope {slope:.2f}"


def test_ratios_get_no_matching_slope_since_their_rewards_follow_the_responses():
    ratios = CONCURRENT.replace("vi:", "fr:").replace("5 s", "5")
    assert "Matching" in str(concurrent())
    assert "Matching" not in str(simulate(ratios.replace("20 s", "20"), agent=Sided, log=""))


def test_choices_are_shares_of_those_made():
    results = simulate(BANDIT, log="", set={"agent.base_rate": 0.1})
    trials, row = results.trials, results.summary.iloc[0]
    made = trials[trials.choice.notna()]
    assert row["choice.left"] == pytest.approx(
        (made.choice == "left").groupby(made.subject).mean().mean()
    )
    assert row.no_choice == pytest.approx(1 - len(made) / 60)
    assert 0 < row.no_choice < 1


def test_each_of_several_responses_has_its_column_and_its_curve():
    results = simulate(
        """
        responses: [left, right]
        subjects: 1
        phases: [{iti: 1 s, trials: [{cues: [A], duration: 9 s, count: 3}]}]
        """,
        agent=Sided,
    )
    ax = plots.across_phases(results, detached_axes())
    drawn = [y for line in ax.lines if line.get_clip_on() for y in line.get_ydata()]
    assert drawn == [*results.trials["responses.left"], *results.trials["responses.right"]]
    assert "responses.right" in str(results)


def test_the_timeline_names_schedules_outcomes_sizes_choices_and_new_values():
    protocol = document("""
        responses: [left, right]
        outcomes: {pellet: {value: 1}, shock: {value: -1}}
        phases:
          - schedules: {left: {vr: 10, outcome: shock, delay: 2 s}, right: extinction}
            revalue: {pellet: 0}
            until: {time: 1 min}
          - {iti: 1 s, trials: [{duration: 5 s, choice: {left: 0.8, right: {size: 2}}}]}
    """)
    design = intertrial.load(protocol)._resolved.designs[0]
    assert in_brief(design, 0)[1:] == [
        "pellet is now worth 0",
        "left: VR 10 for shock delayed 2 s",
        "right: extinction",
    ]
    assert (
        trial_label(design.phases[1].trials[0]) == "left (80% reward) or right (reward of size 2)"
    )


def test_records_with_sessions_alone_are_printed_and_reported():
    write("a.csv", "t,c\n1,1\n2,3\n4,2\n5,1\n10,1\n")
    responses = {"left": {"on": 1}, "right": {"on": 2}}
    lab_map = {"source": "table", "unit": "s", "layout": {"times": "t", "codes": "c"}}
    results = intertrial.import_records(
        "a.csv", lab_map | {"responses": responses, "rewards": [3]}, out="a"
    )
    assert results.summary.rate.tolist() == pytest.approx([0.3, 0.1])
    page = intertrial.report(results).read_text("utf-8")
    assert "Rates by session" in page
    assert "Cumulative records" in page
