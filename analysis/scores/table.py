"""The table `scores`, from the score of every theory, draw and control."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from intertrial.analysis.contrasts.answers import point_labels
from intertrial.analysis.tables.columns import Columns, Table, joined, of_kind

if TYPE_CHECKING:
    import pandas as pd

WHO = of_kind("text", "protocol", "agent")
POINT_COLUMNS: Columns = {
    "series": "text",
    **of_kind("float", "x", "observed", "sem", "predicted", "simulated"),
}
_SCORE: Columns = {"points": "int", **of_kind("float", "explained", "ceiling")}
_WHY = of_kind("text", "basis", "reason")
ALL_SCORE_COLUMNS: Columns = {
    "as_control": "bool",
    "draw": "int",
    "parameters": "text",
    **_SCORE,
    **_WHY,
}
TAKEN = {"protocol", "control", "tuned", *POINT_COLUMNS, *ALL_SCORE_COLUMNS}


def score_columns(swept: Columns, tuned: bool) -> Columns:
    beside = of_kind("float", "control", "tuned") if tuned else of_kind("float", "control")
    return WHO | swept | _SCORE | beside | _WHY


def swept_in(scores: "pd.DataFrame") -> list[str]:
    """The columns that tell the points of a sweep apart."""
    return [name for name in scores if name not in TAKEN and name != "agent"]


def entry_labels(rows: "pd.DataFrame") -> "pd.Series":
    """Names each row by its theory and its point of a sweep, as the grid of verdicts does."""
    theory, point = rows.agent.astype(str), point_labels(rows, swept_in(rows))
    return theory.where(point == "", theory + " (" + point + ")")


def score_table(columns: Columns, read: Callable[[str], "pd.DataFrame"]) -> Table:
    every = read("all_scores")
    swept = swept_in(every)
    # A parameter of the theory is nothing to a control, which has no value there.
    of_design = [name for name in swept if not name.startswith("agent.")]
    controls: dict[tuple[Any, ...], float] = {}
    for row in every[every.as_control & every.explained.notna()].to_dict("records"):
        key = _key(row, ["protocol", *of_design])
        controls[key] = max(controls.get(key, 0.0), row["explained"])
    rows = []
    theories = every[~every.as_control]
    for _, of_theory in theories.groupby(["agent", *swept], sort=False, dropna=False):
        by_draw = of_theory.pivot(index="draw", columns="protocol", values="explained")
        for index, row in of_theory[of_theory.draw == 0].to_dict("index").items():
            control = controls.get(_key(row, ["protocol", *of_design]))
            cells = {str(name): cell for name, cell in row.items()}
            tuned = _tuned(by_draw, row["protocol"])
            rows.append((index, cells | {"control": control, "tuned": tuned}))
    return joined(columns, [(cells, 1) for _, cells in sorted(rows, key=lambda row: row[0])])


def _key(row: dict[Any, Any], names: list[str]) -> tuple[Any, ...]:
    return tuple(row[name] if row[name] == row[name] else None for name in names)


def _tuned(by_draw: "pd.DataFrame", protocol: str) -> Any:
    """The score of the draw with the best total on the other protocols. A failure adds 0."""
    others = by_draw.drop(columns=protocol)
    if others.isna().all(axis=None):
        return None
    return by_draw[protocol][others.sum(axis="columns").idxmax()]
