"""Subjects drawn from a fit.

What is taken from the fit is plain data, and goes into `run.json`, so that the run repeats without
the fit: for each theory, its `fixed` parameters, and for each group the rows to draw from.
"""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from intertrial.analysis.store import Store
from intertrial.planning.cohort import Cohort
from intertrial.protocols.agent import NAMING, label_of
from intertrial.protocols.errors import InputError, Place, quoted
from intertrial.protocols.protocol import Resolved, flow
from intertrial.protocols.syntax.document import node
from intertrial.sim.chamber.setup import with_outcome_copies
from intertrial.sim.streams import Streams
from intertrial.sim.subject import Subject
from intertrial.sim.theory import Theory

Like = Mapping[str, Any]
Row = dict[str, float]


def read_like(store: Store) -> Like:
    """What a run takes from this fit."""
    from intertrial.analysis.fitting.observations import kind_fitted

    place = f"--like {store.path or ''}".strip()
    if store.record.kind != "fit":
        raise InputError(place, "this is not a fit. Give a folder that `intertrial fit` wrote.")
    kind = kind_fitted(store)
    if not kind.responder:
        cause = f"this is a fit of {kind.plural}, which a run cannot draw subjects from."
        raise InputError(place, cause)
    if store.swept and len(store["fits"][store.swept].drop_duplicates()) > 1:
        raise InputError(place, "this is a fit of a sweep. Fit a run of one of its points.")
    theories = {
        label_of(theory): _taken(store, theory, kind.parameters)
        for theory in store.record.raw["agents"]
    }
    fits = store["fits"]
    fitted = fits[fits.groupby(["group", "subject"]).bic.transform("min") < float("inf")]
    ranked = fitted.groupby("agent", sort=False).bic.sum().sort_values(kind="stable").index
    ranked = sorted(ranked, key=lambda name: name == "no_learning")
    return {
        "fit": store.record.name,
        "agents": {name: theories[name] for name in ranked if theories[name]["groups"]},
    } | ({"columns": dict(kind.responder.columns)} if kind.responder.columns else {})


def _taken(store: Store, described: Mapping[str, Any], parameters: Iterable[str]) -> dict[str, Any]:
    """One theory's rows. A pooled subject gives posterior draws, as its estimate is shrunk."""
    from intertrial.analysis.fitting.observations.drift import DRIFT
    from intertrial.analysis.fitting.simulate import NOISE

    name = label_of(described)
    table = store["posterior" if "posterior" in store else "fits"]
    names = {column: column.removeprefix("fitted.") for column in store.record.raw["free"][name]}
    noise = [column for column in (*parameters, *DRIFT) if column in table and column not in names]
    rows = table[table.agent == name].dropna(subset=[*names])
    if noise:
        rows = rows.dropna(subset=noise, how="all")
    names |= {column: NOISE + column for column in noise}
    groups = {
        group: subjects[[*names]].fillna(0).rename(columns=names).to_dict("records")
        for group, subjects in rows.groupby("group", sort=False)
    }
    fixed = {
        key: value for key, value in described.items() if key not in (*NAMING, *names.values())
    }
    named = {"model": described["model"]} if "name" in described else {}
    return {**named, "fixed": fixed, "groups": groups}


def _fitted_as(like: Like, label: str, model_name: str) -> str | None:
    """The fit's name for a theory: its label, or else its model's name."""
    fitted = like["agents"]
    names = (name for name in (label, model_name) if name in fitted)
    return next((name for name in names if fitted[name].get("model", name) == model_name), None)


def usual_model(like: Like, protocol: Resolved) -> str | dict[str, str] | None:
    """The fit's best theory by BIC, or None if the protocol's own will do."""
    named = {_fitted_as(like, d.agent.label, d.agent.model) for d in protocol.designs}
    if named <= set(like["agents"]) - {"no_learning"}:
        return None
    best = next(iter(like["agents"]), None)
    if best is None:
        raise InputError("--like", "no subject of this fit could be fitted.")
    model = like["agents"][best].get("model", best)
    agent = {"model": model, "name": best} if model != best else str(best)
    if ":" in model:  # Stored results never cause an import.
        typed = shlex.quote(flow(node(agent, Place(""))))
        raise InputError("--like", f"this is a fit of your own model. Add `--agent {typed}`.")
    return agent


@dataclass(frozen=True)
class _FromFit(Theory):
    """A theory whose subjects each take one of the `rows` of this `fit`, at random."""

    fit: str
    rows: list[Row]

    @property
    def differs_by_subject(self) -> bool:
        return True

    def draw(self, streams: Streams) -> dict[str, float]:
        return super().draw(streams) | self.rows[streams.generator("like").integers(len(self.rows))]

    def described(self) -> dict[str, object]:
        values = super().described()
        return values | {key: {"like": self.fit} for key in self.rows[0] if key in values}


@dataclass(frozen=True)
class LikeCohort(Cohort):
    """Subjects that are drawn from the `rows` of a fit, and respond with its noise."""

    rows: list[Row] = field(default_factory=list)
    note: str = ""

    def subject(self, number: int) -> Subject:
        from intertrial.analysis.fitting.simulate import with_fitted_noise

        usual = super().subject(number)
        if usual.design.paradigm == "listening":  # A listener's noise is all its own.
            return usual
        inner: Any = with_outcome_copies(usual.theory.model, usual.design)
        return replace(usual, theory=replace(usual.theory, model=with_fitted_noise(inner)))


def alike(cohort: Cohort, like: Like) -> LikeCohort:
    """A cohort drawn from the fit. What the protocol or a flag sets outranks the fit."""
    group, name = cohort.group, cohort.theories[0].name
    if not (fitted := _fitted_as(like, name, cohort.theories[0].model_name)):
        has = ", ".join(f"`{each}`" for each in like["agents"])
        raise InputError("--like", f"the fit has no subjects under `{name}`. It has {has}.")
    groups, fixed = like["agents"][fitted]["groups"], like["agents"][fitted]["fixed"]
    set_keys = {key for design in group.designs for key in design.agent.settings}

    def unset(values: Mapping[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in values.items() if not {k, k.partition(".")[0]} & set_keys}

    rows = groups.get(group.name) or [row for each in groups.values() for row in each]
    notes = []
    if group.name not in groups and len(groups) > 1:
        notes.append(f"The fit has no group {quoted(group.name)}, so it draws from them all.")
    if dropped := sorted(rows[0].keys() - unset(rows[0]).keys()):
        listed = ", ".join(f"`{key}`" for key in dropped)
        notes.append(f"Group {quoted(group.name)} takes {listed} as set, not from the fit.")
    rows = list(map(unset, rows))
    theories = tuple(
        _FromFit(
            name,
            t.model,
            t.fixed | unset(fixed),
            t.spreads,
            like["fit"],
            rows,
            setting_of=t.setting_of,
        )
        for t in cohort.theories
    )
    master = cohort.master and alike(cohort.master, like)
    return LikeCohort(group, theories, cohort.seed, master, rows, " ".join(notes))


def recorded(like: Like | None, theories: Iterable[Theory]) -> dict[str, Any]:
    """For `run.json`, with only the theories that ran."""
    if not like:
        return {}
    names = {_fitted_as(like, theory.name, theory.model_name) for theory in theories}
    return {"like": {**like, "agents": {k: v for k, v in like["agents"].items() if k in names}}}
