"""Protocols under theories: scores, then grids of verdicts, whose cells open their figures."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from intertrial.analysis.contrasts.answers import Answer, Questions, side_rows
from intertrial.analysis.report import answers, scores
from intertrial.analysis.report.view import Picture, Section, View, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.grid import PREDICTIONS, grid_cells, is_by_topic, short_names

_MARKS = {"shown": "+", "reversed": "-", "absent": "0", "silent": "."}
_UNANSWERED = {"not_applicable": "", "failed": "failed"}
_KEY = "`+` is shown, `-` reversed, `0` absent and `.` silent. Empty is not applicable."
_FEW_ROWS, _FEW_COLUMNS, _MOST_NUMBERS, _MOST_REASONS = 3, 5, 60, 12
_NOT_SCORED = "No animals have shown these effects, so a verdict counts neither for nor against."


def _rows(store: Store) -> pd.DataFrame:
    """The table of contrasts, with each row's label and the name of the figure that it opens."""
    rows = grid_cells(store)
    return rows.assign(figure=[f"contrast-{n + 1}" for n in pd.factorize(rows.label)[0]])


def _survival(rows: pd.DataFrame) -> Iterator[Section]:
    """Which verdicts are the same at every point of `--over`, and how the others change."""
    judged = rows[rows.point.ne("") & rows.verdict.ne("not_applicable")]
    tried = [c for _, c in judged.groupby(["effect", "theory"], sort=False) if len(c) > 1]
    changes = [
        {"contrast": cells.effect.iloc[0], "agent": cells.theory.iloc[0], "verdict": verdict}
        | {"at": "; ".join(points)}
        for cells in tried
        if cells.verdict.nunique() > 1
        for verdict, points in cells.point.groupby(cells.verdict, sort=False)
    ]
    steady = sum(cells.verdict.nunique() == 1 for cells in tried)
    note = f"Verdicts that are the same at every point tried: {steady} of {len(tried)}."
    if changes:
        yield tabled("Verdicts that change", pd.DataFrame(changes), [note])
    elif tried:
        yield Section("No verdict changes", notes=[note])


def _summary(store: Store) -> pd.DataFrame:
    """Each theory's mean score on published numbers, or with no study, its verdicts."""
    if "scores" in store:
        return scores.summary(store)
    rows = _rows(store)
    grid = rows.pivot(index="agent", columns="label", values="verdict")
    grid = grid.reindex(index=rows.agent.unique(), columns=rows.label.unique())
    return grid.rename_axis(columns=None).reset_index(allow_duplicates=True)


def _grids(store: Store, rows: pd.DataFrame) -> Iterator[Section]:
    """A grid for each topic, or if there are few rows for each paradigm. The last has the key."""
    by_topic, parts = is_by_topic(rows), list(rows.groupby("topic", sort=False))
    heads = short_names(rows.agent.unique().tolist())
    keyed: dict[str, str] = {}
    for number, (topic, part) in enumerate(parts, 1):
        # A theory that can take none of these designs would be an empty column.
        takes = part.verdict.ne("not_applicable")
        part = part[part.agent.isin(part.agent[takes])] if takes.any() else part
        title = f"Verdicts on {topic}" if parts[1:] or topic == PREDICTIONS else "Verdicts"
        across = not by_topic and part.label.nunique() <= _FEW_ROWS
        marked = not across and part.agent.nunique() > _FEW_COLUMNS
        keyed |= {agent: heads[agent] for agent in part.agent if marked}
        notes = [_NOT_SCORED] if topic == PREDICTIONS else []
        if number == len(parts):
            notes += _key_notes(store, rows, keyed)
        elif marked and number == 1:  # The last grid is far down.
            notes.append(_KEY)
        yield _grid(title, part, store, across, heads if marked else {})._replace(notes=notes)


def full_headings(store: Store) -> dict[str, str]:
    """The theory that each short heading of a grid stands for, for a page with room for it."""
    if store.record.kind != "compare" or "contrasts" not in store:
        return {}
    return {short: name for name, short in short_names([*_rows(store).agent.unique()]).items()}


def _key_notes(store: Store, rows: pd.DataFrame, heads: dict[str, str]) -> list[str]:
    notes = answers.basis_notes(rows)
    if heads:
        columns = ", ".join(f"{head} `{name}`" for name, head in heads.items())
        notes += [_KEY, f"Columns: {columns}."]
    if draws := store.record.raw["given"]["draws"]:
        notes.append(
            f"A percentage is the share of {draws} draws of the theory's parameters that show it."
        )
        notes += _discarded(store, set(rows.theory), draws)
    return notes


def _sections(store: Store) -> Iterator[Section]:
    if "scores" in store:
        yield from scores.sections(store)
    if "contrasts" not in store:
        return
    rows = _rows(store)
    yield from _grids(store, rows)
    yield from _survival(rows)
    answered_rows = rows[rows.verdict.isin(_MARKS)]
    if 0 < len(answered_rows) <= _MOST_NUMBERS:
        keys = ["label", "agent"] if rows.label.nunique() > 1 else ["agent"]
        numbers = answers.numbers(answered_rows, keys)
        yield tabled("Numbers", numbers.rename(columns={"label": "contrast"}))
    for verdict, title in (("failed", "Failed"), ("not_applicable", "Not applicable")):
        if reasons := _reasons(rows[rows.verdict == verdict]):
            yield Section(title, notes=reasons)


def _grid(
    title: str, rows: pd.DataFrame, store: Store, across: bool, short: dict[str, str]
) -> Section:
    """With `across`, theories run down the page. With `short` names, each verdict is a mark."""
    agents, labels = rows.agent.unique().tolist(), rows.label.unique().tolist()
    texts, figures = {}, {}
    for row in rows.itertuples():
        text = (_MARKS | _UNANSWERED)[row.verdict] if short else row.verdict
        share = getattr(row, "share_shown", None)
        key = (row.agent, row.label) if across else (row.label, row.agent)
        texts[key] = text if pd.isna(share) else f"{text} {share:.0%}"
        figures[key] = row.figure if row.verdict in _MARKS else ""
    down, over = (agents, labels) if across else (labels, agents)
    named = dict(zip(rows.figure, rows.label, strict=True))
    questions = (
        [
            f"{named[f]}: {answers.in_full(cells[0][1])}"
            for f, cells in _answers(store, rows)
            if cells
        ]
        if across or (len(store.record.protocols) == 1 and not is_by_topic(rows))
        else []
    )
    return Section(
        title,
        ["agent" if across else "contrast", *(short.get(name, name) for name in over)],
        [[first, *(texts.get((first, second), "") for second in over)] for first in down],
        (),
        questions,
        [["", *(figures.get((first, second), "") for second in over)] for first in down],
    )


def _discarded(store: Store, theories: set[str], wanted: int) -> Iterator[str]:
    """How many draws did not learn, and which theories fell short of the number wanted."""
    counts = {t: n for t, n in store.record.raw.get("draws", {}).items() if t in theories}
    if listed := ", ".join(f"`{theory}` {n['discarded']}" for theory, n in counts.items()):
        yield f"Only draws that learn a simple task count. Discarded: {listed}."
    for theory, count in counts.items():
        if (kept := count["kept"]) < wanted:
            tried = f"Of {kept + count['discarded']} draws of `{theory}`,"
            result = f"only {kept} learned, so its share is of those." if kept else "none learned."
            yield f"{tried} {result} Check its `search` ranges, and the parameters that are set."


def _reasons(refused: pd.DataFrame) -> list[str]:
    """Why theories gave no verdict, with each reason said once."""
    alike = [
        why.replace(agent, "") for why, agent in zip(refused.reason, refused.agent, strict=True)
    ]
    reasons = [
        f"{cells.agent.iloc[0]} on {cells.label.iloc[0]}"
        + (f", and {len(cells) - 1} more like it" if len(cells) > 1 else "")
        + f": {cells.reason.iloc[0]}"
        for _, cells in refused.groupby(pd.Series(alike, refused.index), sort=False)
    ]
    if len(reasons) > _MOST_REASONS:
        return [*reasons[:_MOST_REASONS], "The table `contrasts` has every `reason`."]
    return reasons


def _answers(store: Store, rows: pd.DataFrame) -> Iterator[tuple[str, list[tuple[str, Answer]]]]:
    """For each figure, each theory's answer."""
    sides = store["sides"]
    keys = ["protocol", "agent", *store.swept]
    by_cell = {_key(who): cells for who, cells in sides.groupby(keys, dropna=False, sort=False)}

    @cache
    def questions(protocol: str, *point: Any) -> Questions:
        return store.questions_in(protocol, dict(zip(store.swept, point, strict=True)))

    @cache
    def answers_of(protocol: str, theory: str, *point: Any) -> dict[str, Answer]:
        cells = by_cell.get((protocol, theory, *point))
        given = () if cells is None else questions(protocol, *point).answers(side_rows(cells))
        return {answer.name: answer for answer in given}

    for figure, cells in rows.groupby("figure", sort=False):
        whose = cells[["protocol", "theory", *store.swept]].itertuples(index=False)
        each = zip(cells.agent, (answers_of(*_key(who)) for who in whose), strict=True)
        name = cells.contrast.iloc[0]
        yield figure, [(agent, given[name]) for agent, given in each if name in given]


def _key(cells: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(None if pd.isna(cell) else cell for cell in cells)


def _pictures(store: Store, _: Path | None) -> Iterator[Picture]:
    from intertrial.analysis.figures.contrasts import draw_answers
    from intertrial.analysis.figures.verdicts import draw_grid

    if "scores" in store:
        yield from scores.pictures(store)
    if "contrasts" not in store:
        return
    rows = _rows(store)
    if rows.label.nunique() > _FEW_ROWS or store.swept:
        caption = "Each theory's verdicts."
        if "share_shown" in rows:
            caption += " A cell is darker where more draws of the parameters show the effect."
        yield Picture("verdicts", caption, partial(draw_grid, rows), "answer", wide=True)
    protocols = dict(zip(rows.figure, rows.protocol, strict=True))
    labels = dict(zip(rows.figure, rows.label, strict=True))
    for figure, cells in _answers(store, rows):
        if cells:
            protocol = store.record.protocols[protocols[figure]]
            question = answers.in_full(cells[0][1])
            parts = [protocol.about("description"), question, protocol.about("caution")]
            title = labels[figure] if store.swept else protocol.name
            caption = f"{title}. {' '.join(filter(None, parts))} "
            caption += answers.what_points_are(answer for _, answer in cells)
            caption += " They share one axis, and none is rescaled." if cells[1:] else ""
            draw = partial(draw_answers, cells)
            yield Picture(figure, caption, draw, "answer", wide=len(cells) > 4)


VIEW = View(_summary, _sections, _pictures)
