"""The figure that results lead with, and the looks and scales of others, against the tables."""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest

import intertrial
from intertrial import plots
from intertrial.analysis.figures.style import detached_axes
from intertrial.analysis.report.lead import lead_of
from intertrial.kinds import view_of
from intertrial.results import store_of
from support import ROOT, document, refusal, write

SEEDED = {"seed": 1, "jobs": 1}
HUES = document("""
agent: {model: rescorla_wagner, alpha: 0.3}
subjects: 2
vars: {trained: green, T: 5 s}
dimensions: {hue: {width: 20}}
stimuli: {blue: {at: {hue: 500}}, green: {at: {hue: 520}}, yellow: {at: {hue: 550}}}
groups: {middle: {}, end: {vars: {trained: blue}}}
phases:
  - {name: training, iti: 60 s, trials: [{cues: [$trained], duration: $T, reward: 1, count: 12}]}
  - name: test
    probe: true
    iti: 60 s
    trials:
      - {cues: [yellow], duration: $T, count: 3}
      - {cues: [blue], duration: $T, count: 3}
      - {cues: [green], duration: $T, count: 3}
contrasts:
  peak: {phase: test, last: 2, more: {trial_type: green}, less: {trial_type: yellow}}
""")
RENEWAL = document("""
agent: {model: rescorla_wagner, alpha: 0.3}
subjects: 2
groups: {ABA: {vars: {place: home}}, ABB: {vars: {place: away}}}
phases:
  - name: training
    context: home
    iti: 60 s
    trials: [{cues: [A], duration: 5 s, reward: 1, count: 24}, {cues: [B], duration: 5 s}]
  - {name: extinction, context: away, iti: 60 s, trials: [{cues: [A], duration: 5 s, count: 4}]}
  - name: test
    probe: true
    context: $place
    iti: 60 s
    trials: [{name: test, cues: [A], duration: 5 s, count: 3}]
contrasts:
  renewal: {phase: test, more: {group: ABA}, less: {group: ABB}}
""")
DELAYS = document("""
subjects: 2
responses: [left, right]
counterbalance: [{small: left, large: right}, {small: right, large: left}]
vars:
  free:
    - count: 8
      steps:
        levers:
          for: 10 s
          when: {$small: {to: end, reward: 1}, $large: {to: end, reward: {size: 4, delay: $wait}}}
phases:
  - {name: soon, iti: 30 s, vars: {wait: 0 s}, trials: $free}
  - {name: late, iti: 30 s, vars: {wait: 20 s}, trials: $free}
  - {name: between, iti: 30 s, vars: {wait: 5 s}, trials: $free}
contrasts:
  discounting: {measure: choice, response: $large, more: {phase: soon}, less: {phase: late}}
""")
LEVERS = document("""
subjects: 2
responses: [left, right]
groups: {one: {vars: {a: 5 s, b: 20 s}}, two: {vars: {a: 20 s, b: 5 s}}}
phases:
  - {name: training, days: 2, schedules: {left: {vi: $a}, right: {vi: $b}}, until: {time: 3 min}}
contrasts:
  follows: {measure: share, response: right, first: 1, more: {group: two}, less: {group: one}}
""")


class Sided(intertrial.Agent):
    understands = frozenset({"actions", "sizes"})

    def response_rates(self, scene):
        return {"left": 1.5, "right": 0.5}


class Silent(intertrial.Agent):
    def rate(self, scene):
        return 0.0


@cache
def renewal():
    return intertrial.run(RENEWAL, **SEEDED)


def lead(results, kind):
    assert lead_of(store_of(results)).kind == kind
    ax = plots.lead(results, detached_axes())
    assert ax.figure.axes == [ax]
    return ax


def marked(ax):
    """The lines that have data, and not rules, bars or keys."""
    return [line for line in ax.lines if line.get_marker() != "None" and line.get_clip_on()]


def heights(lines):
    return [[*line.get_ydata()] for line in lines]


def compared(ax):
    return [line.get_ydata()[0] for line in ax.lines if line.get_gid() == "compared"]


def sides_of(results):
    return results.contrasts[["more", "less"]].iloc[0].tolist()


def test_a_gradient_has_the_contrasts_rows_for_each_group_at_each_point_of_a_sweep():
    results = intertrial.sweep(HUES, over={"T": ["5 s", "9 s"]}, **SEEDED)
    ax = lead(results, "gradient")
    late = results.trials.query("phase == 'test'").groupby(["T", "id", "trial_type"]).tail(2)
    means = late.groupby(["T", "group", "trial_type"], observed=True).elevation.mean()
    expected = [means[T, group].tolist() for T in ("5 s", "9 s") for group in ("middle", "end")]
    assert heights(marked(ax)) == [pytest.approx(each) for each in expected]
    assert [*marked(ax)[0].get_xdata()] == [500, 520, 550]
    assert (ax.get_xlabel(), ax.get_ylabel().split()[0]) == ("Hue", "Elevation")
    alone = plots.gradient(results, detached_axes(), where={"group": "end", "T": "9 s"})
    assert heights(marked(alone)) == [pytest.approx(expected[3])]


def test_a_gradient_needs_no_contrast_but_does_need_something_ordered():
    results = intertrial.run({k: v for k, v in HUES.items() if k != "contrasts"}, **SEEDED)
    means = results.trials.query("phase == 'test'").groupby(["group", "trial_type"]).elevation
    assert heights(marked(lead(results, "gradient")))[0] == pytest.approx(
        means.mean()["middle"].tolist()
    )
    assert "three trial types" in refusal(plots.gradient, renewal())


def test_discounting_goes_by_the_delay_and_by_a_counterbalanced_options_role():
    results = intertrial.run(DELAYS, agent=Sided, **SEEDED)
    ax, trials = lead(results, "gradient"), results.trials
    took_large = trials.choice == np.where(trials.subject == 1, "right", "left")
    shares = took_large.groupby(trials.phase).mean()[["soon", "between", "late"]]
    assert marked(ax)[0].get_xydata().T.tolist() == [[0, 5, 20], pytest.approx(shares.tolist())]
    assert (ax.get_xlabel(), ax.get_ylabel()[-6:]) == ("Delay to reward (s)", "$large")
    assert ax.get_ylim()[0] < 0 < 1 < ax.get_ylim()[1]


def test_curves_follow_the_tested_cue_through_its_phases_and_end_at_the_answer():
    ax, trials = lead(renewal(), "curves"), renewal().trials.query("group == 'ABA'")
    test, training, extinction, control = heights(marked(ax))[:4]
    assert test + control == pytest.approx(sides_of(renewal()))
    cue = trials.query("trial_type == 'A'").groupby(["phase", "trial"]).elevation.mean()
    assert training == pytest.approx(cue["training"].to_numpy().reshape(-1, 2).mean(axis=1))
    assert extinction == pytest.approx(cue["extinction"].tolist())
    assert ax.get_xlabel() == "Trials, in blocks of up to 2"


def test_habituation_is_drawn_in_its_contrasts_measure_whatever_the_protocol_is_called():
    text = (ROOT / "protocols/library/habituation.yaml").read_text("utf-8")
    protocol = document(text) | {"name": "matching", "agent": "rescorla_wagner"}
    results = intertrial.run(protocol, subjects=2, **SEEDED)
    assert compared(lead(results, "curves")) == pytest.approx(sides_of(results)[::-1])


@pytest.mark.parametrize("measure", ["responses", "elevation"])
def test_a_time_course_needs_no_bins_and_counts_the_picked_trials_alone(measure):
    windows = {"more": {"between": ["3 s", "5 s"]}, "less": {"between": ["0 s", "1 s"]}}
    asked = {"measure": measure, "group": "ABA", "phase": "training", "last": 6, **windows}
    results = intertrial.run(RENEWAL | {"contrasts": {"rise": asked}}, log="events", **SEEDED)
    ax, (more, less) = lead(results, "time course"), sides_of(results)
    assert compared(ax) == pytest.approx([more / 2, less])
    trials = results.trials.query("group == 'ABA' and phase == 'training'").groupby("id").tail(6)
    both = trials.merge(results.events.query("event == 'response'"), on="id")
    counts = np.histogram(both.time_s - both.onset_s, np.linspace(0, 5, 21))[0]
    baseline = trials.pre_responses.mean() / 5 if measure == "elevation" else 0
    assert heights(marked(ax)) == [pytest.approx(counts / 12 / 0.25 - baseline)]


def test_the_matching_line_has_the_sessions_and_the_response_that_are_compared():
    results = intertrial.run(LEVERS, agent=Sided, **SEEDED)
    first = results.sessions.query("day == 1 and group == 'one'").set_index(["response", "id"])
    ratios = first.responses["right"] / first.responses["left"]
    assert heights(marked(lead(results, "matching")))[0] == pytest.approx(ratios.tolist())


def test_rates_of_counterbalanced_responses_go_by_their_role():
    phase = document("schedules: {$large: {fr: 5}, $small: extinction}") | {
        "until": {"time": "3 min"}
    }
    protocol = {key: DELAYS[key] for key in ("subjects", "responses", "counterbalance")}
    results = intertrial.run(protocol | {"phases": [phase]}, agent=Sided, **SEEDED)
    rewards = results.summary.set_index("response").rewards_per_hour
    assert rewards.to_dict() == {"$small": 0, "$large": results.sessions.rewards.sum() * 10}


def test_thresholds_are_drawn_before_and_after():
    shutil.unpack_archive(ROOT / "tests/face/format_1/0.2.0/listened.tar.xz", "old", filter="data")
    assert lead(intertrial.open_results("old"), "thresholds").has_data()
    protocol = document("""
        agent: limited_memory
        subjects: 2
        tasks: {T: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}}
        groups: {trained: {vars: {days: 2}}, control: {vars: {days: 0}}}
        phases:
          - {name: before, days: 1, probe: true, blocks: [{task: T, count: 1}]}
          - {name: training, days: $days, blocks: [{task: T, count: 1}]}
          - {name: after, days: 1, probe: true, blocks: [{task: T, count: 1}]}
        contrasts: {learning: {phase: after, more: {group: control}, less: {group: trained}}}
    """)
    results = intertrial.run(protocol, **SEEDED)
    ax, means = lead(results, "thresholds"), results.blocks.groupby(["group", "phase"]).threshold
    expected = [means.mean()[group][["before", "after"]] for group in ("trained", "control")]
    assert heights(marked(ax)) == [pytest.approx(each.tolist()) for each in expected]
    assert [text.get_text() for text in ax.get_xticklabels()] == ["before", "after"]


def test_a_plain_test_leads_with_its_points_once_and_a_silent_theory_lies_at_the_foot():
    results = intertrial.run("blocking", agent=Silent, subjects=2, **SEEDED)
    for ax in (lead(results, "points"), plots.across_phases(results, detached_axes())):
        assert ax.get_ylim() == pytest.approx((-0.05, 1.05))
    store = store_of(results)
    names = [picture.name for picture in view_of(store).pictures(store, None)]
    assert names.index("contrast-1") == 0 == len(names) - len(set(names))


def test_a_measure_that_rows_do_not_hold_is_drawn_as_its_sides():
    asked = RENEWAL["contrasts"]["renewal"] | {"between": ["0 s", "2 s"]}
    results = intertrial.run(RENEWAL | {"contrasts": {"early": asked}}, **SEEDED)
    means = [np.mean(each) for each in heights(marked(lead(results, "points")))]
    assert means == pytest.approx(sides_of(results))


def test_an_import_of_scores_leads_with_their_curves_and_has_no_empty_figure():
    rows = [(rat, day, rat + 10 * day) for rat in (1, 2, 3) for day in (1, 2, 3)]
    write("fear.csv", pd.DataFrame(rows, columns=["rat", "day", "fear"]).to_csv(index=False))
    layout = {"subject": "rat", "session": "day", "score": "fear"}
    asked = {"grows": {"measure": "score", "more": {"day": 3}, "less": {"day": 1}}}
    lab_map = {"source": "trials", "duration": "30 s", "iti": "60 s", "layout": layout}
    results = intertrial.import_records("fear.csv", lab_map | {"contrasts": asked})
    ax, store = lead(results, "curves"), store_of(results)
    assert (heights(marked(ax)), sorted(compared(ax))) == ([[12, 22, 32]], [12, 32])
    for picture in view_of(store).pictures(store, None):
        assert picture.draw(ax=detached_axes()).dataLim.ymax >= 32, picture.name


def test_a_stored_run_of_an_earlier_release_has_a_lead_figure():
    shutil.unpack_archive(ROOT / "tests/face/format_1/0.2.0/contrasts.tar.xz", "old", filter="data")
    results = intertrial.open_results("old")
    ax = plots.lead(results, detached_axes())
    assert ax.get_ylim()[0] < 0 < max(sides_of(results)) < ax.get_ylim()[1]


def look(line):
    return line.get_color(), line.get_marker()


def test_a_group_keeps_its_look_when_drawn_alone():
    alone = plots.learning_curves(renewal(), detached_axes(), where={"group": "ABB"})
    points = marked(plots.contrast(renewal(), detached_axes()))
    in_lead = marked(lead(renewal(), "curves"))
    assert marked(alone)[-1].get_color() == points[1].get_color() == in_lead[-1].get_color()
    assert points[0].get_color() == in_lead[0].get_color() != points[1].get_color()


def test_a_trial_type_keeps_its_look_in_every_phase_and_figure():
    a, b = ({"cues": [cue], "duration": f"{n} s", "count": 2} for cue, n in (("A", 1), ("B", 40)))
    protocol = {
        "subjects": 2,
        "phases": [{"name": "one", "iti": "9 s", "trials": [a, b]}],
        "contrasts": {"longer": {"more": {"trial_type": "B"}, "less": {"trial_type": "A"}}},
    }
    protocol["phases"].append({"name": "two", "iti": "9 s", "trials": [b, a]})
    results = intertrial.run(protocol, agent=Silent, **SEEDED)
    first_a, first_b, then_b, then_a = map(
        look, marked(plots.across_phases(results, detached_axes()))
    )
    assert first_a == then_a != first_b == then_b
    assert [*map(look, marked(plots.contrast(results, detached_axes())))] == [first_b, first_a]


def test_a_bin_in_which_trials_spent_little_time_has_no_point():
    trial = {"duration": "60 s", "choice": {"left": 1, "right": 1}, "count": 60}
    protocol = {"responses": ["left", "right"], "subjects": 1, "measures": {"bins": "0.25 s"}}
    phases = [{"iti": "1 s", "trials": [trial]}]
    results = intertrial.run(protocol | {"phases": phases}, agent=Sided, **SEEDED)
    left = results.bins.query("response == 'left'")
    spent = np.array([(results.trials.duration_s - x).clip(0, 0.25).sum() for x in left.from_s])
    is_full = spent >= spent[0] / 10
    assert not is_full.all()
    assert heights(marked(plots.time_course(results, detached_axes())))[0] == [*left.rate[is_full]]
