import numpy as np
import pytest

import intertrial
from intertrial.agents.base import scene_of
from intertrial.agents.theories.td import TemporalDifference
from support import refusal, simulate


def values(agent, phase, cue="A"):
    states = simulate(f"agent: {{model: td, {agent}}}\nphases: [{{{phase}}}]", log="states").states
    return states[states.cue == cue].value.to_numpy()


def delay(gap="60 s", count=600):
    return f"iti: {gap}, trials: [{{cues: [A], duration: 5 s, reward: 1, count: {count}}}]"


def test_the_value_at_onset_settles_at_the_discounted_reward():
    assert values("gamma: 0.9", f"context: none, {delay()}")[-1] == pytest.approx(0.9**9, rel=1e-3)


def test_learning_matches_a_plain_loop_over_steps():
    alpha, gamma, decay, on, off, gap = 0.05, 0.97, 0.95, 10, 20, 30
    one_trial = np.zeros((gap + on, 1 + on + off))
    one_trial[:, 0] = 1
    one_trial[gap + np.arange(on), 1 + np.arange(on)] = 1
    one_trial[np.arange(off), 1 + on + np.arange(off)] = 1
    features = np.tile(one_trial, (21, 1))
    features[:off, 1:] = 0  # No cue has ended before the first gap.
    weights, traces, expected = np.zeros(1 + on + off), np.zeros(1 + on + off), []
    for step in range(20 * (gap + on)):
        rewarded = (step + 1) % (gap + on) == 0
        error = rewarded + gamma * weights @ features[step + 1] - weights @ features[step]
        traces = np.maximum(gamma * decay * traces, features[step])
        weights += alpha * error * traces
        if rewarded:
            expected.append(weights[1])
    assert values("", delay("15 s", 20)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("features", ["serial_compound", "microstimulus"])
def test_the_gap_counts(features):
    short, long = (
        values(f"features: {features}", delay(gap, 200))[-1] for gap in ("15 s", "600 s")
    )
    assert long > 1.1 * short > 0


def test_a_span_too_long_to_hold_is_refused_and_not_cut_short():
    assert "at most 2,000 times `step`" in refusal(values, "step: 10 ms", delay())


def test_a_stay_of_too_many_steps_is_stopped_at_once():
    with pytest.raises(intertrial.RunError, match="limit of 50,000,000 steps"):
        values("", "until: {time: 9000 days}")


def test_a_prediction_that_runs_away_stops_the_run_and_names_the_parameter():
    with pytest.raises(intertrial.RunError, match=r"Diverged: .* Lower `alpha`"):
        values("alpha: 1, features: microstimulus, width: 0.5", delay(count=20))


class WokenSingly(TemporalDifference):
    woken = 0

    def wake(self):
        self.woken += 1
        super().wake()


def at_first_alarm(model, features="serial_compound"):
    """An agent that has had one rewarded trial, half a second into its second."""
    agent, cue = model({"features": features}), scene_of("box", ("A",))
    agent.sense(cue)
    agent.now = 5.0
    agent.reward(cue)
    agent.sense(scene_of("box", ()))
    agent.now = 30.0
    agent.sense(cue)
    agent.now = agent.alarm
    return agent, cue


@pytest.mark.parametrize("features", ["serial_compound", "microstimulus"])
@pytest.mark.parametrize("until", [30.6, 35, 35.1, 200])
def test_running_alarms_together_is_ringing_each_in_turn(features, until):
    (fast, cue), (slow, _) = (at_first_alarm(TemporalDifference, features) for _ in range(2))
    spans = []
    slow.wake()
    while slow.alarm < until:
        spans += slow.now * 1e6, slow.alarm * 1e6, slow.rate(cue)
        slow.now = slow.alarm
        slow.wake()
    assert fast._run_alarms(cue, round(until * 1e6)).tolist() == spans
    assert (fast.now, fast.alarm, fast.state()) == (slow.now, slow.alarm, slow.state())


def test_a_subclass_with_its_own_hooks_gets_one_alarm_at_a_time():
    agent, cue = at_first_alarm(WokenSingly)
    assert agent._run_alarms(cue, 35_000_000).tolist() == []
    assert (agent.woken, agent.now, agent.alarm) == (1, 30.5, 31)


def test_the_limit_on_steps_holds_while_alarms_run_together():
    agent, cue = at_first_alarm(TemporalDifference)
    agent._steps_left = 3
    assert len(agent._run_alarms(cue, 35_000_000)) == 2 * 3
    agent.now = agent.alarm
    with pytest.raises(ValueError, match="limit of 50,000,000 steps"):
        agent._run_alarms(cue, 35_000_000)
