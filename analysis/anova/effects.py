"""The table `anova`, from the table of each subject's cells."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from intertrial.analysis.anova.layout import (
    Cell,
    cell_words,
    layout_fault,
    levels_in,
    paired_factors,
)
from intertrial.analysis.anova.mixed import Effect, mixed_anova, terms
from intertrial.analysis.contrasts.answers import Questions
from intertrial.analysis.contrasts.measures import measure_name
from intertrial.analysis.contrasts.readings import NO_ROWS
from intertrial.analysis.tables.columns import POINT, Columns, Table, joined, of_kind
from intertrial.protocols.errors import quoted

if TYPE_CHECKING:
    import pandas as pd

ANOVA_COLUMNS: Columns = {
    **of_kind("text", "anova", "effect"),
    **of_kind("float", "df1", "df2", "F", "p", "partial_eta_squared"),
}
NO_VARIANCE = "subjects of a cell do not differ in it, so there is no error to test it against."
Who = tuple[str, Any]  # group and subject
Row = Mapping[str, Any]


def _is_given(cell: Any) -> bool:
    return cell is not None and cell == cell and cell != ""


class Analysis:
    """One ANOVA of one cohort, from its rows of `cells`.

    `values` has each subject's numbers by cell, and `levels` its cell between subjects.
    """

    def __init__(self, name: str, questions: Questions, rows: Iterable[Row]) -> None:
        self.name, self.anova = name, questions.anovas[name]
        self.questions = questions
        self.measure = measure_name(self.anova, questions.tables)
        self.between, self.within = self.anova.between_subjects, self.anova.within_subjects
        self.values: dict[Who, dict[Cell, float]] = {}
        self.levels: dict[Who, Cell] = {}
        self._masters, self._cause = questions.masters, ""
        for row in rows:
            if (who := (row["group"], row["subject"])) not in self.values:
                self.values[who] = {}
                self.levels[who] = tuple(row.get(f"factor.{f}", row.get(f)) for f in self.between)
            if _is_given(row["value"]):
                cell = tuple(int(row[key]) if key == "day" else row[key] for key in self.within)
                self.values[who][cell] = row["value"]
            elif _is_given(row["left_out"]) and row["left_out"] != NO_ROWS:
                self._cause = row["left_out"]
        filled = [cell for cells in self.values.values() for cell in cells]
        self.within_levels = levels_in(self.within, filled)

    @cached_property
    def paired(self) -> list[str]:
        """The factors that are tested within yoked sets of subjects."""
        levels = {who[0]: cell for who, cell in self.levels.items()}
        return paired_factors(self.anova, levels, self._masters)

    @cached_property
    def left_out(self) -> dict[Who, str]:
        """What each subject that is not analysed lacks. A yoked set stays or goes as one."""
        lacking = {}
        for who, cells in self.values.items():
            missing = [cell for cell in product(*self.within_levels) if cell not in cells]
            levels = zip(self.between, self.levels[who], strict=True)
            if unknown := [factor for factor, level in levels if not _is_given(level)]:
                lacking[who] = f"a level of {unknown[0]}"
            elif not cells:
                lacking[who] = "any value"
            elif missing:
                more = f" and {len(missing) - 3} more" if missing[3:] else ""
                lacking[who] = "; ".join(cell_words(self.within, c) for c in missing[:3]) + more
        broken = set(map(self._unit, lacking))
        partners = (who for who in self.values if self._unit(who) in broken)
        return {who: lacking.get(who, "its yoked partner") for who in partners}

    @cached_property
    def analysed(self) -> list[Who]:
        return [who for who in self.values if who not in self.left_out]

    @cached_property
    def fault(self) -> str:
        """Why the design is not a crossed one, if it is not."""
        known = [who for who, cell in self.levels.items() if all(map(_is_given, cell))]
        filled = {(*self.levels[who], *cell): None for who in known for cell in self.values[who]}
        if not filled and self._cause:
            return f"{self._cause}."
        if fault := layout_fault(self.anova, [*self.between, *self.within], filled):
            return fault
        whole = {self.levels[who] for who in self.analysed}
        for cell in product(*levels_in(self.between, [self.levels[who] for who in known])):
            if cell not in whole:
                who = next(who for who in self.left_out if self.levels[who] == cell or not cell)
                whose = f"with {cell_words(self.between, cell)} " if cell else ""
                cause = f"a cell is empty: every subject {whose}lacks something"
                return f"{cause}, as {subject_words(who)} lacks {self.left_out[who]}."
        return ""

    @cached_property
    def reason(self) -> str:
        """Why nothing is tested, if nothing is."""
        if self.fault:
            return self.fault
        # To leave them out would drop just the slowest subjects.
        if never := sum(math.inf in self.values[who].values() for who in self.analysed):
            cause = (
                f"{never} of {len(self.analysed)} subjects never got there, so there is no mean."
            )
            return f"{cause} Use a contrast, which ranks them last."
        cells = {self._unit_levels(who) for who in self.analysed}
        if len(set(map(self._unit, self.analysed))) <= len(cells):
            return "a test needs at least 2 subjects in some cell."
        return ""

    @cached_property
    def effects(self) -> dict[str, Effect]:
        tested = {} if self.reason else self._tested()
        every = [(*b, *w) for w in terms(self.within) for b in terms(self.between)][1:]
        return {":".join(term): tested.get(frozenset(term), Effect()) for term in every}

    def reason_for(self, effect: str) -> str:
        return self.reason or (NO_VARIANCE if math.isnan(self.effects[effect].p) else "")

    @property
    def notes(self) -> list[str]:
        """Who is left out, and why."""
        return [
            f"{self.name}: {subject_words(who)} lacks {lacks}, and is left out of this ANOVA."
            for who, lacks in self.left_out.items()
        ]

    def _unit(self, who: Who) -> Who:
        return self._masters[who[0]], who[1]

    def _unit_levels(self, who: Who, paired: bool = False) -> Cell:
        levels = zip(self.between, self.levels[who], strict=True)
        return tuple(level for factor, level in levels if (factor in self.paired) == paired)

    def _tested(self) -> dict[frozenset[str], Effect]:
        """Each yoked set counts as one subject. Members that no factor parts are averaged."""
        apart = [factor for factor in self.between if factor not in self.paired]
        between = levels_in(apart, [self._unit_levels(who) for who in self.analysed])
        paired = levels_in(self.paired, [self._unit_levels(who, True) for who in self.analysed])
        members: defaultdict[Who, defaultdict[Cell, list[list[float]]]]
        members, codes = defaultdict(lambda: defaultdict(list)), {}
        for who in self.analysed:
            numbers = [self.values[who][cell] for cell in product(*self.within_levels)]
            members[self._unit(who)][self._unit_levels(who, True)].append(numbers)
            codes[self._unit(who)] = list(map(list.index, between, self._unit_levels(who)))
        values = np.array(
            [[np.mean(unit[c], axis=0) for c in product(*paired)] for unit in members.values()]
        ).reshape(len(members), *map(len, [*paired, *self.within_levels]))
        factors = [*apart, *self.paired, *self.within]
        effects = mixed_anova(values, np.array(list(codes.values()), int))
        return {frozenset(factors[i] for i in term): effect for term, effect in effects.items()}


def subject_words(who: Who) -> str:
    return f"subject {quoted(str(who[1]))}" + ("" if who[0] == "all" else f" of {quoted(who[0])}")


def analyses(questions: Questions, rows: Sequence[Row]) -> Iterator[Analysis]:
    for name in questions.anovas:
        yield Analysis(name, questions, (row for row in rows if row["anova"] == name))


def analysed(
    questions: Questions, cells: "pd.DataFrame", swept: list[str]
) -> Iterator[tuple[dict[str, Any], Analysis]]:
    """Each point of a sweep, with each ANOVA there."""
    for values, rows in cells.groupby(swept, sort=False) if swept else [((), cells)]:
        for analysis in analyses(questions.at(values), rows.to_dict("records")):
            yield dict(zip(swept, values, strict=True)), analysis


def _beside_effects(column: str) -> str:
    name = column.removeprefix(POINT)
    return f"var.{name}" if name in ANOVA_COLUMNS else name


def anova_columns(swept: Columns) -> Columns:
    return {_beside_effects(column): kind for column, kind in swept.items()} | ANOVA_COLUMNS


def anova_table(
    questions: Questions, swept: Columns, read: Callable[[str], "pd.DataFrame"]
) -> Table:
    rows = [
        {_beside_effects(column): value for column, value in where.items()}
        | {"anova": analysis.name, "effect": name, **effect._asdict()}
        for where, analysis in analysed(questions, read("cells"), list(swept))
        for name, effect in analysis.effects.items()
    ]
    return joined(anova_columns(swept), [(row, 1) for row in rows])
