"""One pass through a theory for all the subjects to whom it would give the same rates.

Such subjects differ only in the responses that they draw from those rates.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from intertrial.agents.traits import traits
from intertrial.analysis.contrasts.measures import measure_of
from intertrial.analysis.contrasts.readings import Unobserved, pick_rows
from intertrial.analysis.tables.columns import Schema
from intertrial.analysis.tabulate.simulated import tables_of
from intertrial.arrays import Floats
from intertrial.planning.cohort import Cohort
from intertrial.protocols.chance import differs_only_in_gaps, has_fixed_events, has_whole_windows
from intertrial.protocols.contrasts import Side
from intertrial.protocols.design import Design
from intertrial.sim.chamber.responses import Responses
from intertrial.sim.subject import RATES, Record, Subject


class Lives:
    """Gives the records of a cohort's subjects, with these logs.

    A shared record is just what the subject would have had alone, unless `sides_from` is given.
    That says that only contrasts will be read, from tables with these columns. A record may then
    have another subject's gaps, and no responses outside the windows that the contrasts count.
    """

    def __init__(
        self, cohort: Cohort, log: frozenset[str], sides_from: Schema | None = None
    ) -> None:
        self._cohort, self._log, self._sides_from = cohort, log, sides_from
        self._first: dict[int, Record | None] = {}  # by counterbalanced design, if it is shared
        self._spans: dict[int, Floats] = {}
        self._unread: dict[int, frozenset[int]] = {}

    def record(self, number: int) -> Record:
        subject, index = self._cohort.subject(number), (number - 1) % len(self._cohort.theories)
        if not (first := self._first.get(index)):
            if index not in self._unread:
                self._unread[index] = self._phases_unread(subject)
            record = replace(subject, unread=self._unread[index]).simulate(self._log | {RATES})
            if index not in self._first:
                self._first[index] = record if self._can_share(subject, record) else None
            return record
        if first.expected:
            return first
        if index not in self._spans:
            self._spans[index] = self._spans_read(first, subject.design)
        rates = Responses(
            partial(subject.streams.generator, "behaviour"), subject.theory.extra_gain
        )
        rates.add_spans(self._spans[index])
        try:
            times = rates.times()
        except ValueError:  # Too many responses are reported by the simulation.
            return subject.simulate(self._log | {RATES})
        return replace(first, rates=rates, responses=times, kinds=np.zeros(len(times), np.int64))

    def _can_share(self, subject: Subject, record: Record) -> bool:
        """A user's theory never does, since nothing can show what else its code reads."""
        theory, design = subject.theory, subject.design
        able = traits(theory.model)
        if not (record.rates and able.built_in) or subject.master or theory.differs_by_subject:
            return False
        if "agent" in subject.streams.opened:
            return False
        return has_fixed_events(design) or (
            not able.minds_gaps(theory.described())
            and differs_only_in_gaps(design)
            and self._reads_only_windows(design)
        )

    def _phases_unread(self, subject: Subject) -> frozenset[int]:
        """Those in which the theory need not be asked for its rates."""
        design, phases = subject.design, subject.design.conditioning
        is_treated = any(phase.clamp or phase.agent for phase in phases.values())
        if design.depends_on_responses or is_treated or not traits(subject.theory.model).built_in:
            return frozenset()
        read = {index for side in _sides(design) for index in _phases(side, design)}
        if self._reads_only_windows(design) and all(has_whole_windows(phases[i]) for i in read):
            return frozenset(phases.keys() - read)
        return frozenset()

    def _reads_only_windows(self, design: Design) -> bool:
        """Whether all that is read is counts in trials, and in the windows just before them."""
        if self._sides_from is None or design.anova or design.observed:
            return False
        for side in _sides(design):
            measure = measure_of(side, self._sides_from)
            has_trials = any(design.conditioning[i].trials for i in _phases(side, design))
            counts_trials = measure.from_responses and measure.table == "trials" and has_trials
            if side.day or side.between or not counts_trials:
                return False
        return True

    def _spans_read(self, record: Record, design: Design) -> Floats:
        """The stretches of steady responding, cut to the windows that will be counted."""
        assert record.rates
        spans = record.rates.span_rows()
        if not self._reads_only_windows(design):
            return spans
        tables = tables_of(record, design)
        assert tables.trials
        picked = np.zeros(tables["trials"][1], bool)
        for side in _sides(design):
            with suppress(Unobserved):
                picked[pick_rows(side, tables["trials"])] = True
        onsets = tables.trials.onset[picked]
        starts = np.append(onsets - tables.trials.pre_ticks[picked], np.inf)
        # A span ends where a trial does, so it meets only the first window that ends after it.
        window = (onsets + tables.trials.ticks[picked]).searchsorted(spans[:, 1])
        spans[:, 0] = np.maximum(spans[:, 0], starts[window])
        return spans[spans[:, 0] < spans[:, 1]]


def _sides(design: Design) -> Iterable[Side]:
    return (side for contrast in design.contrasts.values() for side in contrast.sides.values())


def _phases(side: Side, design: Design) -> list[int]:
    return [i for i, p in design.conditioning.items() if not side.phase or p.name in side.phase]
