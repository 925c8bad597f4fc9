"""Processor time on one core, as ratios to baselines measured in the same run."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import simpy
from scipy.linalg import solve_triangular
from scipy.special import gammaln

import intertrial

TERMS = 32
ALL_BUT_CERTAIN = (
    0.999999  # With certain rewards, subjects would share one pass through the theory.
)


def blocking(agent: str, subjects: int, reward: float = ALL_BUT_CERTAIN) -> dict:
    """200 trials of A, then 200 of A and B: 10 s each, 60 s apart."""
    trial = {"duration": "10 s", "reward": reward, "count": 200}
    phases = [{"iti": "60 s", "trials": [trial | {"cues": cues}]} for cues in (["A"], ["A", "B"])]
    return {"agent": agent, "subjects": subjects, "phases": phases}


def degradation(agent: str, subjects: int) -> dict:
    """Qian's design: a cue that is mostly rewarded, one that never is, and free rewards."""
    water = {"p": 0.75, "at": "3.5 s"}
    trials = [
        {"name": "A", "cues": {"A": {"for": "1 s"}}, "reward": water, "count": 400},
        {"name": "B", "cues": {"B": {"for": "1 s"}}, "count": 200},
        {"name": "free", "reward": water, "count": 400},
    ]
    phase = {
        "order": "shuffled",
        "iti": {"exponential": "6 s", "min": "4 s", "max": "10 s"},
        "trials": [trial | {"duration": "6.4 s"} for trial in trials],
    }
    return {"agent": agent, "subjects": subjects, "phases": [phase]}


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def timeout_seconds(count: int = 100_000) -> float:
    def ticker(env: simpy.Environment) -> Iterator[simpy.Event]:
        for _ in range(count):
            yield env.timeout(1)

    env = simpy.Environment()
    env.process(ticker(env))
    return seconds(env.run) / count


def numpy_seconds(count: int = 3000) -> float:
    """One observation for one particle: three Student-t predictives and one update."""
    generator = np.random.default_rng(0)
    seen = generator.normal(size=(3, 200, TERMS))
    clusters = [[len(rows), rows.sum(axis=0), rows.T @ rows] for rows in seen]
    m, r, d = np.full(TERMS, 0.1), 0.1, 1000
    prior = 176 * np.eye(TERMS) + r * np.outer(m, m)

    def log_predictive(x: np.ndarray, n: float, total: np.ndarray, squares: np.ndarray) -> float:
        mean, degrees = (r * m + total) / (r + n), d + n - TERMS + 1
        scale = prior + squares - (r + n) * np.outer(mean, mean)
        lower = np.linalg.cholesky(scale * ((r + n + 1) / ((r + n) * degrees)))
        z = solve_triangular(lower, x - mean, lower=True, check_finite=False)
        constant = gammaln((degrees + TERMS) / 2) - gammaln(degrees / 2)
        constant -= TERMS / 2 * np.log(degrees * np.pi) + np.log(lower.diagonal()).sum()
        return constant - (degrees + TERMS) / 2 * np.log1p(z @ z / degrees)

    def observe() -> None:
        for x in generator.normal(size=(count, TERMS)):
            best = max(clusters, key=lambda cluster: log_predictive(x, *cluster))
            best[0] += 1
            best[1] += x
            best[2] += np.outer(x, x)

    return seconds(observe) / count


def against(
    baseline: Callable[[], float], protocol: object, repeats: int, **options: object
) -> tuple:
    """A run's seconds, the baseline's, and the trials. A run reads, simulates and writes CSV.

    Each run is paired with the baseline just before and after it, and the median pair is kept,
    because a shared machine changes speed from one second to the next.
    """
    pairs = []
    with tempfile.TemporaryDirectory() as scratch:
        for repeat in range(repeats + 1):
            out = Path(scratch, str(repeat))
            before = baseline()
            taken = seconds(
                partial(intertrial.run, protocol, out=out, seed=repeat, jobs=1, **options)
            )
            pairs.append((taken, (before + baseline()) / 2))
        del pairs[0]  # It also imported the code and filled its caches.
        median = sorted(pairs, key=lambda pair: pair[0] / pair[1])[repeats // 2]
        return *median, intertrial.open_results(out).trials


def timeouts_per_trial(protocol: object, **options: object) -> str:
    run, timeout, trials = against(timeout_seconds, protocol, 9, **options)
    each = run / len(trials)
    return (
        f"{each / timeout:.1f} ({each * 1e6:.1f} us a trial; a timeout is {timeout * 1e6:.2f} us)"
    )


def listener() -> str:
    run, baseline, trials = against(numpy_seconds, "interference", 7, subjects=2)
    # A taught trial is two observations. Tests, decisions and prior knowledge add time only.
    each = run / (2 * (trials.phase == "training").sum() * 10)
    return f"{baseline / each:.1f} ({each * 1e6:.2f} us; numpy takes {baseline * 1e6:.0f} us)"


def gradual_listener() -> str:
    """Both listeners get the same number of trials."""

    def run(agent: str) -> float:
        return seconds(
            partial(intertrial.run, "interference", agent=agent, subjects=2, seed=1, jobs=1)
        )

    # The first pair also fills the caches.
    ratios = [run("gradual_listener") / run("limited_memory") for _ in range(4)][1:]
    return f"{np.median(ratios):.2f}"


def contingent(reward: object) -> float:
    """Timeouts a trial, for Rescorla-Wagner."""
    trial = {"cues": ["A"], "duration": "10 s", "reward": reward, "count": 400}
    protocol = {
        "agent": "rescorla_wagner",
        "subjects": 40,
        "phases": [{"iti": "60 s", "trials": [trial]}],
    }
    run, timeout, trials = against(timeout_seconds, protocol, 5)
    return run / len(trials) / timeout


def figures() -> Iterator[tuple[str, str]]:
    yield "`competitive`: timeouts a trial", timeouts_per_trial("autoshaping")
    for agent, subjects in (("rescorla_wagner", 100), ("td", 20)):
        yield f"`{agent}`: timeouts a trial", timeouts_per_trial(blocking(agent, subjects))
    shared = timeouts_per_trial(blocking("rescorla_wagner", 100, reward=1))
    yield "`rescorla_wagner`, where subjects share one pass", shared
    plain = contingent(ALL_BUT_CERTAIN)
    for reward in ({"if": "no_response"}, {"if": "first_response_after", "at": "5 s"}):
        yield f"`if: {reward['if']}`: times a plain trial", f"{contingent(reward) / plain:.2f}"
    yield "listener: times numpy, an observation and particle", listener()
    yield "`gradual_listener`: times a trial of `limited_memory`", gradual_listener()


def theories() -> Iterator[tuple[str, str]]:
    names = (
        "credit",
        "pearce",
        "le_pelley",
        "comparator",
        "latent_cause",
        "anccr",
        "anccr_scaled",
        "belief_td",
        "sop",
        "kalman_td",
    )
    for agent in names:
        run, timeout, trials = against(timeout_seconds, blocking(agent, 10), 5)
        yield f"`{agent}`: timeouts a trial", f"{run / len(trials) / timeout:.0f}"
    qian = degradation("belief_td", 3)
    yield "`belief_td`, in Qian's design: timeouts a trial", timeouts_per_trial(qian)
    yield "the same, with `signals` written", timeouts_per_trial(qian, log="signals")
