"""The chamber's calls to an agent in one replay, recorded once and made again without SimPy."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from intertrial.agents.base import Agent, Scene
from intertrial.agents.traits import traits
from intertrial.agents.trial import TrialAgent
from intertrial.sim.replay.readouts import Reading

_SENSES = ("sense", "expose", "reward", "_interrupt")
_OPTIONAL = ("on_outcome", "on_response")  # The chamber calls these only if the class has them.
# Where a call goes in a moment, after its time and whether the agent is learning.
_PLACES, _OTHER = {"expose": 2, "learn": 2, "reward": 5, "sense": 6, "rate": 7}, 4


class Interface(NamedTuple):
    """The hooks by which an agent learns. Agents with the same interface get the same calls."""

    hooks: tuple[str, ...]
    trial_rules: dict[str, Any] | None = None


def interface_of(agent: Agent, plain_chamber: bool) -> Interface:
    """One that finds its trials as `TrialAgent` does need only be told of each whole trial."""
    if plain_chamber and isinstance(agent, TrialAgent):
        inherited = (
            getattr(getattr(agent, name), "__func__", None) is getattr(TrialAgent, name)
            for name in (*_SENSES, "on_outcome")
        )
        if all(inherited):
            return Interface(("learn",), agent._trial_rules)
    written = traits(type(agent)).hooks
    return Interface((*_SENSES, *(name for name in _OPTIONAL if name in written)))


class _Call(NamedTuple):
    hook: str
    now: float
    learning: bool
    arguments: tuple[Any, ...]


def _moments(calls: Iterable[_Call]) -> Iterator[tuple[Any, ...]]:
    """Calls in a row at one time and in the usual order, as the one tuple that `play` unpacks."""
    moment: list[Any] = []
    latest = 0
    for hook, now, learning, arguments in calls:
        place = _PLACES.get(hook, _OTHER)
        if place <= latest or moment[:2] != [now, learning]:
            if moment:
                yield tuple(moment)
            moment = [now, learning, *[None] * 6]
        if hook in ("expose", "learn"):
            moment[place : place + 2] = arguments
        else:
            moment[place] = (hook, arguments) if place == _OTHER else arguments[0]
        latest = place
    if moment:
        yield tuple(moment)


class CallCache:
    """The calls that `run` makes to any agent with this interface.

    A recorder stands in for the agent. Each of its rates is the number of the call that asked for
    it, so what is read from the recorder tells which of an agent's answers are wanted.
    """

    def __init__(self, interface: Interface, run: Callable[[Agent], Reading], sparse: bool) -> None:
        self.interface, rules = interface, interface.trial_rules
        self._hooks = ("rate", "sleep", "_revalue", "_start_afresh", *interface.hooks)
        self._recorder = recorder = TrialAgent(rules) if rules else _having(interface.hooks)()
        calls: list[_Call] = []

        def noting(hook: str) -> Callable[..., float]:
            def note(*arguments: Any) -> float:
                calls.append(_Call(hook, recorder.now, recorder.learning, arguments))
                return float(len(calls))

            return note

        for name in self._hooks:
            setattr(recorder, name, noting(name))
        places, rates = run(recorder)
        numbers = rates.sum(axis=1).astype(int)  # 0 where no response was available
        wanted = set(numbers.tolist())
        asks = [n for n, call in enumerate(calls, 1) if call.hook == "rate"]
        unwanted = set(asks) - wanted if sparse else set()
        self._moments = [*_moments(call for n, call in enumerate(calls, 1) if n not in unwanted)]
        self._places = places[numbers > 0]
        self._rows = np.searchsorted([n for n in asks if n not in unwanted], numbers[numbers > 0])

    def play(self, agent: Agent, ask: Callable[[Scene], Any], axes: int) -> Reading | None:
        """Make the calls again, with `ask` for each rate (one axis) or row of rates (two).

        None if the agent sets an alarm, fails or gives a bad rate.
        """
        if isinstance(agent, TrialAgent) and isinstance(self._recorder, TrialAgent):
            agent._context_names = self._recorder._context_names  # It will sense nothing itself.
        hooks, answers, never = {name: getattr(agent, name) for name in self._hooks}, [], math.inf
        teach = hooks.get("learn") or hooks["expose"]
        reward, sense = agent.reward, agent.sense
        if agent.alarm != never:
            return None
        with suppress(Exception, SystemExit):
            # Python is quickest where each line always calls the same function, without a star.
            for agent.now, agent.learning, met, amount, other, paid, sensed, asked in self._moments:
                if met is not None:
                    teach(met, amount)
                if other:
                    hooks[other[0]](*other[1])
                if paid:
                    reward(paid)
                if agent.alarm != never:
                    return None
                if sensed:
                    sense(sensed)
                if asked:
                    answers.append(ask(asked))
                if agent.alarm != never:
                    return None
            rates = np.array(answers)
            sound = rates.dtype.kind in "fi" and np.all((rates >= 0) & (rates < never))
            if sound and rates.ndim == axes:
                return self._places, rates[self._rows] if axes == 2 else rates[self._rows, None]
        return None


@cache
def _having(hooks: tuple[str, ...]) -> type[Agent]:
    return type("Recorder", (Agent,), dict.fromkeys(hooks, lambda *_: None))
