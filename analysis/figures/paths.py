"""The share of trials that took each path, where a line for each would be a tangle."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from intertrial.analysis.figures import style
from intertrial.analysis.figures.selection import Where, rows
from intertrial.analysis.store import Store
from intertrial.analysis.summaries import paths
from intertrial.analysis.summaries.medians import told_apart

_MOST_LINES, _MOST_ROWS = 4, 40
_RARE = 0.02  # A path with a smaller share in every cohort has no row.
_ROW_INCHES = 0.24
CAPTION = (
    "The share of a phase's trials that took each path: means, with standard errors across "
    f"subjects. Paths that no group took in {_RARE:.0%} of trials are left out."
)


def would_tangle(store: Store, trials: pd.DataFrame) -> bool:
    """Whether a line for each cohort and path, through the trials, would be too many to read."""
    cohorts = len(trials[["group", *store.swept]].drop_duplicates())
    return cohorts > 1 and cohorts * len(paths.taken(trials[trials.path.notna()]).T) > _MOST_LINES


def path_shares(store: Store, ax: Axes, *, where: Where = None) -> Axes:
    """A row for each phase, trial type and path, with a point for each cohort."""
    trials, keys = told_apart(rows(store, "trials", where)), ["group", *store.swept]
    trials = trials[trials.path.notna()]
    ax = style.axes(ax, "Share of trials", "")
    whose = [trials[key] for key in (*keys, "phase", "trial_type", "subject")]
    each = paths.taken(trials).groupby(whose, sort=False).mean().rename_axis(columns="path").stack()
    shares = each.groupby(level=[*keys, "phase", "trial_type", "path"], sort=False)
    table = shares.agg(["mean", "sem"]).reset_index()
    row_keys = ["phase", "trial_type", "path"]
    table = table[table.groupby(row_keys)["mean"].transform("max") >= _RARE]
    table = table.iloc[pd.factorize(table.phase)[0].argsort(kind="stable")]
    table = table.assign(row=table.groupby(row_keys, sort=False).ngroup())
    if (count := table.row.nunique()) > _MOST_ROWS:
        ax.set_title(f"The first {_MOST_ROWS} of {count} rows", fontsize=9, loc="right")
        table, count = table[table.row < _MOST_ROWS], _MOST_ROWS
    looks, entries = style.looks(store), []
    cohorts = looks.series(ax, table, keys)
    for place, (look, label, cohort) in enumerate(cohorts):
        y = cohort.row + 0.6 * (place - (len(cohorts) - 1) / 2) / len(cohorts)
        marks = looks.of(look, linestyle="", elinewidth=1)
        entries.append((ax.errorbar(cohort["mean"], y, xerr=cohort["sem"], **marks)[0], label))
    named = table.drop_duplicates("row").sort_values("row")
    parts = named[[key for key in row_keys if key == "path" or named[key].nunique() > 1]]
    labels = [": ".join(style.literal(part, 32) for part in row) for row in parts.to_numpy()]
    ax.set_yticks(named.row, labels, size=9)
    for row in np.flatnonzero(named.phase.ne(named.phase.shift()))[1:]:
        ax.axhline(row - 0.5, color="#dddddd", linewidth=0.8, zorder=0)
    ax.set(xlim=(-0.02, 1.02), ylim=(count - 0.5, -0.5))
    if isinstance(ax.figure, Figure):
        ax.figure.set_figheight(max(ax.figure.get_figheight(), count * _ROW_INCHES + 0.8))
    return style.legend(ax, entries)
