"""Tests a paper's claims on simulated cohorts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from intertrial.flags import Arguments, Command, File, as_path, flags, saving_results, whole

if TYPE_CHECKING:
    from intertrial.models import AnyAgent
    from intertrial.results import Results


def reproduce(
    paper: str,
    *,
    agent: AnyAgent | None = None,
    out: File | None = None,
    seed: int | None = None,
    subjects: int | None = None,
    replications: int = 1,
    jobs: int | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    progress: bool = False,
) -> Results:
    """Test the claims of `autoshaping`, `dopamine`, `interference` or `practice`.

    With `out`, also write the report. `agent` takes the place of `competitive` in `autoshaping`,
    of `limited_memory` in `interference`, of `pitch_listener` in `practice`, and of all four
    theories in `dopamine`.
    """
    from intertrial.models import given_theory

    if agent is not None:
        given_theory(agent)  # A mistake here need not wait for pandas.

    from intertrial.commands.report import report
    from intertrial.execution.work import Options
    from intertrial.papers import claims
    from intertrial.results import Results

    options = Options(as_path(out), jobs, resume, scheduler, "csv", progress)
    seed = options.seed_to_resume() if seed is None else seed
    results = Results(claims.reproduce(paper, seed, subjects, replications, options, agent))
    if out is not None:
        report(results)
    return results


_FLAGS: Arguments = {
    "paper": {"choices": ["autoshaping", "dopamine", "interference", "practice"]},
    "--replications": whole("also report how often N seeds match"),
}
COMMAND = Command(
    "reproduce",
    6,
    "test a paper's claims on simulated cohorts",
    _FLAGS
    | flags("agent", help="another theory to put to the claims")
    | flags("seed subjects out jobs scheduler resume"),
    saving_results(reproduce, lambda options: f"reproduce-{options['paper']}"),
)
