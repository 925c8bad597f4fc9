"""Trials that branch, where they meet the other features."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import intertrial
from intertrial import strategies, testing
from intertrial.agents.theories.q_learning import QLearning
from support import document, refusal, simulate, table_bytes, times

TASK = """
agent: q_learning
seed: 1
subjects: 3
responses: [start, left, right]
vars: {good: left, bad: right, p: 0.8, lag: 0 s, n: 40}
phases:
  - until: {trials: $n}
    phases:
      - name: block
        iti: 2 s
        available: []
        until: {criterion: {choice: left, share: 0.75, of: 8}}
        trials:
          - steps:
              ready: {cues: [lamp], available: [start], when: {start: pick}}
              pick:
                for: 3 s
                to: end
                available: [left, right]
                when: {left: $good, right: $bad}
              left: {for: 1 s, reward: $p, to: end}
              right:
                for: 1 s
                available: [start]
                when: {any: {to: end, reward: {p: 0.1, delay: $lag}}}
contrasts:
  paid: {measure: rewards, more: {via: left}, less: {via: right}}
  went: {measure: passed, more: {step: left}, less: {step: right}}
"""
done = cache(simulate)


def passed(trials, step):
    return trials.path.str.split(">").map(lambda path: step in path)


def test_via_and_passed_pick_the_trials_that_entered_a_step():
    results = done(TASK)
    trials, sides = results.trials, results.sides.set_index(["contrast", "side"]).sort_index().value
    for side, step in (("more", "left"), ("less", "right")):
        through = passed(trials, step)
        assert [*sides["went", side]] == pytest.approx([*through.groupby(trials.subject).mean()])
        rewards = trials[through].groupby("subject").rewards.mean()
        assert [*sides["paid", side]] == pytest.approx([*rewards])


def test_an_answer_words_its_steps(cli, tmp_path):
    (tmp_path / "p.yaml").write_text(TASK.replace("{step: right}", "{step: [right, pick]}"))
    said = " ".join(cli("run", "p.yaml", "--out", "out")[1].split())
    assert "The number of rewards is higher for trials via left" in said
    assert "than for the step right or pick (1, n = 3)" in said


@pytest.mark.parametrize("key", ["via", "step"])
def test_a_side_cannot_name_a_step_that_does_not_exist(key):
    assert "Did you mean `left`?" in refusal(simulate, TASK.replace(f"{key}: left", f"{key}: lift"))


def test_counterbalancing_and_groups_reach_into_steps():
    more = "counterbalance: [{good: left, bad: right}, {good: right, bad: left}]\n"
    more += "groups: {rich: {vars: {p: 1}}, poor: {vars: {p: 0}}}\n"
    trials = simulate(more + TASK).trials.dropna(subset="choice")
    good = trials.choice == trials.subject.map({1: "left", 2: "right", 3: "left"})
    assert (passed(trials, "left") == good).all()
    assert trials[good].groupby("group").rewards.mean().to_dict() == {"rich": 1, "poor": 0}


def test_a_role_shows_no_rough_number_of_rewards():
    results = simulate("counterbalance: [{p: 1}, {p: 0.5}]\n" + TASK)
    roles = results.trials.groupby("subject").trial_role.first()
    assert [*roles] == ["lamp (version 1)", "lamp (version 2)", "lamp (version 1)"]


def test_a_sweep_s_point_is_the_run_with_that_value():
    swept = intertrial.sweep(document(TASK), {"p": [0.2, 0.8]}, jobs=1).trials
    alone = done(TASK).trials.drop(columns="id")
    pd.testing.assert_frame_equal(
        swept[swept.p == 0.8][alone.columns].reset_index(drop=True), alone
    )


def test_workers_write_the_same_bytes():
    for jobs in (1, 2):
        intertrial.run(document(TASK), subjects=6, jobs=jobs, log="events", out=str(jobs))
    assert table_bytes("1") == table_bytes("2")


def test_compare_and_power_answer_its_contrasts():
    compared = intertrial.compare([document(TASK)], ["q_learning", "td"], seed=1, jobs=1)
    rows = compared.contrasts
    assert [*rows.difference[rows.agent == "q_learning"]] == [*done(TASK).contrasts.difference]
    assert set(rows.verdict[rows.agent == "td"]) == {"not_applicable"}
    power = intertrial.power(document(TASK), [4], replications=10, set={"p": 1}, jobs=1).power
    assert power.set_index("contrast").power["paid"] > 0.5


class Diary(intertrial.Agent):
    """Notes all that it meets."""

    understands = frozenset({"actions"})
    diaries = []  # noqa: RUF012

    def start(self):
        self.met = []
        self.diaries.append(self.met)

    def rate(self, scene):
        return 0.5

    def response_rates(self, scene):
        return [0.5] * len(scene.available)

    def sense(self, scene):
        self.met.append((self.now, {*scene.stimuli}, {*scene.available}, scene.choosing))

    def on_outcome(self, scene, outcome):
        self.met.append((self.now, {*scene.stimuli}, {*scene.available}, outcome))


def test_a_yoked_or_replayed_subject_meets_the_same_scenes_and_rewards():
    groups = {"groups": {"master": {}, "yoked": {"yoked_to": "master"}}, "subjects": 1}
    for protocol in testing._generated(strategies.branching_protocols(), 5, 2):
        Diary.diaries.clear()
        results = intertrial.run(protocol | groups, agent=Diary, jobs=1, log="events")
        intertrial.replay(results, Diary, jobs=1)
        master, *others = filter(None, Diary.diaries)
        assert len(others) >= 3
        assert all(diary == master for diary in others)
        paths = results.trials.groupby("group").path.agg(list)
        assert paths.get("master") == paths.get("yoked")


def test_a_replay_is_the_same_from_logged_events_and_from_the_seed():
    text = TASK.replace("lag: 0 s", "lag: 4 s").replace("p: 0.1", "p: 1")
    logged, unlogged = (
        intertrial.replay(simulate(text, log=log), "actor_critic", seed=1, jobs=1, log="events")
        for log in ("events", ())
    )
    for table in ("trials", "sessions", "events"):
        pd.testing.assert_frame_equal(getattr(logged, table), getattr(unlogged, table))
    source = simulate(text)
    kept = ["path", "cycle", "rewards", "onset_s"]
    pd.testing.assert_frame_equal(logged.trials[kept], source.trials[kept])
    assert times(logged, "reward") == times(source, "reward")


PICK = "{for: 30 s, available: [left, right], when: {left: LEFT, right: {to: end, reward: 0.2}}}"
PAYS = "{to: end, reward: 0.8}"
CHOICES = {
    "plain": f"a: {PICK.replace('LEFT', PAYS)}",
    "self-started": "s: {available: [start], when: {start: a}}, a: " + PICK.replace("LEFT", PAYS),
    "twice": f"a: {PICK.replace('LEFT', 'b')}, b: {PICK.replace('LEFT', PAYS)[:-1]}, cues: B}}",
    "late": f"a: {PICK.replace('LEFT', '{to: end, reward: {delay: 3 s}}')}",
}


class Telling(QLearning):
    """Notes the chance that it gave to each response, as it makes it."""

    chances = []  # noqa: RUF012

    def on_response(self, scene, response):
        rates = dict(zip(scene.available, self.response_rates(scene), strict=True))
        if scene.choosing and not scene.cues:
            self.chances.append(rates[response] / sum(rates.values()))
        super().on_response(scene, response)


@pytest.mark.parametrize("log", ["events", ()])
@pytest.mark.parametrize("design", CHOICES)
def test_a_fit_gives_each_choice_the_chance_that_it_had(design, log):
    responses = "[left, right, start]" if "start" in design else "[left, right]"
    phase = f"{{iti: 2 s, available: [], trials: [{{count: 60, steps: {{{CHOICES[design]}}}}}]}}"
    text = f"{{agent: q_learning, subjects: 1, responses: {responses}, phases: [{phase}]}}"
    truth = {"agent.alpha": 0.3, "agent.beta": 2, "agent.alpha_k": 0.4, "agent.beta_k": 0.5}
    Telling.chances.clear()
    simulate(text, agent=Telling, set=truth)
    results = simulate(text, set=truth, log=log)
    fitted = intertrial.fit(results, "q_learning", set=truth | {"agent.lapse": 1e-9}, jobs=1).fits
    (value,) = fitted.log_likelihood[fitted.agent == "q_learning"]
    assert value == pytest.approx(np.log(Telling.chances).sum(), abs=1e-5)


def test_bins_and_traces_cover_trials_of_any_length():
    results = simulate("measures: {bins: 1 s}\n" + TASK, subjects=1, log="traces")
    trials, bins = results.trials, results.bins
    spent = [(trials.duration_s - start).clip(0, 1).sum() for start in bins.from_s]
    assert (bins.rate * spent).sum() == pytest.approx(trials.responses.sum())
    assert set(results.traces.trial.dropna()) <= set(trials.trial) != set()


def test_schedules_and_free_rewards_run_beside_steps():
    text = """
    subjects: 1
    responses: [lever, poke]
    phases:
      - iti: 5 s
        background: {every: 7 s}
        schedules: {lever: {fr: 3}}
        until: {trials: 20}
        trials: [{name: t, steps: {a: {available: [poke], when: {poke: {to: end, reward: 1}}}}}]
    """
    results = simulate(text, set={"agent.base_rate": 1})
    assert times(results, "reward", "lever") == times(results, "response", "lever")[2::3]
    assert times(results, "reward", "t") == times(results, "trial_end")
    assert set(np.diff(times(results, "reward", "background"))) == {7}
    assert results.trials["responses.lever"].sum() == 0
    assert [*results.sessions.rewards] == [results.sessions.responses[0] // 3, 20]


def test_a_probe_of_steps_teaches_nothing():
    states = simulate(TASK.replace("- steps:", "- probe: true\n            steps:")).states
    assert states.empty
    assert not done(TASK).states.empty


CONDITIONED = """
agent: {model: rescorla_wagner}
subjects: 2
measures: {trial_type: t}
phases:
  - {iti: 60 s, trials: [{name: t, count: 40, TRAINING}]}
  - {iti: 60 s, trials: [{name: t, EXTINCTION}], until: {trials: 60}}
"""


def test_extinction_counts_the_rewards_that_a_trial_of_steps_really_gave():
    waits = "steps: {a: {cues: A, for: 8 s, to: end, when: {any: {to: end, reward: %s}}}}"
    text = CONDITIONED.replace("TRAINING", waits % 1).replace("EXTINCTION", waits % 0)
    pairings = "{iti: 60 s, trials: [{cues: A, duration: 8 s, reward: 1, count: 40}]}"
    results = simulate(text.replace("phases:", f"phases:\n  - {pairings}"))
    trained = results.trials[results.trials.phase == "phase 2"].groupby("subject").rewards.mean()
    omitted_trials = results.subjects.omitted_to_extinction.to_numpy() / trained.to_numpy()
    assert (trained > 0.6).all()
    assert omitted_trials * 2 == pytest.approx(np.round(omitted_trials * 2))
    stopping = text.replace("until:", "stop_at: extinction, until:")
    assert "steps do not fix" in refusal(simulate, stopping)


@pytest.mark.parametrize("agent", ["rescorla_wagner", "td", "competitive"])
def test_a_theory_learns_the_same_from_steps_as_from_the_trial_that_they_spell(agent):
    short = "cues: A, duration: 8 s, reward: %s"
    long = "steps: {a: {cues: A, for: 8 s, reward: %s}}"
    one, other = (
        simulate(
            CONDITIONED.replace("TRAINING", form % 1)
            .replace("EXTINCTION", form % 0)
            .replace("count: 40, ", "")
            .replace("}]}\n", "}], until: {trials: 40}, stop_at: acquisition}\n", 1),
            agent=agent,
            subjects=1,
        )
        for form in (short, long)
    )
    pd.testing.assert_frame_equal(one.states, other.states)
    pd.testing.assert_frame_equal(one.trials, other.trials.drop(columns="path"))
    pd.testing.assert_frame_equal(*(r.subjects.drop(columns="i_over_t") for r in (one, other)))
