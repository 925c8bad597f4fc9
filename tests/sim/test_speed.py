"""A guard on speed that counts the work of one trial, and never reads a clock."""

import gc
import sys
from collections import Counter

import pytest
import simpy

import intertrial
from intertrial.sim.chamber.chamber import Chamber

# What one trial costs. Each part has its own count, so that a small one cannot grow unseen.
# Lower a count when you save work. Raise one only for a gain that is worth the time.
STORED = {
    "rescorla_wagner": {"agent calls": 15, "engine calls": 8, "SimPy calls": 0, "events": 0},
    "competitive": {"agent calls": 12, "engine calls": 8, "SimPy calls": 0, "events": 0},
    "td": {"agent calls": 19, "engine calls": 19, "SimPy calls": 0, "events": 0},
    "actor_critic": {"agent calls": 61, "engine calls": 88, "SimPy calls": 18, "events": 6},
}
FAILING_PERCENT = 105
SHORT, LONG = 50, 250
PARTS = {
    "intertrial.agents.": "agent calls",
    "intertrial.": "engine calls",
    "simpy.": "SimPy calls",
}
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")  # These are calls only before 3.12.


def count_work(agent, trials):
    """The Python calls into our code and SimPy's, and the SimPy events, of one subject's run."""
    counts = Counter()

    def count(frame, happening, _):
        if happening != "call" or frame.f_code.co_name in COMPREHENSIONS:
            return
        module = frame.f_globals.get("__name__", "")
        if package := next(filter(module.startswith, PARTS), None):
            counts[PARTS[package]] += 1
        if frame.f_code is simpy.Environment.step.__code__:
            counts["events"] += 1

    trial = {"cues": ["A"], "duration": "10 s", "reward": 1, "count": trials}
    protocol = {"phases": [{"iti": "60 s", "trials": [trial]}]}
    profiler = sys.getprofile()
    gc.disable()  # Closing an earlier run's generators would count as calls.
    sys.setprofile(count)
    try:
        intertrial.run(protocol, agent=agent, subjects=1, seed=1, jobs=1)
    finally:
        sys.setprofile(profiler)
        gc.enable()
    return counts


def work_per_trial(agent):
    """The difference between two lengths of run, so that starting up does not count."""
    count_work(agent, SHORT)  # fills the caches
    short, long = count_work(agent, SHORT), count_work(agent, LONG)
    return {part: (long[part] - short[part]) / (LONG - SHORT) for part in STORED[agent]}


def risen(agent):
    work = work_per_trial(agent)
    assert all(work[part] for part, stored in STORED[agent].items() if stored), "one is not counted"
    return {
        part: f"{stored} to {work[part]:g}"
        for part, stored in STORED[agent].items()
        if work[part] and 100 * work[part] >= FAILING_PERCENT * stored
    }


@pytest.mark.parametrize("agent", STORED)
def test_a_plain_trial_takes_no_more_calls_or_events_than_are_stored(agent):
    assert risen(agent) == {}


def test_one_more_call_for_each_cue_is_noticed(monkeypatch):
    source = "lambda *given, **named: show(*given, **named)"
    wrapper = eval(source, {"__name__": Chamber.__module__, "show": Chamber.show})
    monkeypatch.setitem(STORED, "rescorla_wagner", work_per_trial("rescorla_wagner"))
    monkeypatch.setattr(Chamber, "show", wrapper)
    assert list(risen("rescorla_wagner")) == ["engine calls"]
