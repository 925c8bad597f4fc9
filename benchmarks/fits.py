"""How long a fit takes: one bird's, with intervals, and real mice's where their records are."""

import time
from collections.abc import Iterator

import animals

import intertrial


class Leaky(intertrial.TrialAgent):
    alpha = intertrial.parameter(0.1, low=0, high=1, search=(1e-4, 1))

    def learn(self, present: tuple[str, ...], reward: float) -> None:
        for cue in present:
            self.value[cue] += self.alpha * (reward - self.value[cue])


AGENTS = {
    "rescorla_wagner": "rescorla_wagner",
    "competitive": "competitive",
    "an own TrialAgent": Leaky,
}
REPEATS = 3


def bird_without_drift() -> Iterator[tuple[str, str]]:
    """The least processor time of a few fits, as the first also loads what is compiled.

    It uses only names that 0.2.0 has too, so `PYTHONPATH` can point it at that release.
    """
    results = intertrial.run("autoshaping", subjects=1, seed=1, log="events", jobs=1)
    for title, agent in AGENTS.items():
        seconds = []
        for _ in range(REPEATS):
            start = time.process_time()
            intertrial.fit(results, agent, drift=False, jobs=1)
            seconds.append(time.process_time() - start)
        yield f"one bird's fit of {title}: seconds", f"{min(seconds):.2f}"


def figures() -> Iterator[tuple[str, str]]:
    yield from bird_without_drift()
    if animals.LAB.exists():
        yield from animals.figures()
