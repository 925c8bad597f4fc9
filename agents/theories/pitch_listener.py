"""Our extension of the paper's listener: it hears frequency, and knows which way is more."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache, partial

from intertrial.agents.learner import State, parameter
from intertrial.agents.listener.hearing import heard, place
from intertrial.agents.listener.mixture import Mixture, Prior, Stores, overnight, start_transfer
from intertrial.agents.listener.order import Scale
from intertrial.agents.listener.pool import LABELS
from intertrial.agents.listening import Discrimination, PassiveListener, Sound
from intertrial.agents.theories.limited_memory import LimitedMemory, draws, loss_per_second

# The paper's r and b for places, whose terms are far larger than those for intervals.
_BROAD, _NEVER = 0.01, 1e-100
_SAME_PLACE = 0.5  # the cosine between two places, which at 1 kHz reaches about 30% either way


class PitchListener(LimitedMemory, PassiveListener):
    """`limited_memory` with a second memory for frequency, and a sense of longer and higher."""

    plainly_longer: float = parameter(
        0.2, low=0, about="relative difference in interval that needs no practice"
    )
    plainly_higher: float = parameter(
        0.017, low=0, about="relative difference in frequency that needs no practice"
    )
    place_gain: float = parameter(
        15.0, above=0, high=100, about="sharpness of hearing for frequency, against the noise sigma"
    )
    sounds_needed: int = parameter(
        1100,
        low=0,
        whole=True,
        about="sounds needed with no long break for frequency learning to last",
    )

    def prepare(self, tasks: Mapping[str, Discrimination]) -> None:
        super().prepare(tasks)
        self._pitched = {n: t.standard for n, t in tasks.items() if t.raises == "frequency"}
        self._place_tasks = {name: index for index, name in enumerate(self._pitched)}
        self._sounds = dict.fromkeys(self._pitched, 0)
        self._quiet_at: dict[str, float] = {}
        self._places_decayed_until = 0.0
        if self._pitched:
            self._places = Mixture(
                Prior(0, _BROAD, self.d, self.d * self.sigma**2, self.alpha, self.a, _NEVER),
                len(self._pitched),
                self.particles,
                partial(loss_per_second, self.Ls, self.Lt, False) if self.volatility else None,
                self.decay_step,
                recall=False,
            )
            # A stream of its own leaves the interval memory's noise as `limited_memory` has it.
            self._place_noise = draws(self.rng.spawn(1)[0], self.sigma)

    def choose(self, task: str, first: Sound, second: Sound) -> int:
        choice = super().choose(task, first, second)
        if task in self._pitched:
            choice = self._choose_higher(task, first, second)
        elif abs(ratio := _intervals().log_ratio(self._pair)) > math.log1p(self.plainly_longer):
            choice = int(ratio > 0)
        if self.learning:
            self.overhear(first, second)
        return choice

    def feedback(self, task: str, answer: int) -> None:
        super().feedback(task, answer)
        if task in self._pitched:
            index = self._place_tasks[task]
            self._places.learn(self._place_pair, index, answer, self._place_uniforms)

    def overhear(self, first: Sound, second: Sound) -> None:
        """A sound counts toward each frequency task at its place, whatever it was played for."""
        if not self.consolidation:
            return
        for name, standard in self._pitched.items():
            for sound in (first, second):
                if _same_place(sound.frequency, standard.frequency):
                    self._sounds[name] += 1
                    self._quiet_at[name] = self.now + self.timer
        self._set_alarm()

    def wake(self) -> None:
        due = min((*self._timers.values(), *self._quiet_at.values()))
        if due in self._timers.values():
            super().wake()
        for name in [name for name, time in self._quiet_at.items() if time == due]:
            if self._sounds[name] >= self.sounds_needed:
                self._transfer(name)
            del self._quiet_at[name]
            self._sounds[name] = 0
        self._set_alarm()

    def sleep(self) -> None:
        super().sleep()
        if self._pitched:
            self._places.pass_time(self._place_seconds())
            self._places.rewrite(lambda stores: overnight(stores, self.volatility))

    def state(self) -> State:
        if not self._pitched:
            return super().state()
        places = self._places.held(self._pitched, self.now - self._places_decayed_until)
        by_store = {f"place_{store}": held for store, held in places.items()}
        return {**super().state(), **by_store, "sounds": dict(self._sounds)}

    def _choose_higher(self, task: str, first: Sound, second: Sound) -> int:
        self._place_pair, self._place_uniforms = next(self._place_noise)
        odds = self._places.judge(
            self._place_seconds(),
            self._place_pair,
            self.place_gain * place(first.frequency),
            self.place_gain * place(second.frequency),
            self._place_tasks[task],
            self.consolidation,
        )
        ratio = _frequencies().log_ratio(self._place_pair, self.place_gain)
        if abs(ratio) > math.log1p(self.plainly_higher):
            return int(ratio > 0)
        # With nothing learned the odds are even, to within rounding.
        return int(odds > 0 if abs(odds) > 1e-9 else self._place_uniforms[2] < 0.5)

    def _transfer(self, task: str) -> None:
        def move(stores: Stores) -> Stores:
            trials = stores.volatile[LABELS:].reshape(-1, 2)[self._place_tasks[task]].sum()
            return start_transfer(stores) if trials else stores

        self._places.pass_time(self._place_seconds())
        if self._places.likeliest()[:, 0, self._place_tasks[task]].any():
            self.report("place_transfer", task)
        self._places.rewrite(move)

    def _set_alarm(self) -> None:
        self.alarm = min((*self._timers.values(), *self._quiet_at.values()), default=math.inf)

    def _place_seconds(self) -> float:
        """The time that the memory for places has yet to decay by."""
        seconds, self._places_decayed_until = self.now - self._places_decayed_until, self.now
        return seconds


@lru_cache(maxsize=20_000)
def _same_place(one: float, other: float) -> bool:
    return bool(place(one) @ place(other) > _SAME_PLACE)


@cache
def _intervals() -> Scale:
    return Scale(lambda seconds: heard(Sound(seconds, 1000)), 0.01, 1.0, 64)


@cache
def _frequencies() -> Scale:
    return Scale(place, 90, 13_000, 200)
