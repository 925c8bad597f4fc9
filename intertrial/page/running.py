"""A job's run, and its answers in brief. These functions run in a worker."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from intertrial.analysis.anova.effects import analysed
from intertrial.analysis.contrasts.answers import Answer, answered
from intertrial.analysis.report import anova
from intertrial.analysis.report.answers import question, verdict_words
from intertrial.analysis.report.questions import anova_question, study_question
from intertrial.analysis.report.signals import is_about_signals
from intertrial.analysis.store import Store
from intertrial.loading import Protocol
from intertrial.page.choices import Job
from intertrial.page.worker import Kit
from intertrial.results import store_of


class Question(NamedTuple):
    name: str
    text: str
    source: str = ""

    @classmethod
    def of(cls, answer: Answer) -> "Question":
        return cls(answer.name, question(answer, cited=False), answer.contrast.source)


class Finding(NamedTuple):
    """A question that a run answered: a contrast, an ANOVA, or a score on published means."""

    question: Question
    verdict: str
    words: list[str]


class Summary(NamedTuple):
    findings: list[Finding]
    warnings: list[str]
    empty_rows: list[str]


def run_job(job: Job, kit: Kit, out: Path | None, log: str = "") -> Store:
    request = job.request(kit)
    results = kit.run(
        Protocol(request.protocol),
        agent=request.agent,
        set=request.settings,
        subjects=job.subjects,
        seed=job.seed,
        log=log,
        out=out,
        jobs=1,
    )
    return store_of(results)


@lru_cache(maxsize=3)
def stored(folder: Path) -> Store:
    """A finished run's results. They keep what they have read, so each row need not read it."""
    return Store.open(folder)


def simulate(job: Job, folder: Path, kit: Kit) -> Summary:
    """Run a job into `folder`, from which either worker can draw its results."""
    run_job(job, kit, folder, "signals" if is_about_signals(job.draft.read()) else "")
    store = stored(folder)
    has = {"within": "bins" in store or "blocks" in store, "signal": "signals" in store}
    findings = [*_scores(store), *_contrasts(store), *_anovas(store)]
    warnings = store.record.raw.get("notes", [])
    return Summary(findings, warnings, [row for row in has if not has[row]])


def _contrasts(store: Store) -> Iterator[Finding]:
    for _, answer in answered(store.questions, store["sides"], []) if "sides" in store else ():
        verdict = answer.comparison.verdict or "no verdict"
        yield Finding(Question.of(answer), verdict, [verdict_words(answer)])


def _scores(store: Store) -> Iterator[Finding]:
    for score in store["scores"].to_dict("records") if "scores" in store else ():
        asked = Question("score", study_question(store.protocol_at(score["protocol"], {})))
        if pd.isna(score["explained"]):
            yield Finding(asked, "no score", [score["reason"]])
            continue
        beside = {"explained": "That is its share of the variance of the published means."}
        beside |= {"ceiling": "The ceiling is {:.2f}.", "control": "The best control has {:.2f}."}
        words = [text.format(score[key]) for key, text in beside.items() if pd.notna(score[key])]
        yield Finding(asked, f"explains {score['explained']:.2f}", [" ".join(words)])


def _anovas(store: Store) -> Iterator[Finding]:
    for _, analysis in analysed(store.questions, store["cells"], []) if "anova" in store else ():
        asked = anova_question(analysis.questions, analysis.name)
        effects = [anova.in_words(analysis, effect) for effect in analysis.effects]
        words = [f"There is no test, as {analysis.reason}"] if analysis.reason else effects
        yield Finding(Question(analysis.name, asked), "ANOVA", words)
