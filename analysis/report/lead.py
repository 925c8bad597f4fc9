"""The figure that results lead with, chosen from their design and their first contrast."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from intertrial.analysis.contrasts.answers import Answer, answered
from intertrial.analysis.report import anova, answers, conditioning, listening, operant, scores
from intertrial.analysis.report.view import Picture
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.operant import concurrent_sessions, settled

NAME = "lead"
_MOST_COHORTS, _MOST_SWEPT = 7, 4  # with a line each, and with a curve each in a sweep
_MEANS = "Means, with standard errors across subjects."
_BARS = "A broad bar is a mean that the contrast compares."
_CURVES = "The means compared are broad bars, or large points for a probe."
_TESTS = "A large point is the mean of a test's blocks."


class Lead(NamedTuple):
    """`kind` says which figure it is. `replaces` names the picture that it would only repeat."""

    kind: str
    picture: Picture
    replaces: str = ""


def lead_picture(store: Store) -> Picture | None:
    """The figure that the design's field would draw. Its `draw` takes one Axes."""
    return lead.picture if (lead := lead_of(store)) else None


def led(store: Store, pictures: Iterable[Picture]) -> Iterator[Picture]:
    """The lead figure, and then those of `pictures` that do not repeat it."""
    if lead := lead_of(store):
        yield lead.picture
    yield from (each for each in pictures if not lead or each.name != lead.replaces)


def lead_of(store: Store) -> Lead | None:
    """It is None for results that hold no subjects' own rows, or nothing to draw."""
    if store.record.kind not in ("run", "sweep", "import", "replay"):
        return None
    if "scores" in store and (count := store["scores"].explained.count()):
        study = next(scores.pictures(store))
        caption = f"The best of {count} scores: the animals' means, under that theory's line."
        best = Picture(NAME, caption, partial(study.draw, most=1))
        return _promoted("study", [study]) if count == 1 else _lead("study", best)
    asked = answered(store.questions, store["sides"], store.swept) if "sides" in store else iter(())
    answer = next((answer for _, answer in asked), None)
    if lead := _of_contrast(store, answer) if answer else None:
        return lead
    if "anova" in store and (not answer or _shares_its_measure(store, answer)):
        return _promoted("anova", anova.pictures(store))
    return _of_sides(store, answer) if answer else _unasked(store)


def _lead(kind: str, picture: Picture, replaces: str = "") -> Lead:
    return Lead(kind, picture._replace(name=replaces or NAME, part="answer"), replaces)


def _question(answer: Answer) -> str:
    return answers.question(answer, cited=False)


def _promoted(kind: str, pictures: Iterable[Picture]) -> Lead | None:
    """The first of a report's own pictures, brought to the top."""
    for picture in pictures:
        return _lead(kind, picture, picture.name)
    return None


def _shares_its_measure(store: Store, answer: Answer) -> bool:
    side = next(iter(answer.contrast.sides.values()))
    return next(iter(store.questions.anovas.values())).measure == side.measure


def _of_contrast(store: Store, answer: Answer) -> Lead | None:
    """A figure of the contrast's own measure, where its design calls for more than the sides."""
    from intertrial.analysis.contrasts.windows import compares_times
    from intertrial.analysis.figures import curves, gradient, picked, windows

    parts, asked = picked.parts_of(store, answer.name), _question(answer)
    if " against " in answer.measure or not parts:
        return None
    if lead := _of_matching(store, answer):
        return lead
    if (cohorts := len({tuple(part.who.values()) for part in parts})) > _MOST_COHORTS:
        return None
    if "side_bins" in store and compares_times(answer.contrast):
        draw = partial(windows.within_trials, store, answer, parts)
        return _lead("time course", Picture(NAME, f"{asked} {_MEANS} {_BARS}", draw))
    if scale := gradient.scale_of(store, answer.name, parts):
        kind, caption = "gradient", f"{asked} {_MEANS}"
        draw = partial(gradient.draw_gradient, store, answer.name, scale)
    elif (not store.swept or cohorts <= _MOST_SWEPT) and curves.is_about_change(store, parts):
        kind = {"threshold": "thresholds", "signal": "signal"}.get(answer.measure, "curves")
        marks = _TESTS if kind == "thresholds" else _CURVES
        if any(side.against for side in answer.contrast.sides.values()):
            marks = "The contrast tests whether this line rises or falls, by a correlation."
        caption = f"{asked} {_MEANS} {marks}"
        draw = partial(curves.learning, store, answer, parts)
    else:
        return None
    is_faithful = picked.gives_the_answer(store, answer.name, parts)
    return _lead(kind, Picture(NAME, caption, draw)) if is_faithful else None


def _of_matching(store: Store, answer: Answer) -> Lead | None:
    """For one response's share, compared between conditions of concurrent interval schedules."""
    from intertrial.analysis.figures.operant import draw_matching

    side, *others = sides = answer.contrast.sides.values()
    is_alike = len({(s.response, s.day, s.first, s.last, s.constant) for s in sides}) == 1
    if answer.measure != "share" or not is_alike or not any(operant.matching_picture(store)):
        return None
    sessions, pair = concurrent_sessions(store)
    for each in (side, *others):
        theirs = store["sessions"][store["sessions"].group.map(each.admits)]
        theirs = theirs[theirs.phase.isin(each.phase)] if each.phase else theirs
        if not theirs.index.isin(sessions.index).all():
            return None
    designs = store.record.protocol.designs if store.record.protocol else []
    if any(side.response in design.assignment.values() for design in designs):
        return None  # The line is by side, and the contrast by role.
    late, chosen = (settled(sessions, store.swept, by).index for by in (None, side))
    caption = f"{_question(answer)} Each point is a subject, in the sessions compared."
    picture = Picture(NAME, caption, partial(draw_matching, store, side))
    is_the_same = late.equals(chosen) and side.response == pair[0]
    return _lead("matching", picture, "matching" if is_the_same else "")


def _of_sides(store: Store, answer: Answer) -> Lead | None:
    from intertrial.analysis.figures import contrasts

    if not store.swept and len(groups := contrasts.groups_compared(store, answer)) > 2:
        centre = "median" if any(each.comparison.ranked for each, _ in groups.values()) else "mean"
        caption = f"{_question(answer)} Each point is a subject, and each bar a {centre}."
        draw = partial(contrasts.draw_groups, store, groups)
        return _lead("points", Picture(NAME, caption, draw))
    return _promoted("points", answers.pictures(store))


def _unasked(store: Store) -> Lead | None:
    """With no question: a matching line, a gradient, or else the course of the experiment."""
    from intertrial.analysis.figures import gradient, picked

    if store.record.paradigm == "listening":
        return _promoted("thresholds", listening.VIEW.pictures(store, None))
    if lead := _promoted("matching", operant.matching_picture(store)):
        return lead
    if scale := gradient.scale_of(store, None, picked.parts_of(store, None)):
        draw = partial(gradient.draw_gradient, store, None, scale)
        return _lead("gradient", Picture(NAME, f"Generalisation. {_MEANS}", draw))
    every = conditioning.VIEW.pictures(store, None)
    return _promoted("curves", (picture for picture in every if picture.part == "course"))
