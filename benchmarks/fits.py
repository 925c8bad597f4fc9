"""How long a fit takes: one bird's, with intervals, and real mice's where their records are."""

import time
from collections.abc import Iterator

import intertrial


class Leaky(intertrial.TrialAgent):
    alpha = intertrial.parameter(0.1, low=0, high=1, search=(1e-4, 1))

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        for cue in present:
            self.value[cue] += self.alpha * (reward - self.value[cue])


# Each with the parameters that 0.2.0 frees. This bird's unrewarded trials now free one more.
AGENTS = {
    "rescorla_wagner": ("rescorla_wagner", "alpha"),
    "competitive": ("competitive", "pi0,beta"),
    "an own TrialAgent": (Leaky, "alpha"),
}
REPEATS = 3


def _seconds(agent: object, **options: object) -> float:
    """The least processor time of a few fits, as the first also loads what is compiled."""
    results = intertrial.run("autoshaping", subjects=1, seed=1, log="events", jobs=1)
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        intertrial.fit(results, agent, drift=False, jobs=1, **options)
        seconds.append(time.process_time() - start)
    return min(seconds)


def bird_without_drift() -> dict[str, float]:
    """The seconds of the same fits here and in 0.2.0, at which `PYTHONPATH` may point."""
    return {title: _seconds(agent, free=free) for title, (agent, free) in AGENTS.items()}


def bird() -> Iterator[tuple[str, str]]:
    """The fits that a user gets by default."""
    for title, (agent, _) in AGENTS.items():
        yield f"one bird's fit of {title}: seconds", f"{_seconds(agent):.2f}"


def figures() -> Iterator[tuple[str, str]]:
    import animals  # It needs names that 0.2.0 lacks.

    yield from bird()
    if animals.LAB.exists():
        yield from animals.figures()
