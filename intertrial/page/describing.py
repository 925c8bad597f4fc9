"""What can be said of a protocol before it is run. These functions run in a worker."""

from typing import NamedTuple

from intertrial.analysis.contrasts.answers import questions_of
from intertrial.analysis.report.diagrams import diagrams_of
from intertrial.analysis.report.html import timeline_of
from intertrial.analysis.report.words import in_words
from intertrial.analysis.tabulate.simulated import tables_for
from intertrial.page import controls
from intertrial.page.choices import Draft, Job
from intertrial.page.controls import Control
from intertrial.page.drawing import Drawing, draw_svg
from intertrial.page.editing import trial_lengths
from intertrial.page.offers import Offer, offers_for
from intertrial.page.running import Question
from intertrial.page.worker import Kit
from intertrial.planning.record import setting_nodes
from intertrial.protocols.overrides import overridden
from intertrial.sim.chamber.stopping import refuse_blind_criterion


class Outline(NamedTuple):
    """What the page says of a protocol's text, and the controls that it offers."""

    name: str
    paradigm: str
    description: str
    caution: str
    vars: list[Control]
    sample: list[Control]
    theories: dict[str, Offer]
    lacks_bins: bool
    has_rules: bool


class Sketch(NamedTuple):
    """The design at its moved values."""

    questions: list[Question]
    timeline: Drawing
    diagrams: list[Drawing]
    words: dict[str, list[str]]


def outline(draft: Draft, kit: Kit) -> Outline:
    protocol = draft.read()
    for design in protocol.designs:  # Or every theory would seem to be at fault.
        refuse_blind_criterion(design)
    return Outline(
        protocol.name,
        protocol.paradigm,
        protocol.about("description"),
        protocol.about("caution"),
        controls.for_vars(protocol),
        controls.for_sample(protocol),
        offers_for(protocol, kit),
        bool(trial_lengths(protocol)) and not protocol.designs[0].measures.bins,
        bool(protocol.rules),
    )


def sketch(job: Job, _: Kit) -> Sketch:
    protocol = overridden(job.draft.read(), None, setting_nodes(dict(job.settings)), job.subjects)
    questions = questions_of(protocol, tables_for(protocol.designs, frozenset()))
    return Sketch(
        list(map(Question.of, questions.answers([]))),
        draw_svg(timeline_of(protocol)),
        list(map(draw_svg, diagrams_of(protocol))),
        in_words(protocol),
    )
