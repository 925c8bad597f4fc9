"""Rewards that come on their own timer."""

import math
from contextlib import suppress

import simpy

from intertrial.protocols.rewards import Background
from intertrial.protocols.syntax.durations import Uniform
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.events import AFTER_TRIALS, BACKGROUND, BEFORE_TRIALS, Delay, Process


class FreeRewards:
    """A timer that runs only inside `deliver`, and carries over from one call to the next."""

    def __init__(self, chamber: Chamber, background: Background, uniform: Uniform) -> None:
        self._chamber = chamber
        self._cue, self._prize = background.cue, background.prize
        self._signal = background.signal.shortest if background.signal else 0
        self._spacings = (max(ticks, 1) for ticks in background.every.draws(uniform))
        self._left: float = next(self._spacings)
        self._signalling = self._stopped = False

    def deliver(self, ticks: float, just_one: bool = False) -> Process:
        """Run for so long, or until `just_one` reward, and return whether it stopped at a reward.

        One whose signal would not fit waits its turn.
        """
        chamber, env = self._chamber, self._chamber.env
        end, due = chamber.now + ticks, chamber.now + self._left
        while (at := int(max(due, chamber.now + self._signal))) <= end:
            if self._cue:
                yield Delay(env, at - self._signal - chamber.now, AFTER_TRIALS)
                self._signalling = True
                chamber.start_signal(self._cue)
            if not env.passes(at - chamber.now):
                yield Delay(env, at - chamber.now, BEFORE_TRIALS)
            chamber.reward(BACKGROUND, self._prize, by_trial=False)
            if self._cue:
                chamber.signal_is_over = True
                yield Delay(env, 0, AFTER_TRIALS)
                self._signalling = False
                chamber.end_signal()
            due += next(self._spacings)
            if just_one or self._stopped:
                self._left = due - chamber.now
                return True
        self._left = due - end
        yield env.timeout(end - chamber.now)
        return False

    def start(self) -> None:
        """Deliver beside the trials, as a process of its own."""
        self._chamber.shared = True
        self._process = self._chamber.spawn(self._until_stopped())

    def stop(self) -> Process:
        """A signal that has started runs up to its reward."""
        self._stopped, self._chamber.shared = True, False
        if self._signalling:
            yield self._process
        else:
            self._process.interrupt()

    def _until_stopped(self) -> Process:
        with suppress(simpy.Interrupt):
            yield from self.deliver(math.inf)
