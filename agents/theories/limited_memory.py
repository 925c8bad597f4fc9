"""The ideal observer, and the four limits on its memory: section 3.4."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from intertrial.agents.learner import State, parameter
from intertrial.agents.listener.decay import SMALLEST_TRACE
from intertrial.agents.listener.hearing import heard
from intertrial.agents.listener.lanes import TERMS
from intertrial.agents.listener.mixture import (
    Mixture,
    Prior,
    Stores,
    keep_volatile,
    overnight,
    start_transfer,
)
from intertrial.agents.listener.pool import COUNT, LABELS
from intertrial.agents.listening import HIGHEST_HZ, NARROW_HZ, Discrimination, ListeningAgent, Sound
from intertrial.arrays import Floats

_PRIOR_GRID = 0.02  # of the standard, so that subjects share the cochlea's work
_NARROW_PRIOR_HZ = 3800
_BATCH = 128  # trials whose noise is drawn at once


class LimitedMemory(ListeningAgent):
    """Little, Pardo and Wright: volatile, transferring and consolidated stores."""

    volatility: bool = parameter(True, about="new memories decay, and sleep erases them")
    consolidation: bool = parameter(
        True, about="only memories that have been consolidated guide decisions"
    )
    item: bool = parameter(True, about="new memories decay faster, the more of them are held")
    recall: bool = parameter(True, about="practice pulls back memories that are being consolidated")

    sigma: float = parameter(0.42, low=1e-3, high=1e3, about="noise in what is heard and stored")
    m: float = parameter(
        0.1, low=-100, high=100, about="prior mean of each term of a cluster of sounds"
    )
    r: float = parameter(
        0.1, low=1e-9, high=1e6, about="how firmly a cluster's mean is held at m, in observations"
    )
    d: float = parameter(
        1000.0,
        low=TERMS,
        high=1e9,
        about="how firmly a cluster's spread is held at sigma, in observations",
    )
    alpha: float = parameter(
        1e-3, low=1e-100, high=1e6, about="readiness to put a sound in a new cluster"
    )
    a: float = parameter(
        1e-12, above=0, below=1, about="prior chance that a cluster is shared between tasks"
    )
    b: float = parameter(
        1e-12, above=0, below=1, about="prior chance that a cluster mixes standards and comparisons"
    )
    particles: int = parameter(
        10,
        low=1,
        high=500,
        whole=True,
        about="how many ways of clustering the sounds are kept at once",
    )

    prior_trials: int = parameter(
        60,
        low=0,
        high=100_000,
        whole=True,
        about="trials of each task that are known before the experiment",
    )
    prior_delta: float = parameter(
        1.3, low=0, high=10, about="mean difference in prior trials, as a share of the standard"
    )
    prior_spread: float = parameter(
        0.2, low=0, high=10, about="standard deviation of the difference in prior trials"
    )

    Ls: float = parameter(
        0.228, low=0, about="how steeply decay speeds up with the number of new memories"
    )
    Lt: float = parameter(33.1, about="number of new memories at which half is lost each second")
    T: float = parameter(
        46.0, low=0, about="observations that a new memory needs to be consolidated"
    )
    timer: float = parameter(
        900.0,
        low=0.001,
        duration=True,
        about="how long a task must be idle before consolidation starts",
    )

    decay_step: float = parameter(
        0.05, low=0, high=1, about="decay that may be put off, for speed; 0: exact"
    )

    def prepare(self, tasks: Mapping[str, Discrimination]) -> None:
        self._tasks = {name: index for index, name in enumerate(tasks)}
        self._mixture = Mixture(
            Prior(self.m, self.r, self.d, self.d * self.sigma**2, self.alpha, self.a, self.b),
            len(tasks),
            self.particles,
            partial(loss_per_second, self.Ls, self.Lt, self.item) if self.volatility else None,
            self.decay_step,
        )
        self._noise = draws(self.rng, self.sigma)
        self._decayed_until = 0.0
        self._timers: dict[str, float] = {}
        self._transfer_under_way = False
        for _ in range(self.prior_trials):
            for name, task in tasks.items():
                delta = max(self.rng.normal(self.prior_delta, self.prior_spread), 0)
                interval, frequency = task.comparison(round(delta / _PRIOR_GRID) * _PRIOR_GRID)
                if task.raises == "frequency":
                    narrow = task.standard.frequency <= NARROW_HZ
                    frequency = min(frequency, _NARROW_PRIOR_HZ if narrow else HIGHEST_HZ)
                pair, uniforms = next(self._noise)
                pair += heard(task.standard), heard(Sound(interval, frequency))
                self._mixture.learn(pair, self._tasks[name], 1, uniforms)
        self._mixture.rewrite(keep_volatile)

    def choose(self, task: str, first: Sound, second: Sound) -> int:
        seconds, self._decayed_until = self.now - self._decayed_until, self.now
        self._pair, self._uniforms = next(self._noise)
        odds = self._mixture.judge(
            seconds, self._pair, heard(first), heard(second), self._tasks[task], self.consolidation
        )
        self._restart_timer(task)
        return int(odds > 0 if odds else self._uniforms[2] < 0.5)

    def feedback(self, task: str, answer: int) -> None:
        recalled = self._mixture.learn(self._pair, self._tasks[task], answer, self._uniforms)
        if recalled and self._transfer_under_way and not self._mixture.likeliest()[:, 1].any():
            self._transfer_under_way = False
            self.report("recall", task)

    def wake(self) -> None:
        """A task has been idle for the timer's length."""
        task = min(self._timers, key=self._timers.__getitem__)
        del self._timers[task]
        self.alarm = min(self._timers.values(), default=math.inf)
        idle = [index for name, index in self._tasks.items() if name not in self._timers]

        def move(stores: Stores) -> Stores:
            volatile = stores.volatile
            idle_trials = volatile[LABELS:].reshape(-1, 2)[idle].sum()
            if volatile[COUNT] < self.T or idle_trials < SMALLEST_TRACE:
                return stores
            return start_transfer(stores) if self.recall else keep_volatile(stores)

        self._catch_up()
        before = self._mixture.likeliest()[:, 1:].sum()
        self._mixture.rewrite(move)
        if self._mixture.likeliest()[:, 1:].sum() >= before + SMALLEST_TRACE:
            self._transfer_under_way = self.recall
            self.report("transfer" if self.recall else "consolidation", task)

    def sleep(self) -> None:
        self._catch_up()
        if self._mixture.likeliest()[:, 1].any():
            self.report("consolidation")
        self._transfer_under_way = False
        self._mixture.rewrite(lambda stores: overnight(stores, self.volatility))

    def state(self) -> State:
        """Effective trials in the likeliest particle."""
        return self._mixture.held(self._tasks, self.now - self._decayed_until)

    @classmethod
    def _hears(cls, dimension: str) -> bool:
        return dimension == "interval" or cls.choose is not LimitedMemory.choose

    def _restart_timer(self, task: str) -> None:
        if self.consolidation and self.learning:  # A trial is practice even if it has no feedback.
            self._timers[task] = self.now + self.timer
            self.alarm = min(self._timers.values())

    def _catch_up(self) -> None:
        self._mixture.pass_time(self.now - self._decayed_until)
        self._decayed_until = self.now


# Not a method, since a cycle would keep each finished subject's arrays in memory.
def loss_per_second(slope: float, midpoint: float, item_limit: bool, items: int) -> float:
    """Eq. 17, kept inside (0, 1) so that its decay rate is finite."""
    from scipy.special import expit

    loss = expit(slope * ((items if item_limit else 2) - midpoint))
    return float(np.clip(loss, 1e-100, 1 - 1e-12))


def draws(rng: np.random.Generator, sigma: float) -> Iterator[tuple[Floats, list[float]]]:
    """The noise in two sounds, and uniforms: one to resample each sound, and one to guess with."""
    while True:
        noise = sigma * rng.standard_normal((_BATCH, 2, TERMS))
        yield from zip(noise, rng.random((_BATCH, 3)).tolist(), strict=True)
