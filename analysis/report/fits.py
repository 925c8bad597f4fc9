"""Fitted models: their estimates, their populations, and how they predict held-out trials."""

import math
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from intertrial.analysis.figures.selection import first_few, within
from intertrial.analysis.fitting.holdout import against_baselines, per_row
from intertrial.analysis.fitting.observations import kind_fitted
from intertrial.analysis.report.scales import on_one_scale
from intertrial.analysis.report.view import Picture, Section, View, cell, interval, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries import medians as summaries

_MOST_FITS = 24
_HELD = {"later": "the later half of each subject's {}s", "subjects": "each subject in turn"}


def _of_listeners(store: Store) -> bool:
    return kind_fitted(store).paradigm == "listening"


def _summary(store: Store) -> pd.DataFrame:
    if "held_out" in store:
        return against_baselines(store["held_out"], store.swept)
    return summaries.comparison(store["fits"], store.swept)


def _sections(store: Store) -> Iterator[Section]:
    first, *others = _tables(store)
    if kinds := store.record.raw.get("other_kinds"):
        flags = " or ".join(f"`--to {name}`" for name in kinds)
        what = f"This is a fit of the {kind_fitted(store).plural}."
        what += f" These records also allow {flags}."
        first = first._replace(lead=[what, *first.lead])
    yield from (first, *others)


def _tables(store: Store) -> Iterator[Section]:
    fits, swept = store["fits"], store.swept
    if "held_out" in store:
        yield from _held_out_sections(store)
    if "population" in store:
        yield from _population_sections(store)
    notes = ["`best_by` counts subjects. `delta` sums each subject's distance from its best model."]
    if unfitted := int((fits.log_likelihood == -math.inf).sum()):
        notes.append(f"{unfitted} of the {len(fits)} fits could not be made. See their flags.")
    yield tabled("Models compared", summaries.comparison(fits, swept), notes, swept)
    table = fits[["group", "subject", *swept, "agent", "aic", "bic", "converged"]].copy()
    table["estimates (95% interval)"] = [
        "; ".join(_estimate(fit, name) for name in store.record.raw["free"][fit["agent"]])
        for fit in fits.to_dict("records")
    ]
    table["flag"] = fits.flag
    source = "posterior" if "population" in store else "profile likelihood"
    note = f"Intervals are from the {source}"
    if (kind := kind_fitted(store)).drifts:
        wanders = store.record.raw.get("drift")
        level = "wanders from {0} to {0}" if wanders else "does not wander"
        note += f", for {kind.level} that {level.format(kind.unit)}"
    yield tabled("Fits", table, [f"{note}."], ["subject", *swept])


def _estimate(fit: Mapping[Hashable, Any], name: str) -> str:
    if pd.isna(fit[name + "_low"]) and pd.notna(fit[name]):
        return f"{name} held at {cell(fit[name])}, as there is no extinction"
    return f"{name} {cell(fit[name])} ({cell(fit[name + '_low'])} to {cell(fit[name + '_high'])})"


def _held_out_sections(store: Store) -> Iterator[Section]:
    losses, swept, what = store["held_out"], store.swept, store.record.raw["hold_out"]
    table = against_baselines(losses, swept)
    findings = [
        f"{line}{within(where)}."
        for where, rows in summaries.by(table, swept)
        for line in _findings(rows)
    ]
    unit = kind_fitted(store).unit
    held = _HELD[what].format(unit) if what in _HELD else f"the phase `{what}`"
    if what == "later" and _of_listeners(store):
        held = "each listener's later days" if store["predictions"].day.nunique() > 1 else held
    yield Section(f"Predicting {held}", notes=findings)
    note = f"`advantage` is the baseline's log loss less the theory's, in nats {per_row(unit)}."
    note += " A theory beats a baseline if the interval across subjects is above 0."
    yield tabled("Theories against baselines", _with_interval(table), [note], swept)
    means = losses.groupby([*swept, "agent"], sort=False).log_loss.agg(["count", "mean"])
    means = means.set_axis(["subjects", "log_loss"], axis=1).reset_index()
    means["log_loss"] = [f"{loss:.3f}".replace("nan", "") for loss in means.log_loss]
    yield tabled("Mean log loss", means, ["Lower is better."], swept)
    trials = store["predictions"].dropna(subset="log_loss")
    if trials.phase.nunique() > 1:
        keys = ["group", "subject", *swept, "phase", "agent"]
        apart = trials.groupby(keys, sort=False).log_loss.mean().reset_index()
        table = _with_interval(against_baselines(apart, [*swept, "phase"]))
        yield tabled("Theories against baselines, by phase", table, exact=swept)


def _population_sections(store: Store) -> Iterator[Section]:
    note = "`centre` is the median subject's value, with its interval. `spread` is the standard"
    note += " deviation between subjects."
    yield tabled("Populations", _with_interval(store["population"]), [note], store.swept)
    if len(store["differences"]):
        note = "The centre of `group`, less that of `minus`."
        table = _with_interval(store["differences"])
        yield tabled("Differences between groups", table, [note], store.swept)


def _findings(table: pd.DataFrame) -> Iterator[str]:
    beaten = table.verdict == "beats"
    if table.subjects.max() < 2:
        yield "No theory can be said to beat a baseline: an interval needs two subjects or more"
        return
    if not beaten.any():
        yield "No theory beats any baseline"
    elif not beaten.groupby(table.agent).all().any():
        yield "No theory beats every baseline"
    words = {"beats": "beats", "loses": "loses to", "unclear": "cannot be told from"}
    for theory, rows in table.groupby("agent", sort=False):
        names = {key: rows.baseline[rows.verdict == key].map("`{}`".format) for key in words}
        parts = [
            f"{words[key]} {', '.join(baselines)}"
            for key, baselines in names.items()
            if len(baselines)
        ]
        yield f"`{theory}` {'; '.join(parts)}"


def _with_interval(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.assign(low=interval(table)).drop(columns="high")
    return shown.rename(columns={"low": "95% interval"})


def _pictures(store: Store, _: Path | None) -> Iterator[Picture]:
    from intertrial.analysis.figures import fitted, fitted_listener

    unit = kind_fitted(store).unit
    points = [where for where, _ in summaries.by(store["fits"], store.swept)]
    for number, where in enumerate(points[:_MOST_FITS] if "held_out" in store else [], 1):
        caption = f"Held-out {unit}s: the mean across subjects, with its 95% interval."
        draw = partial(fitted.advantages, store, where=where)
        yield Picture(f"held-out-{number}", caption, draw, "answer")
    theories = store["fits"].query("agent != 'no_learning'")
    if not kind_fitted(store).sampler:
        theories = theories[:0]
    groups = summaries.by(theories, ["group", *store.swept, "agent"])
    cohorts = []
    for number, (where, _) in enumerate(islice(groups, _MOST_FITS), 1):
        caption = f"The group's mean, and {fitted.COHORTS} cohorts simulated from its subjects'"
        caption += " fits and noise. Under a good fit, about one point in 20 leaves the band."
        draw = partial(fitted.cohorts, store, agent=where.pop("agent"), where=where)
        cohorts.append(Picture(f"cohorts-{number}", caption, draw, "course"))
    yield from on_one_scale(cohorts)
    count = len(store["fits"]) // store["fits"].agent.nunique()
    some = f" The first {_MOST_FITS} of {count} subjects are drawn." if count > _MOST_FITS else ""
    for number, where in enumerate(first_few(store, _MOST_FITS), 1):
        whose = f"Subject {where['subject']}'s"
        if not _of_listeners(store):
            caption = f"{whose} {unit}s, and each fitted model's mean.{some}"
            yield Picture(f"fit-{number}", caption, partial(fitted.fits, store, where=where))
            continue
        caption = f"{whose} share right on their commonest task, and the fitted chances.{some}"
        draw = partial(fitted_listener.functions, store, where=where)
        yield Picture(f"fit-{number}", caption, draw)
        caption = f"{whose} thresholds, and what each model's chances give at the same trials."
        draw = partial(fitted_listener.thresholds, store, where=where)
        yield Picture(f"thresholds-{number}", caption, draw)


VIEW = View(_summary, _sections, _pictures)
