"""The recorded subjects of some results, and the models to put through them."""

import hashlib
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from intertrial.agents.base import Agent
from intertrial.agents.learner import parameters_of
from intertrial.analysis.fitting.observations.base import Baseline, Observation
from intertrial.analysis.fitting.subject import RecordedSubject, ticks
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import by
from intertrial.analysis.tables.columns import Columns
from intertrial.execution.fingerprint import fingerprints
from intertrial.models import (
    AnyAgent,
    Chosen,
    given_theories,
    models_of,
    recorded_settings,
    theory_with,
)
from intertrial.planning.record import setting_nodes
from intertrial.planning.run import Plan
from intertrial.planning.suitability import (
    refuse_fitting,
    refuse_misreading,
    refuse_mistaken_outcomes,
)
from intertrial.protocols.agent import Setting, agent_table, model_of, read_agent
from intertrial.protocols.design import Design
from intertrial.protocols.equipment import RESPONSE, USUAL_EQUIPMENT, Equipment
from intertrial.protocols.errors import InputError, Place, quoted, suggest
from intertrial.protocols.maps.conditioning import NEEDS_VALUES, LabMap
from intertrial.protocols.points import Points
from intertrial.protocols.syntax.document import node
from intertrial.protocols.syntax.scope import Budget, Scope
from intertrial.sim.events import Event, Kind
from intertrial.sim.subject import Subject
from intertrial.sim.theory import Model, Theory


class RecordedSubjects:
    """Every subject of some conditioning results.

    A swept column whose name is `reserved`, as `agent` is in a fit, gets `data.` in front.
    With the `kind` that is to be fitted, logged events keep their responses, and subjects that have
    no rows of it are left out.
    """

    def __init__(
        self,
        store: Store,
        models: Sequence[AnyAgent],
        reserved: Container[str] = (),
        kind: type[Observation] | None = None,
    ) -> None:
        self.place, all_trials = store.path or "results", conditioning_trials(store)
        self.chosen = given_theories(models)
        self.models = {label: chosen.model for label, chosen in self.chosen.items()}
        keys = ["group", "subject", *store.swept]
        names = {key: f"data.{key}" if key in reserved else key for key in keys}
        self.columns: Columns = {names[k]: store.record.tables["trials"][k] for k in keys}
        self.stimuli: set[str] = set()
        self.has_context = True
        sources = self._logged(store, bool(kind)) if "events" in store else self._planned(store)
        trials_of = rows_of = by_subject(all_trials, keys)
        responses: dict[tuple[Any, ...], int] = {}
        if kind:
            tables = by_subject(store[kind.table], keys)
            if kind.table == "sessions":
                responses = {who: int(table.responses.sum()) for who, table in tables.items()}
            rows_of = {who: kind.rows_in(table) for who, table in tables.items()}
            rows_of = {who: rows for who, rows in rows_of.items() if len(rows)}
        elif "sessions" in store:  # A subject on a schedule may have no trials.
            everyone = by_subject(store["sessions"], keys)
            rows_of = dict.fromkeys(everyone, all_trials[:0]) | trials_of
        designs = designs_of(store, list(rows_of))
        reruns = self._reruns(store, designs)
        self.real = real = _with_outcomes(_real_equipment(store), store.record.lab_map)
        self.all = [
            RecordedSubject(
                dict(zip(self.columns, map(plain, who), strict=True)),
                trials_of.get(who, all_trials[:0]),
                sources[who],
                design,
                design.equipment if design else real,
                rows,
                (design or store.record).measures,
                reruns.get(who),
                responses.get(who),
            )
            for (who, rows), design in zip(rows_of.items(), designs, strict=True)
        ]
        self.designs = list({id(design): design for design in designs if design}.values())
        if kind:
            refuse_fitting(self.designs)
        if not self.all:
            raise InputError(self.place, "these results have no trials.")
        self.record = source_record(store, self.chosen, kind.table if kind else "trials")
        self.record["swept_columns"] = [*self.columns][2:]
        for name, model in self.models.items():
            if not issubclass(model, Agent):
                cause = "this is a listener. Choose a conditioning model."
                raise InputError(f"--agent {name}", cause)
            if model.needs_context and not self.has_context:
                cause = "this model needs a context, and these subjects had `context: none`."
                raise InputError(f"--agent {name}", f"{cause} Leave it out.")

    def baselines(self, kind: type[Observation]) -> list[Baseline]:
        """The rivals of a theory in a hold-out."""
        return kind.baselines(len(self.all[0].equipment.responses))

    def unlearning(self) -> Baseline | None:
        """What stands in for `no_learning`, where that theory cannot take these trials."""
        return None

    def _logged(self, store: Store, responses: bool) -> Mapping[tuple[Any, ...], list[Event]]:
        left_out = [Kind.RESPONSE_END] if responses else [Kind.RESPONSE_END, Kind.RESPONSE]
        events = store["events"][~store["events"].event.isin(left_out)]
        events = events.assign(name=events.name.fillna(""))
        # Older results lack these columns, or have a swept var of the name.
        details = [c for c in ("outcome", "size") if c in events and c not in store.swept]

        def logged(rows: pd.DataFrame) -> list[Event]:
            more = [rows["outcome"].fillna(""), rows["size"]] if len(details) == 2 else []
            columns = ticks(rows.time_s), rows.event, rows.name, *more
            return list(map(Event, *(column.tolist() for column in columns)))

        self.stimuli = set(events.name[events.event.isin([Kind.ENTER, Kind.CUE_ON])].unique())
        self.has_context = "" not in self.stimuli
        return {
            tuple(who.values()): logged(rows)
            for who, rows in by(events, ["group", "subject", *store.swept])
        }

    def _reruns(
        self, store: Store, designs: Sequence[Design | None]
    ) -> Mapping[tuple[Any, ...], Subject]:
        """The simulations that can tell the omissions, which a log of events lacks."""
        if "events" in store and any(design and design.has_omissions for design in designs):
            known = self.stimuli, self.has_context
            with suppress(InputError):
                reruns = self._planned(store)
                self.stimuli, self.has_context = known
                return reruns
        return {}

    def _planned(self, store: Store) -> Mapping[tuple[Any, ...], Subject]:
        record = store.record.raw
        # Stored results never cause an import, so only models that the caller names will do.
        swept, known = (
            map(model_of, record.get("over", {}).get("agent", [])),
            models_of(self.chosen),
        )
        imported = {name for name in (*record.get("agent_source", ()), *swept) if ":" in name}
        if not (request := store.record.request) or imported - set(known):
            remedy = "Repeat their run with `--log events`."
            raise InputError(self.place, f"these results have no events to replay. {remedy}")
        points = Plan(request, known=known).points
        designs = [design for point in points for design in point.protocol.designs]
        self.stimuli = set().union(*(design.stimuli for design in designs))
        self.has_context = all(p.context for d in designs for p in d.conditioning.values())
        return {
            (cohort.group.name, number, *point.values.values()): cohort.subject(number)
            for point in points
            for cohort in point.cohorts
            for number in range(1, cohort.group.subjects + 1)
        }


def by_subject(table: pd.DataFrame, keys: list[str]) -> dict[tuple[Any, ...], pd.DataFrame]:
    return {tuple(who.values()): rows for who, rows in by(table, keys)}


def conditioning_trials(store: Store) -> pd.DataFrame:
    if "totals" not in store:
        cause = "these are not conditioning trials, from a run or an import."
        raise InputError(store.path or "results", cause)
    return store["trials"]


def source_record(
    store: Store, theories: Mapping[str, Chosen], table: str = "trials"
) -> dict[str, Any]:
    """For `run.json`: which rows these models were put through."""
    hashes = pd.util.hash_pandas_object(store[table], index=False).to_numpy()
    source = {"kind": store.record.kind, "name": store.record.name}
    source[f"{table}_sha256"] = hashlib.sha256(hashes.tobytes()).hexdigest()
    record = {"name": store.record.name, "source": source} | recorded_settings(theories)
    if "factors" in store.record.raw:
        record["factors"] = store.record.raw["factors"]
    return record | {"agent_source": fingerprints(models_of(theories))}


def theories_with(
    chosen: Mapping[str, Chosen],
    settings: Mapping[str, object],
    stimuli: set[str],
    designs: Sequence[Design] = (),
    real: Equipment = USUAL_EQUIPMENT,
) -> list[Theory]:
    """Each model, with those of the settings that it has a parameter for."""
    parameter_settings(settings)  # It refuses a var.
    refuse_unknown(models_of(chosen), [key.removeprefix("agent.") for key in settings], "--set")
    theories = [theory_with(each, settings, stimuli) for each in chosen.values()]
    for design, theory in product(designs, theories):
        refuse_misreading(theory, design, yoked=True)
    values = [(name, o.value, o.places.get("value")) for name, o in real.outcomes.items()]
    for theory in theories if real.outcomes_differ else ():
        refuse_mistaken_outcomes(theory, values, real.places["outcomes"])
    return theories


def parameter_settings(settings: Mapping[str, object]) -> Mapping[str, Setting]:
    """The values of `--set`, by the parameters' names."""
    table = node({}, Place("--set"))
    for key, value in setting_nodes(settings).items():
        if not key.startswith("agent."):
            raise InputError(f"--set {key}", f"only a parameter can be set here: `agent.{key}`.")
        table[node(key.removeprefix("agent."), Place(f"--set {key}"))] = value
    return read_agent(agent_table(table), Scope({}, Budget())).settings


def refuse_unknown(models: Mapping[str, Model], keys: Sequence[str], place: str) -> None:
    known = {name: None for model in models.values() for name in parameters_of(model)}
    for key in keys:
        if key.partition(".")[0] not in known:
            cause = f"no model here has the parameter {quoted(key)}."
            raise InputError(place, f"{cause} {suggest(key, known)}")


def designs_of(store: Store, subjects: Sequence[tuple[Any, ...]]) -> list[Design | None]:
    """Each is a group, a subject and its swept values. Real subjects have no design."""
    if not (protocol := store.record.protocol):
        return [None] * len(subjects)
    # A replay of format 1 does not list the values of its source's sweep.
    cells = {name.removeprefix("var."): store["subjects"][name].unique() for name in store.swept}
    points = Points(protocol, store.record.raw.get("over", cells))
    return [points.at(point).groups[group].design(int(n)) for group, n, *point in subjects]


def _real_equipment(store: Store) -> Equipment:
    """The responses that real subjects had, which no protocol declares, in the import's order."""
    if store.record.protocol:
        return USUAL_EQUIPMENT
    events = store["events"]
    names = [*store["sessions"].response.unique()] if "sessions" in store else []
    names += sorted(set(events.name[events.event.isin([Kind.RESPONSE, Kind.OFFER])].dropna()))
    if set(names) <= {RESPONSE}:
        return USUAL_EQUIPMENT
    return Equipment.model_construct(responses=tuple(dict.fromkeys(names)))


def _with_outcomes(made: Equipment, lab_map: LabMap | None) -> Equipment:
    """The responses that real subjects `made`, with the outcomes of their map."""
    if not lab_map:
        return made
    if lab_map.lacks_values:
        raise lab_map.error("rewards", f"{NEEDS_VALUES} Add them, and import again.")
    return lab_map.equipment.model_copy(update={"responses": made.responses})


def plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value
