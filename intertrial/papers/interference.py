"""Table 1 of Little, Pardo and Wright (2011): six learners in four conditions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from intertrial.agents.learner import parameters_of
from intertrial.analysis.report import listening
from intertrial.analysis.report.scales import on_one_scale
from intertrial.analysis.report.view import Picture, Section, View, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.tables.columns import of_kind
from intertrial.models import Chosen
from intertrial.papers.paper import Paper, Part, Parts, learning_claim
from intertrial.protocols.errors import InputError

_CONDITIONS = ("interleaved_F", "interleaved_T2", "blocked_F", "blocked_T2")
_HUMANS = "X--X"
_MODEL = "limited_memory"
_LIMITS = ("volatility", "consolidation", "item", "recall")
# Each row's marks, where an X is learning on T1 in the order of the conditions, and what it lacks.
_ROWS = {
    "no_limits": ("XXXX", _LIMITS),
    "all_limits": ("X--X", ()),
    "no_volatility": ("XXXX", ("volatility",)),
    "no_consolidation": ("----", ("consolidation",)),
    "no_item_limit": ("XX-X", ("item",)),
    "no_recall": ("X-XX", ("recall",)),
}
# The paper's own first two learners have names.
_PARTS = {
    "ideal_observer": Part("interference", agent="ideal_observer"),
    _MODEL: Part("interference"),
    **{
        name: Part("interference", settings={f"agent.{lacks[0]}": False})
        for name, (_, lacks) in _ROWS.items()
        if len(lacks) == 1
    },
}


def _claims(parts: Parts) -> Iterator[dict[str, Any]]:
    for learner, (marks, _) in zip(parts, _ROWS.values(), strict=True):
        summary = listening.VIEW.summary(parts[learner]).set_index("group")
        for condition, mark in zip(_CONDITIONS, marks, strict=True):
            test = summary.loc[condition]
            verb = "learns" if mark == "X" else "does not learn"
            yield {
                "claim": f"{learner} {verb} in {condition}",
                "source": "Table 1",
                **learning_claim(mark == "X", test.learned),
                "learner": learner,
                "condition": condition,
                "pre_ms": float(test.pre),
                "post_ms": float(test.post),
                "p": float(test.p),
                "partial_eta_squared": float(test.partial_eta_squared),
            }


def _sections(store: Store) -> list[Section]:
    claims, replications = store["claims"], store.record.raw["replications"]
    marks = {1: "X", 0: "-"}
    rows = [["humans", *(f"  ({mark})" for mark in _HUMANS)]]
    for learner, cells in claims.groupby("learner", sort=False):
        rows.append([learner])
        for cell in cells.itertuples():
            differs = "" if cell.verdict == "matches" else " differs"
            rows[-1].append(f"{marks.get(cell.simulated, '?')} ({marks[cell.published]}){differs}")
    origin = (
        "The paper gives no parameter values. These were fitted to this table, so a match is no "
        "independent test."
    )
    if (agent := store.record.raw.get("agent")) not in (None, _MODEL):
        origin = (
            f"Each learner is `{agent}`, with its limits switched on or off. Any values that it "
            f"takes from `{_MODEL}` were fitted to this table, so a match is no independent test."
        )
    notes = [
        f"{(claims.verdict == 'matches').sum()} of {len(claims)} cells match. X is learning on T1: "
        "more improvement than the controls, with p < .05. The paper's cell is in brackets.",
        f"{origin} Eight cells are null results, which a seed can miss by chance.",
    ]
    columns = ["learner", "condition", "pre_ms", "post_ms", "p", "partial_eta_squared", "verdict"]
    grid = Section("Table 1, simulated (and published)", ["learner", *_CONDITIONS], rows, notes)
    if replications == 1:
        return [grid, tabled("Thresholds and tests", claims[columns])]
    note = f"`match_rate` is over {replications} seeds. The other columns are the first seed's."
    return [grid, tabled("Thresholds and tests", claims[[*columns, "match_rate"]], [note])]


def _pictures(store: Store, _: Path | None) -> list[Picture]:
    from intertrial.analysis.figures.listening import thresholds

    caption = "thresholds on the 100 ms task. Controls have only the two days of tests."
    pictures = [
        Picture(name, f"{name}: {caption}", partial(thresholds, part))
        for name, part in store.parts.items()
    ]
    return on_one_scale(pictures)


def _with_agent(chosen: Chosen) -> Paper:
    if chosen.written == _MODEL:
        return PAPER
    if missing := [limit for limit in _LIMITS if limit not in parameters_of(chosen.model)]:
        cause = f"Table 1 switches a listener's four limits, and this theory has no `{missing[0]}`."
        raise InputError(chosen.place, f"{cause} Try `gradual_listener`.")

    def part(lacks: tuple[str, ...]) -> Part:
        switches = {f"agent.{limit}": limit not in lacks for limit in _LIMITS}
        return Part("interference", agent=chosen.label, settings=switches)

    return replace(PAPER, parts={name: part(lacks) for name, (_, lacks) in _ROWS.items()})


PAPER = Paper(
    11,
    _PARTS,
    of_kind("text", "learner", "condition")
    | of_kind("float", "pre_ms", "post_ms", "p", "partial_eta_squared"),
    _claims,
    View(lambda store: store["claims"], _sections, _pictures),
    _with_agent,
)
