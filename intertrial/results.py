"""Stored or in-memory results, as data frames."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from intertrial.analysis.store import Store

if TYPE_CHECKING:
    import pandas as pd

    from intertrial.analysis.report.view import View


class _Table:
    """A table, under its attribute's name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, results: "Results | None", owner: type) -> "pd.DataFrame":
        return self if results is None else results._table(self._name)


class Results:
    """What a command produced. Each table is read when it is first asked for."""

    subjects = _Table()
    trials = _Table()
    totals = _Table()
    sessions = _Table()
    blocks = _Table()
    psychometric = _Table()
    events = _Table()
    states = _Table()
    traces = _Table()
    signals = _Table()
    signal_courses = _Table()
    bins = _Table()
    sides = _Table()
    side_bins = _Table()
    contrasts = _Table()
    cells = _Table()
    anova = _Table()
    draws = _Table()
    scores = _Table()
    all_scores = _Table()
    points = _Table()
    power = _Table()
    designs = _Table()
    matched_sides = _Table()
    matched_cells = _Table()
    claims = _Table()
    fits = _Table()
    predictions = _Table()
    held_out = _Table()
    population = _Table()
    differences = _Table()
    posterior = _Table()

    def __init__(self, store: Store) -> None:
        self.record = store.record.raw
        """The contents of `run.json`."""
        self.path = store.path
        """The folder, or None for results held in memory."""
        self._store = store
        self._tables: dict[str, pd.DataFrame] = {}

    @property
    def tables(self) -> list[str]:
        """The names of the tables that these results have."""
        return list(self._store.record.tables)

    @cached_property
    def parts(self) -> dict[str, "Results"]:
        """The runs and sweeps behind a reproduction's claims."""
        return {name: Results(part) for name, part in self._store.parts.items()}

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """By group: censored medians, thresholds and their test, or a ranking of theories."""
        return self._in_order(self._with_factors(self._view.summary(self._store)))

    @cached_property
    def slopes(self) -> "pd.DataFrame":
        """A sweep's log-log slopes of the medians against each swept quantity."""
        from intertrial.analysis.summaries.medians import slopes

        return self._in_order(
            self._with_factors(slopes(self._store["subjects"], self._store.swept))
        )

    def _table(self, name: str) -> "pd.DataFrame":
        if name not in self._tables:
            self._tables[name] = self._in_order(self._store[name])
        return self._tables[name]

    def _in_order(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        from intertrial.analysis.summaries.medians import with_durations_ordered

        return with_durations_ordered(frame, self._store.swept)

    def _with_factors(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        identity = self._store.record.identity
        if identity.has_levels(frame):
            frame, rows = frame.copy(), frame.to_dict("records")
            for factor in (name for name in reversed([*identity.factors]) if name not in frame):
                levels = [identity.levels_of(row).get(factor) for row in rows]
                frame.insert(list(frame).index("group") + 1, factor, levels)
        return frame

    def save(self, folder: str | os.PathLike[str]) -> "Results":
        """Write what `out=folder` would have, and open it. Nothing is ever overwritten."""
        from intertrial.execution.saving import save

        save(self._store, Path(folder))
        return open_results(folder)

    def __repr__(self) -> str:
        where = f"in {self.path}" if self.path else "in memory"
        kind, name = self.record["kind"], self.record["name"]
        return f"<Results of {kind} {name} {where}: {', '.join(self.tables)}>"

    def __str__(self) -> str:
        from intertrial.analysis.report.text import as_text

        return as_text(self._view, self._store)

    def _repr_html_(self) -> str:
        from intertrial.analysis.report.html import for_notebook

        return for_notebook(self._view, self._store)

    @property
    def _view(self) -> "View":
        from intertrial.kinds import view_of

        return view_of(self._store)


def open_results(folder: str | os.PathLike[str]) -> Results:
    """Open the results in a folder. An unfinished run is refused."""
    return Results(Store.open(Path(folder)))


def store_of(results: Results | str | os.PathLike[str]) -> Store:
    return results._store if isinstance(results, Results) else Store.open(Path(results))
