"""Scores on published numbers, beside the ceiling and the best control."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from intertrial.analysis.report.questions import study_questions
from intertrial.analysis.report.view import Picture, Section
from intertrial.analysis.scores.table import entry_labels, swept_in
from intertrial.analysis.store import Store
from intertrial.protocols.protocol import Resolved

TITLE = "Scores on published numbers"
_MEANING = "A score is the share of the variance of the animals' means that a theory explains."
_CONTROL = "A control learns no association, so a theory that does not pass it explains nothing."
_CEILING = "The ceiling is what the means' own errors leave to explain."
_MOST_REASONS, _MOST_ROWS, _LONG_NAME = 12, 400, 12


def summary(store: Store) -> pd.DataFrame:
    """Each theory's means over the studies that it has a score on, best first."""
    scores = store["scores"]
    keys = ["agent", *swept_in(scores)]
    scores = scores.dropna(subset="explained").assign(passes=_passes)
    means = {name: (name, "mean") for name in ("explained", "tuned", "control") if name in scores}
    by_theory = scores.groupby(keys, sort=False, dropna=False).agg(
        studies=("protocol", "size"), **means, above_control=("passes", "sum")
    )
    order = ["studies", "explained"]
    return by_theory.sort_values(order, ascending=False, kind="stable").reset_index()


def _passes(scores: pd.DataFrame) -> pd.Series:
    return scores.explained > scores.control.fillna(0) + 1e-9


def sections(store: Store) -> Iterator[Section]:
    scores = store["scores"]
    scores = scores.assign(entry=entry_labels(scores))
    if scores.protocol.nunique() == 1:
        yield _of_one_study(store, scores)
    else:
        yield _of_studies(store, scores, "explained")
        if "tuned" in scores:
            yield _of_studies(store, scores, "tuned")
    if reasons := _reasons(scores[scores.explained.isna()]):
        yield Section("No score", notes=reasons)


def _share(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.2f}"


def _protocol(store: Store, name: str) -> Resolved:
    return store.record.protocol or store.record.protocols[name]


def _sources(protocol: Resolved) -> str:
    assert protocol.observed
    return "; ".join(dict.fromkeys(s.source for s in protocol.observed.series if s.source))


def _of_one_study(store: Store, scores: pd.DataFrame) -> Section:
    protocol = _protocol(store, scores.protocol.iloc[0])
    shares = [name for name in ("explained", "ceiling", "control") if scores[name].notna().any()]
    ranked = scores.sort_values("explained", ascending=False, kind="stable").head(_MOST_ROWS)
    rows = [[row["entry"], *(_share(row[s]) for s in shares)] for row in ranked.to_dict("records")]
    lead = f"{protocol.name}: {scores.points.iloc[0]} means. {_sources(protocol)}".strip()
    notes = [_MEANING]
    notes += [note for key, note in (("ceiling", _CEILING), ("control", _CONTROL)) if key in shares]
    if len(scores) > _MOST_ROWS:
        notes.append(f"These are the best {_MOST_ROWS} of {len(scores):,} rows.")
    asked = study_questions(store, scores.protocol.iloc[0])
    asked = [text.removeprefix(f"{protocol.name}: ") for text in asked]
    return Section(TITLE, ["agent", *shares], rows, notes + _sampled(scores), [*asked, lead])


def _of_studies(store: Store, scores: pd.DataFrame, column: str) -> Section:
    """Theories down the page, best first, and studies across it."""
    studies = scores.protocol.unique().tolist()
    heads = _short_names(studies)
    figures = ["", "", *(f"study-{number}" for number in range(1, len(studies) + 1))]

    def by_study(name: str) -> pd.DataFrame:
        table = scores.pivot(index="entry", columns="protocol", values=name)
        return table.reindex(index=scores.entry.unique(), columns=studies)

    def row(label: str, values: pd.Series, marks: Any = None) -> list[str]:
        cells = [
            _share(values[s]) + ("*" if marks is not None and marks[s] else "") for s in studies
        ]
        return [label, _share(values[taken].mean(skipna=False)), *cells]

    values, controls = by_study(column).dropna(how="all"), by_study("control")
    taken = values.columns[values.notna().any()]
    passes = values > controls.loc[values.index].fillna(0) + 1e-9
    means = pd.DataFrame({"n": values.count(axis="columns"), "mean": values.mean(axis="columns")})
    order = means.sort_values(["n", "mean"], ascending=False, kind="stable").index[:_MOST_ROWS]
    beside = [row("(ceiling)", by_study("ceiling").max()), row("(best control)", controls.max())]
    rows = [row(entry, values.loc[entry], passes.loc[entry]) for entry in order]
    links = [[""] * len(figures)] * len(beside) + [figures] * len(rows)
    if column == "tuned":
        draws = store.record.raw["given"]["draws"]
        note = (
            f"Each is the score of the parameters that did best on the other studies, among a "
            f"theory's own and {draws} drawn at random."
        )
        return Section(
            "Scores after tuning", ["agent", "mean", *heads], beside + rows, [note], (), links
        )
    notes = [f"{_MEANING} {_CEILING}", f"`*` marks a score over the best control's. {_CONTROL}"]
    if values[taken].isna().any(axis=None):
        notes.append("A theory that lacks a score has no mean.")
    if heads != studies:
        pairs = ", ".join(f"{head} `{name}`" for head, name in zip(heads, studies, strict=True))
        notes.append(f"Columns: {pairs}.")
    notes += _sampled(scores)
    return Section(TITLE, ["agent", "mean", *heads], beside + rows, notes, (), links)


def _short_names(studies: list[str]) -> list[str]:
    """Each long name's first word, if those are distinct."""
    short = [name.partition("_")[0] if len(name) > _LONG_NAME else name for name in studies]
    return short if len({*short, "agent", "mean"}) == len(short) + 2 else studies


def _sampled(scores: pd.DataFrame) -> list[str]:
    names = ", ".join(f"`{name}`" for name in scores.protocol[scores.basis == "sampled"].unique())
    note = f"Responses are sampled in {names}, so those scores vary with the seed."
    return [note] if names else []


def _reasons(unscored: pd.DataFrame) -> list[str]:
    """Why theories have no score, with each reason said once."""
    pairs = zip(unscored.reason, unscored.agent, strict=True)
    alike = pd.Series([why.replace(agent, "") for why, agent in pairs], unscored.index, object)
    reasons = [
        f"{cells.entry.iloc[0]} on {cells.protocol.iloc[0]}"
        + (f", and {len(cells) - 1} more like it" if len(cells) > 1 else "")
        + f": {cells.reason.iloc[0]}"
        for _, cells in unscored.groupby(alike, sort=False)
    ]
    if len(reasons) > _MOST_REASONS:
        return [*reasons[:_MOST_REASONS], "The table `scores` has every `reason`."]
    return reasons


def pictures(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures.observed import MOST_PANELS, draw_study

    for number, (name, scores) in enumerate(store["scores"].groupby("protocol", sort=False), 1):
        protocol, count = _protocol(store, str(name)), scores.explained.count()
        parts = [
            *study_questions(store, str(name)),
            protocol.about("description"),
            f"Points are the animals' means ({_sources(protocol) or 'no source is given'}),",
            "with their standard errors if known. Lines are a theory's, scaled and shifted to fit.",
            f"These are the best {MOST_PANELS} of {count}." if count > MOST_PANELS else "",
            protocol.about("caution"),
        ]
        caption, draw = " ".join(filter(None, parts)), partial(draw_study, store, str(name))
        yield Picture(f"study-{number}", caption, draw, "answer", wide=count > 1)
