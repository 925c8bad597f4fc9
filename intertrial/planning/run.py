"""Plans a run or a sweep: checks everything, then divides the subjects into chunks."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import Any

from intertrial.agents.traits import traits
from intertrial.analysis.anova.cells import CELL_COLUMNS, cell_rows
from intertrial.analysis.contrasts.answers import Questions, questions_of
from intertrial.analysis.contrasts.sides import SIDE_COLUMNS, logs_for, rows_with_sides
from intertrial.analysis.power import MATCHED
from intertrial.analysis.store import LOGS
from intertrial.analysis.tables.columns import Chunk, Columns, Rows, Schema, stack
from intertrial.analysis.tabulate.simulated import tables_for, tables_of
from intertrial.execution.work import Derived, Work
from intertrial.models import add_model, given_theories, recorded_models
from intertrial.planning.cohort import Cohort, check_bins_in_all, cohorts, passive_theories
from intertrial.planning.contrasts import asked, check_states, check_values
from intertrial.planning.from_fit import LikeCohort, alike, recorded, usual_model
from intertrial.planning.lives import Lives
from intertrial.planning.record import (
    choose_seed,
    read_logs,
    record_of,
    replaced_vars,
    setting_nodes,
)
from intertrial.planning.scores import Attempt, check_study, with_scores
from intertrial.planning.sweep import (
    ColumnNames,
    Point,
    SweepColumns,
    axis_cells,
    axis_values,
    check_grid,
)
from intertrial.protocols.agent import agent_table
from intertrial.protocols.contrasts import Question
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import Request, overridden, setting
from intertrial.protocols.syntax.document import Node, node, plain
from intertrial.protocols.warnings import warnings_about
from intertrial.sim.subject import Record
from intertrial.sim.theory import Model

Cells = Sequence[Mapping[str, Any]]  # what marks a cohort's rows, for each counterbalanced design


class Plan:
    """A request, checked and resolved into cohorts at each point. A run has one point.

    `known` holds models that are loaded already, by the names that the request uses.
    """

    def __init__(
        self, request: Request, stored_seed: int | None = None, known: Mapping[str, Model] = {}
    ) -> None:
        self.seed = choose_seed(request.seed, request.protocol.seed, stored_seed)
        self.like = request.like
        self._as_written = request.protocol
        stored = [*request.protocol.recorded.defaults, *(self.like["agents"] if self.like else ())]
        self.models = recorded_models(stored) | dict(known)
        settings = setting_nodes(request.settings)
        self._laid_over = [*settings, *request.over]
        self._axes = {name: self._axis(name, values) for name, values in request.over.items()}
        check_grid(self._axes, settings if request.agent is None else [*settings, "agent"])
        # A parameter can be set only once its model is known.
        self._waiting = {
            n: v for n, v in settings.items() if n.startswith("agent.") and "agent" in self._axes
        }
        agent = request.agent
        if self.like and agent is None and "agent" not in self._axes:
            agent = usual_model(self.like, request.protocol)
        self.base = overridden(
            request.protocol,
            None if agent is None else agent_table(*self._agents([agent])),
            {name: value for name, value in settings.items() if name not in self._waiting},
            request.subjects,
            self.seed,
        )
        cells = {name: axis_cells(name, values) for name, values in self._axes.items()}
        self.swept: Columns = {name: kind for name, (kind, _) in cells.items()}
        grids = product(*self._axes.values()), product(*(values for _, values in cells.values()))
        self.points = [
            self._point(
                dict(zip(self._axes, nodes, strict=True)), dict(zip(cells, shown, strict=True))
            )
            for nodes, shown in zip(*grids, strict=True)
        ]
        self.designs = [design for point in self.points for design in point.protocol.designs]
        self.cohorts = [cohort for point in self.points for cohort in point.cohorts]
        self.theories = [theory for cohort in self.cohorts for theory in cohort.theories]

    @cached_property
    def questions(self) -> Questions:
        return questions_of(self.base, self._tables(frozenset()), self.over)

    def asked(self, swept: Columns) -> tuple[Schema, dict[str, Derived]]:
        """The tables that answer the contrasts, which are checked at every point."""
        points = (list(point.values.values()) for point in self.points)
        tables = asked(self.questions, swept, points)
        check_states(self.every_question, self.theories)
        return tables

    def work(self, log: str | Sequence[str] = ()) -> Work:
        logs = read_logs(log)
        tables = self._tables(logs)
        check_bins_in_all(self.cohorts)
        asking = SIDE_COLUMNS if any(design.contrasts for design in self.designs) else {}
        names = ColumnNames(tables | {"": asking | (CELL_COLUMNS if self.questions.anovas else {})})
        swept = SweepColumns(self.swept, self.points, names)
        tables["subjects"] = self._individual_columns(names) | tables["subjects"]
        sides, derived = self.asked(swept.of_point)
        who: Columns = {"group": "text", "subject": "int", **swept.every}
        tables = {name: who | columns for name, columns in (tables | sides).items()}
        groups = [(swept.cells(p, c.group), c) for p in self.points for c in p.cohorts]
        record = self._record(logs, list(swept.of_point))
        work = simulation(record, groups, tables, self.questions.tables, names, derived)
        check_study(self.base)
        return with_scores(work, list(map(_attempt, self.points)), self.swept, self.seed)

    def _tables(self, logs: frozenset[str]) -> Schema:
        """Subjects drawn from a fit of scores have those too."""
        tables = tables_for(self.designs, logs)
        return tables | {"trials": tables["trials"] | (self.like or {}).get("columns", {})}

    def _individual_columns(self, names: ColumnNames) -> Columns:
        """The columns of each subject's counterbalanced vars and drawn parameters."""
        columns: Columns = {
            names.of("assigned", var): "text"
            for design in self.designs
            for var in design.assignment
        }
        for cohort in self.cohorts:
            drawn = [name for theory in cohort.theories for name in theory.spreads]
            drawn += cohort.rows[0] if isinstance(cohort, LikeCohort) else ()
            columns |= {names.of("drawn", name): "float" for name in drawn}
        return columns

    @property
    def every_question(self) -> list[Question]:
        return [question for design in self.designs for question in design.asked]

    @property
    def over(self) -> dict[str, list[Any]]:
        return {name: list(map(plain, values)) for name, values in self._axes.items()}

    def warnings(self) -> list[str]:
        drawing = {c.note: None for c in self.cohorts if isinstance(c, LikeCohort) and c.note}
        return [*warnings_about(self.designs), *passive_theories(self.cohorts), *drawing]

    def _record(self, logs: frozenset[str], swept: list[str]) -> dict[str, Any]:
        record = record_of("sweep" if self._axes else "run", self.base, self.seed, self.theories)
        record |= {"log": sorted(logs)} | recorded(self.like, self.theories)
        if replaced := replaced_vars(self._as_written, self.base):
            record["replaced_vars"] = replaced
        if notes := self.warnings():
            record["notes"] = notes
        if self._axes:
            record["over"] = self.over
            record["set"] = {name: plain(value) for name, value in self._waiting.items()}
            record["swept_columns"] = swept
        return record

    def _agents(self, given: Sequence[Any]) -> list[Node]:
        """Loads the models of these theories, and gives each as a protocol would write it."""
        nodes = []
        for chosen in given_theories(given, known=self.models).values():
            chosen.refuse_twice_set(self._laid_over)
            add_model(self.models, chosen)
            nodes.append(node(chosen.written, chosen.place))
        if len(nodes) < len(given):
            raise InputError("--over agent", "a value is given twice. Keep one.")
        return nodes

    def _axis(self, name: str, written: Iterable[Any]) -> list[Node]:
        values = axis_values(name, written)
        if name == "agent":
            return self._agents(values)
        return [setting(value, f"--over {name}={value}") for value in values]

    def _point(self, nodes: dict[str, Node], shown: dict[str, Any]) -> Point:
        agent = agent_table(nodes.pop("agent")) if "agent" in nodes else None
        protocol = overridden(self.base, agent, self._waiting | nodes)
        groups = cohorts(protocol, self.seed, self.models)
        for cohort in groups:
            for theory, design in zip(cohort.theories, cohort.group.designs, strict=True):
                check_values(theory.model, design)
        if self.like:
            groups = [alike(cohort, self.like) for cohort in groups]
        return Point(shown, protocol, groups)


def _attempt(point: Point) -> Attempt:
    theories = {t.name: t.model for cohort in point.cohorts for t in cohort.theories}
    cost = max(traits(model).cost for model in theories.values())
    cohorts: Callable[[], list[Cohort]] = partial(list, point.cohorts)
    return Attempt(point.protocol, " and ".join(theories), cohorts, point.values, cost)


def simulation(
    record: dict[str, Any],
    groups: Sequence[tuple[Cells, Cohort]],
    tables: Schema,
    measured: Schema,
    names: ColumnNames,
    derived: Mapping[str, Derived],
) -> Work:
    """The work of simulating these cohorts for `tables`. Contrasts may read any of `measured`."""
    everyone = sum(cohort.group.subjects for _, cohort in groups)
    chunks = [(*group, numbers) for group in groups for numbers in group[1].chunks(everyone)]
    cost = sum(cohort.cost * cohort.group.subjects for _, cohort in groups)
    models = list({theory.model: None for _, cohort in groups for theory in cohort.theories})

    def task(index: int) -> Callable[[], Chunk]:
        return partial(_simulate, *chunks[index], tables, measured, names)

    return Work(record, tables, len(chunks), task, cost, models, derived)


def subject_rows(
    cohort: Cohort, numbers: range, wanted: Collection[str], measured: Schema
) -> Iterator[tuple[dict[str, Rows], Mapping[str, float]]]:
    """Simulates these subjects, and gives each one's wanted tables and drawn parameters."""
    logs = {*wanted, *(log for design in cohort.group.designs for log in logs_for(design.asked))}
    log, only_sides = frozenset(logs).intersection(LOGS), set(wanted) <= {"sides", "matched_sides"}
    lives = Lives(cohort, log, measured if only_sides else None)
    matched = [name for name in wanted if name in MATCHED]

    def rows_of(record: Record, design: Design, names: Iterable[str]) -> dict[str, Rows]:
        tables, group = tables_of(record, design), cohort.group.name
        tables.makers["cells"] = partial(cell_rows, tables, design.anova, group, measured)
        return rows_with_sides(tables, names, design.contrasts, group, measured)

    for number in numbers:
        record, design = lives.record(number), cohort.group.design(number)
        rows = rows_of(record, design, (name for name in wanted if name not in matched))
        for name in matched:
            at_level = _matched(record, cohort, number, log)
            rows[name] = rows_of(at_level, design, [MATCHED[name]])[MATCHED[name]]
        yield rows, record.drawn


def _matched(record: Record, cohort: Cohort, number: int, log: frozenset[str]) -> Record:
    """The same subject at the cohort's matching gain. It is simulated again only if it must be."""
    if (gain := cohort.matching_gain) == 1:
        return record
    if record.rates and not cohort.depends_on_responses:
        with suppress(ValueError):  # Too many responses are reported by the simulation.
            return replace(record, responses=record.rates.times_at(gain))
    return cohort.at_gain(gain).subject(number).simulate(log)


def _simulate(
    where: Cells,
    cohort: Cohort,
    numbers: range,
    tables: Schema,
    measured: Schema,
    names: ColumnNames,
) -> Chunk:
    simulated = subject_rows(cohort, numbers, tables, measured)

    def one(number: int) -> tuple[dict[str, Any], dict[str, Rows]]:
        rows, drawn = next(simulated)
        if "subjects" in rows:
            assigned = cohort.group.design(number).assignment
            cells = {names.of("assigned", var): value for var, value in assigned.items()}
            draws = {names.of("drawn", name): value for name, value in drawn.items()}
            rows["subjects"] = {**rows["subjects"][0], **cells, **draws}, 1
        who = {"group": cohort.group.name, "subject": number}
        return {**who, **where[(number - 1) % len(where)]}, rows

    return stack(tables, map(one, numbers))
