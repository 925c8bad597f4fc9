"""The live chamber's short cuts, each against the plain way."""

import pandas as pd
import pytest
import simpy
import yaml

import intertrial
from intertrial.agents.theories.actor_critic import ActorCritic
from intertrial.sim.events import Clock

# Whole seconds, so that alarms fall at the instants of other events.
MIXED = yaml.safe_load(
    """
    subjects: 1
    responses: [left, right]
    groups: {master: {}, yoked: {yoked_to: master}}
    phases:
      - iti: 30 s
        agent: {alpha: 0.3}
        background: {every: 45 s, cue: S, for: 2 s}
        trials: [{cues: [A], duration: 10 s, reward: 0.7, count: 10}]
      - days: 2
        schedules: {left: {vi: 15 s, delay: 1 s}, right: {vr: 3}}
        until: {time: 5 min}
      - iti: 20 s
        trials: [{cues: [A, X], duration: 10 s, choice: {left: 0.8, right: 0.3}, count: 10}]
      - {iti: 20 s, probe: true, trials: [{cues: [A, Z], duration: 10 s, reward: 1, count: 3}]}
    """
)
ALONE = {"phases": [{"until": {"time": "10 min"}}]}


class Asked(ActorCritic):
    """Notes each call. It moves its alarm at some responses, which the built-in one never does."""

    moves_alarm: bool = intertrial.parameter(False)
    calls = []  # noqa: RUF012

    def expose(self, scene, seconds):
        self.calls.append(("expose", self.now, seconds))

    def wake(self):
        self.calls.append(("wake", self.now))
        super().wake()

    def sense(self, scene):
        self.calls.append(("sense", self.now, scene.stimuli, scene.available))
        super().sense(scene)

    def on_response(self, scene, response):
        self.calls.append(("on_response", self.now, response))
        super().on_response(scene, response)
        if self.moves_alarm and len(self.calls) % 3 == 0:
            self.alarm = self.now

    def response_rates(self, scene):
        self.calls.append(("response_rates", self.now))
        return super().response_rates(scene)


def run(protocol, model, log=(), **parameters):
    Asked.calls.clear()
    agent = {"model": model, "base_rate": 0.2, **parameters}
    return intertrial.run(protocol, agent=agent, subjects=1, seed=1, jobs=1, log=log)


def test_an_agent_gets_the_calls_that_it_would_if_every_wait_went_through_the_queue(monkeypatch):
    run(MIXED, Asked, moves_alarm=True)
    calls = [*Asked.calls]
    monkeypatch.setattr(Clock, "passes", lambda *_: False)
    run(MIXED, Asked, moves_alarm=True)
    assert calls == Asked.calls
    assert len({call[0] for call in calls}) == 5


def test_responses_and_alarms_add_no_events_where_nothing_else_happens(monkeypatch):
    steps, step = [], simpy.Environment.step
    monkeypatch.setattr(simpy.Environment, "step", lambda env: steps.append(step(env)))
    results = run(ALONE, "actor_critic")
    assert results.sessions.responses.sum() > 50
    assert len(steps) < 20


def test_a_subclass_is_asked_for_its_rates_after_each_response():
    run(ALONE, Asked)
    names = [call[0] for call in Asked.calls]
    around = {(*names[i - 1 : i + 2],) for i, name in enumerate(names) if name == "on_response"}
    assert around == {("expose", "on_response", "response_rates")}


def test_one_that_only_notes_its_responses_does_the_same_without_being_asked_again():
    logs = ["events", "states", "signals", "traces"]
    quick, plain = run(MIXED, "actor_critic", logs), run(MIXED, Asked, logs)
    for table in ["trials", "sessions", *logs]:
        ours, theirs = (
            getattr(results, table).drop(columns="agent", errors="ignore")
            for results in (quick, plain)
        )
        assert len(ours)
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_its_expected_counts_are_the_same_too():
    sides = [
        intertrial.compare("brief_blocking", model, subjects=2, seed=1, jobs=1).contrasts
        for model in ("actor_critic", Asked)
    ]
    ours, theirs = (table.select_dtypes("number").to_numpy(float) for table in sides)
    assert ours.size
    assert ours == pytest.approx(theirs, rel=1e-9, nan_ok=True)
