"""Each theory against the numbers that another program printed. A file names its program."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import intertrial
from intertrial.agents.base import scene_of
from intertrial.agents.theories.anccr import ANCCR
from intertrial.agents.theories.comparator import Comparator
from intertrial.agents.theories.kalman_td import KalmanTD
from intertrial.agents.theories.latent_cause import LatentCause
from intertrial.agents.theories.pearce import Pearce
from intertrial.agents.theories.sop import SOP
from support import CALMR, KTD, LCM, NITKA


def golden(name):
    file = json.loads((Path(__file__).parent / "golden" / f"{name}.json").read_text("utf-8"))
    return pd.DataFrame(file["rows"], columns=file["columns"]), file


def close(expected):
    return pytest.approx(expected, abs=1e-9)


def teach(agent, trial):
    agent.learn(tuple(trial[:-1]), trial[-1] == "+")


def test_pearce_matches_learnsim():
    agent = Pearce({"beta_off": None})
    for row in golden("pearce_a")[0].to_dict("records"):
        teach(agent, row.pop("type"))
        strengths = agent.state()["strength"]
        found = {f"E_{p}": strengths.get(" + ".join(p), 0) for p in ("A", "BC", "ABC")}
        found |= {f"V_{p}": agent.prediction(tuple(p)) for p in ("A", "BC", "ABC", "B", "AB")}
        assert found | {"trial": row["trial"]} == close(row)


def test_le_pelley_matches_palms():
    rows, _ = golden("lepelley_a")
    kinds = rows.drop_duplicates("trial").type
    trials = [{"cues": list(kind[:-1]), "duration": "10 s", "reward": 1} for kind in kinds]
    phase = {"context": "none", "iti": "1 min", "trials": trials}
    states = intertrial.run({"agent": "le_pelley", "phases": [phase]}, log="states").states
    found = states.set_index(["trial", "cue", "variable"]).value.to_dict()
    for trial, _, cue, *expected in rows.itertuples(index=False):
        names = ("excitation", "inhibition", "alpha", "sigma")
        assert [found[trial, cue, name] for name in names] == close(expected)


@pytest.mark.parametrize("order", [0, 1])
def test_comparator_matches_calmr(order):
    agent = Comparator(CALMR | {"order": order})
    for row in golden("comparator_a")[0].to_dict("records"):
        teach(agent, row["type"])
        state = agent.state()
        assert (
            state["strength"]["X"],
            state["link"].get("X > A", 0),
            state["strength"].get("A", 0),
            state["value"]["X"],
        ) == close((row["v_X_US"], row["v_X_A"], row["v_A_US"], row[f"r_order{order}"]))


def test_latent_cause_matches_lcm():
    agent, rows = LatentCause(LCM | {"stimuli": 3}), golden("latent_cause_a")[0]
    for row in rows.itertuples():
        assert agent.prediction(tuple(row.type[:-1])) == close(row.V)
        teach(agent, row.type)
        state = agent.state()
        assert [state["posterior"].get(f"cause {k}", 0) for k in (1, 2, 3)] == close(row.posterior)
        assert state["trials"][f"cause {row.cause}"] == (rows.cause[: row.trial] == row.cause).sum()


def test_latent_cause_matches_lcm_without_being_told_of_stimuli_once_it_has_met_them():
    agent = LatentCause(LCM)
    for row in golden("latent_cause_a")[0].itertuples():
        if row.trial >= 9:
            assert agent.prediction(tuple(row.type[:-1])) == close(row.V)
        teach(agent, row.type)


def test_many_particles_match_lcm_within_their_sampling_error():
    agent = LatentCause(LCM | {"stimuli": 3, "particles": 4000}, lambda: np.random.default_rng(1))
    for row in golden("latent_cause_a")[0].itertuples():
        # Both sides rest on 4,000 particles, and the file's largest SD is 0.003 for 1,000.
        assert agent.prediction(tuple(row.type[:-1])) == pytest.approx(row.V_particles, abs=0.008)
        teach(agent, row.type)


def test_kalman_td_matches_ktd():
    rows, file = golden("kalman_td_a")
    scenes = [scene_of(None, ("A",) * row.A + ("B",) * row.B) for row in rows.itertuples()]
    scenes.append(scene_of(None, ()))
    agent = KalmanTD(KTD | {"step": 1.0, "memory": 0.0, "gain": 1.0})
    agent.sense(scenes[0])
    for step, row in enumerate(rows.itertuples()):
        assert agent.rate(scenes[step]) == close(row.V)
        agent.now += 1
        if row.reward:
            agent.reward(scenes[step])
        if scenes[step + 1] is scenes[step]:
            agent.wake()
        else:
            agent.sense(scenes[step + 1])
        assert agent.error == close(row.delta)
    weights, variances = file["weights_before_last_step"], file["variances_after_last_step"]
    assert agent.state()["value"] == close({"A": np.mean(weights[2:4]), "B": np.mean(weights[6:8])})
    assert agent._covariance.diagonal().tolist() == close([variances[i] for i in (0, 2, 3, 6, 7)])


def test_kalman_td_ends_where_ktd_does_in_the_chamber():
    a, b = {"A": {"at": "2 s", "for": "2 s"}}, {"B": {"for": "2 s"}}
    trials = [
        {"cues": a, "duration": "6 s", "reward": {"at": "4 s"}, "count": 4},
        {"cues": b | a, "duration": "6 s", "count": 3},
        {"cues": a, "duration": "6 s", "count": 3},
    ]
    protocol = {
        "agent": {"model": "kalman_td", "step": "1 s", "memory": "0 s"} | KTD,
        "phases": [{"context": "none", "iti": "0 s", "trials": trials}],
    }
    states = intertrial.run(protocol, log="states").states
    weights = golden("kalman_td_a")[1]["weights_before_last_step"]
    found = states[states.variable == "value"].groupby("cue").value.last().to_dict()
    assert found == close({"A": np.mean(weights[2:4]), "B": np.mean(weights[6:8])})


def test_anccr_matches_its_authors_code():
    authors = {"k": 1.0, "threshold": 0.6, "minimum_rate": 0.001}
    agent = ANCCR(authors | {"t_constant": 36.0, "alpha": 0.05})
    gap, cue = scene_of("box", ()), scene_of("box", ("A",))
    agent.sense(gap)
    for row in golden("anccr_a")[0].itertuples():
        magnitude = agent.state()["magnitude"].get("A", 0)
        agent.now = row.time_s
        if row.event == "A":
            agent.sense(cue)
            agent.sense(gap)
        else:
            agent.reward(gap)
        state = agent.state()
        assert (
            agent.dopamine,
            state["baseline"]["A"],
            state["baseline"]["reward"],
            state["successor"]["A"],
            state["contingency"]["A"],
            magnitude,
        ) == close((row.dopamine, row.B_A, row.B_US, row.SRC_A_US, row.NC_A_US, row.R_A_US))


def sop_moments(agent, cues):
    """The cues are on at moments 3 to 22, and the reward at 18 to 22. Yields after each."""
    gap, on = scene_of(None, ()), scene_of(None, cues)
    agent.sense(gap)
    for moment in range(1, 51):
        agent.now += agent.step
        agent.wake()
        if moment in (2, 22):
            agent.sense(on if moment == 2 else gap)
        elif moment == 17:
            agent.reward(on)
        yield moment


def test_sop_learns_as_nitkas_code_does():
    agent, rows = (
        SOP(NITKA | {"step": 0.5, "p1": 0.6, "r1": 0.0, "r2": 0.0}),
        golden("sop_a")[0].set_index("moment"),
    )
    for moment in sop_moments(agent, ("A",)):
        if moment > 1:
            (a1_us, a2_us), (a1, a2) = agent._nodes[:, :2]
            found = [a1, a2, a1_us, a2_us, agent.state()["value"]["A"]]
            assert found == close(rows.loc[moment].tolist())


@pytest.mark.parametrize(
    ("cues", "w1", "column"), [(("A",), 1, "A1_US"), (("A",), 0, "A2_US"), ((), 1, "A1_unprimed")]
)
def test_sop_primes_as_nitkas_code_does(cues, w1, column):
    agent = SOP(
        NITKA
        | {"step": 0.5, "l_plus": 0.0, "l_minus": 0.0, "gain": 1.0, "w1": w1 / 1, "w2": 1.0 - w1}
    )
    expected = golden("sop_b")[0].set_index("moment")[column]
    for moment in sop_moments(agent, cues):
        agent._links[1:, 0] = 0.5
        assert agent.rate(scene_of(None, cues)) == close(expected[moment])
