"""A trial as a SimPy process: enter a step, wait for its time or a response, and go on."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from intertrial.protocols import limits
from intertrial.protocols.conditioning import ConditioningPhase
from intertrial.protocols.cues import cues_at
from intertrial.protocols.errors import InputError, quoted
from intertrial.protocols.rewards import Prize, Reward
from intertrial.protocols.steps import END, Step
from intertrial.protocols.syntax.durations import Uniform
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.protocols.trials import TrialType
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.chamber.stopping import Stopping
from intertrial.sim.chamber.trial_log import TrialLog
from intertrial.sim.events import BEFORE_TRIALS, Delay, Kind, Process
from intertrial.sim.schedules.runaway import RunawayGuard
from intertrial.sim.schedules.step import CUES, LISTEN, REWARD, LiveStep, RewardTimers, TimedReward

_LONGEST = limits.TRIAL_HOURS * 3600 * SECOND


class Setting(NamedTuple):
    """What the trials of one session share.

    A trial's first step draws from `uniform`, as the gaps and the order do. All that follows it
    draws from `later`, so that the path through one trial cannot shift the next.
    """

    chamber: Chamber
    phase: ConditioningPhase
    stopping: Stopping
    log: TrialLog
    guard: RunawayGuard
    uniform: Uniform
    later: Uniform
    timers: RewardTimers


class Trial:
    """A trial type within one session. In a `plain` one, nothing happens until its end.

    Any other has `unfold`, its process, after which `given` is the number of rewards that it gave.
    """

    def __init__(self, setting: Setting, kind: TrialType, slot: int) -> None:
        self.name, self.probe, self.slot = kind.name, kind.probe, slot
        self.plain = _is_plain(kind)
        self.omits = setting.chamber.logs_omissions and any(r.p < 1 for r in kind.every_reward)
        if self.plain:
            self.cues, self.durations = cues_at(kind.cues, 0), kind.duration.draws(setting.uniform)
            paid = [TimedReward(float(reward.p), reward.prize) for reward in kind.rewards]
            self.chance, self.prize, *_ = paid[0] if paid else TimedReward()
            return
        self._setting, self._chamber, self._kind = setting, setting.chamber, kind
        self._in_gaps = setting.phase.available_in_gaps(setting.chamber.equipment.responses)
        self._first = self._live(next(iter(kind.program.values())), setting.uniform)
        self._steps = {name: self._live(kind.program[name], setting.later) for name in kind.steps}
        self._arranges = kind.has_choice or any(
            step.available != self._in_gaps for step in (self._first, *self._steps.values())
        )
        self.given = self._onset = 0
        self._mover = ""  # the response that last left a step
        self._exits = 0  # from steps, so that one's omissions lapse when it ends early.
        self._run_step = self._in_step_with_omissions if self.omits else self._in_step

    def unfold(self, now: int) -> Process:
        self.given, self._onset, self._mover = 0, now, ""
        if self._first.name or self._arranges:
            return self._through_steps()
        return self._run_step(self._first, now)

    def _through_steps(self) -> Process:
        chamber, step = self._chamber, self._first
        path, entered, entries = [step.name], {step.name}, 0
        while True:
            if step.name:
                chamber.log(Kind.STEP, step.name)
            name = yield from self._run_step(step, chamber.now)
            if name == END or (name in entered and self._is_overdue(entries := entries + 1)):
                break
            step = self._steps[name]
            entered.add(name)
            if name != path[-1]:
                path.append(name)
        if self._arranges:
            chamber.arrange(self._in_gaps)
        if step.name:
            self._setting.log.note_path(path)

    def _in_step(self, step: LiveStep, start: int) -> Process:
        """Returns the name of the step that comes next."""
        chamber = self._chamber
        if step.is_endless and start >= self._setting.stopping.deadline:
            return END
        script, baits, listening, now = (
            step.script(),
            step.baited() if step.spec.when else {},
            False,
            start,
        )
        if self.omits:
            for time, index in step.withheld:
                if time < math.inf and not step.rewards[index].condition:
                    self._omit_after(int(time), step.rewards[index].prize, self._exits)
        for time, action, what in script:
            while now < (due := start + time):
                if step.is_endless and now >= (due := min(due, self._end_of_wait(step))):
                    return END
                if not listening:
                    if not chamber.env.passes(int(due) - now):
                        yield chamber.env.timeout(int(due) - now)
                    now = int(due)
                    continue
                if response := (yield from chamber.await_response(step.entries, int(due))):
                    key = step.entries[response]
                    for reward in baits.get(key, ()):
                        self._pay(step, reward, response)
                    if self.omits:
                        self._omit_unbaited(step.spec.when[key].rewards, baits.get(key, ()))
                    if chances := step.spec.when[key].to:
                        self._mover = response
                        return self._destination(chances) if step.name else END
                    baits[key] = step.baited_again(key)
                now = chamber.now
            if action == CUES:
                if self._arranges and not time:
                    chamber.arrange(step.others, step.options)
                chamber.show(what)
            elif action == LISTEN:
                listening = True
                if time:
                    chamber.catch_up()
            elif action != REWARD:
                break
            elif what >= 0:
                self._give(step, step.rewards[what], start)
            elif self.omits and not step.rewards[~what].condition:
                chamber.omit(self.name, step.rewards[~what].prize)
        return self._destination(step.spec.to) if step.name else END

    def _in_step_with_omissions(self, step: LiveStep, start: int) -> Process:
        coming = yield from self._in_step(step, start)
        self._exits += 1
        return coming

    def _omit_unbaited(self, rewards: Sequence[Reward], baited: Sequence[Reward]) -> None:
        for reward in (reward for reward in rewards if not any(reward is b for b in baited)):
            if reward.delay:
                self._omit_after(reward.delay, reward.prize, None)
            else:
                self._chamber.omit(self.name, reward.prize)

    def _omit_after(self, ticks: int, prize: Prize, exits: int | None) -> None:
        """It has a timer of its own, so that the trial waits just as it would without it."""

        def omit(_: object) -> None:
            if exits in (None, self._exits):
                self._chamber.omit(self.name, prize)

        Delay(self._chamber.env, ticks, BEFORE_TRIALS).callbacks.append(omit)

    def _give(self, step: LiveStep, reward: TimedReward, start: int) -> None:
        chamber, condition = self._chamber, reward.condition
        if not condition or bool(chamber.responses_since(start)) == (condition == "response"):
            self.given += 1
            if step.name:
                chamber.earned[self._mover or chamber.equipment.responses[0]] += 1
            chamber.reward(self.name, reward.prize)

    def _pay(self, step: LiveStep, reward: Reward, response: str) -> None:
        chamber, setting = self._chamber, self._setting
        self.given += 1
        if not step.spec.is_operant:
            chamber.reward(self.name, reward.prize)
            return
        if chamber.agent.learning:
            setting.guard.count(step.spec.place, chamber.now)
        chamber.earned[response] += 1
        if reward.delay:
            setting.stopping.put_off(reward.delay)
            chamber.owed_until = max(chamber.owed_until, chamber.now + reward.delay)
            chamber.rewards += 1  # It counts for the trial that earned it.
            chamber.spawn(self._pay_later(reward, response))
        else:
            chamber.reward(self.name, reward.prize, response)

    def _pay_later(self, reward: Reward, response: str) -> Process:
        yield Delay(self._chamber.env, reward.delay, BEFORE_TRIALS)
        self._chamber.reward(self.name, reward.prize, response, by_trial=False)
        self._chamber.rewards -= 1

    def _destination(self, chances: Mapping[str, Fraction]) -> str:
        if len(chances) == 1:
            return next(iter(chances))
        left = Fraction(self._setting.later())
        return next(name for name, chance in chances.items() if (left := left - chance) < 0)

    def _end_of_wait(self, step: LiveStep) -> float:
        """When a step with no length of its own gives up."""
        now, stopping = self._chamber.now, self._setting.stopping
        if stopping.is_timed or now >= stopping.deadline:
            return stopping.deadline
        if now >= self._onset + _LONGEST:
            waited = f"has waited {limits.TRIAL_HOURS} h in {quoted(step.name)}"
            raise self._stuck(step.spec, waited)
        return min(stopping.deadline, self._onset + _LONGEST)

    def _is_overdue(self, returns: int) -> bool:
        """Whether a trial should end and not go back to a step: its session's time is up."""
        now, stopping = self._chamber.now, self._setting.stopping
        if stopping.is_timed or now >= stopping.deadline:
            return now >= stopping.deadline
        if returns > limits.TRIAL_STEPS:
            raise self._stuck(self._first.spec, f"has gone back {limits.TRIAL_STEPS:,} times")
        if now - self._onset > _LONGEST:
            raise self._stuck(self._first.spec, f"has gone round for {limits.TRIAL_HOURS} h")
        return False

    def _stuck(self, step: Step, what: str) -> InputError:
        cause = f"{self._setting.stopping.who} {what} in one trial, which may never end."
        return InputError(step.place, f"{cause} Bound the phase by `until.time`.")

    def _live(self, step: Step, uniform: Uniform) -> LiveStep:
        setting, responses = self._setting, self._chamber.equipment.responses
        timers = [
            setting.timers[self.name, reward.every, place]
            if reward.every and not step.name
            else None
            for place, reward in enumerate(step.rewards)
        ]
        available = setting.phase.available_in(self._kind, step, responses)
        return LiveStep(step, available, timers, uniform, setting.later)


def _is_plain(kind: TrialType) -> bool:
    timed = any(cue.start or cue.end for cue in kind.cues) or any(
        reward.at or reward.every or reward.count or reward.condition for reward in kind.rewards
    )
    arranged = kind.steps or kind.choice or kind.available is not None
    return not (timed or arranged or len(kind.rewards) > 1)
