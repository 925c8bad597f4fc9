"""Every kind of question that a protocol asks, for results that show them side by side."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from intertrial.analysis.contrasts.answers import Questions, questions_of
from intertrial.analysis.contrasts.wording import described
from intertrial.analysis.report.answers import at_points, by_point, question
from intertrial.analysis.scores.table import swept_in
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import by
from intertrial.analysis.tabulate.simulated import tables_for
from intertrial.protocols.protocol import Resolved
from intertrial.protocols.questions import listed

_OF_A_STUDY = "How well does a theory match the animals' means?"


def every_question(protocol: Resolved) -> list[str]:
    """Those of its contrasts, its ANOVAs and its published means, as its vars make them."""
    questions = questions_of(protocol, tables_for(protocol.designs, frozenset()))
    return [
        *map(question, questions.answers([])),
        *(anova_question(questions, name) for name in questions.anovas),
        *([study_question(protocol)] if protocol.observed else []),
    ]


def anova_topic(questions: Questions, name: str) -> str:
    """What an ANOVA measures, and in which rows."""
    return described(questions.as_run(questions.anovas[name], lambda design: design.anova[name]))


def anova_question(questions: Questions, name: str) -> str:
    """The one that was written, or else one from its measure and factors."""
    anova, protocol = questions.anovas[name], questions.protocol
    factors = listed([factor.replace("_", " ") for factor in anova.by], "or")
    written = protocol.sentences.anova[name] if protocol else anova.question
    return written or f"Does {anova_topic(questions, name)} depend on {factors}?"


def study_question(protocol: Resolved) -> str:
    return protocol.sentences.observed or _OF_A_STUDY


def study_questions(store: Store, name: str) -> list[str]:
    """A scored study's name and question, at each point of a sweep where that changes it."""
    scores, texts = store["scores"], []
    columns = dict(zip(swept_in(scores), (c for c in store.swept if c != "agent"), strict=True))
    for point, _ in by(scores[scores.protocol == name], list(columns)):
        cells = {columns[key]: cell for key, cell in point.items() if not pd.isna(cell)}
        texts.append((point, study_question(store.protocol_at(name, cells))))
    return at_points(name, texts)


def power_questions(store: Store) -> list[str]:
    """The questions whose power was found, at each point of a sweep where that changes them."""
    protocol, over = store.record.protocol, store.record.raw.get("over", {})
    if not protocol:
        return []
    whole = questions_of(protocol, tables_for(protocol.designs, frozenset()), over)
    points = [(at, whole.at(list(at.values()))) for at, _ in by(store["power"], store.swept)]
    anovas: defaultdict[str, list[tuple[Mapping[str, Any], str]]] = defaultdict(list)
    for point, questions in points:
        for name in questions.anovas:
            anovas[name].append((point, anova_question(questions, name)))
    return [
        *by_point((point, answer) for point, each in points for answer in each.answers([])),
        *(line for name, texts in anovas.items() for line in at_points(name, texts)),
    ]
