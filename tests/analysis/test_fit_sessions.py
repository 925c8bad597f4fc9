"""Fits of sessions with no trials, and studies planned from a fit of scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats

import intertrial
from intertrial.analysis.fitting.observations.point_process import PARAMETERS, PointProcess
from intertrial.analysis.fitting.observations.rates import Rates
from support import document, refusal, simulate

SCHEDULE = """
responses: [left, right]
phases:
  - {name: one, until: {time: 5 min}, schedules: {left: {vr: 2}, right: {vr: 8}}}
  - {name: two, until: {time: 5 min}, schedules: {left: {vr: 8}, right: {vr: 2}}}
"""
PRESSES = [(5, "left"), (5, "food"), (20, "left"), (20, "right"), (70, "right"), (90, "left")]


class Eager(intertrial.Agent):
    """Makes the last response at `boost` a second, from the moment that it has made it."""

    boost = intertrial.parameter(0.1, low=0.01, high=1)
    free = ("boost",)

    def start(self):
        self.last = None

    def on_response(self, scene, response):
        self.last = response

    def response_rates(self, scene):
        return [self.boost * (name == self.last) for name in scene.available]

    def rate(self, scene):
        return sum(self.response_rates(scene))


def presses(**keys):
    pd.DataFrame(PRESSES, columns=["t", "code"]).to_csv("presses.csv", index=False)
    responses = {side: {"on": side} for side in ("left", "right")}
    lab_map = {"source": "table", "unit": "1 s", "layout": {"times": "t", "codes": "code"}}
    lab_map |= {"responses": responses, "rewards": "food"}
    return intertrial.import_records("presses.csv", lab_map | keys)


def test_each_response_is_scored_by_the_rate_from_before_it():
    held = {"agent.base_rate": 0.04, "agent.response_gain": 2, "agent.minute_dispersion": 0.5}
    fit = intertrial.fit(presses(), Eager, set=held, drift=False, starts=1, jobs=1).fits.iloc[0]
    last = 2 * fit.boost

    def minute(rates, integral):
        def given(level):
            chance = np.prod(np.multiply(rates, level)) * np.exp(-level * integral)
            return chance * stats.gamma.pdf(level, 2, scale=0.5)

        return np.log(integrate.quad(given, 0, 60, epsabs=0)[0])

    first = minute([0.02, 0.02 + last, 0.02], 0.04 * 60 + last * 55)
    second = minute([0.02 + last, 0.02], (0.04 + last) * 30)
    assert fit.log_likelihood == pytest.approx(first + second)
    assert fit.observations == 2


@pytest.mark.parametrize(("base_rate", "dispersion"), [(0.05, 0.5), (0, 0), (5, 3)])
def test_the_response_model_is_at_its_peak(base_rate, dispersion):
    rng = np.random.default_rng(1)
    said = rng.gamma(1, 0.2, 40)
    levels = rng.gamma(1 / dispersion, dispersion, 40) if dispersion else 1
    counts = rng.poisson(60 * (base_rate + said) * levels)
    output = 60 * said, said.repeat(counts)

    def best(**held):
        return PointProcess(counts * 1.0, np.full(40, 60.0), np.ones(counts.sum()), held).best(
            *output
        )

    def loss(logs):
        return -best(**dict(zip(PARAMETERS, np.exp(logs), strict=True)))["log_likelihood"]

    peak = optimize.minimize(
        loss, [-1, 0, -1], method="Nelder-Mead", bounds=[(-20, 5), (-20, 5), (-12, 5)]
    )
    assert best()["log_likelihood"] == pytest.approx(-peak.fun, abs=1e-3)


def test_drifting_minutes_are_predicted_as_they_were_fitted():
    counts = [1, 0, 2, 1, 9, 12, 10, 14, 1, 0, 0, 1]
    made = [[(0, j % 2, 0.5) for j in range(count)] for count in counts]
    minutes = pd.DataFrame({"rate": counts, "made": made, "seconds": 60.0, "duration_s": 60.0})
    record = Rates(minutes)
    output = np.concatenate([np.full(12, 6.0), np.where(record.kinds, 0.02, 0.08)])
    steady, drifting = (record.fitter({}, drift)(output) for drift in (False, True))
    assert drifting["log_likelihood"] > steady["log_likelihood"]
    for values in (steady, drifting):
        assert record.predicted(output, values)[1].sum() == pytest.approx(values["log_likelihood"])


def test_the_default_is_said_where_an_import_has_several_kinds(caplog):
    cued = presses(cues={"light": {"on": "food", "for": "30 s"}})
    printed = str(intertrial.fit(cued, "no_learning", drift=False, jobs=1))
    assert "This is a fit of the counts. These records also allow" in printed
    assert "warning" not in (printed + caplog.text).lower()
    minutes = intertrial.fit(cued, "no_learning", to="rate", drift=False, jobs=1).predictions
    assert minutes.rate.tolist() == [3 / 60, 2 / 30]
    assert "can be fitted to `rate`" in refusal(intertrial.fit, presses(), "ret", to="responses")


def test_a_schedules_parameters_are_recovered_and_its_subjects_drawn_from():
    truth = {"agent.alpha": 0.2, "agent.beta": 4, "agent.beta_k": 0}
    run = simulate(SCHEDULE, agent="q_learning", subjects=1, set=truth)
    held = {"agent.beta": 4, "agent.beta_k": 0}
    fitted = intertrial.fit(run, "q_learning", free="alpha", set=held, starts=1, jobs=1)
    fit, flat = (row for _, row in fitted.fits.iterrows())
    assert 0.1 < fit.alpha_low < 0.2 < fit.alpha_high < 0.4
    assert fit.bic < flat.bic - 20
    made = intertrial.run(document(SCHEDULE), like=fitted, subjects=2, seed=1, jobs=1)
    assert made.sessions.responses.mean() == pytest.approx(run.sessions.responses.mean(), rel=0.15)


def test_power_plans_a_study_from_scores():
    rise = 1 - 0.7 ** np.arange(12)
    freezing = 10 + 60 * np.tile(rise, 2) + np.random.default_rng(1).normal(0, 3, 24)
    rows = pd.DataFrame({"subject": np.repeat(["a", "b"], 12), "rewards": 1, "score": freezing})
    rows.to_csv("rows.csv", index=False)
    source = intertrial.import_records(
        "rows.csv", {"source": "trials", "layout": {c: c for c in rows}}
    )
    fitted = intertrial.fit(source, "rescorla_wagner", drift=False, starts=1, jobs=1)
    protocol = document("""
        phases:
          - iti: 60 s
            trials:
              - {cues: [A], duration: 10 s, reward: 1, count: 12}
        contrasts:
          learned: {more: {measure: score}, less: 40}
        """)
    made = intertrial.run(protocol, like=fitted, subjects=40, seed=1, jobs=1)
    expected = fitted.predictions.query("agent == 'rescorla_wagner'").groupby("trial").expected
    by_trial = made.trials.groupby("trial").score
    assert by_trial.mean().tolist() == pytest.approx(expected.mean().tolist(), abs=2)
    assert by_trial.std().mean() == pytest.approx(fitted.fits.score_sd[::2].mean(), rel=0.3)
    planned = intertrial.power(protocol, like=fitted, sizes=[4], replications=10, seed=1, jobs=1)
    assert planned.power.power.tolist() == [1]
    assert "from a fit of scores" in refusal(intertrial.run, protocol, agent="rescorla_wagner")
