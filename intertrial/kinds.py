"""The one table of the kinds of results, and how each is shown."""

from collections.abc import Callable, Iterable
from itertools import chain

from intertrial.analysis.report import (
    anova,
    answers,
    comparison,
    conditioning,
    fits,
    lead,
    listening,
    power,
    scores,
)
from intertrial.analysis.report.view import Picture, Section, View
from intertrial.analysis.store import Store
from intertrial.papers.claims import PAPERS

_BY_COMMAND = {"fit": fits.VIEW, "compare": comparison.VIEW, "power": power.VIEW}
_BY_PARADIGM = {"conditioning": conditioning.VIEW, "listening": listening.VIEW}


def view_of(store: Store) -> View:
    """How to show these results. Those that hold subjects lead with scores and answers."""
    record = store.record
    if record.kind == "reproduction":
        return PAPERS[record.name].view
    if record.kind in _BY_COMMAND:
        return _BY_COMMAND[record.kind]
    view = _BY_PARADIGM[record.paradigm]
    if "anova" in store:
        view = _led_by(anova.sections, anova.pictures, view)
    if "contrasts" in store:
        view = _led_by(answers.sections, answers.pictures, view)
    if "scores" in store:
        view = _led_by(scores.sections, scores.pictures, view)
    pictures = view.pictures
    return view._replace(pictures=lambda store, data: lead.led(store, pictures(store, data)))


def _led_by(
    sections: Callable[[Store], Iterable[Section]],
    pictures: Callable[[Store], Iterable[Picture]],
    view: View,
) -> View:
    return view._replace(
        sections=lambda store: chain(sections(store), view.sections(store)),
        pictures=lambda store, data: chain(pictures(store), view.pictures(store, data)),
    )
