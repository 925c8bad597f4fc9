"""Simulates a run's first listeners again, for figures of what they hold in their stores."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from intertrial.analysis.store import RunRecord, Store
from intertrial.analysis.tables.columns import Columns, stack
from intertrial.analysis.tabulate.simulated import tables_for
from intertrial.planning.run import Plan, subject_rows
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import Request
from intertrial.sim.errors import RunError

_WHO: Columns = {"group": "text", "subject": "int"}
_TABLES = ("subjects", "trials", "events", "states")
_MOST_GROUPS = 6


def first_listeners(store: Store) -> Store | None:
    """The first listener of each of the first groups, with its logs, at a sweep's first point.

    There is none if the theory no longer gives the stored trials, or would have to be imported.
    """
    record = store.record
    needs_import = any(":" in model for model in record.model_names.values())
    if record.paradigm == "listening" and not needs_import and (request := record.request):
        with suppress(InputError, RunError):
            again = _simulated(record, request)
            return again if _has_same_tracks(again, store) else None
    return None


def _simulated(record: RunRecord, request: Request) -> Store:
    first = {name: list(values)[:1] for name, values in request.over.items()}
    plan = Plan(replace(request, over=first))
    every = tables_for(plan.designs, frozenset(_TABLES))
    tables = {name: _WHO | every[name] for name in _TABLES}
    subjects = (
        (
            {"group": cohort.group.name, "subject": 1},
            next(subject_rows(cohort, range(1, 2), tables, plan.questions.tables))[0],
        )
        for cohort in plan.cohorts[:_MOST_GROUPS]
    )
    raw = record.raw | {"tables": tables, "swept_columns": []}
    return Store(RunRecord(raw), None, [stack(tables, subjects)])


def _has_same_tracks(again: Store, store: Store) -> bool:
    stored = store["trials"][store["trials"].subject == 1]
    for group, trials in again["trials"].groupby("group"):
        before = stored.delta[stored.group == group].head(len(trials))
        if len(before) != len(trials) or not np.allclose(before, trials.delta, equal_nan=True):
            return False
    return True
