"""A chamber in which each response is an event, so that it can be told apart and answered."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from math import floor, inf
from struct import Struct
from typing import Any

import numpy as np
import simpy

from intertrial.agents.base import AWAY, Agent, Scene
from intertrial.agents.traits import traits
from intertrial.arrays import Floats, Integers
from intertrial.protocols import limits
from intertrial.protocols.equipment import Equipment
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.chamber.responses import Responses
from intertrial.sim.chamber.tracer import Tracer
from intertrial.sim.events import AFTER_ALL, BEFORE_ALL, Delay, Kind, Process

_NEVER = float(limits.SECONDS)  # A wait this long outlasts any protocol.
Rng = Callable[[], np.random.Generator]


class LiveChamber(Chamber):
    """Each response has its own Poisson stream, and comes when its rate has used up a random mark.

    `on_response` and `on_cues` are where a session's schedules listen.
    """

    def __init__(
        self,
        agent: Agent,
        who: str,
        log: frozenset[str],
        generators: Sequence[Rng],
        tracer: Tracer | None,
        equipment: Equipment,
        gain: float = 1.0,
    ) -> None:
        super().__init__(agent, who, log, Responses(generators[0]), tracer, equipment)
        self.on_response: Callable[[str, int], None] | None = None
        self.on_cues: Callable[[tuple[str, ...]], None] | None = None
        self.in_trial = False
        self._names = equipment.responses
        self._marks = [chain.from_iterable(_exponentials(rng, gain)).__next__ for rng in generators]
        self._times, self._kinds = array("q"), array("b")
        self._rates = [0.0] * len(self._names)
        self._offered: tuple[str, ...] = ()
        self._withdrawn: tuple[str, ...] = ()
        self._allowed: tuple[str, ...] = ()
        self._awaited: Collection[str] = ()
        self._answer = self.env.event()  # happens at an awaited response, or when time is up
        self._waiting: simpy.Event | None = None  # the next response or alarm, at present rates
        self._spans: bytearray | None = None  # each stretch's start, end and rates, if kept
        self._packed = Struct(f"{2 + len(self._names)}d").pack
        self._tells = "on_response" in traits(type(agent)).hooks
        self._only_notes = traits(type(agent)).only_notes_responses
        if tracer:
            tracer.rate = lambda scene: self._traced_rates(self.rates(scene))

    @property
    def marks_trials(self) -> bool:
        return True

    def open(self) -> None:
        self.spawn(self._behave())

    def close(self) -> tuple[Integers, Integers]:
        made = np.array(self._times, np.int64), np.array(self._kinds, np.int64)
        del self._times[:], self._kinds[:], self._marks[:]  # SimPy's cycles would keep them.
        return made

    def start_trial(self, name: str, probe: bool) -> None:
        self.in_trial = True
        super().start_trial(name, probe)

    def end_trial(self, name: str) -> None:
        self.in_trial = False
        super().end_trial(name)

    def arrange(self, available: tuple[str, ...], options: tuple[str, ...] = ()) -> None:
        """With `options` it is a choice among those, and `available` is what else can be done."""
        self.allow(available if options else ())
        if not options:
            self.withdraw(_without(self._names, available))
        self.offer(options)

    def allow(self, responses: tuple[str, ...]) -> None:
        """Keep these available during a choice, from the next `show`."""
        if responses != self._allowed:
            self._log_difference(self._allowed, responses, Kind.ALLOW_END, Kind.ALLOW)
            self._allowed = responses
            self._arrange()

    def offer(self, options: tuple[str, ...]) -> None:
        """Make these the options of a choice, from the next `show`. With none, it is over."""
        if options != self._offered:
            self._log_difference(self._offered, options, Kind.OFFER_END, Kind.OFFER)
            self._offered = options
            self._arrange()

    def withdraw(self, responses: tuple[str, ...]) -> None:
        """Take these away, except for choices, from the next `show`."""
        if responses != self._withdrawn:
            self._log_difference(self._withdrawn, responses, Kind.RESTORE, Kind.WITHDRAW)
            self._withdrawn = responses
            self._arrange()

    def show(self, cues: tuple[str, ...]) -> None:
        super().show(cues)
        if self.on_cues:
            self.on_cues(self._scene.cues)
        self._disturb()

    @property
    def cues(self) -> tuple[str, ...]:
        return self._scene.cues

    def responses_since(self, tick: int) -> int:
        self.catch_up()
        return len(self._times) - bisect_right(self._times, tick)

    def response_times(self) -> Integers:
        return np.array(self._times, np.int64)

    def await_response(self, awaited: Collection[str], latest: int) -> Process:
        self._awaited, self._answer = awaited, (answer := self.env.event())

        def give_up(_: simpy.Event) -> None:
            if not answer.triggered:
                answer.succeed("")

        self.env.timeout(latest - self.env._now).callbacks.append(give_up)
        response = yield answer
        self._awaited = ()
        return response

    def catch_up(self) -> None:
        if self._scene is AWAY:
            super().catch_up()
        elif (start := self._agent_time) < (now := self.env._now):
            agent = self.agent
            if self._spans is not None:
                self._spans += self._packed(start, now, *self._rates)
            if self.tracer:
                self.tracer.cover(start, now, self._traced_rates(self._rates), self._scene)
            self._agent_time, agent.now = now, now / SECOND
            if self._exposes and agent.learning:
                agent.expose(self._scene, (now - start) / SECOND)
        if self._waiting is not None:
            self._disturb()

    def respond(self, index: int) -> None:
        """The agent hears of its response first, and then whatever may reward it."""
        name, now = self._names[index], self.env._now
        self._times.append(now)
        self._kinds.append(index)
        if self._tells:
            if self._only_notes:  # Its stretch goes on, so it is not asked for rates again.
                self.agent.now = now / SECOND
            else:
                self.catch_up()
            if self.recorder:
                self.recorder.respond(name, now)
            if self.agent.learning:
                self.agent.on_response(self._scene, name)
        if name in self._offered:
            self.choices.setdefault(self.trials, name)
        if self.on_response:
            self.on_response(name, now)
        if name in self._awaited:
            self._answer.succeed(name)

    def rates(self, scene: Scene) -> list[float]:
        """The agent's rate for each declared response, which is 0 if it is not available."""
        available = scene.available
        given = self.agent.response_rates(scene)
        if type(given) is list and len(given) == len(available):
            rates = given.copy()
        elif type(given) is dict or isinstance(given, Mapping):
            if tuple(given) == available:
                rates = [*given.values()]
            elif set(given) <= set(self._names):
                rates = [given.get(name, 0.0) for name in available]
            else:
                raise self._misshapen(given, scene)
        elif hasattr(given, "__len__") and len(given) == len(available):
            rates = list(given)
        else:
            raise self._misshapen(given, scene)
        for rate in rates:
            if type(rate) is not float or not 0.0 <= rate < inf:
                hook = (
                    "response_rates"
                    if "response_rates" in traits(type(self.agent)).hooks
                    else "rate"
                )
                rates = [self._checked(rate, hook) for rate in rates]
                break
        if available != self._names:
            by_name = dict(zip(available, rates, strict=True))
            return [by_name.get(name, 0.0) for name in self._names]
        return rates

    def _behave(self) -> Process:
        """Go to the next response or alarm. Other events disturb the wait, as rates may change."""
        env, agent, marks, names = self.env, self.agent, self._marks, self._names
        left, indices = [draw() for draw in marks], range(len(marks))
        alarm, alarm_tick = inf, inf
        ticks: Any  # whole, or infinite where only a disturbance can end the wait
        yield Delay(env, 0, AFTER_ALL)
        while True:
            start = env._now
            if agent.alarm is not alarm:
                alarm, alarm_tick = agent.alarm, self._alarm_tick()
            rates, due = self._rates, -1
            if self._scene is AWAY:  # `catch_up` rings the alarms that fall meanwhile.
                rates = self._rates = [0.0] * len(marks)
                ticks = inf
            elif alarm_tick <= start:
                ticks = 0
            else:
                if self._agent_time == start:  # Otherwise it has been told nothing new.
                    rates = self._rates = self.rates(self._scene)
                    if agent.alarm is not alarm:
                        alarm, alarm_tick = agent.alarm, self._alarm_tick()
                wait = _NEVER
                for index in indices:
                    if left[index] < wait * (rate := rates[index]) and rate:
                        wait, due = left[index] / rate, index
                ticks = floor(wait * SECOND) + 1 if wait > 0.0 else 1
                if due < 0 or alarm_tick < start + ticks:
                    ticks, due = alarm_tick - start if alarm_tick > start else 0, -1

            disturbed = False
            if ticks == inf or not env.passes(ticks):
                turn = AFTER_ALL if due < 0 else BEFORE_ALL
                self._waiting = env.event() if ticks == inf else Delay(env, ticks, turn)
                yield self._waiting
                disturbed, self._waiting, ticks = self._waiting is None, None, env._now - start
            if ticks:
                seconds = ticks / SECOND
                for index in indices:
                    left[index] -= rates[index] * seconds

            if disturbed:
                continue
            if due < 0:
                self.catch_up()
                if (alarm_tick if agent.alarm is alarm else self._alarm_tick()) <= env._now:
                    self._ring_alarm()
                continue
            left[due] = marks[due]()
            self.respond(due)
            if len(self._times) > limits.RESPONSES:
                raise ValueError(f"this passes the limit of {limits.RESPONSES:,} responses")
            if names[due] in self._awaited:  # The trial answers it before rates are asked for.
                yield Delay(env, 0, AFTER_ALL)

    def _disturb(self) -> None:
        """End the wait once the other events of this instant are over."""
        if (outdated := self._waiting) is not None:
            self._waiting, settled = None, Delay(self.env, 0, AFTER_ALL)
            settled.callbacks, outdated.callbacks = outdated.callbacks, []

    def _arrange(self) -> None:
        rest = _without(self._names, self._withdrawn)
        available = (*self._offered, *self._allowed) if self._offered else rest
        self._available = self._names if available == self._names else available
        self._options = self._offered
        self._change_scenes()

    def _traced_rates(self, rates: list[float]) -> Mapping[str, float]:
        each = dict(zip(self._names, rates, strict=True)) if len(rates) > 1 else {}
        return {"": sum(rates)} | each

    def _misshapen(self, given: object, scene: Scene) -> ValueError:
        cause = f"{type(self.agent).__name__}.response_rates() returned {given!r:.200}"
        return ValueError(
            f"{cause}; give a rate for each of {scene.available}, by name or in order"
        )


class ExpectingChamber(LiveChamber):
    """Keeps each response's rate. It makes the responses only if they would change something."""

    responses_matter = False  # to the design, as they do to an agent that hears of them

    def open(self) -> None:
        self._spans = bytearray()
        if not (self._tells or self.responses_matter):
            self._marks = [lambda: inf] * len(self._marks)
        super().open()

    def rate_spans(self) -> Floats:
        return np.frombuffer(self._spans or b"").reshape(-1, 2 + len(self._names)).copy()


@lru_cache(maxsize=1024)
def _without(names: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if name not in others)


def _exponentials(rng: Rng, gain: float) -> Iterator[list[float]]:
    generator = rng()
    while True:
        yield (generator.standard_exponential(256) / gain).tolist()
