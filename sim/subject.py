"""One subject's life, from a design and a theory to a record of what happened."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intertrial.agents.base import Agent
from intertrial.agents.learner import Learner, Value
from intertrial.agents.listening import ListeningAgent
from intertrial.arrays import Integers
from intertrial.protocols.design import Design
from intertrial.protocols.equipment import RESPONSE, USUAL_EQUIPMENT, Equipment
from intertrial.protocols.measures import Measures
from intertrial.sim.apparatus import LoggedState
from intertrial.sim.booth.blocks import RunBlock
from intertrial.sim.booth.booth import Booth
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.chamber.expectation import EXPECTED, Expectation, expectations, together
from intertrial.sim.chamber.responses import Made, Responses
from intertrial.sim.chamber.setup import chamber_for, with_outcome_copies
from intertrial.sim.chamber.tracer import Sample
from intertrial.sim.days import run_days
from intertrial.sim.errors import failure
from intertrial.sim.events import Event, Kind, Process
from intertrial.sim.replay.script import Step, replay, script
from intertrial.sim.session import Sessions, SessionSummary
from intertrial.sim.signals.recorder import OMISSIONS, SIGNALS, Emissions, Recorder
from intertrial.sim.signals.treatment import Treatment
from intertrial.sim.streams import Streams
from intertrial.sim.theory import Model, Theory

RATES = "rates"  # among the logs: keep the rates, where responses can be drawn from them again


@dataclass
class Record:
    """A row of `trials` is slot, onset, end, rewards; or in the booth block, onset, delta, correct.

    In the chamber, `events` leaves out the responses, and `kinds` says which of the declared
    ones each was. `choices` and `paths` are by trial, from 0.
    """

    agent: Learner
    events: list[Event] | None
    states: list[LoggedState] | None
    trials: NDArray[Any] = field(default_factory=lambda: np.zeros((0, 4)))
    slots: list[tuple[int, str]] = field(default_factory=list)
    responses: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    kinds: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    choices: Mapping[int, str] = field(default_factory=dict)
    paths: Mapping[int, str] = field(default_factory=dict)
    is_yoked: bool = False
    stays: list[SessionSummary] = field(default_factory=list)
    entries: list[int] = field(default_factory=list)
    blocks: list[RunBlock] = field(default_factory=list)
    traces: list[Sample] | None = None
    drawn: Mapping[str, float] = field(default_factory=dict)
    names: tuple[str, ...] = (RESPONSE,)  # of the declared responses
    expected: Sequence[Expectation] = ()  # for each of those, if asked for in place of `responses`
    rates: Responses | None = None
    signals: Emissions | None = None

    @property
    def made(self) -> Made:
        return together(self.expected) if self.expected else self.responses

    def by_response(self) -> Mapping[str, Made]:
        if self.expected:
            return dict(zip(self.names, self.expected, strict=True))
        if len(self.names) == 1:
            return {self.names[0]: self.responses}
        return {name: self.responses[self.kinds == i] for i, name in enumerate(self.names)}

    def with_responses(self) -> list[Event]:
        """A response comes before the other events of its instant."""
        made = zip(self.responses.tolist(), self.kinds.tolist(), strict=True)
        events = [Event(ticks, Kind.RESPONSE, self.names[kind]) for ticks, kind in made]
        return sorted([*events, *(self.events or [])], key=lambda event: event.ticks)


@dataclass(frozen=True)
class Subject:
    design: Design
    theory: Theory
    streams: Streams
    master: "Subject | None" = None
    unread: frozenset[int] = frozenset()  # the phases whose responses nobody will count

    def simulate(self, log: frozenset[str] = frozenset()) -> Record:
        if self.master:
            shared = _with_omissions(log, self.design) & {EXPECTED, OMISSIONS}
            master = self.master.simulate(shared | {"events"})
            record = replayed(
                self.theory,
                self.streams,
                script(master.events or []),
                log,
                self.design.measures,
                self.design,
            )
            stays = [
                stay._replace(rewards={}, yoked_rewards=stay.rewards, breakpoints={})
                if self.design.conditioning[stay.phase].is_operant
                else stay
                for stay in master.stays
            ]
            return replace(
                record,
                trials=master.trials,
                slots=master.slots,
                paths=master.paths,
                stays=stays,
                is_yoked=True,
            )
        agent, who, drawn = make_agent(self.theory, self.streams, self.design)
        return replace(_LIVES[self.design.paradigm](self, agent, who, log), drawn=drawn)


def _in_chamber(subject: Subject, agent: Agent, who: str, log: frozenset[str]) -> Record:
    design, theory = subject.design, subject.theory
    chamber = _chamber(agent, who, log, theory, subject.streams, design.measures, design)
    sessions = Sessions(chamber, subject.design, subject.streams, subject.unread)
    record = _lived(chamber, log, run_days(chamber, sessions, design, subject.streams), theory)
    return replace(
        record,
        trials=sessions.log.rows(),
        slots=list(sessions.log.slots),
        paths=sessions.log.paths,
        stays=sessions.stays,
    )


def _in_booth(subject: Subject, agent: ListeningAgent, who: str, log: frozenset[str]) -> Record:
    booth = Booth(agent, who, log, subject.design, subject.streams)

    def life() -> Process:
        booth.explain_tasks()
        yield from run_days(booth, booth, subject.design, subject.streams)

    booth.env.run(booth.spawn(life()))
    del booth.agent  # SimPy's cycles would keep its large arrays until a full collection.
    trials = np.array(booth.trials, float).reshape(-1, 4)
    return Record(agent, booth.events, booth.states, trials, blocks=booth.blocks)


_LIVES: dict[str, Callable[[Subject, Any, str, frozenset[str]], Record]] = {
    "conditioning": _in_chamber,
    "listening": _in_booth,
}


def replayed(
    theory: Theory,
    streams: Streams,
    steps: list[Step],
    log: frozenset[str],
    measures: Measures,
    design: Design | None = None,
    equipment: Equipment = USUAL_EQUIPMENT,
) -> Record:
    """A subject that lives through these steps. The trials are left for the caller to supply.

    `equipment` is for a real subject, which has no design.
    """
    agent, who, drawn = make_agent(theory, streams, design, equipment)
    assert isinstance(agent, Agent)
    chamber = _chamber(agent, who, log, theory, streams, measures, design, equipment)
    return replace(_lived(chamber, log, replay(chamber, steps), theory), drawn=drawn)


def _with_omissions(log: frozenset[str], design: Design | None) -> frozenset[str]:
    """Signals and clamps follow the log of events, and need omissions in it."""
    return log | {"events", OMISSIONS} if SIGNALS in log or (design and design.clamps) else log


def _chamber(
    agent: Agent,
    who: str,
    log: frozenset[str],
    theory: Theory,
    streams: Streams,
    measures: Measures,
    design: Design | None,
    equipment: Equipment = USUAL_EQUIPMENT,
) -> Chamber:
    """The chamber, with whatever follows the subject's signal or changes its parameters."""
    logs, clamps = _with_omissions(log, design), design.clamps if design else {}
    chamber = chamber_for(
        agent, who, logs, streams, measures.traces, design, theory.extra_gain, equipment
    )
    if SIGNALS in log or clamps:
        chamber.recorder = Recorder(agent, measures.signal, clamps, keeps=SIGNALS in log)
    if design and any(phase.agent for phase in design.conditioning.values()):
        chamber.treatment = Treatment(agent, design)
    return chamber


def naive(model: Model, values: Mapping[str, Value], streams: Streams, who: str) -> Learner:
    try:
        return model._naive(values, partial(streams.generator, "agent"))
    except (Exception, SystemExit) as error:
        raise failure(who, 0, error) from error


def make_agent(
    theory: Theory, streams: Streams, design: Design | None, real: Equipment = USUAL_EQUIPMENT
) -> tuple[Learner, str, dict[str, float]]:
    who, drawn = f"`{theory.name}` as {streams}, with seed {streams.seed},", theory.draw(streams)
    return (
        naive(with_outcome_copies(theory.model, design, real), theory.fixed | drawn, streams, who),
        who,
        drawn,
    )


def _lived(chamber: Chamber, log: frozenset[str], life: Process, theory: Theory) -> Record:
    def whole() -> Process:  # so that too many responses are reported like any other failure
        yield from life
        recorder, events = chamber.recorder, chamber.events or []
        signals = {"signals": recorder and recorder.close(chamber.now, events, theory.name)}
        if EXPECTED in log:
            return signals | {"expected": expectations(chamber.rate_spans())}
        return signals | dict(zip(("responses", "kinds"), chamber.close(), strict=True))

    chamber.open()
    made: Any = chamber.env.run(chamber.spawn(whole()))
    events = chamber.events
    if events and chamber.logs_omissions and OMISSIONS not in log:
        events = [event for event in events if event.kind != Kind.OMISSION]
    logs = events, chamber.states
    return Record(
        chamber.agent,
        *logs,
        **made,
        names=chamber.equipment.responses,
        rates=chamber.responses if RATES in log and type(chamber) is Chamber else None,
        choices=chamber.choices,
        entries=chamber.entries,
        traces=chamber.tracer.samples if chamber.tracer else None,
    )
