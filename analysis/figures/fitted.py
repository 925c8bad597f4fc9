"""Fitted models, laid over what they were fitted to."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from intertrial.analysis.figures import style
from intertrial.analysis.figures.conditioning import _of_type, _trial_axes
from intertrial.analysis.figures.selection import Where, first_subject, rows
from intertrial.analysis.fitting.holdout import against_baselines, per_row
from intertrial.analysis.fitting.observations import kind_fitted
from intertrial.analysis.store import Store
from intertrial.arrays import Floats
from intertrial.protocols.errors import InputError

COHORTS = 200
_LINES = 5
_MOST_POINTS = 80  # on a cohort's curve; more trials are averaged in runs
_MOST_SUBJECTS = 60
_NO_LEARNING = {"color": "black", "linestyle": ":"}


def fits(
    store: Store, ax: Axes | None = None, *, where: Where = None, trial_type: str | None = None
) -> Axes:
    """One subject's responses, under what each fitted model expects."""
    who, predictions = first_subject(store, "predictions", where)
    name, predictions, label = _picked(store, predictions, trial_type)
    ax = _axes(store, ax, name, label)
    style.title(ax, who)
    entries = []
    fitted = predictions[predictions.agent.isin(store.record.models)]
    for index, (agent, trials) in enumerate(fitted.groupby("agent", sort=False)):
        numbers = np.arange(1, len(trials) + 1)
        if not index:
            (seen,) = ax.plot(numbers, trials.observed, ".", color="#999999", markersize=4)
            entries.append((seen, "observed"))
        look = _NO_LEARNING if agent == "no_learning" else style.line_style(index)
        (line,) = ax.plot(numbers, trials.expected, linewidth=1.3, **look)
        entries.append((line, style.literal(agent)))
    style.hold_zero(ax)
    return style.legend(ax, entries)


def cohorts(store: Store, ax: Axes | None = None, *, agent: str, where: Where = None) -> Axes:
    """A group's mean curve, over those of cohorts that its subjects' fits make up afresh."""
    predictions = rows(store, "predictions", where).query("agent == @agent")
    values = rows(store, "fits", where).query("agent == @agent and log_likelihood > -inf")
    if not (sampler := (kind := kind_fitted(store)).sampler):
        raise InputError("cohorts", f"these cannot be simulated from a fit of {kind.plural}.")
    name, shown, label = _picked(store, predictions, None)
    ax = _axes(store, ax, name, label)
    style.title(ax, {"agent": agent, **(where or {})})
    real, made, generator = [], [], np.random.default_rng(0)
    for fit in values.head(_MOST_SUBJECTS).to_dict("records"):
        trials, seen = (frame[frame.subject == fit["subject"]] for frame in (predictions, shown))
        noise = sampler(fit, generator, COHORTS)
        means = trials.get("own_mean", trials.expected)
        draws = pd.DataFrame(map(noise.trial, means), trials.index)
        real.append(seen.observed.reset_index(drop=True))
        made.append(draws.loc[seen.index].reset_index(drop=True)[real[-1].notna()])
    if not sum(map(len, made)):
        return style.nothing(ax, "No subject could be fitted")
    observed, simulated = pd.concat(real).dropna(), pd.concat(made)
    runs = observed.index // -(-(observed.index.max() + 1) // _MOST_POINTS)
    numbers = pd.Series(observed.index + 1).groupby(runs).mean()
    curves: Floats = simulated.groupby(runs).mean().to_numpy()
    colour = style.colour(store.record.models.index(agent))
    low, high = np.quantile(curves, [0.025, 0.975], axis=1)
    band = ax.fill_between(numbers, low, high, color=colour, alpha=0.2, linewidth=0)
    lines = ax.plot(numbers, curves[:, :_LINES], color=colour, linewidth=0.6, alpha=0.8)
    (line,) = ax.plot(numbers, mean := observed.groupby(runs).mean(), color="black")
    outside = int(((mean < low) | (mean > high)).sum())
    ax.set_title(f"outside the band at {outside} of {len(mean)} points", fontsize=9, loc="right")
    style.hold_zero(ax)
    return style.legend(ax, [(line, "observed"), (lines[0], "simulated"), (band, "95% of cohorts")])


def advantages(store: Store, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """How much better than each baseline each theory predicts, with intervals across subjects."""
    table = against_baselines(rows(store, "held_out", where), [])
    ax = style.axes(ax, f"Better than the baseline, in nats {per_row(kind_fitted(store).unit)}", "")
    style.title(ax, where or {})
    theories, entries = list(table.agent.unique()), []
    for index, (baseline, against) in enumerate(table.groupby("baseline", sort=False)):
        places = np.arange(len(against)) + 0.2 * (index - 1)
        look = style.point_style(index, linestyle="")
        ax.hlines(places, against.low, against.high, color=style.colour(index))
        entries.append((ax.plot(against.advantage, places, **look)[0], f"against {baseline}"))
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.set_yticks(range(len(theories)), list(map(style.literal, theories)))
    ax.set_ylim(len(theories) - 0.5, -0.5)
    return style.legend(ax, entries)


def _axes(store: Store, ax: Axes | None, name: str, label: str) -> Axes:
    ax = _trial_axes(ax, name, label)
    if (unit := kind_fitted(store).unit) != "trial":
        ax.set_xlabel(f"{unit.capitalize()}: {style.literal(name)}")
    return ax


def _picked(
    store: Store, predictions: pd.DataFrame, trial_type: str | None
) -> tuple[str, pd.DataFrame, str]:
    """A type of row, its rows with the column `observed`, and what that is."""
    kind = kind_fitted(store)
    observed, name = kind.plotted(predictions)
    label = kind.label.format(style.literal(name))
    predictions = predictions.assign(observed=observed, trial_type=kind.types(predictions))
    if trial_type is None:
        totals = predictions.groupby("trial_type", sort=False)["observed"].sum()
        trial_type = totals.idxmax()
    return *_of_type(store, predictions, trial_type), label
