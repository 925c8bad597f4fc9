"""Responding through a whole experiment, and through one trial."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from intertrial.analysis.figures import style
from intertrial.analysis.figures.selection import Where, first_subject, one_of, rows
from intertrial.analysis.figures.spans import Spans, in_blocks, in_order
from intertrial.analysis.store import Store
from intertrial.analysis.summaries import operant, paths
from intertrial.analysis.summaries.medians import by, told_apart
from intertrial.protocols.syntax.quantities import SECOND

_MOST_POINTS = 25  # in a phase; more trials are averaged in blocks
_MOST_PHASES, _MOST_TRIALS = 12, 6
_ROOMY_PHASES = 6  # With more, there is no room for a key over each.
_SHARES = {"choice": "Share of choices", "path": "Share of trials"}
_MOST_LINES = len(style.DASHES)  # in a phase
_LEAST_TIME = 0.1  # in a bin, as a share of the time in the first


def across_phases(
    store: Store, ax: Axes | None = None, *, where: Where = None, measure: str = "responses"
) -> Axes:
    """Each cohort's mean and its standard error, through every phase and for each trial type.

    Each of several responses has its own line, and for the measure `choice` or `path`, each
    option or path. The blocks of a phase in a round are averaged, from their starts.
    """
    trials, columns = told_apart(rows(store, "trials", where)), store.record.tables["trials"]
    measures = [name for name, kind in columns.items() if kind != "text" or name in _SHARES]
    one_of("measure", measure, measures)
    label = _SHARES.get(measure, f"{measure.capitalize()} per trial")
    ax = style.axes(ax, "Trials of each type, within each phase", style.literal(label))
    if "cycle" in trials and trials.cycle.notna().any():
        ax.set_xlabel("Trials of each type, within each phase, or each block of a round")
    if measure in _SHARES:
        if measure == "choice":
            trials = operant.by_role(store, trials[operant.in_choices(trials)], "choice")
            taken = operant.options_taken(trials)
        else:
            trials = trials[trials.path.notna()]
            taken = paths.taken(trials)
        trials = _as_shares(ax, trials, taken, measure)
    elif measure == "responses" and operant.counts_of_responses(trials):
        plain = operant.are_plain(store, rows(store, "trials", where))
        trials = trials[plain] if plain.any() else trials
        each = operant.counts_by_role(store, trials).rename(
            columns=lambda name: name.removeprefix("responses.")
        )
        trials = _by_response(trials, each, measure)
    if trials[measure].isna().all():
        return style.nothing(ax, "Nothing was recorded")
    return draw_phases(ax, store, trials, trials[measure], are_shares=measure in _SHARES)


def _as_shares(ax: Axes, trials: pd.DataFrame, taken: pd.DataFrame, measure: str) -> pd.DataFrame:
    """As `_by_response`, less the lines that stay at 0, and with fewer where they would not fit."""
    shares = _ever_taken(trials, taken, measure)
    if shares.trial_type.nunique() <= _MOST_LINES:
        return shares
    if len(taken.columns) == 2:  # The first is what the second leaves.
        return _by_response(trials, taken.iloc[:, 1:], measure)
    ax.set_xlabel(ax.get_xlabel().replace("of each type", "of all types together"))
    return _ever_taken(trials.assign(trial_type=""), taken, measure)


def _ever_taken(trials: pd.DataFrame, taken: pd.DataFrame, measure: str) -> pd.DataFrame:
    shares = _by_response(trials, taken, measure)
    return shares[shares.trial_type.isin(shares.trial_type[shares[measure].eq(1)])]


def _by_response(trials: pd.DataFrame, each: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The trials, with each column of `each` as the measure of a trial type of its own."""
    several = trials.groupby("phase").trial_type.transform("nunique") > 1
    prefix = (trials.trial_type + ", ").where(several, "")
    parts = [trials.assign(trial_type=prefix + name, **{measure: each[name]}) for name in each]
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True) if parts else trials


def draw_phases(
    ax: Axes,
    store: Store,
    trials: pd.DataFrame,
    values: pd.Series,
    weights: "pd.Series | float" = 1.0,
    *,
    are_shares: bool = False,
    one_legend: bool = False,
) -> Axes:
    """Draw phases side by side, with a look for each `trial_type`. Rows are in order of time.

    Where a subject's rows are averaged in blocks, each counts by its weight. Shares have long
    names that return in every phase, so one legend serves for all. `one_legend` asks for the same.
    """
    keys, measure = ["group", *store.swept], "measured value"  # No var can have this name.
    series = [trials[key] for key in (*keys, "subject", "phase", "trial_type")]
    if "cycle" in trials:
        series += [trials.cycle.fillna(0), trials.day.where(trials.cycle.notna(), 0)]
    position = trials.groupby(series).cumcount()
    weight, values = "weight of value", values.astype(float)
    weighted = {measure: values * weights, weight: values.notna() * weights}
    trials = trials.assign(position=position, **weighted)
    order = in_order(cohort.phase.unique() for _, cohort in by(trials, keys))
    spans = Spans((trials.groupby("phase").position.max() + 1)[order][:_MOST_PHASES])
    sizes = (spans.lengths / _MOST_POINTS).map(math.ceil)
    looks = style.looks(store)
    kinds = looks.kinds(trials.trial_type.unique())
    in_phases = (
        trials.groupby("phase").trial_type.unique().map(lambda n: sorted(n, key=[*kinds].index))
    )
    one_legend |= len(spans.lengths) > _ROOMY_PHASES
    one_legend = are_shares or (one_legend and 1 < len(kinds) <= _MOST_LINES)
    entries: style.Entries = []
    for index, label, cohort in looks.series(ax, trials, keys):
        marks = {"marker": ""} if len(kinds) > 1 else {"markersize": 3}  # Markers are the kinds'.
        entries.append((Line2D([], [], **looks.of(index) | marks), label))
        drawn = cohort[cohort.phase.isin(spans.lengths.index)]
        for (phase, trial_type), of_type in drawn.groupby(["phase", "trial_type"], sort=False):
            if trial_type not in in_phases[phase][:_MOST_LINES]:
                continue
            blocks = of_type.groupby([of_type.position // sizes[phase], "subject"])
            means = blocks[measure].sum() / blocks[weight].sum()
            points = pd.DataFrame({"position": blocks.position.mean(), measure: means})
            by_block = points.groupby(level=0)
            mean = by_block.mean()[by_block.size() * 2 >= of_type.subject.nunique()]
            look = looks.of(index, kinds[trial_type] if len(kinds) > 1 else None, markersize=3)
            error = by_block[measure].sem()[mean.index]
            style.mean_line(ax, spans.x(phase, mean.position), mean[measure], error, look)
    key = {name: looks.key(kind, markersize=3) for name, kind in kinds.items()}
    for phase in spans.lengths.index:
        names = in_phases[phase][:_MOST_LINES] if len(kinds) > 1 and not one_legend else []
        _name_phase(ax, str(phase), {name: key[name] for name in names}, spans)
    spans.mark(ax)
    ax.set_xlabel(ax.get_xlabel() + in_blocks(sizes))
    if len(in_phases) > len(spans.lengths) or in_phases.map(len).max() > _MOST_LINES:
        fit = f"at most {_MOST_PHASES} phases, and {_MOST_LINES} lines in each, are drawn"
        ax.set_xlabel(f"{ax.get_xlabel()}\n({fit})")
    ax.set_xlabel(
        "\n".join(textwrap.fill(x, style.room(ax) + 8) for x in ax.get_xlabel().split("\n"))
    )
    style.hold_zero(ax, share=are_shares)
    if one_legend:
        shown = {name for names in in_phases for name in names[:_MOST_LINES]}
        entries += [(Line2D([], [], **key[n]), style.literal(n)) for n in key if n in shown]
    return style.legend(ax, entries)


def _name_phase(ax: Axes, phase: str, key: Mapping[str, dict[str, Any]], spans: Spans) -> None:
    """Write a phase's name over it, and under that the look of each of its trial types."""
    start, edge = spans.starts[phase], ax.get_xaxis_transform()
    name = textwrap.fill(style.literal(phase), max(int(style.room(ax) * spans.widths[phase]), 6))
    place: dict[str, Any] = {"xycoords": edge, "textcoords": "offset points", "va": "bottom"}
    ax.annotate(name, (start, 1), (3, 3 + 10 * len(key)), size=9, **place)
    for index, (trial_type, look) in enumerate(key.items()):
        height = 3 + 10 * (len(key) - 1 - index)
        ax.annotate(
            style.literal(trial_type), (start, 1), (26, height), size=8, color=style.GREY, **place
        )
        below = edge + ScaledTranslation(0, (height + 4) / 72, ax.figure.dpi_scale_trans)
        x = start + np.array([0.3, 2, 3.7]) / style.room(ax)
        more: dict[str, Any] = {
            "transform": below,
            "clip_on": False,
            "linewidth": 1,
            "markevery": [1],
        }
        ax.add_artist(Line2D(x, [1, 1, 1], **look | more))


def time_course(
    store: Store, ax: Axes | None = None, *, where: Where = None, phase: str | None = None
) -> Axes:
    """The mean rate through each trial type of one phase, by default the last. Needs `bins`.

    A bin is left out where trials spent under a tenth as long in it as in the first.
    """
    bins = told_apart(rows(store, "bins", where))
    ax = style.axes(ax, "Time from trial onset (s)", "Responses per second")
    if bins.empty:
        return style.nothing(ax, "No responses were recorded")
    phase = one_of("phase", phase, bins.phase.unique().tolist()[::-1])
    width = (store.record.measures.bins or 0) / SECOND
    keys, bins = ["group", *store.swept], bins[bins.phase == phase]
    trials = told_apart(rows(store, "trials", where))
    lengths = trials[trials.phase == phase].groupby([*keys, "subject", "trial_type"]).duration_s
    each = bins.groupby([*keys, "subject", "trial_type"]).from_s
    is_full = [_are_full(starts, lengths.get_group(who), width) for who, starts in each]
    bins = bins.assign(rate=bins.rate.where(pd.concat(is_full)))
    apart = [key for key in ("trial_type", "response") if bins[key].nunique() > 1]
    if "response" not in store.swept:
        bins = operant.by_role(store, bins, "response")
    lines = bins[apart or ["trial_type"]].astype(str).agg(", ".join, axis=1)
    looks, entries = style.looks(store), []
    kinds = looks.kinds(lines.unique())
    for index, label, cohort in looks.series(ax, bins, keys):
        for name in (name for name in kinds if lines[cohort.index].eq(name).any()):
            series = cohort[lines[cohort.index] == name]
            rates = series.groupby("from_s").rate
            mean = rates.mean()[rates.count() * 2 >= series.subject.nunique()]
            look = looks.of(index, kinds[name], markersize=3)
            line = style.mean_line(ax, mean.index + width / 2, mean, rates.sem()[mean.index], look)
            names = [label, style.literal(name) if apart else ""]
            entries.append((line, ", ".join(filter(None, names))))
    ax.set_xlim(0, None)
    style.hold_zero(ax)
    ax.set_title(style.literal(phase), fontsize=10, loc="left")
    return style.legend(ax, entries[: style.MOST_SERIES])


def _are_full(starts: pd.Series, lengths: pd.Series, width: float) -> pd.Series:
    """Whether trials of these lengths spent enough time in the bins that have these starts."""
    ordered = np.sort(lengths.to_numpy(float))
    totals = np.append(0, ordered.cumsum())

    def spent_before(times: Any) -> Any:
        ended = ordered.searchsorted(times)
        return totals[ended] + (len(ordered) - ended) * times

    spent = spent_before(starts + width) - spent_before(starts)
    return pd.Series(spent >= _LEAST_TIME * spent_before(width), starts.index)


def traces(
    store: Store,
    ax: Axes | None = None,
    *,
    where: Where = None,
    variable: str = "rate",
    trials: Sequence[int] | None = None,
) -> Axes:
    """One subject's variable through some trials, by default up to six from first to last."""
    who, samples = first_subject(store, "traces", where)
    ax = style.axes(ax, "Time from trial onset (s)", style.literal(variable))
    style.title(ax, who)
    if samples.empty:
        return style.nothing(ax, "No trial was traced")
    variable = one_of("variable", variable, samples.variable.unique().tolist())
    samples = samples[samples.variable == variable]
    numbers = samples.trial.unique()
    if trials is None:  # Learning slows, so they are spaced by ratio.
        spaced = np.geomspace(1, len(numbers), _MOST_TRIALS).round().astype(int) - 1
        trials = list(numbers if len(numbers) <= _MOST_TRIALS else numbers[spaced])
    chosen = samples[samples.trial.isin(trials)].assign(cue=lambda frame: frame.cue.fillna(""))
    entries = []
    for index, (label, trace) in enumerate(style.series(ax, chosen, ["trial", "cue"])):
        look = style.point_style(index, markersize=3)
        entries.append((ax.plot(trace.from_onset_s, trace.value, **look)[0], label))
    return style.legend(ax, entries)
