"""Adds the tables of contrasts and ANOVAs to any work that makes subjects."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from intertrial.agents.traits import traits
from intertrial.analysis.anova.cells import CELL_COLUMNS
from intertrial.analysis.anova.effects import anova_columns, anova_table
from intertrial.analysis.anova.layout import check_layouts
from intertrial.analysis.contrasts.answers import Questions, contrast_columns, contrast_table
from intertrial.analysis.contrasts.measures import measure_of
from intertrial.analysis.contrasts.sides import SIDE_COLUMNS, check_anova_units, check_units
from intertrial.analysis.contrasts.states import VALUE, summed_cue
from intertrial.analysis.contrasts.windows import SIDE_BIN_COLUMNS, compares_times
from intertrial.analysis.tables.columns import Columns, Schema
from intertrial.execution.work import Derived
from intertrial.protocols.contrasts import Question
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError, quoted, suggest
from intertrial.protocols.protocol import Resolved
from intertrial.sim.theory import Model, Theory


def asked(
    questions: Questions, swept: Columns, points: Iterable[Sequence[Any]] = ()
) -> tuple[Schema, dict[str, Derived]]:
    """The tables that each subject adds to, and those made from them.

    Refuses a contrast or an ANOVA that has no answer, at any of a sweep's `points`.
    """
    every = [questions.at(point) for point in points] if questions.points else [questions]
    for at_point in every:
        sides = [side for each in at_point.contrasts.values() for side in each.sides.values()]
        for side in (*sides, *at_point.anovas.values()):
            measure_of(side, questions.tables)
        if at_point.protocol:
            check_units(at_point.protocol, questions.tables)
            check_anova_units(at_point.protocol, questions.tables)
            check_layouts(at_point.protocol)
    tables, derived = Schema(), {}
    if any(at_point.contrasts for at_point in every):
        tables["sides"] = SIDE_COLUMNS
        make = partial(contrast_table, questions, swept)
        derived["contrasts"] = Derived(contrast_columns(swept), make)
    if any(compares_times(each) for at_point in every for each in at_point.contrasts.values()):
        tables["side_bins"] = SIDE_BIN_COLUMNS
    if any(at_point.anovas for at_point in every):
        tables["cells"] = CELL_COLUMNS
        derived["anova"] = Derived(anova_columns(swept), partial(anova_table, questions, swept))
    return tables, derived


def require_question(protocol: Resolved, tables: Schema, anova_will_do: bool = False) -> None:
    if "sides" in tables or (tables and anova_will_do):
        return
    cause = "an ANOVA has no direction, so it gives no verdict." if tables else ""
    cause = cause or "this protocol asks no question."
    remedy = "Add `contrasts` or `anova`." if anova_will_do else "Add `contrasts`."
    raise InputError(protocol.document.place, f"{cause} {remedy}")


def check_values(model: Model, design: Design) -> None:
    """Refuses to sum a cue's elements for a theory whose values do not add."""
    sides = (side for question in design.asked for side in question.sides.values())
    for side in sides:
        if not traits(model).values_add and (cue := summed_cue(side, design)) is not None:
            cause = "this theory values whole patterns, so it has no value that is the sum"
            remedy = "Measure responding in a probe."
            raise side.error("cue", f"{cause} over the elements of {quoted(cue)}. {remedy}")


def check_states(contrasts: Iterable[Question], theories: Iterable[Theory]) -> None:
    """Refuses a state that none of the theories has, as a naive subject of each shows."""
    if not (sides := [side for c in contrasts for side in c.sides.values() if side.cue]):
        return
    known = {VALUE: None}
    for theory in {theory.model: theory for theory in theories}.values():
        with suppress(Exception):  # The run will say what is wrong with it.
            known |= dict.fromkeys(theory.model(theory.fixed).state())
    for side in sides:
        if side.measure not in known:
            cause = f"there is no state {quoted(side.measure)}. {suggest(side.measure, known)}"
            raise side.error("measure", cause)
