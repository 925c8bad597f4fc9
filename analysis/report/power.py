"""The chance of detecting each contrast, and of telling theories apart."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from intertrial.analysis.power import MATCHED, at_points
from intertrial.analysis.report.command import command_line
from intertrial.analysis.report.questions import power_questions
from intertrial.analysis.report.view import Picture, Section, View, interval, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import by

ENOUGH = 0.8
_MOST_ADVICE = 8  # sentences; past this, the table says it better


def _at(where: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in where.items())


def _chance(row: Any, column: str) -> str:
    return f"{row[column]:.0%} (95% interval {row.low:.0%} to {row.high:.0%})"


def _smallest_sample(rows: pd.DataFrame, column: str) -> str:
    enough = rows[rows[column] >= ENOUGH]
    row = rows.iloc[-1] if enough.empty else enough.iloc[0]
    size, chance = f"{row.subjects:.0f} subjects a group", _chance(row, column)
    if enough.empty:
        return f"No size here reaches {ENOUGH:.0%}: {size} give {chance}."
    return f"The smallest size here that reaches {ENOUGH:.0%} is {size}, with {chance}."


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    shown = rows.drop(columns=["low", "high", "reason"], errors="ignore")
    return shown.assign(**{"95% interval": interval(rows)})


def _named(where: dict[str, Any]) -> str:
    contrast, agent, *swept = where
    point = _at({name: where[name] for name in swept})
    return f"{where[contrast]} under {where[agent]}" + (f" at {point}" if point else "")


def _no_size_advised(agent: str, draw: str) -> str:
    return (
        f"No size is advised under {agent}, whose subjects here are all alike: real ones differ, "
        "and so need larger groups. Give `--like` a fit to real subjects, or draw a parameter in "
        f"every group, as with `{command_line(['--set', draw])}`."
    )


def _unvarying(store: Store) -> set[tuple[Any, ...]]:
    """Each contrast, theory and point in which every subject of a side gives the same number."""
    if "sides" not in store:
        return set()
    keys = ["contrast", "agent", *store.swept]
    values = at_points(store["sides"]).groupby([*keys, "side", "group"]).value.nunique()
    most = values.groupby(keys).max()
    return set(most.index[most == 1])


def _ranked_designs(store: Store) -> list[tuple[dict[str, Any], pd.DataFrame]]:
    """The designs, best first: by the smallest sample that is enough, then by mean separation."""

    def rank(design: tuple[dict[str, Any], pd.DataFrame]) -> tuple[float, float]:
        rows = design[1]
        enough = rows.subjects[rows.separation >= ENOUGH]
        return min(enough, default=float("inf")), -rows.separation.mean()

    designs = store["designs"].dropna(subset="separation")
    return sorted(by(designs, store.swept), key=rank) if len(designs) else []


def _sections(store: Store) -> Iterator[Section]:
    swept, record = store.swept, store.record.raw
    constant = _unvarying(store)
    advice, lead, unvaried = [], [], False
    for where, rows in by(store["power"], ["contrast", "agent", *swept]):
        if rows.power.isna().all():
            lead.append(f"{_named(where)} has no verdict, as {rows.reason.iloc[-1]}")
        elif where["agent"] in record["alike"]:
            continue
        elif tuple(where.values()) in constant and rows.power.any():
            unvaried = True
            lead.append(
                f"{_named(where)}. No size is advised, as every subject of a side gives the same "
                "number. Draw a parameter on which it depends."
            )
        else:
            advice.append(
                f"{_named(where)}. {_smallest_sample(rows.dropna(subset='power'), 'power')}"
            )
    answered = set(store["power"].dropna(subset="power").agent)
    alike = [
        _no_size_advised(agent, draw)
        for agent, draw in record["alike"].items()
        if agent in answered
    ]
    if "designs" in store:
        yield _telling_apart(store, alike, advises=not (alike or unvaried))
    else:
        lead = [*(advice if len(advice) <= _MOST_ADVICE else ()), *lead, *alike]
    count = record["given"]["replications"]
    notes = [
        f"`power` is the share of at least {count} simulated experiments whose verdict is `shown`."
    ]
    notes += power_questions(store)
    if "cells" in store:
        notes.append("An ANOVA's effect is shown when its p is under .05, in any direction.")
    yield tabled("Power", _table(store["power"]), notes, swept)._replace(lead=lead)


def _telling_apart(store: Store, alike: list[str], advises: bool) -> Section:
    title, agents = "Telling the theories apart", store["power"].agent.unique()
    if not (ranked := _ranked_designs(store)):
        return Section(title, lead=["No contrast has a verdict under every theory."])
    where, best = ranked[0]
    parts = [f"The best design is {_at(where)}."] if where else []
    if advises:
        parts.append(_smallest_sample(best, "separation"))
    notes = [
        f"`separation` is the chance that the verdicts pick the true theory, out of "
        f"{' and '.join(agents)}. A guess gives {1 / len(agents):.0%}."
    ]
    if any(name in store for name in MATCHED):
        notes.append(
            "For this, a theory whose gain is free responds at the level of the others, so that "
            "no theory is picked for its gain. `power` is at each theory's own."
        )
    table = _table(pd.concat(rows for _, rows in ranked))
    lead = [" ".join(parts), *alike] if parts else alike
    return tabled(title, table, notes, store.swept)._replace(lead=lead)


def _pictures(store: Store, _: Path | None) -> Iterator[Picture]:
    from intertrial.analysis.figures import power

    alike = ", ".join(store.record.raw["alike"])
    end = f"with 95% intervals. The dotted line is {ENOUGH:.0%}."
    end += f" Under {alike}, subjects are all alike." if alike else ""
    if "designs" in store and store["designs"].separation.notna().any():
        caption = f"The chance that the verdicts pick the true theory, {end}"
        yield Picture("separation", caption, partial(power.separation, store), "answer")
    for number, name in enumerate(store["power"].dropna(subset="power").contrast.unique(), 1):
        caption = f"The chance that {name} is shown, {end}"
        yield Picture(f"power-{number}", caption, partial(power.power, store, name=name), "answer")


VIEW = View(lambda store: store["power"], _sections, _pictures)
