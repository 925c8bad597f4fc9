"""A measure against something ordered: a gradient, or a psychometric or discounting function."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from intertrial.analysis.contrasts.answers import answered
from intertrial.analysis.figures import style
from intertrial.analysis.figures.picked import (
    Part,
    kinds_picked,
    means,
    measure_words,
    parts_of,
    picked,
    readings,
)
from intertrial.analysis.figures.selection import Where, one_of
from intertrial.analysis.store import Store
from intertrial.protocols.contrasts import Side
from intertrial.protocols.design import Design
from intertrial.protocols.errors import InputError
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.protocols.trials import TrialType

_FEWEST_PLACES = 3
_MOST_TICKS = 7
_ELEVATION = "elevation (responses per trial)"
_BESIDE = ("phase", "day", "first", "last", "response", "via", "step", "at", "measure", "group")


class Scale(NamedTuple):
    """Something ordered. `steps` has, for each part, a side that picks each place along it."""

    name: str
    steps: list[tuple[Part, dict[float, Side]]]
    across_groups: bool = False


def _features(design: Design, kind: TrialType, response: str) -> dict[str, float]:
    """The numbers that may set a trial type apart from its like, by their names on an axis."""
    features: dict[str, float] = {}
    stimuli = design.equipment.stimuli
    for dimension in design.equipment.dimensions:
        cues = [stimuli[cue] for cue in kind.cue_names if cue in stimuli]
        if len(places := [cue.at[dimension] for cue in cues if dimension in cue.at]) == 1:
            features[str(dimension)] = places[0]
    steps = kind.program.values()
    timed = [
        (reward, reward.at[0].mean if reward.at else step.length.mean if step.length else 0)
        for step in steps
        for reward in step.rewards
    ]
    earned = [(key, r) for step in steps for key, then in step.when.items() for r in then.rewards]
    timed += [(reward, reward.delay) for _, reward in earned]
    if timed:
        features["delay to reward (s)"] = max(ticks for _, ticks in timed) / SECOND
    for step in steps:
        for cue in step.cues:
            if end := cue.end or (step.length and step.length.mean):
                features.setdefault(f"duration of {cue.name} (s)", (end - cue.start) / SECOND)
    if rewards := [r for key, r in earned if key == response] or [r for r, _ in timed]:
        largest = max(rewards, key=lambda reward: reward.size)
        features |= {"size of reward": float(largest.size), "chance of reward": float(largest.p)}
    return features


def _other_cues(design: Design, kind: TrialType) -> set[str]:
    """Those that lie on no dimension."""
    stimuli = design.equipment.stimuli
    return {cue for cue in kind.cue_names if not (cue in stimuli and stimuli[cue].at)}


def _places(design: Design, side: Side, key: str) -> dict[str, dict[float, Side]]:
    """For each feature, the side as it would be at each of its values, by a change of `key`."""
    theirs = [kind for *_, kind in kinds_picked(design, side)]
    names: defaultdict[str, defaultdict[float, list[str]]] = defaultdict(lambda: defaultdict(list))
    for _, phase, kind in kinds_picked(design, side.model_copy(update={key: ()})):
        if key == "phase" and kind.name not in [each.name for each in theirs]:
            continue
        if _other_cues(design, kind) in [_other_cues(design, each) for each in theirs]:
            for feature, place in _features(design, kind, side.response).items():
                names[feature][place].append(phase.name if key == "phase" else kind.name)
    if key == "group":
        return {name: dict.fromkeys(at, side) for name, at in names.items() if len(at) == 1}
    return {
        feature: {place: side.model_copy(update={key: tuple(at[place])}) for place in at}
        for feature, at in names.items()
        if sum(len(set(each)) for each in at.values()) == len(set().union(*at.values()))
    }


def scale_of(store: Store, name: str | None, parts: list[Part]) -> Scale | None:
    """What a contrast's sides lie along. With no contrast, a dimension that some phase tests."""
    if not parts or any(part.design is None for part in parts):
        return None
    if name is None:
        return next(_dimensions_tested(parts), None)
    sides = list(store.questions.contrasts[name].sides.values())
    apart = [k for k in ("trial_type", *_BESIDE) if len({getattr(s, k) for s in sides}) > 1]
    # Other measures differ between phases or groups for more reasons than a trial's numbers.
    if apart not in (
        [["trial_type"], ["phase"], ["group"]] if sides[0].measure == "choice" else [["trial_type"]]
    ):
        return None
    (key,) = apart
    each = [_places(p.design, next(iter(p.sides.values())), key) for p in parts if p.design]
    for feature in each[0]:
        steps = [(part, places.get(feature, {})) for part, places in zip(parts, each, strict=True)]
        at = [
            {x for part, places in steps for x in places if _lies_at(part, label, key, places[x])}
            for label in store.questions.contrasts[name].sides
        ]
        counts = [len(places) for _, places in steps]
        count = len({x for _, places in steps for x in places}) if key == "group" else max(counts)
        if all(at) and at[0] != at[1] and count >= _FEWEST_PLACES:
            return Scale(feature, steps, key == "group")
    return None


def _lies_at(part: Part, label: str, key: str, place: Side) -> bool:
    if part.is_extra or label not in part.sides:
        return False
    return key == "group" or bool(set(getattr(part.sides[label], key)) & set(getattr(place, key)))


def _dimensions_tested(parts: list[Part]) -> Iterator[Scale]:
    design = parts[0].design
    assert design
    for phase in reversed(design.conditioning.values()):
        side = Side.model_construct(phase=(phase.name,))
        each = [_places(part.design, side, "trial_type") for part in parts if part.design]
        for dimension in design.equipment.dimensions:
            if len(each[0].get(dimension, ())) >= _FEWEST_PLACES:
                steps = [(p, at.get(dimension, {})) for p, at in zip(parts, each, strict=True)]
                yield Scale(str(dimension), steps)


def gradient(
    store: Store, ax: Axes | None = None, *, name: str | None = None, where: Where = None
) -> Axes:
    """Means and standard errors along a stimulus dimension, or a duration, delay, size or chance.

    It has the measure and rows of the contrast `name`, by default the first whose sides lie along
    one. With no such contrast, it has elevation in the last phase that tests three stimuli.
    """
    names = list(store.questions.contrasts)
    for each in [*names, None] if name is None else [one_of("name", name, names)]:
        if scale := scale_of(store, each, parts_of(store, each, where)):
            return draw_gradient(store, each, scale, ax)
    cause = "no three trial types differ only along a dimension, or in a duration, delay or reward."
    raise InputError("gradient", f"{cause} Use `contrast`.")


def draw_gradient(store: Store, name: str | None, scale: Scale, ax: Axes | None = None) -> Axes:
    ax = style.axes(ax, style.literal(scale.name[:1].upper() + scale.name[1:]), "")
    pieces = []
    for part, places in scale.steps:
        frame = readings(store, part, next(iter(places.values()))) if places else None
        for place, side in places.items() if frame is not None else ():
            values = means(picked(frame, side), ["subject"])
            # No var can have these names.
            pieces.append(pd.DataFrame({"y ": values, "x ": place, **part.who}))
    if not pieces or (points := pd.concat(pieces).dropna(subset="y ")).empty:
        return style.nothing(ax, "This measure is not stored for each trial")
    answers = answered(store.questions, store["sides"], store.swept) if name else ()
    answer = next((answer for _, answer in answers if answer.name == name), None)
    style.name_y(ax, measure_words(answer) if answer else _ELEVATION)
    looks, entries = style.looks(store), []
    if scale.across_groups:
        points["group"] = points.group.iloc[0]
    for number, label, cohort in looks.series(ax, points, ["group", *store.swept]):
        at = cohort.groupby("x ")["y "]
        bars = ax.errorbar(at.mean().index, at.mean(), at.sem().fillna(0), **looks.of(number))
        entries.append((bars.lines[0], label))
    places_drawn = sorted(points["x "].unique())
    gaps = pd.Series(places_drawn).diff() / (places_drawn[-1] - places_drawn[0] or 1)
    if len(places_drawn) <= _MOST_TICKS and gaps.min() * style.room(ax) > 4.5:
        ax.set_xticks(places_drawn, [f"{place:g}" for place in places_drawn])
    style.hold_zero(ax, share=bool(answer and answer.measure in style.SHARES))
    return style.legend(ax, entries)
