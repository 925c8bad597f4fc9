"""Figures. Each function draws on the matplotlib axes given, or on new ones, and returns them.

`where` picks rows by `group`, a factor, `subject`, `id` or a swept name, as in
`{"group": "control"}`. A figure of one subject shows the first that it admits.
"""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Signature, signature
from typing import Concatenate, ParamSpec, cast

from matplotlib.axes import Axes

from intertrial import hearing
from intertrial.agents.listening import Sound
from intertrial.analysis.figures import anova as variance
from intertrial.analysis.figures import (
    conditioning,
    contrasts,
    course,
    fitted,
    listening,
    medians,
    operant,
)
from intertrial.analysis.figures import observed as studies
from intertrial.analysis.figures import power as chances
from intertrial.analysis.figures import signals as dopamine
from intertrial.analysis.figures import verdicts as grid
from intertrial.analysis.figures.gradient import gradient as draw_gradient
from intertrial.analysis.figures.psychometric import psychometric as draw_psychometric
from intertrial.analysis.figures.selection import one_of
from intertrial.analysis.figures.step_labels import trials_with_steps
from intertrial.analysis.figures.steps import draw_steps
from intertrial.analysis.figures.timeline import draw_timeline
from intertrial.analysis.report.lead import lead_picture
from intertrial.analysis.store import Store
from intertrial.loading import AnyProtocol, resolved
from intertrial.planning.run import Plan
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import Request, overridden, setting
from intertrial.results import Results, store_of
from intertrial.sim.theory import Model

__all__ = [
    "acquisition",
    "across_phases",
    "anova",
    "contrast",
    "cumulative_record",
    "estimates",
    "fits",
    "gradient",
    "lead",
    "learning_curves",
    "matching",
    "observed",
    "power",
    "psychometric",
    "raster",
    "representation",
    "separation",
    "session_rates",
    "signal_course",
    "signals",
    "staircase",
    "steps",
    "stores",
    "thresholds",
    "time_course",
    "timeline",
    "traces",
    "verdicts",
]


_More = ParamSpec("_More")


def _of_results(
    draw: Callable[Concatenate[Store, _More], Axes],
) -> Callable[Concatenate[Results, _More], Axes]:
    @wraps(draw)
    def public(results: Results, *more: _More.args, **named: _More.kwargs) -> Axes:
        return draw(store_of(results), *more, **named)

    first, *rest = signature(draw).parameters.values()
    vars(public)["__signature__"] = Signature(
        [first.replace(name="results", annotation=Results), *rest]
    )
    return cast("Callable[Concatenate[Results, _More], Axes]", public)


across_phases = _of_results(course.across_phases)
time_course = _of_results(course.time_course)
traces = _of_results(course.traces)
signals = _of_results(dopamine.signals)
signal_course = _of_results(dopamine.signal_course)
anova = _of_results(variance.anova)
contrast = _of_results(contrasts.contrast)
verdicts = _of_results(grid.verdicts)
observed = _of_results(studies.observed)
power = _of_results(chances.power)
separation = _of_results(chances.separation)
acquisition = _of_results(medians.acquisition)
cumulative_record = _of_results(conditioning.cumulative_record)
estimates = _of_results(conditioning.estimates)
fits = _of_results(fitted.fits)
gradient = _of_results(draw_gradient)
learning_curves = _of_results(conditioning.learning_curves)
matching = _of_results(operant.matching)
session_rates = _of_results(operant.session_rates)
raster = _of_results(conditioning.raster)
psychometric = _of_results(draw_psychometric)
staircase = _of_results(listening.staircase)
stores = _of_results(listening.stores)
thresholds = _of_results(listening.thresholds)


def lead(results: Results, ax: Axes | None = None) -> Axes:
    """The figure that the report leads with, chosen from the design and its first contrast."""
    if (picture := lead_picture(store_of(results))) is None:
        cause = "these results have no lead figure."
        raise InputError("results", f"{cause} It needs the subjects of a run, sweep or import.")
    return picture.draw(ax=ax)


def timeline(
    protocol: AnyProtocol,
    ax: Axes | None = None,
    *,
    group: str | None = None,
    trials: int = 5,
    agent: str | Model | None = None,
    set: Mapping[str, object] | None = None,
    seed: int = 0,
) -> Axes:
    """The first `trials` of each phase, for one subject: a check on a design before it is run."""
    plan = Plan(Request(resolved(protocol), agent, set or {}, seed=seed))
    cohorts = {cohort.group.name: cohort for cohort in plan.points[0].cohorts}
    subject = cohorts[one_of("group", group, list(cohorts), "group")].subject(1)
    events = subject.simulate(frozenset({"events"})).events or []
    return draw_timeline(events, ax, subject.design, max(trials, 1), resize=ax is None)


def steps(
    protocol: AnyProtocol,
    ax: Axes | None = None,
    *,
    group: str | None = None,
    phase: str | None = None,
    trial_type: str | None = None,
    set: Mapping[str, object] | None = None,
) -> Axes:
    """The diagram of a trial's `steps`: by default, of the first trial type that has any."""
    values = {name: setting(value, name) for name, value in (set or {}).items()}
    trials = trials_with_steps(overridden(resolved(protocol), None, values))
    if not trials:
        raise InputError("protocol", "no trial of this protocol has `steps`. Use `timeline`.")
    for key, name in (("group", group), ("phase", phase), ("trial_type", trial_type)):
        if name is not None:
            known = list(dict.fromkeys(trial.names[key] for trial in trials))
            one_of(key, name, known, f"trial of steps with the {key.replace('_', ' ')}")
            trials = [trial for trial in trials if trial.names[key] == name]
    return draw_steps(trials[0], ax, resize=ax is None)


def representation(sound: str | os.PathLike[str] | Sound, ax: Axes | None = None) -> Axes:
    """The listener's 32 terms for a WAV file or a `Sound`."""
    return listening.representations({"": hearing.representation(sound)}, ax)
