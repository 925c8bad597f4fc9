"""Searches seeds and ways of responding for a run that breaks a timing rule, and shrinks it."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from intertrial.analysis.rules.counting import EventLog, Verdict, judge
from intertrial.analysis.tables.columns import values_of
from intertrial.analysis.tables.logs import EVENT_COLUMNS, event_rows
from intertrial.execution.work import WATCHER
from intertrial.planning.check import generated
from intertrial.planning.run import Plan
from intertrial.protocols.design import Design
from intertrial.protocols.equipment import RESPONSE
from intertrial.protocols.errors import InputError
from intertrial.sim.checks.responders import Attempt, Guesser, Responder, attempt
from intertrial.sim.subject import Record, Subject
from intertrial.sim.theory import Model, Theory

PACES = (0, 0.01, 0.05, 0.2, 1, 3, 10, 30)  # responses a second
_BURSTS = (0, 0.3, 2, 15, 120)  # seconds
_FEWEST_GENERATED, _MOST_RUNS = 4, 400
# Effort is counted in events, and not by a clock, so that a seed fixes the outcome.
_SEARCH_EVENTS, _SHRINK_EVENTS = 300_000, 100_000
_EVENTS_OF_SETTING_UP = 300
_LEAST_STAMINA, _MOST_RESPONSES = 200, 30_000  # at full pace: in a visit, and in a life


class Manner(NamedTuple):
    """A way of responding: the parameters of a `Responder`."""

    pace: float = 0
    burst: float = 0
    favours: int = 0
    others: float = 0


class Run(NamedTuple):
    """One subject's life. With no `manner`, it has the protocol's own theory."""

    group: str
    subject: int
    seed: int
    manner: Manner | None


class Outcome(NamedTuple):
    verdicts: dict[str, Verdict]
    favourite: str
    is_finished: bool


class RuleSearch:
    """After `search`, `failures` has the simplest run found that breaks each rule.

    `limits` has the first run that met each limit, and `given_up` counts those that grew too long.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self.listens = plan, plan.base.paradigm == "listening"
        self.outcomes: dict[Run, Outcome] = {}
        self.failures: dict[str, Run] = {}
        self.judged: Counter[str] = Counter()
        self.limits: dict[str, tuple[Run, InputError]] = {}
        self.runs = self.given_up = self._effort = 0
        self._cohorts = {cohort.group.name: cohort for cohort in plan.cohorts}
        self._subjects = [
            (name, number)
            for name, group in plan.base.groups.items()
            for number, design in enumerate(group.designs, 1)
            if design.rules
        ]
        self._responses = 2 if self.listens else max(len(d.responses) for d in plan.designs)
        self._extremes = [
            Run(*subject, plan.seed, manner)
            for manner in (None, *self._extreme_manners())
            for subject in self._subjects
        ]

    def search(self, runs: int | None) -> None:
        """Try the extremes on every design, then generated runs, up to `runs` or the effort."""
        for run in islice(chain(self._extremes, self._generated(runs)), runs):
            self.runs += 1
            for name, verdict in self._outcome(run).verdicts.items():
                self.judged[name] += verdict.judged
                if verdict.violations:
                    self.failures.setdefault(name, run)
            if len(self.failures) == len(self.plan.base.rules):
                break
        for name, run in self.failures.items():
            self.failures[name] = self._shrunk(name, run, _SHRINK_EVENTS // len(self.failures))

    def design(self, run: Run) -> Design:
        return self._cohorts[run.group].group.design(run.subject)

    def theory(self, run: Run) -> tuple[Model, dict[str, Any]]:
        """The model that responds in this run's manner, and its parameters."""
        assert run.manner
        if self.listens:
            return Guesser, {"second": (0.5, 0, 1)[run.manner.favours]}
        visits = sum(stage.days or 1 for stage in self.design(run).stages)
        stamina = min(_SEARCH_EVENTS // (2 * len(self._extremes)), _MOST_RESPONSES) // visits
        parameters = {key: value for key, value in run.manner._asdict().items() if value}
        if not run.manner.pace:
            return Responder, {"pace": 0}
        return Responder, parameters | {"stamina": max(stamina, _LEAST_STAMINA)}

    def _extreme_manners(self) -> list[Manner]:
        numbers = range(1, self._responses + 1) if self._responses > 1 else ()
        biased = [Manner(1 if self.listens else 0.5, favours=number) for number in numbers]
        if self.listens:
            return [Manner(1), *biased]
        return [Manner(0), Manner(0.2), Manner(PACES[-1]), Manner(10, burst=2), *biased]

    def _generated(self, runs: int | None) -> Iterator[Run]:
        favours = st.integers(0, self._responses) if self._responses > 1 else st.just(0)
        manners = st.builds(
            Manner,
            st.sampled_from(PACES),
            st.just(0) | st.sampled_from(_BURSTS),
            favours,
            st.sampled_from((0, 0.1)),
        )
        if self.listens:
            manners = st.builds(Manner, st.just(1), st.just(0), favours, st.just(0))
        cases = st.tuples(st.integers(0, 10**6), manners)
        if (wanted := (runs or _MOST_RUNS) - len(self._extremes)) <= 0:
            return
        for index, (seed, manner) in enumerate(generated(cases, wanted, self.plan.seed)):
            if runs is None and self._effort > _SEARCH_EVENTS and index >= _FEWEST_GENERATED:
                return
            # Hypothesis often repeats a number, and a new seed is worth more here.
            subject = self._subjects[index % len(self._subjects)]
            yield Run(*subject, seed + index, manner if manner.pace else Manner())

    def _shrunk(self, name: str, run: Run, effort: int) -> Run:
        """Take simpler runs for as long as the rule stays broken."""
        most = self._effort + effort
        while True:
            for simpler in self._simpler(run):
                if simpler not in self.outcomes and self._effort > most:
                    return run
                if self._outcome(simpler).verdicts[name].violations:
                    run = simpler
                    break
            else:
                return run

    def _simpler(self, run: Run) -> Iterator[Run]:
        if manner := run.manner:
            manners = [] if self.listens else [Manner()]
            manners += [manner._replace(burst=0), manner._replace(favours=0, others=0)]
            if not self.listens:
                manners += [manner._replace(pace=p) for p in PACES[1:] if p < manner.pace]
            yield from (run._replace(manner=simpler) for simpler in manners if simpler != manner)
            yield from (run._replace(seed=seed) for seed in range(min(run.seed, 10)))

    def _outcome(self, run: Run) -> Outcome:
        if run not in self.outcomes:
            if watcher := WATCHER.get():
                watcher(min(self._effort / _SEARCH_EVENTS, 1))
            design = self.design(run)
            life = attempt(self._subject(run), self._most_events(run))
            if life.limit:
                self.limits.setdefault(life.limit.args[0], (run, life.limit))
            elif life.stopped_at:
                self.given_up += 1
            log = _log(life)
            verdicts = {name: judge(rule, log) for name, rule in design.rules.items()}
            favourite = getattr(life.record and life.record.agent, "favourite", "")
            self.outcomes[run] = Outcome(verdicts, favourite, life.stopped_at is None)
            self._effort += _effort(life.record, design)
        return self.outcomes[run]

    def _most_events(self, run: Run) -> float:
        """Only the engine's limits stop the protocol's theory, or the first idle subject."""
        if not run.manner or not (run.manner.pace or self.limits):
            return math.inf
        effort = self.design(run).effort
        share = _SEARCH_EVENTS / len(self._extremes)
        return min(4 * share, 3 * _MOST_RESPONSES) + 10 * effort.events + effort.responses

    def _subject(self, run: Run) -> Subject:
        def recast(subject: Subject) -> Subject:
            theory = subject.theory
            if run.manner:
                model, parameters = self.theory(run)
                theory = Theory(model.__name__, model, parameters, {})
            streams = replace(subject.streams, seed=run.seed)
            return Subject(
                subject.design, theory, streams, subject.master and recast(subject.master)
            )

        return recast(self._cohorts[run.group].subject(run.subject))


def _log(life: Attempt) -> EventLog:
    if not (record := life.record):
        return EventLog(dict.fromkeys(EVENT_COLUMNS, np.zeros(0, object)) | {"time_s": []})
    rows, _ = event_rows(record.events or [], record.responses, record.kinds, record.names)
    columns = {name: values_of(rows[name], kind) for name, kind in EVENT_COLUMNS.items()}
    if record.names == (RESPONSE,):
        columns["name"] = np.where(columns["name"].astype(bool), columns["name"], RESPONSE)
    return EventLog(columns | {"day": rows["day"]}, life.stopped_at)


def _effort(record: Record | None, design: Design) -> int:
    """Responses that change nothing are drawn all at once, at a third of the cost."""
    if not record:
        return _SEARCH_EVENTS // 20
    one_by_one = not {"responses", "consequences", "available"}.isdisjoint(design.needs)
    responses = len(record.responses) // (1 if one_by_one else 3)
    return _EVENTS_OF_SETTING_UP + len(record.events or ()) + responses
