"""Lets a trial-level theory live in real time."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from intertrial.agents.base import Scene
from intertrial.agents.learner import State, parameter
from intertrial.agents.patterns import Graded, Patterns, joined
from intertrial.agents.sized import SizedAgent

_TICKS = 1_000_000  # a second; whole numbers keep the cuts in a gap from drifting
_MOST_GAP_TRIALS = 2_000_000
RULES = ("gap_trial", "configural")  # the parameters that decide what a trial is


class TrialAgent(SizedAgent):
    """A theory that learns once a trial. Write `learn`, and keep strengths in `value`.

    A trial runs from a cue's onset until no cue is left, and holds the context and every cue
    seen meanwhile. Between trials, each reward is a rewarded trial of the context alone, and
    any time left before the next cue is one unrewarded trial of it. `gap_trial` cuts the gap into
    trials of that length, and `configural` adds a cue for each compound.
    """

    gain: float = parameter(2.0, low=0, about="responses a second when the prediction is 1")
    gap_trial: float | None = parameter(
        None,
        low=0.1,
        duration=True,
        about="cut each gap into trials this long; null: leave it whole",
    )
    configural: bool | None = parameter(
        False, about="give each compound of cues an extra cue of its own"
    )
    # Two underscores keep these apart from a subclass's own names.
    __present: tuple[str, ...]
    __in_trial: bool
    __gap_ticks: int
    __waited: int  # ticks, in the present gap trial
    __wakes: bool
    __rewards: float
    __began = 0.0
    __graded = False
    understands = SizedAgent.understands
    _times_gaps_by: ClassVar[tuple[str, ...] | None] = ("gap_trial",)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__graded = isinstance(cls.understands, Collection) and "features" in cls.understands

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.__refuse_changes({name: getattr(type(self), name) for name in RULES})
        super().__init__(*arguments, **options)
        self.__refuse_changes(self._trial_rules)

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        """Learn from one trial. `reward` is the summed size of its rewards."""
        raise NotImplementedError(f"{type(self).__name__} needs `learn(self, present, reward)`")

    def prediction(self, present: tuple[str, ...]) -> float:
        """The summed strength of these stimuli, each times its activation."""
        total, value = 0.0, self.value
        if type(present) is Graded:
            for feature, level in present.levels.items():
                total += level * value.get(feature, 0.0)
            return total
        for stimulus in present:
            total += value.get(stimulus, 0.0)
        return total

    def rate(self, scene: Scene) -> float:
        prediction = self.prediction(self.__patterns[scene])
        return 0.0 if prediction < 0.0 else self.gain * prediction  # NaN must reach the engine

    def state(self) -> State:
        return {"value": self.value}

    def sense(self, scene: Scene) -> None:
        self._context_names.add(scene.context)
        if self.__present and not (self.__in_trial and scene.cues):
            self._interrupt()
        if self.__wakes:
            self.__in_gap = bool(scene.stimuli) and not scene.cues
            self.__time_gap_trial()

    def expose(self, scene: Scene, seconds: float) -> None:
        stimuli = self.__patterns[scene]
        if not self.__present:
            self.__present, self.__in_trial = stimuli, bool(scene.cues)
            self.__began = self.now - seconds
        elif self.__present is not stimuli:
            self.__present = joined(self.__present, stimuli)
        if self.__gap_ticks and seconds and stimuli and not scene.cues:
            # One that ends just now stays open, for a reward at this instant.
            ended, ticks = divmod(self.__waited + round(seconds * _TICKS) - 1, self.__gap_ticks)
            self.__count_gap_trials(ended)
            for _ in range(ended):
                self.learn(stimuli, 0)
            self.__waited = ticks + 1

    def reward(self, scene: Scene) -> None:
        if scene.stimuli:
            if self.__present is not self.__patterns[scene]:
                TrialAgent.expose(self, scene, 0)
            self.__rewards += self._reward_size
            if not scene.cues:
                self._interrupt()

    def wake(self) -> None:
        if self.__wakes:
            self.__count_gap_trials(1)
            self._interrupt()

    def _set_up(self) -> None:
        self.value: defaultdict[str, float] = defaultdict(float)
        self.__present = ()
        self.__in_trial = self.__in_gap = False
        self.__rewards = self.__waited = self.__gap_trials = 0
        self._context_names: set[str | None] = set()
        self._trial_rules = {name: getattr(self, name) for name in RULES}
        self.__patterns = Patterns(bool(self.configural), self.__graded)
        self.__gap_ticks = round((self.gap_trial or 0) * _TICKS)
        # The alarm lets responding follow each cut, unless the theory has its own use for it.
        self.__wakes = bool(self.__gap_ticks) and type(self).wake is TrialAgent.wake

    def _start_afresh(self) -> None:
        contexts = self._context_names  # A fit's cache tells it of these only once.
        super()._start_afresh()
        self._context_names = contexts

    def _interrupt(self) -> None:
        if self.__present:
            self.learn(self.__present, self.__rewards)
            self.__present = ()
            self.__rewards = self.__waited = 0
        if self.__wakes:
            self.__time_gap_trial()

    def _signal_span(self) -> tuple[int, int, int]:
        """An unrewarded gap's error is dated just inside the gap, as it is not the next cue's."""
        now = round(self.now * _TICKS)
        last = now if self.__in_trial or self.__rewards else now - 1
        return round(self.__began * _TICKS), now, last

    def __refuse_changes(self, rules: Mapping[str, object]) -> None:
        for name, value in rules.items():
            if getattr(self, name) is not value:
                raise TypeError(f"every TrialAgent has a parameter `{name}`. Rename your attribute")

    def __time_gap_trial(self) -> None:
        self.alarm = self.now + self.__gap_ticks / _TICKS if self.__in_gap else math.inf

    def __count_gap_trials(self, more: int) -> None:
        self.__gap_trials += more
        if self.__gap_trials > _MOST_GAP_TRIALS:
            limit = f"the limit of {_MOST_GAP_TRIALS:,} trials in gaps"
            raise ValueError(f"this passes {limit}. Raise `gap_trial`")
