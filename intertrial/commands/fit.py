"""Fits models to each subject."""

from __future__ import annotations

from argparse import BooleanOptionalAction
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from intertrial.flags import FOLDER, WORKING, Command, File, as_path, flags, saving_results, whole

if TYPE_CHECKING:
    from intertrial.models import Agents
    from intertrial.results import Results


def fit(
    results: Results | File,
    agents: Agents,
    *,
    to: str | None = None,
    free: str | Sequence[str] = (),
    set: Mapping[str, object] | None = None,
    starts: int = 3,
    hold_out: str | None = None,
    drift: bool | None = None,
    pool: bool = False,
    out: File | None = None,
    jobs: int | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    format: str = "csv",
    progress: bool = False,
) -> Results:
    """Fit each model, and `no_learning`, to each subject.

    `to` is what to fit: by default the first of "choice", "score", "responses" and "signal" that
    the results have.
    `hold_out` is "later", "subjects" or a phase: what to predict, beside baselines, and not fit.
    `drift` lets a subject's level of responding wander; by default it does in an import,
    unless the trials are choices. `pool` fits each group's population.
    """
    from intertrial.models import given_theories

    models = list(given_theories(agents).values())  # A mistake here need not wait for pandas.

    from intertrial.execution.work import Options
    from intertrial.planning.fit import fitted
    from intertrial.results import Results, store_of

    options = Options(as_path(out), jobs, resume, scheduler, format, progress)
    arguments = store_of(results), models, free, set or {}, options
    return Results(
        fitted(*arguments, to=to, starts=starts, hold_out=hold_out, drift=drift, pool=pool)
    )


COMMAND = Command(
    "fit",
    10,
    "fit models to each subject, and compare them",
    {
        **FOLDER,
        **flags("agent", dest="agents", action="append", required=True),
        "--to": {
            "metavar": "choice|score|responses|signal|rate|correct",
            "help": "what to fit (default: the first of these that the results have)",
        },
        "--free": {"metavar": "NAME,NAME", "action": "append", "help": "the parameters to fit"},
        "--starts": whole("starting points for the search (default: 3)"),
        "--hold-out": {
            "metavar": "later|subjects|PHASE",
            "help": "predict these without fitting them, beside baselines",
        },
        "--drift": {
            "action": BooleanOptionalAction,
            "help": "let each subject's level of responding wander (default: in imports)",
        },
        "--pool": {"action": "store_true", "help": "fit each group's subjects as one population"},
        **flags("set"),
        **WORKING,
    },
    saving_results(fit, suffix="-fit"),
)
