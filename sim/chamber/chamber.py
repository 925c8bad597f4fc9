"""The conditioning chamber: it shows the subject each scene and reward, and logs what follows."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import simpy

from intertrial.agents.base import AWAY, Agent, Outcome, Scene, scene_of
from intertrial.agents.traits import traits
from intertrial.arrays import Floats, Integers
from intertrial.protocols.equipment import USUAL_EQUIPMENT, Equipment
from intertrial.protocols.rewards import Prize
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.sim.apparatus import Apparatus
from intertrial.sim.chamber.responses import Responses
from intertrial.sim.chamber.tracer import Tracer
from intertrial.sim.events import Kind, Process
from intertrial.sim.signals.recorder import OMISSIONS, Recorder
from intertrial.sim.signals.treatment import Treatment

_INFINITY = math.inf
_USUAL_PRIZE = Prize()


class Chamber(Apparatus):
    """`entries` holds each time that the subject came in, and `choices` each choice, by trial.

    Here there is one response, which changes nothing, so most are drawn only at the end.
    """

    agent: Agent
    # Past 29 attributes in its own dictionary, CPython reads each of them more slowly.
    __slots__ = (
        "_agent_time",
        "_arrangements",
        "_asks_rates",
        "_available",
        "_context",
        "_cues",
        "_disturbance",
        "_exposes",
        "_options",
        "_outcomes",
        "_reads_only_sizes",
        "_reads_outcomes",
        "_run_alarms",
        "_scene",
        "_scenes",
        "_signal",
        "_values",
        "choices",
        "earned",
        "entries",
        "equipment",
        "logs_omissions",
        "on_trial_reward",
        "owed_until",
        "recorder",
        "responses",
        "rewards",
        "shared",
        "signal_is_over",
        "tracer",
        "treatment",
        "trials",
        "unearned",
    )

    def __init__(
        self,
        agent: Agent,
        who: str,
        log: frozenset[str],
        responses: Responses,
        tracer: Tracer | None,
        equipment: Equipment = USUAL_EQUIPMENT,
    ) -> None:
        super().__init__(agent, who, log | {"events"} if tracer else log)
        self.tracer = tracer
        self.recorder: Recorder | None = None  # It needs the log of events, with omissions.
        self.treatment: Treatment | None = None
        self.logs_omissions = OMISSIONS in log
        self.responses = responses
        self.entries: list[int] = []
        self.rewards = 0
        self.earned: Counter[str] = Counter()  # rewards, by response
        self.unearned = 0  # rewards that no schedule or choice gave
        self.choices: dict[int, str] = {}
        self.trials = 0
        self.owed_until = 0  # when the last delayed reward of a trial will have come
        self.on_trial_reward: Callable[[], None] | None = None
        self.signal_is_over = False  # Its offset waits for a trial's rewards at this instant.
        self.shared = False  # Another process may act while a trial waits for a response.
        self._scene = AWAY
        self._context: str | None = None
        self._cues: tuple[str, ...] = ()
        self._scenes: dict[tuple[str, ...], Scene] = {}  # as things are arranged, by cues
        self._arrangements: dict[object, dict[tuple[str, ...], Scene]] = {}
        self.equipment = equipment
        self._available = equipment.responses
        self._options: tuple[str, ...] = ()
        self._values = dict(equipment.values)
        self._outcomes: dict[Prize, Outcome] = {}
        self._reads_outcomes = "on_outcome" in traits(type(agent)).hooks
        self._reads_only_sizes = traits(type(agent)).reads_only_sizes
        self._signal = ""
        self._agent_time = 0
        self._asks_rates = True
        self._exposes = getattr(agent.expose, "__func__", None) is not Agent.expose
        self._disturbance: simpy.Event | None = None
        self._run_alarms = None if tracer else getattr(type(agent), "_run_alarms", None)

    @property
    def visit(self) -> int | None:
        """Counts the times that the subject has come in. None while it is away."""
        return None if self._scene is AWAY else len(self.entries)

    @property
    def marks_trials(self) -> bool:
        """Whether anything here notes where each trial starts and ends."""
        return self.events is not None or self.states is not None

    def open(self) -> None:
        """Start any process of the chamber's own."""

    def close(self) -> tuple[Integers, Integers]:
        """When each response came, and which of the declared ones it was."""
        times = self.responses.times()
        return times, np.zeros(len(times), np.int64)

    def rate_spans(self) -> Floats:
        """A row for each stretch of steady responding: its start, its end, and each rate."""
        return self.responses.span_rows()

    def response_times(self) -> Integers:
        return self.responses.times()

    def enter(self, context: str | None) -> None:
        if self._scene is AWAY or context != self._context:
            self.leave()
            self.catch_up()
            self._context = context
            self._change_scenes()
            self.entries.append(self.now)
            self.log(Kind.ENTER, context or "")
            self.show(())

    def leave(self) -> None:
        if self._scene is not AWAY:
            self.catch_up()
            self._interrupt()
            self.log(Kind.LEAVE, self._context or "")
            self._scene = AWAY
            if self.recorder:
                self.recorder.sense(AWAY, self.now)
            self.agent.sense(AWAY)

    def start_afresh(self) -> None:
        """Make the agent naive again, while it is away. Its signals are still followed."""
        self.catch_up()
        self.log(Kind.FRESH)
        self.agent._start_afresh()
        if self.recorder:
            self.recorder.attach()

    def log(self, kind: str, name: str = "", *details: Any) -> None:
        super().log(kind, name, *details)
        if self.tracer and kind != Kind.OMISSION:
            self.tracer.note(kind, name, self.now, self._scene)
        if self.recorder and self.events:
            self.recorder.note(self.events[-1])
        if self.treatment:
            self.treatment.note(kind, name, self.catch_up)

    def set_learning(self, learning: bool) -> None:
        if self.recorder and self.agent.learning is True and not learning:
            self.catch_up()
            self.recorder.begin_probe(self.now)
        super().set_learning(learning)

    def ask_rates(self, asks: bool) -> None:
        """Where nobody will count its responses, the agent just learns, and makes none."""
        if asks and not self._asks_rates:
            self.agent._settle()  # Its alarm has been left to go stale.
        self._asks_rates = asks

    def start_trial(self, name: str, probe: bool) -> None:
        if self.signal_is_over:
            self.end_signal()
        if probe:
            self.set_learning(False)
        if self.events is not None:
            self.log(Kind.TRIAL_START, name)

    def end_trial(self, name: str) -> None:
        if self.events is not None:
            self.log(Kind.TRIAL_END, name)
        if self.states is not None:
            self.log_state(self.trials)

    def show(self, cues: tuple[str, ...]) -> None:
        """Make these the trial's cues. A free reward's signal stays as it is."""
        if self._agent_time != self.env._now:
            self.catch_up()
        if self.signal_is_over:
            self.end_signal()
        self._cues = cues
        if self._signal and self._signal not in cues:
            cues = (*cues, self._signal)
        if (scene := self._scenes.get(cues)) is None:
            scene = self._scenes[cues] = self._new_scene(cues)
        if scene is not self._scene:
            if self.events is not None:
                self._log_difference(self._scene.cues, scene.cues, Kind.CUE_OFF, Kind.CUE_ON)
            self._scene = scene
            if self.recorder:
                self.recorder.sense(scene, self.now)
            self.agent.sense(scene)

    def start_signal(self, cue: str) -> None:
        self._signal = cue
        self.show(self._cues)
        self._disturb()

    def end_signal(self) -> None:
        """Turn off a signal that is over, in a change of its own, so that no onset joins it."""
        if self.signal_is_over:
            self.signal_is_over = False
            self.start_signal("")

    def reward(
        self, name: str, prize: Prize = _USUAL_PRIZE, earned_by: str = "", by_trial: bool = True
    ) -> None:
        self.catch_up()
        if self.on_trial_reward is not None and by_trial:
            self.on_trial_reward()
        self.rewards += 1
        if not earned_by:
            self.unearned += 1
        if self.events is not None:
            outcome = prize.outcome or self.equipment.first_outcome
            self.log(Kind.REWARD, name, outcome, prize.size, earned_by)
        if self.recorder:
            self.recorder.reward(
                self._new_outcome(prize) if self._reads_outcomes else None, self.now
            )
        if self.agent.learning:
            if self._reads_outcomes and not (self._reads_only_sizes and prize.size == 1):
                given = self._outcomes.get(prize) or self._new_outcome(prize)
                self.agent.on_outcome(self._scene, given)
            else:
                self.agent.reward(self._scene)
        if self._disturbance is not None:
            self._disturb()

    def omit(self, name: str, prize: Prize) -> None:
        """Chance has withheld a reward. The agent is told nothing."""
        if self.logs_omissions:
            self.log(Kind.OMISSION, name, prize.outcome or self.equipment.first_outcome, prize.size)

    def revalue(self, values: Mapping[str, float]) -> None:
        self.catch_up()
        for name, value in values.items():
            self._values[str(name)] = value
            self.log(Kind.REVALUE, "", str(name), value)
        self._outcomes.clear()
        self.agent._revalue(dict(self._values))

    def responses_since(self, tick: int) -> int:
        self.catch_up()
        return self.responses.count_since(tick)

    def arrange(self, available: tuple[str, ...], options: tuple[str, ...] = ()) -> None:
        """Set what can be done from the next `show`. Here, the one response always can."""

    def await_response(self, awaited: Collection[str], latest: int) -> Process:
        """Returns the first of these responses to come, or nothing if none has by `latest`."""
        start = self.now
        while self.now < latest:
            yield self._next_response(latest)
            if self.responses_since(start):
                return self.equipment.responses[0]
        return ""

    def _next_response(self, latest: int) -> simpy.Event:
        """Happens at the next response, or sooner if the subject's rate may have changed."""
        self.catch_up()
        now = self._agent_time
        if (due := self._alarm_tick()) <= now:
            self._ring_alarm()
            due = self._alarm_tick()
        wait = self.responses.wait_for_next(self._checked(self.agent.rate(self._scene)))
        timeout = self.env.timeout(int(min(wait, due - now, latest - now)))
        if not self.shared:
            return timeout
        self._disturbance = self.env.event()
        return timeout | self._disturbance

    def catch_up(self) -> None:
        """Ask for the agent's rate and expose it to the scene, from alarm to alarm, up to now."""
        agent, scene, start = self.agent, self._scene, self._agent_time
        end = self._agent_time = now = self.env._now
        while start < now:
            # Alarms ring here, as a theory that wakes twice a second would flood SimPy's queue.
            # Those that an agent can run at once serve only to keep its rate up to date.
            if agent.alarm != _INFINITY and (self._asks_rates or not self._run_alarms):
                if (due := self._alarm_tick()) <= start:
                    start = self._wake(start, due)
                    continue
                if due < now:
                    end = int(due)
            if scene is AWAY:
                agent.now = end / SECOND
            else:
                if self._asks_rates:
                    rate = agent.rate(scene)
                    if type(rate) is not float or not 0.0 <= rate < _INFINITY:
                        rate = self._checked(rate)
                    if self.tracer:
                        self.tracer.cover(start, end, rate, scene)
                    if rate:
                        self.responses.spans.extend((start, end, rate))
                agent.now = end / SECOND
                if self._exposes and agent.learning:
                    agent.expose(scene, (end - start) / SECOND)
            if end is now:
                return
            start, end = end, now

    def _wake(self, tick: int, due: float) -> int:
        """Ring the alarm that is due, and the next ones too if the agent can run them at once."""
        if self._run_alarms is None or self._scene is AWAY or due < tick:
            self._ring_alarm()
            return tick
        spans = self._run_alarms(self.agent, self._scene, self._agent_time)
        self.responses.add_spans(spans)
        self._count_wake_ups(len(spans) // 3 + 1)
        return (self.agent.now * SECOND).__round__()

    def _checked(self, rate: object, hook: str = "rate") -> float:
        if not (type(rate) is float or isinstance(rate, Real)) or not 0 <= float(rate) < _INFINITY:
            cause = f"{type(self.agent).__name__}.{hook}() returned {rate!r}"
            raise ValueError(f"{cause}; a rate must be a finite number, 0 or more")
        return float(rate)

    def _interrupt(self) -> None:
        self.agent._interrupt()

    def _disturb(self) -> None:
        if self._disturbance is not None:
            self._disturbance.succeed()
            self._disturbance = None

    def _change_scenes(self) -> None:
        key = self._context, self._available, self._options
        self._scenes = self._arrangements.setdefault(key, {})

    def _new_scene(self, cues: tuple[str, ...]) -> Scene:
        usual = scene_of(self._context, cues)
        if self.equipment is USUAL_EQUIPMENT and self._available and not self._options:
            return usual
        features = self.equipment.features(usual.stimuli)
        scene = replace(usual, available=self._available, features=features)
        return replace(scene, choosing=True, _options=self._options) if self._options else scene

    def _new_outcome(self, prize: Prize) -> Outcome:
        name = prize.outcome or self.equipment.first_outcome
        value = self._values.get(name, 1.0)  # A fit knows no declared outcomes.
        return self._outcomes.setdefault(prize, Outcome(name, prize.size, value))

    def _log_difference(
        self, old: tuple[str, ...], new: tuple[str, ...], lost: Kind, gained: Kind
    ) -> None:
        for kind, these, others in ((lost, old, new), (gained, new, old)):
            for name in these:
                if name not in others:
                    self.log(kind, name)
