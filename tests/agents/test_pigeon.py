import math

import pytest

import intertrial
from intertrial.agents.theories.ret import RateEstimation
from support import autoshaping_until, shared, simulate


def medians(results, measure="rewards_to_acquisition"):
    return results.summary[results.summary.measure == measure]["median"].tolist()


def state(results, variable, cue):
    return results.states.query("variable == @variable and cue == @cue").value.tolist()


def trained_then_extinguished(agent, rewarded=600, omitted=120):
    return simulate(f"""
        agent: {agent}
        phases:
          - {{iti: 48 s, trials: [{{cues: [A], duration: 8 s, reward: 1, count: {rewarded}}}]}}
          - {{iti: 48 s, trials: [{{cues: [A], duration: 8 s, count: {omitted}}}]}}
    """)


@pytest.mark.parametrize("eta", [5, 25, 40])
def test_the_learning_rate_settles_at_one_over_eta_and_the_cv_at_its_root(eta):
    results = trained_then_extinguished(f"{{model: competitive, eta: {eta}}}", omitted=0)
    for cue in ("A", "chamber"):
        assert state(results, "learning_rate", cue)[-1] == pytest.approx(1 / eta)
        assert state(results, "cv", cue)[-1] == pytest.approx(1 / math.sqrt(eta))


def test_the_estimate_in_extinction_follows_eq_23_and_crosses_where_eq_25_says():
    estimates = state(trained_then_extinguished("competitive"), "value", "A")[600:]
    assert estimates == pytest.approx([25 / (25 + n - 1) / 8 for n in range(1, 121)])
    crossing = next(n for n, rate in enumerate(estimates, 1) if rate < (1 / 8) / 3 * (1 - 1e-9))
    assert crossing == 25 * (3 - 1) + 1 + 1


def test_the_windows_estimate_halves_after_eta_omitted_rewards():
    estimates = state(trained_then_extinguished("window"), "value", "A")[600:]
    assert estimates == pytest.approx([25 / (25 + n) / 8 for n in range(1, 121)])


def test_a_single_cues_weight_follows_eq_8():
    results = intertrial.run("autoshaping", subjects=1, seed=1, log="states")
    assert state(results, "weight", "light")[:300] == pytest.approx(
        [math.tanh(0.004 * n) for n in range(1, 301)]
    )


def test_the_example_runs_as_written():
    results = intertrial.run(shared("examples/autoshaping.yaml"), seed=1)
    assert medians(results) == [pytest.approx(50, rel=0.2)]


@pytest.mark.parametrize("agent", ["competitive", "window"])
@pytest.mark.parametrize(("length", "p"), [("8 s", 1), ("500 ms", "1/3"), ("1 min", 0.1)])
@pytest.mark.slow
def test_acquisition_is_within_a_fifth_of_300_over_the_ratio(agent, length, p):
    ratios = [3, 6, 12, 25]
    protocol = {"T": length, "p": p}
    results = intertrial.sweep(
        autoshaping_until(130), {"ratio": ratios}, agent=agent, set=protocol, subjects=12, seed=1
    )
    assert medians(results) == pytest.approx([300 / ratio for ratio in ratios], rel=0.2)


def test_acquisition_slows_with_earlier_context_rewards():
    found = medians(intertrial.run("context_rewards", subjects=8, seed=1))
    assert found == sorted(set(found))
    assert found[-1] > 5 * found[0]


def test_acquisition_is_quicker_once_the_context_is_extinguished():
    extinguished, control = medians(intertrial.run("context_extinction", subjects=8, seed=1))
    assert extinguished < control / 2


@pytest.mark.slow
def test_extinction_takes_40_to_60_omitted_rewards_at_any_ratio():
    results = intertrial.sweep(
        "autoshaping", {"ratio": [2, 6, 25], "p": [1, 0.25]}, subjects=48, seed=1
    )
    assert all(40 <= median <= 60 for median in medians(results, "omitted_to_extinction"))


def test_ret_meets_eq_5_with_no_hopper_training():
    ratios = [2, 6, 25]
    results = intertrial.sweep(
        "autoshaping", {"ratio": ratios}, agent="ret", set={"prior": 0}, seed=1
    )
    for found, ratio in zip(medians(results), ratios, strict=True):
        assert found == pytest.approx(300 / ratio, rel=0.03, abs=1)


def test_ret_never_acquires_with_background_rewards_but_the_competitive_model_does():
    results = intertrial.sweep(
        "background_rewards", {"agent": ["ret", "competitive"]}, subjects=8, seed=1
    )
    assert results.subjects.query("group == 'all'").groupby("agent").acquired.mean().to_dict() == {
        "ret": 0,
        "competitive": 1,
    }


def test_ret_recovers_additive_rates_for_several_cues():
    results = simulate("""
        agent: ret
        phases:
          - iti: 20 s
            background: {every: 10 s, during: iti}
            until: {trials: 20}
            trials:
              - {cues: [A], duration: 10 s, reward: {at: [1 s, 2 s, 3 s]}}
              - {cues: [A, B], duration: 10 s, reward: {at: [1 s, 2 s, 3 s, 4 s]}}
    """)
    assert [state(results, "value", cue)[-1] for cue in ("chamber", "A", "B")] == pytest.approx(
        [0.1, 0.2, 0.1]
    )


@pytest.mark.parametrize(
    ("parameter", "values", "measure"),
    [
        ("pi0", [0.008, 0.002], "rewards_to_acquisition"),
        ("beta", [1.5, 3], "rewards_to_acquisition"),
        ("eta", [10, 40], "omitted_to_extinction"),
        ("beta_e", [0.6, 0.25], "omitted_to_extinction"),
    ],
)
def test_each_parameter_moves_its_measure_the_way_the_equations_say(parameter, values, measure):
    sooner, later = medians(
        intertrial.sweep("autoshaping", {f"agent.{parameter}": values}, subjects=8, seed=1), measure
    )
    assert 2 * sooner < later


@pytest.mark.parametrize("compounds", [["A", "AB"], ["C", "AB"], ["A", "B", "AB"], ["AB", "BC"]])
def test_ret_pecks_as_it_does_when_every_rate_comes_from_least_squares(compounds):
    class Solving(RateEstimation):
        def _apportion_quickly(self):
            return self._apportion(), 0.0

    trials = [
        {"cues": list(cues), "duration": "8 s", "reward": {"p": 0.7}, "count": 20}
        for cues in compounds
    ]
    protocol = {"phases": [{"iti": "48 s", "order": "shuffled", "trials": trials}]}
    quick, solved = (
        intertrial.run(protocol, agent={"model": model, "beta": 40}, subjects=2, seed=1, jobs=1)
        for model in (RateEstimation, Solving)
    )
    assert 0.2 < (quick.trials.responses > 0).mean() < 0.9
    assert quick.trials.responses.tolist() == solved.trials.responses.tolist()
