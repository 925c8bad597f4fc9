"""Whole commands, timed under this code and under release 0.2.0, which is taken from git."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

RELEASE = "a06f449"
HERE = Path(__file__).parent
PROTOCOLS = [
    "blocking",
    "overshadowing",
    "conditioned_inhibition",
    "latent_inhibition",
    "negative_patterning",
    "renewal",
    "second_order",
    "trace_conditioning",
]
THEORIES_IN_BOTH = [
    "actor_critic",
    "anccr",
    "comparator",
    "competitive",
    "credit",
    "kalman",
    "kalman_td",
    "latent_cause",
    "le_pelley",
    "mackintosh",
    "pearce",
    "pearce_kaye_hall",
    "q_learning",
    "rescorla_wagner",
    "ret",
    "sop",
    "td",
    "window",
]
JOBS = {
    "`compare blocking`, under every theory": ["compare", "blocking"],
    "`power blocking --sizes 6,12,24`": ["power", "blocking", "--sizes", "6,12,24"],
    "`compare` of eight protocols, under the theories that both have": [
        "compare",
        *PROTOCOLS,
        *(word for name in THEORIES_IN_BOTH for word in ("--agent", name)),
    ],
}
_FITS = "import fits; print(*fits.bird_without_drift().values())"


def python(tree: Path, *words: str) -> tuple[float, str]:
    """The processor time and the output of a new process that imports the package from `tree`."""
    with tempfile.TemporaryDirectory() as scratch:
        before = sum(os.times()[2:4])
        output = subprocess.check_output(
            [sys.executable, *words],
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tree), str(HERE)])},
            stderr=subprocess.DEVNULL,
            text=True,
        )
        return sum(os.times()[2:4]) - before, output


def command(tree: Path, *words: str) -> float:
    return python(tree, "-m", "intertrial", *words, "--seed", "1", "--jobs", "1")[0]


def against(then: float, now: float) -> str:
    return f"{now:.3g} s, against {then:.3g} s: {then / now:.1f} times as fast"


def figures() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as released:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE.parent)
        subprocess.run(["tar", "-x", "-C", released], input=archive, check=True)
        trees = Path(released), HERE.parent
        for tree in trees:  # These compile the theories, and all the code that is timed.
            command(tree, "compare", "blocking", "--subjects", "2")
            command(tree, "power", "blocking", "--sizes", "2", "--replications", "10")
        for title, words in JOBS.items():
            yield title, against(*(command(tree, *words) for tree in trees))
        fits = (map(float, python(tree, "-c", _FITS)[1].split()) for tree in trees)
        titles = ("`rescorla_wagner`", "`competitive`", "a user's `TrialAgent`")
        for title, *seconds in zip(titles, *fits, strict=True):
            yield f"one bird's fit of {title}, without drift", against(*seconds)
