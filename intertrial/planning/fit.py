"""Plans and carries out a fit of each model to each subject."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from intertrial.agents.learner import Learner, parameters_of
from intertrial.analysis.fitting.holdout import BASELINES, LATER, SUBJECTS, not_fitted
from intertrial.analysis.fitting.observations import HOLDABLE, OBSERVATIONS
from intertrial.analysis.fitting.observations.base import GAIN, Baseline, Observation
from intertrial.analysis.fitting.observations.drift import DRIFT
from intertrial.analysis.fitting.ranges import free_ranges, values_at
from intertrial.analysis.fitting.subject import RecordedSubject, has_extinction, keys_for
from intertrial.analysis.fitting.subject_fit import (
    ENDS,
    FAILED,
    Candidate,
    FitOptions,
    SubjectFit,
    hears_responses,
)
from intertrial.analysis.store import Store
from intertrial.analysis.tables.columns import Chunk, Columns, Rows, Schema, of_kind, stack
from intertrial.execution.work import Options, Work, carry_out_after
from intertrial.models import AnyAgent, given_theories
from intertrial.planning.pooling import Pooling
from intertrial.planning.record_needs import check_theory
from intertrial.planning.recorded import (
    RecordedSubjects,
    conditioning_trials,
    parameter_settings,
    refuse_unknown,
    theories_with,
)
from intertrial.planning.recorded_listeners import RecordedListeners
from intertrial.planning.sweep import ColumnNames
from intertrial.protocols.agent import Draw
from intertrial.protocols.errors import InputError, quoted, suggest
from intertrial.protocols.overrides import plain_settings
from intertrial.sim.errors import RunError
from intertrial.sim.theory import Model, Theory, checked_theory

_FIT_COLUMNS: Columns = {
    "log_likelihood": "float",
    "parameters": "int",
    "observations": "int",
    "aic": "float",
    "bic": "float",
    "converged": "bool",
    "flag": "text",
}
_POOLED = ("parameter", "centre", "spread", "minus", "difference")
_REPLAYS = 500  # in a usual fit, for sizing the work
_MOST_STARTS = 100
_RECORDED: dict[str, type[RecordedSubjects]] = {
    "conditioning": RecordedSubjects,
    "listening": RecordedListeners,
}
_NO_DRAWS = "a fit takes a fixed value for a parameter, not a draw."


def fitted(
    store: Store,
    models: Sequence[AnyAgent],
    free: str | Sequence[str],
    settings: Mapping[str, object],
    options: Options,
    *,
    to: str | None,
    starts: int,
    hold_out: str | None,
    drift: bool | None,
    pool: bool,
) -> Store:
    kind = _kind(store, to)
    if drift is None:  # Real subjects have good and bad spells.
        drift = store.record.kind == "import" and kind.drifts
    response = of_kind("float", *kind.parameters, *(DRIFT if drift else ()))
    held_out: Columns = {f"{kind.unit}s": "int", "log_loss": "float"}
    predictions = of_kind("text", "agent") | kind.labels
    predictions[kind.name] = kind.columns[kind.name]
    predictions["expected"] = "float"
    if drift or hold_out:
        predictions["own_mean"] = "float"
    reserved = [*response, *_FIT_COLUMNS, *predictions, *(_POOLED if pool else ())]
    if hold_out:
        predictions["log_loss"] = "float"
        reserved += held_out
    for chosen in given_theories(models).values():
        if chosen.model_name == "no_learning" != chosen.written:
            cause = "`no_learning` is the baseline of every fit, so it takes no name or parameters."
            raise InputError(chosen.place, cause)
    recorded = _RECORDED[kind.paradigm](store, [*models, "no_learning"], reserved, kind=kind)
    subjects = recorded.all
    if drift and not kind.drifts:
        cause = f"these trials are {kind.plural}, which have no level."
        raise InputError("--drift", f"{cause} Leave it out.")
    for name, model in recorded.models.items():
        kind.check_model(name, model)
    if not 1 <= starts <= _MOST_STARTS:
        raise InputError(f"--starts {starts}", f"give 1 to {_MOST_STARTS}.")
    listed = free.split(",") if isinstance(free, str) else free
    asked = list(
        dict.fromkeys(name.strip().removeprefix("agent.") for name in listed if name.strip())
    )
    if hold_out is not None:
        _check_hold_out(hold_out, recorded, kind)
    by_extinction = _candidates(recorded, asked, settings, kind)
    extinction = [False] * len(subjects)
    if by_extinction[True] != by_extinction[False]:
        extinction = _extinction(subjects, hold_out, together=pool or hold_out == SUBJECTS)
    candidates = by_extinction[any(extinction)]
    for name, ranges, _, theory, *_ in candidates:
        if name != "no_learning":
            middle = values_at(ranges, [0.5] * len(ranges))
            check_theory(store, theory, subjects[0].equipment, middle)
    if any(extinction):
        by_extinction[False] = list(map(_resting, by_extinction[False], candidates))
    whose = recorded.columns | of_kind("text", "agent")
    names = ColumnNames({"fits": whose | response | _FIT_COLUMNS})
    freed = {c.name: [part for free in c.ranges for part in free.parts] for c in candidates}
    columns = {r.name: names.of("fitted", r.name) for parts in freed.values() for r in parts}
    estimates = of_kind("float", *(column + end for column in columns.values() for end in ENDS))
    tables: Schema = {
        "fits": whose | estimates | response | _FIT_COLUMNS,
        "predictions": recorded.columns | predictions,
    }
    rivals: list[Candidate | Baseline] = []
    if hold_out is not None:
        tables["held_out"] = whose | held_out
        rivals += recorded.baselines(kind)
    if pool:
        tables["posterior"] = whose | of_kind("float", *columns.values()) | response
    record = recorded.record | {
        "kind": "fit",
        "agents": [c.theory.described() for c in candidates],
        "free": {n: {columns[r.name]: [r.low, r.high] for r in rs} for n, rs in freed.items()},
        "asked": asked,
        "set": plain_settings(settings),
        "starts": starts,
        "drift": drift,
    }
    record |= {k: v for k, v in {"to": to, "hold_out": hold_out, "pool": pool}.items() if v}
    if not to and store.record.kind == "import" and (others := _kinds_in(store)[1:]):
        record["other_kinds"] = others
    if hold_out and not kind.is_fed and (notes := _flattered(recorded.models)):
        record["notes"] = notes
    fit_options = FitOptions(kind, starts, hold_out, drift, pool, columns, len(subjects) == 1)
    fits = [
        SubjectFit(subject, model, fit_options)
        for subject, extinguished in zip(subjects, extinction, strict=True)
        for model in by_extinction[extinguished] + rivals
    ]
    cost = _REPLAYS * sum(len(subject.rows) for subject in subjects) * len(models)
    pooling = Pooling(fits, fit_options, cost)
    work = Work(
        record,
        tables,
        len(fits),
        lambda i: partial(_chunk, tables, fits[i].subject.who, pooling.rows(i)),
        0 if pooling.stages else cost,
        list(recorded.models.values()),
        pooling.derived(recorded.columns),
    )
    results = carry_out_after(pooling.stages, work, options)
    for _, flags in results["fits"].flag.fillna("").groupby(results["fits"].agent):
        if flags.str.startswith(FAILED).all():  # The fault is then the theory's.
            raise RunError(flags.iloc[0].removeprefix(FAILED))
    return results


def _kind(store: Store, to: str | None) -> type[Observation]:
    """The kind that is asked for, or else the first that these results have."""
    place = store.path or "results"
    trials = store["trials"] if "psychometric" in store else conditioning_trials(store)
    had = _kinds_in(store)
    if to is not None and to not in OBSERVATIONS:
        raise InputError(f"--to {to}", f"this cannot be fitted. {suggest(str(to), OBSERVATIONS)}")
    if to is not None and to not in had:
        cause = f"these results have no {OBSERVATIONS[to].plural}. {OBSERVATIONS[to].lacking}"
        others = " or ".join(f"`{name}`" for name in had)
        raise InputError(f"--to {to}", f"{cause} They can be fitted to {others}." if had else cause)
    if had:
        return OBSERVATIONS[to or had[0]]
    if trials.empty:
        raise InputError(place, "these results have no trials, and no responses.")
    cause = "these records have no responses to fit. Add `responses` to the map, and import again."
    raise InputError(place, cause)


def _kinds_in(store: Store) -> list[str]:
    return [name for name, kind in OBSERVATIONS.items() if kind.is_in(store)]


def _flattered(models: Mapping[str, Model]) -> list[str]:
    cause = "is told of each response as it comes, so a trial's own responses reach its prediction"
    return [
        f"`{name}` {cause}. That may flatter it beside the baselines."
        for name, model in models.items()
        if hears_responses(model)
    ]


def _check_hold_out(hold_out: str, recorded: RecordedSubjects, kind: type[Observation]) -> None:
    place = f"--hold-out {hold_out}"
    rows = pd.concat([subject.rows[["group", "subject", "phase"]] for subject in recorded.all])
    if taken := set(recorded.models) & set(BASELINES):
        raise InputError(place, f"a baseline is named `{min(taken)}` too. Rename your model.")
    if hold_out == SUBJECTS:
        sizes = rows.groupby("group").subject.nunique()
        if sizes.min() < 2:
            cause = f"group {quoted(sizes.idxmin())} has no other subject to predict its one from."
            raise InputError(place, f"{cause} Use `--hold-out later`.")
    elif hold_out != LATER:
        phases = list(rows.phase.unique())
        if hold_out not in phases:
            near = suggest(str(hold_out), [LATER, SUBJECTS, *phases])
            raise InputError(
                place, f"give `later`, `subjects` or a phase with {kind.unit}s. {near}"
            )
        if len(phases) == 1:
            raise InputError(place, "that is the only phase, so nothing is left to fit.")


def _candidates(
    recorded: RecordedSubjects,
    asked: list[str],
    settings: Mapping[str, object],
    kind: type[Observation],
) -> dict[bool, list[Candidate]]:
    """The theories, for subjects with extinction and for those without."""
    refuse_unknown(recorded.models, asked, "--free")
    if any(isinstance(given.value, Draw) for given in parameter_settings(settings).values()):
        raise InputError("--set", _NO_DRAWS)
    held = _held(recorded.models, settings, kind)
    for name in {name for values in held.values() for name in values} - set(kind.parameters):
        raise InputError(f"--set agent.{name}", f"a fit of each `{kind.name}` has no `{name}`.")
    declared = {n for model in recorded.models.values() for n in parameters_of(model)}
    unclaimed = {f"agent.{name}" for name in HOLDABLE.keys() - declared}
    claimed = {key: value for key, value in settings.items() if key not in unclaimed}
    theories = theories_with(
        recorded.chosen, claimed, recorded.stimuli, recorded.designs, recorded.real
    )
    for theory in (theory for theory in theories if theory.spreads):
        raise InputError(f"--agent {theory.name}", _NO_DRAWS)

    def candidate(theory: Theory, extinction: bool) -> Candidate:
        if theory.name == "no_learning" and (flat := recorded.unlearning()):
            return Candidate(theory.name, flat.ranges, held[theory.name], theory, stand_in=flat)
        ranges = free_ranges(theory, keys_for(theory.model, asked), recorded.stimuli, extinction)
        return Candidate(theory.name, ranges, held[theory.name], theory)

    return {has: [candidate(theory, has) for theory in theories] for has in (False, True)}


def _extinction(
    subjects: Sequence[RecordedSubject], hold_out: str | None, together: bool
) -> list[bool]:
    """Whether each subject has extinction. Those fitted `together` go by their whole group."""
    units = [
        tuple(value for key, value in subject.who.items() if key != "subject" or not together)
        for subject in subjects
    ]
    having = set()
    for unit, subject in zip(units, subjects, strict=True):
        if unit not in having and has_extinction(subject, not_fitted(subject.trials, hold_out)):
            having.add(unit)
    return [unit in having for unit in units]


def _resting(without: Candidate, with_extinction: Candidate) -> Candidate:
    """For a subject with no extinction, in a table that has columns for those with it."""
    declared = parameters_of(without.theory.model)
    added = [free for free in with_extinction.ranges if free not in without.ranges]
    if any(declared[free.name.partition(".")[0]].default is None for free in added):
        return with_extinction  # There is no number to hold it at, or to draw subjects with.
    return without._replace(resting={free.name: free.default for free in added})


def _held(
    models: Mapping[str, Model], settings: Mapping[str, object], kind: type[Observation]
) -> dict[str, dict[str, Any]]:
    """The response model's held values, for each model. A theory's own parameter comes first.

    `no_learning` is held wherever a theory is, so that it stays a fair baseline.
    """
    theories = {
        name: parameters_of(model) for name, model in models.items() if name != "no_learning"
    }
    keys = [
        f"agent.{name}"
        for name in HOLDABLE
        if not (theories and all(name in declared for declared in theories.values()))
    ]
    values = parameter_settings({key: settings[key] for key in keys if key in settings})
    model = type("ResponseModel", (Learner,), {**HOLDABLE, **kind.holdable})
    held = checked_theory("fit", model, values, set())
    taken = {"no_learning": [GAIN], **theories}  # It has no rate for a gain to scale.
    return {name: {k: v for k, v in held.fixed.items() if k not in taken[name]} for name in models}


def _chunk(tables: Schema, who: Mapping[str, Any], rows: Callable[[], dict[str, Rows]]) -> Chunk:
    return stack(tables, [(who, rows())])
