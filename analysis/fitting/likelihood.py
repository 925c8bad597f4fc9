"""How likely one subject's record is, at any points in a model's free parameters."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import sha1
from typing import Any

import numpy as np

from intertrial.agents.learner import Diverged
from intertrial.agents.traits import traits
from intertrial.agents.trial import TrialAgent
from intertrial.analysis.fitting.observations.base import Baseline, Observation, Predictor, Values
from intertrial.analysis.fitting.ranges import Range, values_at
from intertrial.arrays import Floats
from intertrial.sim.errors import RunError
from intertrial.sim.replay.replay import Replay
from intertrial.sim.streams import Streams
from intertrial.sim.subject import naive
from intertrial.sim.theory import Theory

_AT_ONCE = 150  # points; bounds the memory
_WORTH_TRYING = 32  # points. A replay with arrays costs as much as a dozen without.
_MOST_KEPT = 30e6  # bytes


@dataclass(eq=False)
class Likelihood:
    """The likelihood of one record under one model.

    A point has a position from 0 to 1 in each of `ranges`. At each, the response model takes its
    best values, apart from the `held` ones.
    """

    ranges: Sequence[Range]
    held: Mapping[str, float]
    record: Observation
    drift: bool
    divergence: str = field(default="", init=False)  # the theory's words, when it last diverged
    _kept: dict[bytes, Floats] = field(default_factory=dict, init=False)

    def __call__(self, points: Floats) -> list[float]:
        """Each point's log likelihood. A point at which learning diverges is impossible."""
        return [best["log_likelihood"] if best else -math.inf for best in self.responses(points)]

    def responses(self, points: Floats) -> list[Values | None]:
        return [None if each is None else self._best(each) for each in self._kept_outputs(points)]

    def predictors(self, points: Floats) -> list[Predictor]:
        """These points, with the response model fitted afresh to what is scored."""
        record = self.record.scored()
        if not record.used().any():
            return []
        best = _remembering(record.fitter(self.held, self.drift))
        pairs = zip(points.tolist(), self._kept_outputs(points), strict=True)
        return [
            Predictor(at, record.cautious(best(each))) for at, each in pairs if each is not None
        ]

    def outputs(self, points: Floats) -> Iterator[Floats | None]:
        return map(self.output, points)

    def output(self, point: Floats) -> Floats | None:
        """What the model itself says of each observation, or None if it diverges."""
        raise NotImplementedError

    def _kept_outputs(self, points: Floats) -> Iterator[Floats | None]:
        kept = [point.tobytes() in self._kept for point in points]
        new = self.outputs(points[~np.array(kept, bool)])
        for point, known in zip(points, kept, strict=True):
            output = self._kept[point.tobytes()] if known else next(new)
            if output is not None and output.nbytes * len(self._kept) < _MOST_KEPT:
                self._kept[point.tobytes()] = output
            yield output

    @cached_property
    def _best(self) -> Callable[[Floats], Values]:
        return _remembering(self.record.fitter(self.held, self.drift))


def _remembering(best: Callable[[Floats], Values]) -> Callable[[Floats], Values]:
    """A theory with a threshold says the same at many points."""
    known: dict[bytes, Values] = {}

    def remembered(output: Floats) -> Values:
        if (key := sha1(output.tobytes(), usedforsecurity=False).digest()) not in known:
            known[key] = best(output)
        return known[key]

    return remembered


class BaselineLikelihood(Likelihood):
    def __init__(self, baseline: Baseline, record: Observation, drift: bool) -> None:
        super().__init__(baseline.ranges, baseline.held, record, drift and baseline.drifts)
        self._curve = baseline.curve(record)

    def output(self, point: Floats) -> Floats:
        return self._curve(*values_at(self.ranges, point).values())


@dataclass(eq=False)
class TheoryLikelihood(Likelihood):
    """The theory goes through every trial, whether or not it is observed."""

    theory: Theory
    replay: Replay
    streams: Streams
    _failed_with_arrays: bool = field(default=False, init=False)

    def output(self, point: Floats) -> Floats | None:
        values = values_at(self.ranges, point)
        who = f"`{self.theory.name}` with {values}, fitted to {self.streams},"
        try:
            return self.replay(partial(self._naive, values, who), who)
        except RunError as error:
            cause = error.__cause__
            while isinstance(cause, RunError):  # SimPy wraps an error in a copy of itself.
                cause = cause.__cause__
            if not isinstance(cause, Diverged):
                raise
            self.divergence = str(cause)
            return None

    def outputs(self, points: Floats) -> Iterator[Floats | None]:
        for first in range(0, len(points), _AT_ONCE):
            yield from self._together(points[first : first + _AT_ONCE])

    def _together(self, points: Floats) -> Sequence[Floats | None]:
        outputs = None
        if self.ranges and len(points) > 1 and traits(self.theory.model).takes_arrays:
            outputs = self._as_arrays(points)
        elif len(points) >= _WORTH_TRYING and issubclass(self.theory.model, TrialAgent):
            outputs = None if self._failed_with_arrays else self._tried_as_arrays(points)
            self._failed_with_arrays = not outputs
        return outputs or [self.output(point) for point in points]

    def _as_arrays(self, points: Floats) -> list[Floats] | None:
        by_point = [values_at(self.ranges, point) for point in points]
        arrays = {name: np.array([values[name] for values in by_point]) for name in by_point[0]}
        who = f"`{self.theory.name}`, fitted to {self.streams},"
        return self.replay.many(self._naive(arrays, who), len(points), who)

    def _tried_as_arrays(self, points: Floats) -> list[Floats] | None:
        """A rule that is plain arithmetic takes arrays too, though its class does not say so.

        An `if` on an array raises. Any other difference, such as a sum that takes in all the
        points, shows against single replays at the middle and both ends of each range.
        """
        try:
            with np.errstate(all="raise", under="ignore"):
                outputs = self._as_arrays(points)
        except RunError:
            return None
        if not outputs:
            return None
        for index in np.unique(points.argsort(axis=0)[[0, len(points) // 2, -1]]):
            alone = self.output(points[index])
            if alone is None or not np.array_equal(alone, outputs[index]):
                return None
        return outputs

    def _naive(self, values: Mapping[str, Any], who: str, draw: int = 0) -> Any:
        streams = self.streams
        if draw:  # Not by the seed, which could be the one that made a simulated record.
            streams = replace(streams, subject=f"{streams.subject}\ndraw {draw}")
        return naive(self.theory.model, {**self.theory.fixed, **values}, streams, who)
