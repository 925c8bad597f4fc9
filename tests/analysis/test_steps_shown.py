"""How steps, rounds and the keys of sessions are told, drawn and summed up."""

from collections import Counter
from functools import cache
from itertools import combinations, pairwise
from statistics import fmean

import pytest

import intertrial
from intertrial import plots
from intertrial.analysis.figures.labels import in_brief, trial_label
from intertrial.analysis.figures.style import detached_axes
from intertrial.analysis.report.diagrams import diagrams_of
from intertrial.analysis.report.html import drawn_figure
from intertrial.analysis.report.words import in_words
from intertrial.analysis.summaries import operant, rounds
from intertrial.loading import resolved
from support import document, refusal, simulate, times

LEVERS = """
    responses: [poke, small, large]
    subjects: 3
    phases:
      - name: delays
        period: 100 s
        lead_in: 7 s
        lead_out: 9 s
        available: poke
        order: random
        max_run: 3
        until: {trials: 30}
        trials:
          - name: free
            steps: &steps
              start: {cues: light, for: 3 s, to: end, when: {poke: {to: {levers: 0.9, start: 0.1}}}}
              levers:
                available: [small, large]
                for: 4 s
                when: {small: {to: end, reward: 0.5}, large: {to: end, reward: {delay: 20 s}}}
          - {name: same, steps: *steps}
"""
ROUND = """
    responses: [left, right]
    subjects: 2
    phases:
      - days: 2
        until: {time: 250 s}
        phases:
          - {name: rich, schedules: {left: {vi: 5 s}}, until: {time: 60 s}}
          - {name: lean, schedules: {left: {vi: 50 s}}, until: {time: 30 s}}
"""


class Steady(intertrial.Agent):
    understands = frozenset({"actions"})

    def response_rates(self, scene):
        return dict.fromkeys(scene.available, 0.3)


@cache
def levers():
    return simulate(LEVERS, agent=Steady)


def words(protocol):
    return "\n".join(item for items in in_words(resolved(protocol)).values() for item in items)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_the_methods_tell_each_step_and_each_key_of_the_session():
    assert words(document(LEVERS)).splitlines()[1:] == [
        "delays: The context is chamber. Unless a trial says otherwise, only poke is available."
        " The first trial comes after 7 s. A trial starts 100 s after the start of the last,"
        " or when it ends if that is later.",
        "Trial type free has 2 steps, and starts in the first.",
        "Step start shows light and lasts up to 3 s: poke leads to levers (90%) or start (10%);"
        " running out of time ends the trial.",
        "Step levers, in which only small and large are available, lasts up to 4 s: small earns a"
        " reward with probability 0.5 and ends the trial; large earns a reward 20 s later and ends"
        " the trial; running out of time ends the trial.",
        "Trial type same has the steps of free.",
        "Each trial's type is drawn afresh. No type comes more than 3 times in a row. It ends"
        " after 30 trials. The subject stays for 9 s after the last trial.",
    ]


@pytest.mark.parametrize(
    ("protocol", "phrase"),
    [
        ("two_step", "blocks of left, right, even, swapped right, swapped left and swapped even"),
        ("two_step", "20 trials after a moving average of trials that choose upper reaches 75%"),
        ("two_step", "a draw on each trial from trial 40 on, with probability 0.1"),
        ("probabilistic_reversal", "It ends 5 to 15 trials after"),
        ("odour_go_no_go", "lick starts it afresh"),
        ("odour_go_no_go", "no response from 5.499999 s before it to 4 s before it"),
        ("instrumental_transfer", "a reward at each of 4 random times"),
        ("instrumental_transfer", "exactly 4 rewards from then until the next offset of a cue"),
        ("five_choice", "hole2 has the steps of hole1, except as follows.\nStep light shows l2"),
    ],
)
def test_the_methods_tell_rounds_criteria_and_rules(protocol, phrase):
    assert phrase in words(protocol)


def test_the_design_figure_gives_no_estimate_as_a_fact():
    design = resolved(document(LEVERS)).designs[0]
    assert trial_label(design.phases[0].trials[0]) == "free: 2 steps"
    assert in_brief(design, 0)[0].startswith("30 trials, one every 100 s, drawn at random")


def test_the_diagram_labels_each_arrow_with_its_response_chance_and_reward():
    ax = plots.steps(document(LEVERS), detached_axes())
    arrows = ["poke (90%)", "poke (10%)", "time up", "small: 50% reward\nlarge: reward after 20 s"]
    assert {*arrows, "shows light", "up to 4 s", "available: small, large"} <= set(texts(ax))


@pytest.mark.parametrize("protocol", ["five_choice", "two_step", "odour_go_no_go"])
def test_types_and_phases_that_branch_alike_share_one_diagram_in_which_no_text_overlaps(protocol):
    (picture,) = diagrams_of(resolved(protocol))
    with drawn_figure(picture) as figure:
        figure.draw_without_rendering()
        boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_diagram_of_100_steps_says_how_many_it_leaves_out():
    steps = {f"s{n}": {"for": "1 s", "when": {"any": f"s{n * 7 % 100}"}} for n in range(100)}
    ax = plots.steps({"phases": [{"iti": "1 s", "trials": [{"steps": steps}]}]}, detached_axes())
    drawn = len(set(texts(ax)) & set(steps))
    assert f"Only the first {drawn} of 100 steps" in ax.get_title("left")
    assert f"{100 - drawn} more, not drawn" in texts(ax)


def test_a_diagram_is_picked_by_name_and_follows_the_vars():
    assert "shows l3" in texts(plots.steps("five_choice", detached_axes(), trial_type="hole3"))
    ax = plots.steps("probabilistic_reversal", detached_axes(), phase="right_good", set={"low": 0})
    assert "left: no reward\nright: 80% reward" in texts(ax)
    assert "mean `hole1`" in refusal(plots.steps, "five_choice", trial_type="hol1")
    assert "no trial of this protocol has `steps`" in refusal(plots.steps, "blocking")


def test_the_names_of_steps_stay_text(tmp_path):
    steps = {"$\\bad{$": {"for": "1 s", "when": {"any": "<b"}}, "<b": {"for": "1 s"}}
    protocol = {"phases": [{"iti": "1 s", "trials": [{"steps": steps, "count": 3}]}]}
    intertrial.run(protocol, agent="no_learning", seed=1, log="events", out=tmp_path / "run")
    page = intertrial.report(tmp_path / "run").read_text()
    assert "Step &lt;b lasts 1 s" in page
    assert 'id="steps-1"' in page


def test_the_timeline_has_each_step_and_the_times_that_a_lever_is_out():
    ax = plots.timeline(document(LEVERS), detached_axes(), agent=Steady, seed=1, trials=30)
    labels = [label.get_text() for label in ax.get_yticklabels()]
    bars = {}
    for collection in ax.collections:
        edges = [path.get_extents() for path in collection.get_paths()]
        bars[labels[round(edges[0].y0 + 0.3)]] = [x for edge in edges for x in edge.intervalx]
    first = levers().events.query("subject == 1")
    scale = 0.86 / first.time_s[first.event == "trial_end"].max()
    moves = pairwise(first[first.event.isin(["step", "trial_end"])].itertuples())
    out = [e.time_s * scale for move in moves if move[0].name == "levers" for e in move]
    assert bars["step levers"] == pytest.approx(out)
    assert bars["small available"] == pytest.approx(out)
    assert bars["poke available"][1:-1] == pytest.approx(out[: len(bars["poke available"]) - 2])


def test_a_paths_share_is_the_mean_over_subjects_of_their_own():
    results = simulate(LEVERS.replace("large: {to: end, reward: {delay: 20 s}}", ""), agent=Steady)
    table = results.summary.set_index(["trial_type", "path"]).share
    for (trial_type, path), share in table.items():
        subjects = results.trials[results.trials.trial_type == trial_type].groupby("subject").path
        assert share == pytest.approx(fmean(Counter(p)[path] / len(p) for _, p in subjects))
    assert table.groupby("trial_type").sum().tolist() == pytest.approx([1, 1])


def test_a_counterbalanced_option_is_summed_up_by_its_var_and_not_its_side():
    class Leftward(Steady):
        def response_rates(self, scene):
            return {"left": 9, "right": 1}

    text = """
        responses: [left, right]
        subjects: 3
        counterbalance: [{rich: left, lean: right}, {rich: right, lean: left}]
        phases: [{iti: 1 s, trials: [{duration: 9 s, count: 20, choice: {$rich: 1, $lean: 0}}]}]
    """
    results = simulate(text, agent=Leftward)
    paid = results.trials.rewards.mean()
    assert results.summary[["choice.$rich", "choice.$lean"]].iloc[0].tolist() == pytest.approx(
        [paid, 1 - paid]
    )
    legend = plots.across_phases(results, detached_axes(), measure="choice").get_legend()
    assert texts(legend) == [r"\$lean", r"\$rich"]


def test_the_endless_paths_of_a_loop_are_pooled():
    results = simulate("""
        phases:
          - iti: 1 s
            until: {trials: 300}
            trials: [{steps: {a: {for: 1 s}, b: {for: 1 s, to: {a: 0.9, end: 0.1}}}}]
    """)
    row = next(line for line in str(results).splitlines() if "other paths" in line)
    rare = results.trials.path.value_counts()[8:].sum() / 300
    assert float(row.split("|")[3]) == pytest.approx(rare, abs=0.001)


@pytest.mark.parametrize(("when", "scored"), [("", True), (", when: {any: wait}", False)])
def test_acquisition_is_scored_only_where_responses_do_not_steer_the_trial(when, scored):
    steps = f"{{wait: {{for: 1 s{when}}}, cue: {{cues: A, for: 5 s, reward: 1}}}}"
    results = simulate(f"phases: [{{iti: 30 s, trials: [{{count: 30, steps: {steps}}}]}}]")
    assert results.subjects.acquired.notna().all() == scored
    assert ("pre_responses" in str(results)) == scored
    assert "Paths through the steps" in str(results)


def test_stop_at_is_refused_where_acquisition_is_not_scored():
    trials = "[{steps: {wait: {when: {any: end}}}}]"
    text = f"phases: [{{iti: 1 s, trials: {trials}, until: {{trials: 9}}, stop_at: acquisition}}]"
    assert "Use `until.criterion`" in refusal(simulate, text)


def test_the_blocks_of_a_round_are_not_taken_for_sessions():
    results = simulate(ROUND, agent=Steady)
    assert results.summary.sessions.tolist() == [2] * 4
    last_day = results.sessions.query("phase == 'rich' and response == 'left' and day == 2")
    rate = operant.rates(results.sessions, []).last_rate[0]
    assert rate == pytest.approx(last_day.responses.sum() / last_day.duration_s.sum())
    # 250 s hold 60, 30, 60, 30, 60 and 10 s.
    blocks = rounds.blocks(results.sessions, results.trials, [])
    assert blocks.blocks.tolist() == [3, 3]
    assert blocks.duration_s.tolist() == pytest.approx([60, 70 / 3])
    ax = plots.session_rates(results, detached_axes())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "1", "2"]


def test_the_course_of_a_round_starts_afresh_with_each_block():
    results = simulate("""
        phases:
          - until: {trials: 12}
            phases:
              - {iti: 1 s, trials: [{duration: 1 s, name: A, reward: 1}, {duration: 1 s, name: A}]}
    """)
    ax = plots.across_phases(results, detached_axes(), measure="rewards")
    assert len(times(results, "reward")) == 6
    assert [y for line in ax.lines for y in line.get_ydata()] == [1, 0]
