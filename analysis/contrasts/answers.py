"""The table of contrasts, from the table of each subject's sides."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from intertrial.analysis.contrasts.measures import MEASURES, measure_name
from intertrial.analysis.contrasts.readings import NO_ROWS
from intertrial.analysis.contrasts.sides import row_of
from intertrial.analysis.contrasts.wording import (
    Pick,
    Picked,
    Wording,
    measure_words,
    unit_of,
    wording,
)
from intertrial.analysis.tables.columns import POINT, Columns, Schema, Table, joined, of_kind
from intertrial.protocols.anova import Anova
from intertrial.protocols.contrasts import Contrast, Side
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError, quoted
from intertrial.protocols.points import Points
from intertrial.protocols.protocol import Resolved
from intertrial.protocols.syntax.document import plain
from intertrial.protocols.syntax.quantities import Quantity

if TYPE_CHECKING:
    import pandas as pd

    from intertrial.analysis.contrasts.verdicts import Comparison, Sample

CONTRAST_COLUMNS: Columns = {
    **of_kind("text", "contrast", "measure"),
    **of_kind("int", "n_more", "n_less"),
    **of_kind("float", "more", "less", "difference", "low", "high", "effect_size", "p"),
    "verdict": "text",
}


class SideRow(NamedTuple):
    """A row of `sides`. Stored results may lack the last four."""

    group: str
    subject: Any
    contrast: str
    side: str
    value: float | None
    resolution: float | None = 0.0
    left_out: str | None = ""
    strongest: float | None = None
    standard_gain: float | None = None


class Questions(NamedTuple):
    """An experiment's contrasts, with what is needed to answer them.

    `masters` gives each group's master. `tables` decides the measure where none is named.
    """

    contrasts: Mapping[str, Contrast]
    masters: Mapping[str, str]
    tables: Schema
    is_swept: bool = False
    protocol: Resolved | None = None
    points: Points | None = None  # of a sweep that may change the questions
    anovas: Mapping[str, Anova] = {}
    units: Mapping[str, str] = {}  # of each listening task

    def at(self, point: Sequence[Any]) -> "Questions":
        """The questions at one point of a sweep, given by its value in each swept column."""
        if not self.points:
            return self
        protocol = self.points.at(point)
        design = protocol.designs[0]
        return Questions(
            design.contrasts,
            protocol.masters,
            self.tables,
            True,
            protocol,
            None,
            design.anova,
            self.units,
        )

    def measure(self, name: str) -> str:
        sides = self.contrasts[name].sides.values()
        return " against ".join(dict.fromkeys(measure_name(side, self.tables) for side in sides))

    def unit(self, name: str) -> str:
        """That of a contrast's thresholds, if all the tasks that its sides may pick share one."""
        sides = [side for side in self.contrasts[name].sides.values() if side.constant is None]
        picked = [
            side.picks.get("task") or side.picks.get("trial_type") or tuple(self.units)
            for side in sides
        ]
        tasks = [task for each in picked for task in ([each] if isinstance(each, str) else each)]
        units = {self.units.get(task, "") for task in tasks}
        in_levels = self.measure(name) in ("threshold", "threshold_low", "threshold_high", "bias")
        return units.pop() if in_levels and len(units) == 1 else ""

    def written(self, name: str) -> str:
        """A contrast's `question` as it was run, if it has one. A map has no vars to fill in."""
        protocol = self.protocol
        return protocol.sentences.contrasts[name] if protocol else self.contrasts[name].question

    def picked(self, name: str, as_typed: bool = False) -> dict[str, Picked]:
        """Each side of a contrast as its subjects had it, or with its vars `as_typed`."""

        def within(label: str) -> Callable[[Design], Side]:
            return lambda design: design.contrasts[name].sides[label]

        return {
            label: self.as_run(side, within(label), self._with_vars(name, label), as_typed)
            for label, side in self.contrasts[name].sides.items()
        }

    def as_run(
        self,
        side: Side,
        within: Callable[[Design], Side],
        typed: Mapping[str, Any] = {},
        as_typed: bool = False,
    ) -> Picked:
        """A side's keys over all of its subjects. `within` finds it in each one's design."""
        groups = self.protocol.groups.values() if self.protocol else ()
        designs = [
            design for group in groups if side.admits(group.name) for design in group.designs
        ]
        variants = []
        for design in designs:
            with suppress(LookupError):  # A var may give subjects different contrasts.
                variants.append(within(design))
        variants = variants or [side]
        picks = {}
        for key in dict.fromkeys(key for each in variants for key in each.picks):
            given = [getattr(each, key) for each in variants if key in each.places]
            values = tuple({repr(v): v for v in given if v not in ((), "", {})}.values())
            var = typed.get(key, "")
            if as_typed and var and not isinstance(var, dict):
                picks[key] = Pick((tuple(var) if isinstance(var, list) else var,))
            elif values:
                is_named = values[1:] and isinstance(var, str) and var[1:].isidentifier()
                picks[key] = Pick(values, var[1:] if is_named else "")
        picks.pop("measure", None)
        row = ""
        with suppress(InputError):  # The page words a contrast before its measure is checked.
            row = row_of(variants[0], self.tables, designs[0] if designs else None)
        return Picked(measure_name(variants[0], self.tables), picks, row)

    def _with_vars(self, name: str, label: str) -> dict[str, Any]:
        """The keys of a side that are written with vars."""
        with suppress(TypeError, LookupError, AttributeError):  # A var may hold a whole side.
            written = plain(self.protocol.document["contrasts"])[name] if self.protocol else {}
            same = written.get("same")
            side = same[int(label.partition(" ")[2]) - 1] if same else written[label]
            return {key: value for key, value in (written | side).items() if "$" in str(value)}
        return {}

    def answers(self, sides: Iterable[Sequence[Any]]) -> Iterator["Answer"]:
        """Answers each contrast, from rows that have the cells of a `SideRow`."""
        from intertrial.analysis.contrasts.verdicts import Scale, evaluate

        by_side: defaultdict[tuple[str, str], list[SideRow]] = defaultdict(list)
        for row in starmap(SideRow, sides):
            by_side[row.contrast, row.side].append(row)
        for name, contrast in self.contrasts.items():
            # A share of decibels would depend on where their zero lies.
            if self.unit(name).casefold().startswith("db") and "within" not in contrast.places:
                contrast = contrast.model_copy(update={"within": Quantity(Fraction(1))})
            samples, resolutions, left_out = {}, {}, {}
            for side in contrast.sides:
                rows = by_side[name, side]
                values = {(row.group, row.subject): row.value for row in rows}
                samples[side] = {who: x for who, x in values.items() if x is not None and x == x}
                steps = [r.resolution or 0 for r in rows if (r.group, r.subject) in samples[side]]
                resolutions[side] = sum(steps) / max(len(steps), 1)
                causes = (row.left_out for row in rows if isinstance(row.left_out, str))
                left_out[side] = next((c for c in causes if c and c != NO_ROWS), "")
            measure = self.measure(name)
            entry = MEASURES.get(measure.partition(" against ")[0])
            floor = entry.floor if entry else 0
            scales = (
                Scale(row.strongest, row.standard_gain or 1.0)
                for side in contrast.sides
                for row in by_side[name, side]
                if row.strongest is not None and row.strongest >= 0  # not NaN
            )
            scale = max(scales, default=None)
            comparison = evaluate(contrast, floor, samples, self.masters, resolutions, scale)
            is_expected, unit = scale is not None, self.unit(name)
            yield Answer(
                name, contrast, measure, samples, comparison, self, left_out, is_expected, unit
            )


def questions_of(
    protocol: Resolved, tables: Schema, over: Mapping[str, Iterable[Any]] = {}
) -> Questions:
    """A protocol's questions. `over` has the values of each swept name."""
    typed = plain(protocol.document["contrasts"]) if "contrasts" in protocol.document else {}
    may_change = "$" in str(typed) or "anova" in protocol.document
    points, design = Points(protocol, over) if over and may_change else None, protocol.designs[0]
    units = {
        name: task.unit for each in protocol.designs for name, task in each.named_tasks.items()
    }
    return Questions(
        design.contrasts,
        protocol.masters,
        tables,
        bool(over),
        protocol,
        points,
        design.anova,
        units,
    )


class Answer(NamedTuple):
    """One contrast's result, with each subject's number and the words for its sides."""

    name: str
    contrast: Contrast
    measure: str
    samples: Mapping[str, "Sample"]
    comparison: "Comparison"
    questions: Questions
    left_out: Mapping[str, str]  # why subjects of each side have no number
    is_expected: bool = False  # Its numbers come from expected counts.
    unit: str = ""  # of a listener's levels

    def cells(self) -> dict[str, Any]:
        named = {"contrast": self.name, "measure": self.measure, "reason": self.reason}
        return named | self.comparison._asdict()

    @property
    def reason(self) -> str:
        """Why there is no verdict, if there is none."""
        if self.comparison.verdict:
            return ""
        for side, label in self.labels.items():
            if not self.samples[side] and self.left_out[side]:
                return f"for the side {quoted(label)}, {self.left_out[side]}."
            if not self.samples[side]:
                return f"the side {quoted(label)} picks no rows with a value of {self.measure}."
        return (
            f"a test needs at least 2 {'pairs' if self.comparison.paired else 'subjects a side'}."
        )

    @property
    def words(self) -> Wording:
        """What was compared, as it was run."""
        return wording(self.questions.picked(self.name))

    @property
    def labels(self) -> dict[str, str]:
        """Each side, by what sets it apart. They are alike at every point of a sweep."""
        return wording(self.questions.picked(self.name, self.questions.is_swept)).labels

    @property
    def topic(self) -> str:
        """What is measured, with what the sides have in common."""
        return self.words.topic

    @property
    def number_unit(self) -> str:
        """That of the sides' numbers, such as `responses per trial`, if they share one."""
        units = {unit_of(side) for side in self.questions.picked(self.name).values()}
        unit = units.pop() if len(units) == 1 else ""
        return self.unit or (f"expected {unit}" if self.is_expected and "resp" in unit else unit)

    @property
    def axis_label(self) -> str:
        side, unit = next(iter(self.questions.picked(self.name).values())), self.number_unit
        if "responses" in unit and side.measure != "elevation":
            return unit
        words = measure_words(side.measure, "cue" in side.picks).removeprefix("the ")
        if " against " in self.measure:
            words = self.measure.replace("_", " ")
        elif "against" in side.picks:
            words = f"correlation of the {words}"
        if unit.startswith("per "):
            return f"{words.removeprefix('number of ')} {unit}"
        return f"{words} ({unit})" if unit else words

    @property
    def margin(self) -> str:
        within = self.contrast.within
        size = f"{float(within.value):g} {self.unit}".rstrip()
        return f"{float(within.value * 100):g}%" if within.percent else size


def side_rows(sides: "pd.DataFrame") -> Iterator[tuple[Any, ...]]:
    return zip(*(sides[name].tolist() for name in SideRow._fields if name in sides), strict=True)


def answered(
    questions: Questions, sides: "pd.DataFrame", swept: list[str]
) -> Iterator[tuple[dict[str, Any], Answer]]:
    """Each point of a sweep, with each contrast's answer there."""
    points = sides.groupby(swept, sort=False) if swept else [((), sides)]
    for values, rows in points:
        for answer in questions.at(values).answers(side_rows(rows)):
            yield dict(zip(swept, values, strict=True)), answer


def beside_contrasts(swept: Iterable[str]) -> dict[str, str]:
    """The swept columns' names in the table of contrasts, which has a `p` of its own."""
    bare = {column: column.removeprefix(POINT) for column in swept}
    return {column: f"var.{n}" if n in CONTRAST_COLUMNS else n for column, n in bare.items()}


def contrast_columns(swept: Columns) -> Columns:
    return {
        column: swept[name] for name, column in beside_contrasts(swept).items()
    } | CONTRAST_COLUMNS


def contrast_table(
    questions: Questions, swept: Columns, read: Callable[[str], "pd.DataFrame"]
) -> Table:
    names = beside_contrasts(swept)
    rows = [
        (answer.cells() | {names[name]: value for name, value in where.items()}, 1)
        for where, answer in answered(questions, read("sides"), list(swept))
    ]
    return joined(contrast_columns(swept), rows)


def contrast_labels(rows: "pd.DataFrame") -> "pd.Series":
    """Names each row of `compare` by its protocol, and by its contrast where that has several."""
    alone = rows.groupby("protocol").contrast.transform("nunique") == 1
    return rows.protocol.where(alone, rows.protocol + ": " + rows.contrast)


def point_labels(rows: "pd.DataFrame", columns: Iterable[str]) -> "pd.Series":
    """Each row's values in these swept columns, as `T=8 s, ratio=3`. Empty where it has none."""
    labels = rows.protocol.str[:0]
    for column in columns:
        name = column.removeprefix("var.").removeprefix("agent.")
        texts = [f"{x:.15g}" if isinstance(x, float) else str(x) for x in rows[column]]
        labels = labels.where(rows[column].isna(), labels + [f", {name}={text}" for text in texts])
    return labels.str.removeprefix(", ")


def labelled_cells(rows: "pd.DataFrame", swept: Sequence[str]) -> "pd.DataFrame":
    """The rows of `compare`, with each one's place in the grid.

    `label` is its contrast at its swept vars, and `agent` its `theory` at its swept parameters.
    """
    parameters = [column for column in swept if column.startswith("agent.")]
    design = point_labels(rows, [column for column in swept if column not in parameters])
    setting, effect = point_labels(rows, parameters), contrast_labels(rows)
    return rows.assign(
        effect=effect,
        theory=rows.agent,
        point=point_labels(rows, swept),
        label=effect.where(design == "", effect + " (" + design + ")"),
        agent=rows.agent.where(setting == "", rows.agent + " (" + setting + ")"),
    )
