"""Where each verdict of a comparison stands in the grid, in its tables and its figure alike."""

import pandas as pd

from intertrial.analysis.contrasts.answers import labelled_cells
from intertrial.analysis.store import Store
from intertrial.protocols.protocol import Resolved

PREDICTIONS = "predictions"
_ONE_GRID = 12  # With more rows, they are set apart by topic.


def grid_cells(store: Store) -> pd.DataFrame:
    """The table of contrasts in the grid's order, with each row's `label` and `topic`.

    Few rows are set apart only by paradigm. Predictions come last.
    """
    cells = labelled_cells(store["contrasts"], store.swept)
    by_topic, protocols = is_by_topic(cells), store.record.protocols
    topics = cells.protocol.map({name: _topic(p, by_topic) for name, p in protocols.items()})
    order = {
        "last": topics == PREDICTIONS,
        "topic": pd.factorize(topics)[0],
        "effect": pd.factorize(cells.effect)[0],  # A contrast's points stand together.
        "row": range(len(cells)),
    }
    return cells.assign(topic=topics).loc[pd.DataFrame(order).sort_values([*order]).index]


def is_by_topic(cells: pd.DataFrame) -> bool:
    return bool(cells.label.nunique() > _ONE_GRID)


def _topic(protocol: Resolved, by_topic: bool) -> str:
    if protocol.is_prediction:
        return PREDICTIONS
    return (protocol.about("topic") or "other") if by_topic else protocol.paradigm


def short_names(agents: list[str]) -> dict[str, str]:
    """Initials or first letters, with numbers where those would not be distinct."""
    words = [agent.partition(" (")[0].rpartition(":")[2].split("_") for agent in agents]
    short = ["".join(w[:1] for w in name).upper() if name[1:] else name[0][:5] for name in words]
    return {
        a: s if short.count(s) == 1 else f"{s}{i}"
        for i, (a, s) in enumerate(zip(agents, short, strict=True), 1)
    }
