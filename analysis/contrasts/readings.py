"""The rows that a side picks from a subject's table, and the number that is read from them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from intertrial.analysis.tables.columns import Labels, Rows
from intertrial.arrays import Floats, Integers, Mask
from intertrial.protocols.contrasts import Side
from intertrial.protocols.steps import PATH_SEPARATOR

NO_ROWS = "no rows with a value"
DUST = 1e-9  # Under this share of its scale, an expected count is an error of rounding.
SESSION_KEYS = frozenset({"phase", "day", "first", "last", "response"})
TRIAL_KEYS = frozenset({"phase", "day", "first", "last", "trial_type", "task", "via"})


class Unobserved(Exception):
    """A subject has no number for a side. The message says why."""


class Reading(NamedTuple):
    """A subject's number for a side. It is infinite for one who never met a criterion.

    `resolution` is what one more count would add, and 0 where nothing is counted.
    `seconds` is the time over which responses were counted, and 0 for any other kind of number.
    """

    value: float
    resolution: float
    seconds: float = 0.0


def mean_of(values: Floats, step: float | Floats) -> Reading:
    """The mean of the rows that have a value. `step` is what one more count adds to a row."""
    known = values == values
    if not (count := np.count_nonzero(known)):
        raise Unobserved(NO_ROWS)
    # Sums, as numpy's `mean` takes several times as long over a few rows.
    steps = step[known].sum() if isinstance(step, np.ndarray) else np.full(count, step).sum()
    return Reading(float(values[known].sum() / count), float(steps / count / count))


def numbers(rows: Rows, name: str) -> Floats:
    """A column as floats, which are NaN if the subject lacks it."""
    cells, count = rows
    column = cells.get(name)
    values, codes = column if isinstance(column, Labels) else (column, ...)
    return np.broadcast_to(np.asarray(values, float)[codes], count)


def pick_rows(side: Side, rows: Rows, among: Mask | None = None) -> Integers:
    """The indices of the rows that a side's keys leave, of which there must be some."""
    cells, count = rows
    chosen = np.ones(count, bool) if among is None else among.copy()
    kind = "task" if "task" in cells else "trial_type"  # A listener's trial type is its task.
    filters: list[tuple[str, tuple[Any, ...]]] = [("phase", side.phase), ("day", side.day)]
    filters += [(kind, side.trial_type), (kind, side.task)]
    if side.response and "response" in cells:
        filters.append(("response", (side.response,)))
    for name, allowed in filters:
        if count and allowed:
            values, codes = labels_of(cells, name)
            chosen &= np.array([value in allowed for value in values])[codes]
    if side.via:
        chosen &= passed_through(side.via, rows)
    if not len(picked := np.flatnonzero(chosen)):
        raise Unobserved(NO_ROWS)
    return picked[: side.first][-(side.last or 0) :]  # A point of a series has both.


def passed_through(steps: Sequence[str], trials: Rows) -> Mask:
    """Whether each trial entered any of these steps."""
    cells, count = trials
    paths = cells.get("path") or [None] * count
    passed = {p: not set(steps).isdisjoint((p or "").split(PATH_SEPARATOR)) for p in set(paths)}
    return np.array([passed[path] for path in paths], bool)


def pick_sessions(side: Side, sessions: Rows, name: str) -> Floats:
    """A column of `sessions`, as responses by sessions. With no `response`, a side picks each."""
    cells, count = sessions
    if not count:
        raise Unobserved(NO_ROWS)
    names, codes = labels_of(cells, "response")
    responses = [side.response] if side.response else dict.fromkeys(np.array(names, object)[codes])
    sides = [side.model_copy(update={"response": response}) for response in responses]
    return numbers(sessions, name).take([pick_rows(each, sessions) for each in sides])


def labels_of(cells: Mapping[str, Any], name: str) -> tuple[Any, Any]:
    """A column's values, and an index that gives each row's."""
    return cells[name] if isinstance(cells[name], Labels) else (cells[name], ...)
