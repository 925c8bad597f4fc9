"""The time course of the trials that a side picks, where a contrast compares times within them."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from intertrial.analysis.contrasts.measures import next_exit
from intertrial.analysis.contrasts.readings import NO_ROWS, Unobserved, pick_rows
from intertrial.analysis.tables.columns import Columns, Rows, of_kind
from intertrial.analysis.tables.subject import SubjectTables
from intertrial.arrays import Floats, Integers
from intertrial.protocols.contrasts import Contrast, Side
from intertrial.protocols.factors import Levels
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.sim.chamber.responses import count_between

SIDE_BIN_COLUMNS: Columns = {
    **of_kind("text", "contrast", "side"),
    **of_kind("float", "from_s", "to_s", "rate"),
}
_BINS = 20  # about so many, up to the end of the last window
_MOST_AFTER = 40  # in what is left of the trial


def compares_times(contrast: Contrast) -> bool:
    """Whether its sides count the same thing in different windows of a trial."""
    sides = contrast.sides.values()
    windows, measures = {side.between for side in sides}, {side.measure for side in sides}
    counts = measures == {"responses"} or measures <= {"", "elevation"}
    return counts and len(windows) > 1 and all(windows)


def side_bin_rows(
    subject: SubjectTables, contrasts: Mapping[str, Contrast], group: str, levels: Levels
) -> Rows:
    """Each side's measure, per second. A window is a whole number of bins."""
    timed = {name: contrast for name, contrast in contrasts.items() if compares_times(contrast)}
    ends = {end for each in timed.values() for side in each.sides.values() for end in side.between}
    rows: list[tuple[Any, ...]] = []
    for name, contrast in timed.items():
        for label, side in contrast.sides.items():
            if side.admits(group) and side.admits_levels(levels):
                with suppress(Unobserved):  # The table of sides says why.
                    edges, rates = _course(subject, side, ends)
                    bins = zip(edges[:-1] / SECOND, edges[1:] / SECOND, rates, strict=True)
                    rows += [(name, label, *cells) for cells in bins]
    return dict(zip(SIDE_BIN_COLUMNS, zip(*rows, strict=True), strict=False)), len(rows)


def _course(subject: SubjectTables, side: Side, ends: set[int]) -> tuple[Integers, Floats]:
    picked, trials = pick_rows(side, subject["trials"]), subject.trials
    if not (trials and (seen := trials.of_response(side.response))):
        raise Unobserved(NO_ROWS)
    exits = next_exit(subject, trials.onset[picked]) - trials.onset[picked]
    watched = exits >= side.between[1]
    if side.measure != "responses":
        watched &= trials.pre_ticks[picked] > 0
    if not watched.any():
        raise Unobserved(NO_ROWS)
    picked, exits = picked[watched], exits[watched]
    edges = _edges(ends, int(trials.ticks[picked].min()))
    edges = edges[edges <= exits.max()]
    counts = count_between(seen.times, trials.onset[picked] + edges[:, None])
    rates = counts / np.diff(edges)[:, None]
    if side.measure != "responses":
        rates = rates - seen.pre_responses[picked] / trials.pre_ticks[picked]
    present = edges[1:, None] <= exits  # No response can be made after the session.
    return edges, SECOND * (rates * present).sum(axis=1) / present.sum(axis=1)


def _edges(ends: set[int], shortest_trial: int) -> Integers:
    """Edges that take in the `ends` of every window, and go on while all trials last."""
    last = max(ends)
    width = max(last // _BINS, 1)
    stretches = [
        np.linspace(start, end, max(round((end - start) / width), 1) + 1)
        for start, end in pairwise(sorted({0, *ends}))
    ]
    after = np.arange(last, min(shortest_trial, last + _MOST_AFTER * width) + 1, width)
    return np.unique(np.concatenate([*stretches, after]).round().astype(np.int64))
