"""Each ANOVA's effects as a paper would print them, and its figure."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from intertrial.analysis.anova.effects import Analysis, analysed
from intertrial.analysis.anova.layout import cell_words
from intertrial.analysis.report.answers import p_value
from intertrial.analysis.report.questions import anova_question, anova_topic
from intertrial.analysis.report.view import Picture, Section
from intertrial.analysis.store import Store
from intertrial.analysis.tables.columns import POINT

_MOST_PRINTED, _MOST_DRAWN, _MOST_NAMED = 24, 6, 20  # the first two count a sweep's points


def _at(point: Mapping[str, Any]) -> str:
    values = ", ".join(f"{name.removeprefix(POINT)}={value}" for name, value in point.items())
    return f" at {values}" if values else ""


def _first(store: Store, most: int) -> tuple[list[tuple[dict[str, Any], Analysis]], str]:
    """The ANOVAs at a sweep's first points, and a note if there are more."""
    every = list(analysed(store.questions, store["cells"], store.swept))
    shown = every[: most * len(store.questions.anovas)]
    return shown, f"Only the first {most} points are here." if len(shown) < len(every) else ""


def sections(store: Store) -> Iterator[Section]:
    """One section, whatever the number of ANOVAs."""
    shown, cut = _first(store, _MOST_PRINTED)
    lead, notes = [], []
    for point, analysis in shown:
        lead.append(anova_question(analysis.questions, analysis.name))
        lead.append(f"{analysis.name}{_at(point)}: {_design(analysis)}")
        if analysis.reason:
            lead[-1] += f" There is no test, as {analysis.reason}"
        else:
            lead += [in_words(analysis, effect) for effect in analysis.effects]
        lead += analysis.notes[:_MOST_NAMED]
        if more := len(analysis.notes[_MOST_NAMED:]):
            lead.append(f"So are {more:,} more. The table `cells` shows what each has.")
    if any(not analysis.reason for _, analysis in shown):
        notes.append(
            "Sums of squares are of type III. Where there is an epsilon, degrees of freedom and p "
            "carry Greenhouse and Geisser's correction."
        )
    yield Section("ANOVA", lead=lead, notes=[*notes, cut] if cut else notes)


def _design(analysis: Analysis) -> str:
    factors = " by ".join([*analysis.between, *analysis.within]).replace("_", " ")
    sizes = Counter(analysis.levels[who] for who in analysis.analysed)
    topic = anova_topic(analysis.questions, analysis.name)
    words = f"{topic}, {factors}, with {sizes.total()} subjects"
    if len(set(sizes.values())) > 1:
        each = (f"{cell_words(analysis.between, cell)}: {size}" for cell, size in sizes.items())
        words += f" ({'; '.join(each)})"
    elif len(sizes) > 1:
        words += f" ({max(sizes.values())} a cell)"
    if analysis.paired:
        words += f". Yoked subjects are matched, so {' and '.join(analysis.paired)} is within them"
    return f"{words}."


def in_words(analysis: Analysis, name: str) -> str:
    effect = analysis.effects[name]
    if reason := analysis.reason_for(name):
        return f"{name}: no test, as {reason}"
    df1, df2 = (f"{df:.2f}".removesuffix(".00") for df in effect[:2])
    parts = [
        f"F({df1}, {df2}) = {effect.F:.2f}",
        f"p {'= ' if effect.p >= 0.001 else ''}{p_value(effect.p)}",
        f"partial eta squared = {effect.partial_eta_squared:.2f}".replace("= 0.", "= ."),
    ]
    if effect.epsilon < 1:
        parts.append(f"epsilon = {effect.epsilon:.2f}".replace("= 0.", "= ."))
    return f"{name}: {', '.join(parts)}."


def pictures(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures.anova import draw_analysis

    shown, cut = _first(store, _MOST_DRAWN)
    for number, (point, analysis) in enumerate(shown, 1):
        each = "thin line" if analysis.within else "small point"
        caption = (
            f"{analysis.name}{_at(point)}: {anova_question(analysis.questions, analysis.name)} "
            f"Each {each} is a subject. Large points are the means of "
            f"those analysed, with their standard errors. {cut}"
        )
        draw = partial(draw_analysis, analysis, point=point)
        yield Picture(f"anova-{number}", caption.strip(), draw, "answer")
