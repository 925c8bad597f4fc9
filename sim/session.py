"""A conditioning session as a SimPy process: wait the gap, present the trial, and so on."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import NamedTuple

import simpy

from intertrial.protocols.conditioning import ConditioningPhase
from intertrial.protocols.design import Design
from intertrial.protocols.order import in_order
from intertrial.protocols.phases import Phase, Stage
from intertrial.protocols.syntax.durations import Uniform
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.chamber.live import LiveChamber
from intertrial.sim.chamber.progress import Averages, Progress
from intertrial.sim.chamber.rounds import Round
from intertrial.sim.chamber.stopping import StopAt, Stopping
from intertrial.sim.chamber.trial_log import TrialLog
from intertrial.sim.days import Procedure
from intertrial.sim.events import Process
from intertrial.sim.schedules.background import FreeRewards
from intertrial.sim.schedules.operant import Schedules
from intertrial.sim.schedules.runaway import RunawayGuard
from intertrial.sim.schedules.step import RewardTimers
from intertrial.sim.schedules.trial import Setting, Trial
from intertrial.sim.streams import Streams


class SessionSummary(NamedTuple):
    """One session. `rewards` has those that each response earned.

    Where nothing can be earned by a schedule or a choice, the first response has all that came.
    `yoked_rewards` has those that came because a master earned them.
    """

    phase: int
    start: int
    end: int
    rewards: Mapping[str, int]
    yoked_rewards: Mapping[str, int] = {}
    breakpoints: Mapping[str, int] = {}
    cycle: int | None = None  # of its round, from 1 in each visit


class Sessions(Procedure):
    """One subject's sessions, and what carries over from one to the next."""

    def __init__(
        self, chamber: Chamber, design: Design, streams: Streams, unread: Collection[int] = ()
    ) -> None:
        self._unread = unread if type(chamber) is Chamber else ()
        self.log = TrialLog()
        self.stays: list[SessionSummary] = []
        self._chamber = chamber
        self._design = design
        self._who = str(streams)
        self._guard = RunawayGuard(self._who)
        # One stream a phase, so that stopping early leaves later phases as they were.
        self._uniforms = cache(streams.uniforms)
        self._stop_ats: dict[int, StopAt] = {}
        self._averages: Averages | None = None
        self._round: Round | None = None

    def phases_of(self, stage: Stage) -> Iterable[int]:
        self._round = Round(stage, self._chamber, self._who) if stage.until else None
        return self._round.phases() if self._round else stage.phases

    def linger(self, coming: Phase | None) -> Process:
        chamber = self._chamber
        if chamber.owed_until > chamber.now:
            latest = self._design.conditioning[self.stays[-1].phase]
            if not isinstance(coming, ConditioningPhase) or coming.context != latest.context:
                yield chamber.env.timeout(chamber.owed_until - chamber.now)
                self.stays[-1] = self.stays[-1]._replace(end=chamber.now)

    def run_phase(self, index: int) -> Process:
        chamber, phase = self._chamber, self._design.conditioning[index]
        chamber.ask_rates(index not in self._unread)
        chamber.set_learning(not phase.probe)
        chamber.enter(phase.context)
        if isinstance(chamber, LiveChamber):
            chamber.arrange(phase.available_in_gaps(self._design.responses))
            chamber.show(())
        start, unearned_before, chamber.earned = chamber.now, chamber.unearned, Counter()
        stopping = self._stopping(index)
        free = None
        if phase.background:
            free = FreeRewards(chamber, phase.background, self._uniforms(f"background {index}"))

        breakpoints = {}
        if phase.schedules:
            breakpoints = yield from self._on_schedules(index, stopping, free)
        elif not phase.trials:
            yield from self._in_context_alone(stopping, free)
        elif not free or phase.in_gaps_only:
            yield from self._trials(index, stopping, free)
            yield from self._lead_out(index, start, free)
        else:
            free.start()
            yield from self._trials(index, stopping, None)
            yield from self._lead_out(index, start, None)
            yield from free.stop()
        chamber.set_learning(True)
        stopping.close()
        given = {self._design.responses[0]: chamber.unearned - unearned_before}
        rewards = chamber.earned if phase.is_operant else given
        cycle = self._round.cycle if self._round else None
        self.stays.append(
            SessionSummary(index, start, chamber.now, rewards, {}, breakpoints, cycle)
        )
        return stopping.criterion_met

    def _stopping(self, index: int) -> Stopping:
        chamber, phase = self._chamber, self._design.conditioning[index]
        if phase.stop_at and index not in self._stop_ats:
            self._stop_ats[index] = StopAt(chamber, self._design, index, self.log)
        if not self._averages or self._averages.visit != chamber.visit:
            self._averages = Averages(chamber, self.log)
        progress = None
        if criterion := phase.until and phase.until.criterion:
            progress = Progress(criterion, self._averages, self._uniforms(f"criterion {index}"))
        return Stopping(phase, chamber, self._who, self._stop_ats.get(index), progress, self._round)

    def _on_schedules(self, index: int, stopping: Stopping, free: FreeRewards | None) -> Process:
        """Schedules run throughout. Their last reward ends the session, once any trial is over."""
        chamber, phase = self._chamber, self._design.conditioning[index]
        assert isinstance(chamber, LiveChamber)
        start = chamber.now
        schedules = Schedules(
            chamber,
            phase,
            lambda name: self._uniforms(f"earned {index} {name}"),
            stopping,
            self._guard,
        )
        watch = chamber.spawn(
            _until_stopped(stopping.watch(chamber) if stopping.by_rewards_alone else ())
        )
        in_gaps, beside = (free, None) if phase.in_gaps_only else (None, free)
        if beside:
            beside.start()
        if phase.trials:
            trials = chamber.spawn(_until_stopped(self._trials(index, stopping, in_gaps)))
            yield trials | schedules.enough
            if trials.is_alive and not chamber.in_trial:
                trials.interrupt()
            yield trials
            if in_gaps:
                chamber.start_signal("")  # One that was cut short.
            yield from self._lead_out(index, start, in_gaps)
        elif stopping.by_rewards_alone:
            yield schedules.enough
        else:
            while chamber.now < stopping.deadline and not schedules.enough.triggered:
                yield schedules.enough | chamber.env.timeout(stopping.deadline - chamber.now)
        if beside:
            yield from beside.stop()
        schedules.stop()
        if watch.is_alive:
            watch.interrupt()
        return schedules.breakpoints()

    def _trials(self, index: int, stopping: Stopping, in_gaps: FreeRewards | None) -> Process:
        """The usual trial is spelled out here, since a process for each would cost a tenth more."""
        chamber, phase = self._chamber, self._design.conditioning[index]
        log, uniform = self.log.flat, self._uniforms(f"schedule {index}")
        now, wait, passes = chamber.now, chamber.env.timeout, chamber.env.passes
        marks_trials = chamber.marks_trials or bool(phase.background)
        for trial, gap in zip(self._order(index, stopping), self._gaps(phase, uniform)):  # noqa: B905
            while now + gap >= stopping.deadline:  # A schedule's reward may yet put it off.
                if now >= stopping.deadline:
                    return
                yield from self._wait(stopping.deadline - now, in_gaps)
                now, gap = chamber.now, now + gap - chamber.now
            if in_gaps:
                yield from in_gaps.deliver(gap)
            elif not passes(gap):
                yield wait(gap)

            onset, rewards_before = now + gap, chamber.rewards
            if marks_trials or trial.probe:
                chamber.start_trial(trial.name, trial.probe)
            if trial.plain:
                chamber.show(trial.cues)
                if not passes(duration := next(trial.durations) or 1):
                    yield wait(duration)
                now = onset + duration
                if given := 1 if uniform() < trial.chance else 0:
                    chamber.reward(trial.name, trial.prize)
                elif trial.omits:
                    chamber.omit(trial.name, trial.prize)
            else:
                yield from trial.unfold(onset)
                now, given = chamber.now, trial.given
            chamber.show(())
            chamber.trials += 1
            if marks_trials:
                chamber.end_trial(trial.name)
            if trial.probe:
                chamber.set_learning(not phase.probe)

            log += (trial.slot, onset, now, chamber.rewards - rewards_before)
            if stopping.after(trial.name, given):
                return

    def _order(self, index: int, stopping: Stopping) -> Iterator[Trial]:
        phase, uniform = self._design.conditioning[index], self._uniforms(f"schedule {index}")
        later = self._uniforms(f"steps {index}")
        setting = Setting(
            self._chamber,
            phase,
            stopping,
            self.log,
            self._guard,
            uniform,
            later,
            RewardTimers(uniform),
        )
        trials = [Trial(setting, kind, self.log.slot(index, kind.name)) for kind in phase.trials]
        return in_order(phase, trials, uniform)

    def _gaps(self, phase: ConditioningPhase, uniform: Uniform) -> Iterator[int]:
        gaps = phase.iti.draws(uniform) if phase.iti else self._rests_of_periods(phase, uniform)
        return chain([next(phase.lead_in.draws(uniform))], gaps) if phase.lead_in else gaps

    def _rests_of_periods(self, phase: ConditioningPhase, uniform: Uniform) -> Iterator[int]:
        """A period runs from the latest trial of the visit, even if that was in another phase."""
        assert phase.period
        chamber = self._chamber
        for period in phase.period.draws(uniform):
            onset = self.log.latest()[0] if self.log.flat else -1
            yield max(onset + period - chamber.now, 0) if onset >= chamber.entries[-1] else 0

    def _lead_out(self, index: int, start: int, in_gaps: FreeRewards | None) -> Process:
        """Any of a gap that has passed since the last trial counts toward it."""
        lead_out = self._design.conditioning[index].lead_out
        if lead_out and self.log.flat and (end := self.log.latest()[1]) > start:
            ticks = next(lead_out.draws(self._uniforms(f"lead_out {index}")))
            if (left := end + ticks - self._chamber.now) > 0:
                yield from self._wait(left, in_gaps)

    def _in_context_alone(self, stopping: Stopping, free: FreeRewards | None) -> Process:
        """A session with no trials or schedules, in which `until` counts the free rewards."""
        if not free:
            yield self._chamber.env.timeout(stopping.deadline - self._chamber.now)
        while free and stopping.rewards_left:
            if not (yield from free.deliver(stopping.deadline - self._chamber.now, just_one=True)):
                return
            stopping.rewards_left -= 1
            stopping.put_off()

    def _wait(self, ticks: float, free: FreeRewards | None) -> Process:
        if free:
            yield from free.deliver(ticks)
        else:
            yield self._chamber.env.timeout(ticks)


def _until_stopped(process: Iterable[simpy.Event]) -> Process:
    with suppress(simpy.Interrupt):
        yield from process
