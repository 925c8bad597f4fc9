import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import intertrial
from intertrial.analysis.contrasts.verdicts import evaluate
from support import document, refusal, simulate, times, write

TWO_GROUPS = """
agent: {model: "no_learning", base_rate: 1}
subjects: 8
groups: {a: {}, b: {agent: {base_rate: 0.7}}, partner: {yoked_to: a}}
phases:
  - {name: early, days: 2, iti: 20 s, trials: [{cues: [A], duration: 10 s, reward: 1, count: 6}]}
  - name: late
    iti: 20 s
    trials: [{cues: [A], duration: 10 s, count: 4}, {cues: [B], duration: 10 s}]
contrasts:
  asked: %s
"""


def asked(contrast, **options):
    results = simulate(TWO_GROUPS % contrast, **options)
    return results.contrasts.iloc[0], results


def by_subject(results, query, column="responses"):
    return results.trials.query(query).groupby("subject")[column].mean()


def test_two_groups_get_welchs_test_on_each_subjects_mean():
    row, results = asked("{phase: early, measure: responses, more: {group: a}, less: {group: b}}")
    a, b = (by_subject(results, f"phase == 'early' and group == '{g}'") for g in "ab")
    test = stats.ttest_ind(a, b, equal_var=False)
    d = (a.mean() - b.mean()) / math.sqrt((a.var() + b.var()) / 2)
    assert row[["more", "less", "low", "high", "effect_size", "p"]].tolist() == pytest.approx(
        [a.mean(), b.mean(), *test.confidence_interval(), d, test.pvalue]
    )
    assert (row.n_more, row.n_less, row.verdict) == (8, 8, "shown")
    question, answer = str(results).partition("\nAnswer\n")[2].splitlines()[:2]
    assert question == "Is responding in the early phase higher for a than for b?"
    assert answer.startswith("asked: shown. Responding in the early phase is higher for a (")


@pytest.mark.parametrize(
    ("contrast", "more", "less"),
    [
        ("{group: a, more: {day: 1}, less: {day: 2}}", "day == 1", "day == 2"),
        ("{group: a, more: {first: 3}, less: {last: 2}}", "trial <= 3", "trial >= 16"),
        (
            "{group: a, phase: late, more: {trial_type: A, last: 1}, less: {trial_type: B}}",
            "trial == 16",
            "trial == 17",
        ),
        ("{more: {group: a}, less: {group: partner}}", "trial > 0", "group == 'partner'"),
    ],
)
def test_the_same_or_yoked_subjects_are_paired(contrast, more, less):
    row, results = asked(contrast)
    sides = [q if "group" in q else f"group == 'a' and {q}" for q in (more, less)]
    test = stats.ttest_rel(*(by_subject(results, query, "elevation") for query in sides))
    assert [row.low, row.high, row.p] == pytest.approx([*test.confidence_interval(), test.pvalue])


def test_between_responded_and_the_suppression_ratio_agree_with_the_events():
    sides = "more: {between: [2 s, 3 s], measure: responded}, less: {measure: suppression_ratio}"
    _, results = asked(f"{{group: a, {sides}}}", subjects=1)
    trials, events = (table.query("group == 'a'") for table in (results.trials, results.events))
    responses = events.time_s[events.event == "response"]
    responded = [responses.between(t + 2, t + 3, inclusive="right").any() for t in trials.onset_s]
    ratio = trials.responses / (trials.responses + trials.pre_responses)
    assert results.sides.value.tolist() == pytest.approx([np.mean(responded), ratio.mean()])


def test_a_state_needs_no_log_and_a_cue_never_learned_about_is_worth_nothing():
    text = """
        subjects: 2
        phases:
          - {iti: 9 s, context: none, trials: [{cues: [A], duration: 9 s, reward: 1, count: 3}]}
          - {iti: 9 s, context: none, probe: true, trials: [{cues: [B], duration: 9 s}]}
        contrasts: {learned: {measure: value, last: 1, more: {cue: A}, less: {cue: B}}}
    """
    rate = {"agent.alpha": 0.2, "agent.beta": 1}
    row = simulate(text, agent="rescorla_wagner", set=rate, log=()).contrasts.iloc[0]
    assert (row.more, row.less, row.verdict) == (pytest.approx(1 - 0.8**3), 0, "shown")


def test_counterbalanced_vars_pick_each_subjects_own_cue():
    text = """
        subjects: 4
        counterbalance: [{P: tone, M: light}, {P: light, M: tone}]
        phases:
          - iti: 60 s
            until: {trials: 60}
            trials: [{cues: [$P], duration: 10 s, reward: 1}, {cues: [$M], duration: 10 s}]
        contrasts: {told_apart: {last: 5, more: {trial_type: $P}, less: {trial_type: $M}}}
    """
    rate = {"agent.alpha": 0.2, "agent.beta": 1, "agent.beta_off": 1}
    results = simulate(text, agent="rescorla_wagner", set=rate, log=())
    assert results.contrasts.difference[0] == pytest.approx(20, abs=3)
    assert "higher for P (tone or light) trials" in str(results)


def verdicts(contrast, more, less):
    (design, *_) = intertrial.load(document(TWO_GROUPS % contrast))._resolved.designs
    own, masters = design.contrasts["asked"], {"a": "a", "b": "b", "partner": "a"}
    (one, first), (other, second) = own.sides.items()
    return [
        evaluate(
            own,
            0,
            {
                label: {(side.group[0], n): value for n, value in enumerate(values)}
                for label, side, values in ((one, first, high), (other, second, low))
            },
            masters,
        )
        for high, low in zip(more, less, strict=True)
    ]


@pytest.mark.parametrize("other", ["b", "partner"])
@pytest.mark.parametrize("censored", [False, True])
def test_with_no_effect_under_5_percent_are_shown_and_intervals_cover(other, censored):
    generator = np.random.default_rng(1)
    draws = generator.gamma(4, size=(2, 600, 12))
    draws[censored & (draws > 5)] = math.inf
    found = verdicts(f"{{within: 0%, more: {{group: a}}, less: {{group: {other}}}}}", *draws)
    assert np.mean([own.verdict == "shown" for own in found]) <= 0.05
    covered = sum(own.low <= 0 <= own.high for own in found)
    # Ranks give an interval that is too wide where both of a pair never got there.
    assert stats.binomtest(covered, 600, 0.95, "less" if censored else "two-sided").pvalue > 0.001


def test_simulated_subjects_that_do_not_differ_are_seldom_shown_to():
    contrast = "{measure: responses, within: 0%, first: 2, more: {group: a}, less: {group: b}}"
    text = (TWO_GROUPS % contrast).replace("0.7", "1").replace(", partner: {yoked_to: a}", "")
    assert (
        intertrial.power(document(text), [4], replications=150, seed=1, jobs=1).power.power[0]
        <= 0.05
    )


TIGHT = np.array([-0.01, 0, 0.01] * 3)
NEVER = np.full(9, math.inf)


@pytest.mark.parametrize(
    ("form", "more", "less", "verdict"),
    [
        ("more: {group: a}, less: {group: b}", 12 + TIGHT, 10 + TIGHT, "shown"),
        ("more: {group: a}, less: {group: b}", 10 + TIGHT, 12 + TIGHT, "reversed"),
        ("more: {group: a}, less: {group: b}", 10.5 + TIGHT, 10 + TIGHT, "absent"),
        ("within: 0.4, more: {group: a}, less: {group: b}", 10.5 + TIGHT, 10 + TIGHT, "shown"),
        ("more: {group: a}, less: {group: b}", 0 * TIGHT, 0 * TIGHT, "silent"),
        ("more: {group: a}, less: {group: b}", NEVER, 10 + TIGHT, "shown"),
        ("more: {group: a}, less: {group: b}", NEVER, NEVER, "silent"),
        ("more: {group: a}, less: {group: b}", [12], [10], ""),
        ("within: 20%, same: [{group: a}, {group: b}]", 11 + TIGHT, 10 + TIGHT, "shown"),
        ("within: 20%, same: [{group: a}, {group: b}]", 14 + TIGHT, 10 + TIGHT, "reversed"),
        ("within: 20%, same: [{group: a}, {group: b}]", 10 + 900 * TIGHT, 10 + TIGHT, "absent"),
        ("within: 20%, same: [{group: a}, {group: b}]", NEVER, 10 + TIGHT, "reversed"),
    ],
)
def test_the_verdict_follows_the_manuals_rule(form, more, less, verdict):
    assert verdicts(f"{{{form}}}", [more], [less])[0].verdict == verdict


def test_censored_subjects_rank_last_and_the_sides_are_medians():
    results = intertrial.run("context_rewards", agent="ret", subjects=6, seed=1)
    row, own = results.contrasts.iloc[0], results.subjects.query("group == 'N0'")
    assert (row.more, row.less, row.verdict) == (
        math.inf,
        own.rewards_to_acquisition.median(),
        "shown",
    )


@pytest.mark.parametrize(
    ("contrast", "says"),
    [
        ("{more: {group: c}, less: {group: b}}", "no group `c`"),
        ("{phase: erly, more: {group: a}, less: {group: b}}", "Did you mean `early`?"),
        ("{more: {trial_type: A}, less: {trial_type: C}}", "no trial type `C`"),
        ("{measure: responces, more: {group: a}, less: {group: b}}", "Did you mean `responses`?"),
        ("{measure: valeu, cue: A, more: {group: a}, less: {group: b}}", "Did you mean `value`?"),
        ("{measure: acquired, day: 1, more: {group: a}, less: {group: b}}", "`day` cannot pick"),
        ("{more: {}, less: {group: b}}", "share some subjects"),
        ("{more: {day: 1}, less: {day: 1}}", "the same rows"),
        ("{more: {between: [3 s, 2 s]}, less: {}}", "earlier time first"),
        ("{more: {group: a}}", "needs `more` and `less`"),
    ],
)
def test_a_bad_contrast_is_refused_with_its_line_before_anything_runs(contrast, says):
    message = refusal(intertrial.run, write("p.yaml", TWO_GROUPS % contrast), out="out")
    assert says in message
    assert ("p.yaml, line 10" in message, Path("out").exists()) == (True, False)


def test_one_that_picks_no_rows_says_so():
    row, results = asked("{phase: early, more: {trial_type: A}, less: {trial_type: B}}")
    assert (row.n_less, row.isna().verdict) == (0, True)
    assert "`B trials` picks no rows" in " ".join(str(results).split())


def test_a_sweep_answers_at_each_point_and_a_var_named_p_keeps_its_column():
    over = {"p": [1, 0.5], "agent": ["pearce_kaye_hall", "no_learning"]}
    results = intertrial.sweep("autoshaping", over, subjects=3, seed=1)
    rows = results.contrasts.query("contrast == 'acquisition'")
    assert rows[["var.p", "agent"]].values.tolist() == [
        [p, a] for p in over["p"] for a in over["agent"]
    ]
    assert ((rows.verdict == "shown").tolist(), "p" in results.trials) == ([True, False] * 2, True)


def test_real_subjects_and_their_replay_answer_the_maps_question():
    rows = [
        f"{rat},{t},{code}"
        for rat, pokes in (("r1", 3), ("r2", 4), ("r3", 5))
        for t, code in [
            (20, "A"),
            *((21 + n, "poke") for n in range(pokes)),
            (30, "food"),
            (60, "B"),
            (61, "poke"),
        ]
    ]
    lab_map = document("""
        {source: table, unit: 1 s, layout: {times: t, codes: c, subject: s}, rewards: food,
         cues: {A: {on: A, for: 10 s}, B: {on: B, for: 10 s}}, responses: poke,
         measures: {bins: 5 s},
         contrasts: {discrimination: {more: {trial_type: A}, less: {trial_type: B}}}}
    """)
    real = intertrial.import_records(write("a.csv", "\n".join(["s,t,c", *rows])), lab_map)
    assert real.contrasts.iloc[0][["more", "less", "verdict"]].tolist() == [4, 1, "shown"]
    assert real.bins.query("subject == 'r2'").rate.tolist() == [4 / 5, 0, 1 / 5, 0]
    assert intertrial.replay(real, "ret", seed=1).contrasts.verdict[0] == "silent"


def test_every_built_in_protocol_states_its_question():
    texts = {name: intertrial.show(name) for name in intertrial.list_protocols()}
    assert [n for n, t in texts.items() if "contrasts:" not in t and "observed:" not in t] == []


def test_bins_count_each_trial_for_as_long_as_it_lasted():
    trial = "{cues: [A], duration: {uniform: [1 s, 7 s]}, count: 40}"
    results = simulate(
        "{measures: {bins: 2 s}, phases: [{iti: 5 s, trials: [" + trial + "]}]}",
        set={"agent.base_rate": 3},
    )
    trials, responses = results.trials, np.array(times(results, "response"))
    for row in results.bins.itertuples():
        start = trials.onset_s + row.from_s
        end = np.maximum(np.minimum(start + 2, trials.onset_s + trials.duration_s), start)
        count = (responses.searchsorted(end + 1e-9) - responses.searchsorted(start + 1e-9)).sum()
        assert row.rate == pytest.approx(count / (end - start).sum())
    assert results.bins.from_s.tolist() == [0, 2, 4, 6]
