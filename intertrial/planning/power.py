"""Plans a study of power: a pool of subjects under each theory, to be dealt into experiments."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from intertrial.agents.learner import parameters_of
from intertrial.analysis.contrasts.sides import SIDE_COLUMNS
from intertrial.analysis.power import DESIGN_COLUMNS, MATCHED, POWER_COLUMNS, Experiments
from intertrial.analysis.tables.columns import Columns
from intertrial.execution.work import Derived, Work
from intertrial.models import Chosen, models_of, refuse_unused, settings_for
from intertrial.planning.cohort import Cohort
from intertrial.planning.contrasts import require_question
from intertrial.planning.from_fit import LikeCohort, recorded
from intertrial.planning.gain import matched
from intertrial.planning.record import record_of
from intertrial.planning.run import Plan, simulation
from intertrial.planning.sweep import ColumnNames, SweepColumns
from intertrial.protocols import limits
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import Request, manipulated_parameters, plain_settings


def power_work(
    request: Request,
    models: Mapping[str, Chosen],
    sizes: str | Iterable[int],
    replications: int,
    stored_seed: int | None,
) -> Work:
    """Plans the study under each of `models`, or if there are none, the protocol's theory."""
    counts = _sizes(sizes)
    if not 10 <= replications <= limits.SUBJECTS // counts[-1]:
        cause = f"give 10 or more, and at most {limits.SUBJECTS:,} subjects a group in all."
        raise InputError(f"--replications {replications}", cause)
    plans = _plans(request, models, stored_seed)
    first = next(iter(plans.values()))
    asked = first.asked({})[0]
    asked.pop("side_bins", None)  # Only a figure of a run reads them.
    require_question(first.base, asked, anova_will_do=True)
    names = ColumnNames(asked | {"": SIDE_COLUMNS | POWER_COLUMNS | DESIGN_COLUMNS})
    swept = {names.of("swept", name): kind for name, kind in first.swept.items()}
    columns = SweepColumns(first.swept, first.points, names)
    who: Columns = {"agent": "text", **columns.every, "group": "text", "subject": "int"}
    pools = _pools(plans, counts[-1] * replications)
    groups = [
        ([{"agent": agent} | cells for cells in columns.cells(point, cohort.group)], cohort)
        for agent, plan in plans.items()
        for point, cohorts in zip(plan.points, pools[agent], strict=True)
        for cohort in cohorts
    ]
    theories = [theory for plan in plans.values() for theory in plan.theories]
    record = record_of("power", request.protocol, first.seed, theories) | {
        "set": plain_settings(request.settings),
        "over": first.over,
        "named": [chosen.written for chosen in models.values()],
        "swept_columns": list(swept),
        "given": {"sizes": ",".join(map(str, counts)), "replications": replications},
        "alike": {agent: _example_draw(plan) for agent, plan in plans.items() if _has_clones(plan)},
        "notes": list(dict.fromkeys(note for plan in plans.values() for note in plan.warnings())),
    }
    record |= recorded(request.like, theories)
    experiments = Experiments(first.questions, swept, counts, replications, list(asked))
    derived = {"power": Derived(experiments.power_columns, experiments.power)}
    tables = {name: who | columns for name, columns in asked.items()}
    if len(plans) > 1:
        tables[experiments.matched] = tables[MATCHED[experiments.matched]]
        derived["designs"] = Derived(swept | DESIGN_COLUMNS, experiments.designs)
    return simulation(record, groups, tables, first.questions.tables, names, derived)


def _pools(plans: Mapping[str, Plan], subjects: int) -> dict[str, list[list[Cohort]]]:
    """Each theory's cohorts at each point. Several theories are matched in level at each."""
    by_point = []
    for points in zip(*(plan.points for plan in plans.values()), strict=True):
        by_theory = [
            [replace(c, group=replace(c.group, subjects=subjects)) for c in point.cohorts]
            for point in points
        ]
        by_point.append(matched(by_theory) if len(plans) > 1 else by_theory)
    return {agent: [point[index] for point in by_point] for index, agent in enumerate(plans)}


def _sizes(sizes: str | Iterable[int]) -> list[int]:
    texts = [str(size).strip() for size in (sizes.split(",") if isinstance(sizes, str) else sizes)]
    if not 0 < len(texts) <= limits.SIZES or not all(
        t.isdecimal() and len(t) < 7 and int(t) > 1 for t in texts
    ):
        cause = f"give up to {limits.SIZES} sizes of group, each 2 or more, as in `6,12,24`."
        raise InputError("--sizes", cause)
    return sorted(set(map(int, texts)))


def _plans(request: Request, models: Mapping[str, Chosen], seed: int | None) -> dict[str, Plan]:
    if "agent" in request.over:
        raise InputError("--over agent", "name each theory with `--agent` instead.")
    if not models:
        plan = Plan(request, seed)
        return {", ".join(dict.fromkeys(theory.name for theory in plan.theories)): plan}
    refuse_unused(models_of(models), request.settings)
    variables = {name: v for name, v in request.settings.items() if not name.startswith("agent.")}
    plans: dict[str, Plan] = {}
    for name, chosen in models.items():
        settings = variables | settings_for(chosen.model, request.settings)
        plans[name] = Plan(replace(request, agent=chosen, settings=settings), seed)
        seed = plans[name].seed
    return plans


def _has_clones(plan: Plan) -> bool:
    """Whether a group that is asked about has subjects with one set of parameters."""
    sides = [side for question in plan.every_question for side in question.sides.values()]
    return any(
        not _varies(cohort) and any(side.admits(cohort.group.name) for side in sides)
        for cohort in plan.cohorts
    )


def _varies(cohort: Cohort) -> bool:
    if isinstance(cohort, LikeCohort) and any(row != cohort.rows[0] for row in cohort.rows):
        return True
    return any(
        spread.second != (spread.first if spread.law == "uniform" else 0)
        for theory in cohort.theories
        for spread in theory.spreads.values()
    )


def _example_draw(plan: Plan) -> str:
    """A setting that would make subjects differ, to show how it is written."""
    theory = plan.theories[0]
    values, declared = theory.described(), parameters_of(theory.model)
    usable = [
        name
        for name in ("gain", *theory.model.free, *declared)
        if type(values.get(name)) is float and values[name]
        if name not in manipulated_parameters(plan.base)
    ]
    if not usable:
        return "agent.NAME={lognormal: [MEDIAN, 0.5]}"
    name = usable[0]
    unit = " s" if declared[name].duration else ""
    return f"agent.{name}={{lognormal: [{values[name]:g}{unit}, 0.5]}}"
