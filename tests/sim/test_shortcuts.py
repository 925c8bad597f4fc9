"""Each way of saving work gives what the plain way gives."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import intertrial
from intertrial import strategies
from intertrial.agents.registry import BUILT_IN
from intertrial.agents.traits import traits
from intertrial.models import registered_model
from intertrial.planning.lives import Lives
from intertrial.sim.chamber import setup
from intertrial.sim.events import Clock
from intertrial.sim.subject import Subject
from support import document, mostly_slow

ALWAYS = {"name": "A", "cues": ["A"], "duration": "4 s", "reward": 1, "count": 3}
VARYING_GAP = {"iti": {"uniform": ["4 s", "30 s"]}}
# Each leaves something to chance, or makes something hang on the gaps.
IN_A_TRIAL = [
    {"reward": 0.5},
    {"duration": {"uniform": ["1 s", "4 s"]}},
    {"duration": "12 s"},
    {"reward": {"at": {"uniform": ["0 s", "4 s"]}}},
    {"reward": {"count": 2}},
    {"reward": {"every": {"exponential": "2 s"}}},
    {"reward": {"if": "no_response"}},
    {"reward": {"at": "1 s"}},
    {"cues": {"A": {"at": "1 s"}, "B": {}}},
    {"cues": []},
    {"probe": True},
]
IN_A_PHASE = [
    {"order": "shuffled"},
    {"order": "random"},
    {"iti": {"uniform": ["0 s", "8 s"]}},
    {"lead_in": {"uniform": ["0 s", "4 s"]}},
    {"lead_out": {"choice": ["0 s", "9 s"]}},
    {"background": {"every": "7 s"}},
    {"background": {"every": {"exponential": "9 s"}}},
    {"until": {"time": "70 s"}},
    {"until": {"rewards": 4}},
    {"until": {"trials": 9}, "stop_at": "acquisition"},
    {"context": "other"},
]
IN_A_CONTRAST = [
    {"measure": "responses"},
    {"measure": "pre_responses"},
    {"measure": "responded"},
    {"measure": "suppression_ratio"},
    {"measure": "rate"},
    {"measure": "onset_s"},
    {"measure": "latency_s"},
    {"between": ["2 s", "12 s"]},
    {"last": 1},
]
AGENTS = [
    "rescorla_wagner",
    "rescorla_wagner",
    "kalman",
    "competitive",
    "q_learning",
    {"model": "rescorla_wagner", "gap_trial": "3 s"},
    {"model": "rescorla_wagner", "alpha": {"uniform": [0.1, 0.9]}},
    {"model": "latent_cause", "particles": 2},
]


def nearly_fixed(gaps, trial=(), phase=(), contrast=(), agent="rescorla_wagner"):
    trial, phase, contrast = dict(trial), dict(phase), dict(contrast)
    compound = ALWAYS | {"name": "AB", "cues": ["A", "B"], "reward": 0}
    return {
        "agent": agent,
        "subjects": 7,
        "phases": [
            {"name": "early", **gaps, "trials": [ALWAYS | trial, compound], **phase},
            {"name": "late", **gaps, "trials": [compound, ALWAYS]},
        ],
        "contrasts": {"rise": {"more": {"phase": "late"}, "less": {"phase": "early"}, **contrast}},
    }


CHANGES = [
    *({"trial": change} for change in IN_A_TRIAL),
    *({"phase": change} for change in IN_A_PHASE),
    *({"contrast": change} for change in IN_A_CONTRAST),
    *({"agent": agent} for agent in AGENTS[2:]),
]


def counted(command, *arguments, **options):
    """The results, and the number of subjects that went through the theory."""
    simulate, passes = Subject.simulate, []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Subject, "simulate", lambda *given: passes.append(1) or simulate(*given))
        return command(*arguments, seed=1, jobs=1, **options), len(passes)


def unshared(command, *arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Lives, "_can_share", lambda *_: False)
        patch.setattr(Lives, "_phases_unread", lambda *_: frozenset())
        return command(*arguments, seed=1, jobs=1, **options)


def assert_same_tables(one, other, names=("trials", "sessions", "subjects", "events", "states")):
    for name in names:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


def assert_shares_rightly(fixed, varying):
    logs = {"log": ["events", "states"]}
    shared, _ = counted(intertrial.run, fixed, **logs)
    assert_same_tables(shared, unshared(intertrial.run, fixed, **logs))
    shared, _ = counted(intertrial.compare, varying, [varying["agent"]])
    plain = unshared(intertrial.compare, varying, [varying["agent"]])
    assert len(plain.sides) == 14
    pd.testing.assert_frame_equal(shared.sides, plain.sides, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("change", mostly_slow(CHANGES), ids=str)
def test_one_change_to_a_design_whose_subjects_share_a_pass_is_never_overlooked(change):
    assert_shares_rightly(
        nearly_fixed({"iti": "9 s"}, **change), nearly_fixed(VARYING_GAP, **change)
    )


@settings(max_examples=8)
@given(
    *(st.sampled_from([{}, *each]) for each in (IN_A_TRIAL, IN_A_PHASE, IN_A_CONTRAST)),
    st.sampled_from(AGENTS),
)
def test_generated_designs_give_the_same_with_and_without_shared_passes(
    trial, phase, contrast, agent
):
    if "stop_at" in phase:
        trial = {}  # Its criterion needs a rewarded cue.
    changes = trial, phase, contrast, agent
    assert_shares_rightly(
        nearly_fixed({"iti": "9 s"}, *changes), nearly_fixed(VARYING_GAP, *changes)
    )


def test_subjects_with_the_same_events_take_one_pass_and_make_their_own_responses():
    results, passes = counted(intertrial.run, nearly_fixed({"iti": "9 s"}))
    assert passes == 1
    assert results.trials.groupby("subject").responses.agg(tuple).nunique() == 7


def test_a_run_gives_each_subject_its_own_gaps_and_a_power_study_need_not():
    assert counted(intertrial.run, nearly_fixed(VARYING_GAP))[1] == 7
    assert counted(intertrial.power, nearly_fixed(VARYING_GAP), sizes=[4], replications=10)[1] == 1


@pytest.mark.parametrize("measure", ["elevation", "pre_responses"])
def test_fresh_counts_are_poisson_about_what_each_subject_would_expect(measure):
    protocol = nearly_fixed(VARYING_GAP, contrast={"measure": measure, "last": 2})
    protocol["agent"] = {"model": "rescorla_wagner", "gain": 30}
    expected = unshared(intertrial.compare, protocol, [protocol["agent"]]).sides
    before = unshared(
        intertrial.compare,
        protocol
        | {"contrasts": {"rise": protocol["contrasts"]["rise"] | {"measure": "pre_responses"}}},
        [protocol["agent"]],
    ).sides
    pool, passes = counted(intertrial.power, protocol, sizes=[10], replications=60)
    assert passes < 5
    for side, values in pool.sides.groupby("side").value:
        mean, baseline = (rows[rows.side == side].value.iloc[0] for rows in (expected, before))
        variance = (mean + 2 * baseline if measure == "elevation" else mean) / 2
        assert abs(values.mean() - mean) < 3.5 * np.sqrt(variance / 600)
        assert values.var() == pytest.approx(variance, rel=3.5 * np.sqrt(2 / 600))


class Fickle(intertrial.TrialAgent):
    def learn(self, present, reward):
        self.value[present[-1]] = self.rng.random()


class Lawless(intertrial.TrialAgent):
    """Draws from a stream that the engine cannot see."""

    def learn(self, present, reward):
        self.value[present[-1]] = random.random()


class Tired(intertrial.Agent):
    made = 0

    def on_response(self, scene, response):
        self.made += 1

    def rate(self, scene):
        return 5 / (1 + self.made)


class Clocked(intertrial.TrialAgent):
    def learn(self, present, reward):
        self.value[present[-1]] = self.now


@pytest.mark.parametrize("agent", [Fickle, Lawless, Tired, Clocked])
def test_a_users_own_theory_is_run_for_every_subject(agent):
    protocol = nearly_fixed(VARYING_GAP if agent is Clocked else {"iti": "9 s"})
    del protocol["agent"]
    sides = intertrial.compare(protocol, [agent], seed=1, jobs=1).sides
    assert sides[sides.side == "more"].value.nunique() == 7
    assert counted(intertrial.power, protocol, agent=agent, sizes=[2], replications=10)[1] == 20


CONDITIONING = [n for n in BUILT_IN if traits(registered_model(n, n)).paradigm == "conditioning"]


def with_an_unread_phase(**change):
    protocol = nearly_fixed(VARYING_GAP, phase={"lead_out": "3 s"})
    protocol["phases"][1] |= change
    protocol["phases"] += [protocol["phases"][0], protocol["phases"][1]]
    sides = {"more": {"trial_type": "A"}, "less": {"trial_type": "AB"}}
    return protocol | {"subjects": 5, "contrasts": {"apart": {"phase": "late", **sides}}}


def assert_the_same_sides(protocol, agent):
    quick, plain = (
        run(intertrial.compare, protocol, [agent]) for run in (lambda *a: counted(*a)[0], unshared)
    )
    assert len(plain.sides) == 10
    pd.testing.assert_frame_equal(quick.sides, plain.sides, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("name", mostly_slow(CONDITIONING, "td", "competitive"))
def test_a_theory_learns_the_same_in_a_phase_where_it_is_not_asked_for_rates(name):
    assert_the_same_sides(with_an_unread_phase(), name)


@pytest.mark.parametrize("gap", [{"lead_in": "1 s"}, {"iti": {"uniform": ["0 s", "2 s"]}}], ids=str)
def test_a_window_that_reaches_into_an_earlier_phase_has_its_responses(gap):
    assert_the_same_sides(with_an_unread_phase(**gap), "td")


BLIND_TO_GAPS = [n for n in BUILT_IN if traits(registered_model(n, n)).times_gaps_by is not None]


@pytest.mark.parametrize("name", BLIND_TO_GAPS)
def test_a_theory_that_claims_to_ignore_gaps_expects_the_same_after_short_and_very_long_ones(name):
    short, long = (
        unshared(intertrial.compare, nearly_fixed({"iti": iti}), [name], subjects=2).sides.value
        for iti in ("4 s", "5 h")
    )
    assert list(short) == pytest.approx(list(long), rel=1e-9, abs=1e-9)


def test_a_theory_that_only_chooses_expects_the_same_whether_or_not_it_hears_its_responses(
    monkeypatch,
):
    protocol = nearly_fixed(VARYING_GAP, contrast={"measure": "responses"})
    protocol["phases"][1]["agent"], protocol["agent"] = {"base_rate": 3}, "q_learning"
    quick = intertrial.compare(protocol, ["q_learning"], seed=1, jobs=1).sides
    monkeypatch.setattr(setup, "traits", lambda model: replace(traits(model), only_chooses=False))
    live = intertrial.compare(protocol, ["q_learning"], seed=1, jobs=1).sides
    pd.testing.assert_frame_equal(quick, live, rtol=1e-9)
    assert set(quick.value.round(6)) == {4, 12}


def test_what_a_theory_that_only_chooses_has_learned_still_comes_from_its_responses():
    protocol = document("""
        phases: [{iti: 9 s, trials: [{cues: A, duration: 4 s, count: 4}]}]
        contrasts: {habit: {measure: kernel, cue: response, more: {last: 1}, less: {first: 1}}}
    """)
    assert (
        intertrial.compare(protocol, ["q_learning"], seed=1, jobs=1).contrasts.verdict[0] == "shown"
    )


@settings(max_examples=8)
@given(
    strategies.conditioning_protocols("rescorla_wagner")
    | strategies.equipped_protocols("actor_critic", True, frozenset({"actions", "outcomes"}))
)
def test_moving_the_clock_on_gives_the_order_that_waiting_in_the_queue_gives(protocol):
    options = {"seed": 1, "jobs": 1, "log": ["events", "states"]}
    quick = intertrial.run(protocol, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Clock, "passes", lambda *_: False)
        assert_same_tables(quick, intertrial.run(protocol, **options))


@pytest.mark.parametrize("hits", [0, 1, 37, 100])
def test_the_interval_of_a_power_is_wilsons(hits):
    from intertrial.analysis.power import _share

    share = _share("power", hits, 100)
    expected = stats.binomtest(hits, 100).proportion_ci(method="wilson")
    assert (share["low"], share["high"]) == pytest.approx(expected, abs=1e-12)
