"""Puts a model through recorded subjects' events."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from intertrial.flags import FOLDER, Command, File, as_path, flags, saving_results

if TYPE_CHECKING:
    from intertrial.models import AnyAgent
    from intertrial.results import Results


def replay(
    results: Results | File,
    agent: AnyAgent,
    *,
    set: Mapping[str, object] | None = None,
    seed: int | None = None,
    log: str | Sequence[str] = (),
    out: File | None = None,
    jobs: int | None = None,
    resume: bool = False,
    format: str = "csv",
    progress: bool = False,
) -> Results:
    """Put a model through each subject's exact cues, rewards or sounds, and score its responses."""
    from intertrial.models import given_theory

    given_theory(agent)  # A mistake here need not wait for pandas.

    from intertrial.execution.work import Options, carry_out
    from intertrial.planning.replay import replay_work
    from intertrial.results import Results, store_of

    options = Options(as_path(out), jobs, resume, format=format, progress=progress)
    seed = options.seed_to_resume() if seed is None else seed
    work = replay_work(store_of(results), agent, set or {}, seed, log)
    return Results(carry_out(work, options))


COMMAND = Command(
    "replay",
    9,
    "put a model through recorded subjects' events",
    FOLDER | flags("agent", required=True) | flags("set seed log out format jobs resume"),
    saving_results(replay, suffix="-replay"),
)
