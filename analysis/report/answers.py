"""The answers to a protocol's questions, in words, numbers and a figure each."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from intertrial.analysis.contrasts.answers import Answer, answered, beside_contrasts
from intertrial.analysis.measures.registry import by_median
from intertrial.analysis.report.view import Picture, Section, cell, interval, tabled
from intertrial.analysis.store import Store
from intertrial.analysis.summaries.medians import flag_notes
from intertrial.analysis.tables.columns import POINT
from intertrial.protocols.questions import listed

_MOST_POINTS = 24  # of a sweep, in one figure or list of questions
_READINGS = {"shown": "is {0}", "reversed": "is {1}", "absent": "is not clearly {0}"}
_AS_SAME = {"shown": "is", "reversed": "is not", "absent": "may or may not be"}
_BASES = {
    "expected": "Where `basis` is `expected`, nothing depends on responses, so each count is its "
    "expectation, given the subject's events. Intervals reflect only the chance in those events "
    "and in the theory. Real animals differ more, so there is no effect size or p.",
    "sampled": "Where `basis` is `sampled`, what happens depends on responses, so they are drawn.",
}


def sections(store: Store) -> Iterator[Section]:
    answers = list(answered(store.questions, store["sides"], store.swept))
    measures = {answer.measure for _, answer in answers} & set(by_median())
    notes = flag_notes(store["subjects"], measures)
    if not store.swept:
        lead = [text for _, a in answers for text in (question(a, cited=False), in_words(a))]
        yield Section("Answer", notes=notes, lead=lead)
        return
    questions = by_point(answers)
    notes += dict.fromkeys(
        f"{a.name} has no verdict where {a.reason}" for _, a in answers if a.reason
    )
    swept = list(beside_contrasts(store.swept).values())
    rows = [answer.cells() | dict(zip(swept, at.values(), strict=True)) for at, answer in answers]
    table = numbers(pd.DataFrame(rows), ["contrast", *swept])
    yield tabled("Answer", table, notes, swept)._replace(lead=questions)


def numbers(contrasts: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    keys = [*keys, "basis"] if "basis" in contrasts else keys
    table = contrasts[[*keys, "verdict", "more", "less", "difference"]].copy()
    table["95% interval"] = interval(contrasts, never="?")
    table["difference"] = [cell(value, never="?") for value in contrasts.difference]
    if contrasts.p.isna().all():
        return table
    return table.assign(effect_size=contrasts.effect_size, p=contrasts.p.map(p_value))


def basis_notes(contrasts: pd.DataFrame) -> list[str]:
    """What each `basis` among these rows means. Stored comparisons may have none."""
    return [note for basis, note in _BASES.items() if basis in set(contrasts.get("basis", ()))]


def what_points_are(answers: Iterable[Answer]) -> str:
    if not any(answer.is_expected for answer in answers):
        return "Each point is a subject."
    return (
        "Each point is what is expected of a subject, given its events, with no noise from "
        "responding. Theories have gains of their own, so compare heights within a theory."
    )


def p_value(p: float) -> str:
    return "" if math.isnan(p) else "< .001" if p < 0.001 else f"{p:.3f}".lstrip("0")


def question(answer: Answer, cited: bool = True) -> str:
    """A contrast's question as it was run: the one that was written, or else one from its sides."""
    sentence = answer.questions.written(answer.name) or _asked(answer)
    return sentence + _source(answer) if cited else sentence


def in_full(answer: Answer) -> str:
    """The question, for where `in_words` is not given. A written one may not say what is tested."""
    if not answer.contrast.question:
        return question(answer)
    subject, claim = _claim(answer, answer.words.sides, "is")
    return f"{question(answer, cited=False)} Shown means that {subject} {claim}.{_source(answer)}"


def by_point(answers: Iterable[tuple[Mapping[str, Any], Answer]]) -> list[str]:
    """Each contrast's name and question, with the point of a sweep where points differ in it."""
    by_name: defaultdict[str, list[tuple[Mapping[str, Any], str]]] = defaultdict(list)
    for point, answer in answers:
        by_name[answer.name].append((point, in_full(answer)))
    return [line for name, texts in by_name.items() for line in at_points(name, texts)]


def at_points(name: str, texts: Sequence[tuple[Mapping[str, Any], str]]) -> list[str]:
    """A name with each of its texts, and with those swept values on which the text depends."""
    keys = list(texts[0][0])

    def place(point: Mapping[str, Any], kept: Iterable[str]) -> str:
        cells = ((key.removeprefix(POINT), point[key]) for key in kept if not pd.isna(point[key]))
        return ", ".join(f"{k}={v:.15g}" if isinstance(v, float) else f"{k}={v}" for k, v in cells)

    for key in tuple(keys):
        fewer = [other for other in keys if other != key]
        pairs = {(place(point, fewer), text) for point, text in texts}
        if len(pairs) == len(dict(pairs)):
            keys = fewer
    places = {place(point, keys): text for point, text in texts}
    lines = [f"{name} at {at}: {text}" if at else f"{name}: {text}" for at, text in places.items()]
    if more := len(lines[_MOST_POINTS:]):
        return [*lines[:_MOST_POINTS], f"{name} reads likewise at {more:,} more."]
    return lines


def _asked(answer: Answer) -> str:
    subject, claim = _claim(answer, answer.words.sides, "")
    return f"Is {subject} {claim.strip()}?"


def _claim(answer: Answer, sides: Mapping[str, str], verb: str) -> tuple[str, str]:
    """The subject and the rest of a sentence which says that a contrast is shown."""
    if not answer.contrast.same:
        return _ordered(answer, sides, f"{verb} {{0}}")
    words, (first, *others) = answer.words, _measured_first(answer, sides)
    if words.apart:
        return first, f"{verb} within {_margin(answer)} of {listed(others)}"
    return words.topic, f"{verb} the same, within {_margin(answer)}, {listed([first, *others])}"


def _ordered(answer: Answer, sides: Mapping[str, str], reading: str) -> tuple[str, str]:
    """`reading` has `{0}` for the direction that is asked about, and `{1}` for the other."""
    words, (first, second) = answer.words, _measured_first(answer, sides)
    is_turned = [first, second] != list(sides.values())
    reading = reading.format(*(("lower", "higher") if is_turned else ("higher", "lower")))
    if words.apart:
        return first, f"{reading} than {second}"
    return words.topic, f"{reading} {first} than {second}"


def _measured_first(answer: Answer, sides: Mapping[str, str]) -> list[str]:
    order = sorted(sides, key=lambda side: answer.contrast.sides[side].constant is not None)
    return [sides[side] for side in order]


def _margin(answer: Answer) -> str:
    has_unit = answer.contrast.within.percent or answer.unit
    return answer.margin if has_unit else f"{answer.margin} {answer.number_unit}".rstrip()


def in_words(answer: Answer) -> str:
    """The verdict, and exactly what was compared, with its numbers."""
    result, words = answer.comparison, answer.words
    if answer.reason:
        subject, claim = _claim(answer, words.sides, "is")
        reading = f"Whether {subject} {claim} cannot be told, as {answer.reason}"
        return f"{answer.name}: no verdict. {reading}{_source(answer)}"
    median = "median " if result.ranked else ""
    sides = {
        side: f"{words.sides[side]} ({median}{_amount(value, answer.unit)}, n = {count})"
        if answer.contrast.sides[side].constant is None
        else words.sides[side]
        for side, value, count in zip(result.sides, result[2:4], result[:2], strict=True)
    }
    if result.verdict == "silent":
        first, second = _measured_first(answer, sides)
        subject, claim = words.topic, f"shows too little to compare, {first} and {second}"
        if words.apart:
            subject, claim = first, f"shows too little to compare with {second}"
    elif answer.contrast.same:
        subject, claim = _claim(answer, sides, _AS_SAME[result.verdict])
        claim += ", the least alike of its sides" if len(words.sides) > 2 else ""
    else:
        subject, claim = _ordered(answer, sides, _READINGS[result.verdict])
    reading = f"{subject[0].upper()}{subject[1:]} {claim}."
    if result.verdict == "absent" and result.p < 0.05 and not answer.contrast.same:
        reading += f" They differ by less than the {_margin(answer)} that counts."
    return f"{answer.name}: {result.verdict}. {reading} {_statistics(answer)}{_source(answer)}"


def verdict_words(answer: Answer) -> str:
    """A short answer for a narrow column: the two means, and their difference with its interval."""
    result, labels = answer.comparison, answer.words.labels
    if answer.reason:
        return f"There is no verdict, as {answer.reason}"
    means = []
    for side, value in zip(result.sides, result[2:4], strict=True):
        is_constant = answer.contrast.sides[side].constant is not None
        named = not is_constant and labels[side] != "all"
        means.append(f"{cell(value)} ({labels[side]})" if named else cell(value))
    centres = "Medians" if result.ranked else "Means"
    unit = f", in {answer.number_unit}" if answer.number_unit else ""
    size = cell(result.difference, never="") or "unknown"
    return (
        f"{centres}{unit.replace(', in per', ' per')}: {' against '.join(means)}. "
        f"Difference {size} ({_interval(answer)})."
    )


def _amount(value: float, unit: str) -> str:
    return f"{cell(value)} {unit}" if unit and math.isfinite(value) else cell(value)


def _interval(answer: Answer) -> str:
    result = answer.comparison
    return f"95% interval {cell(result.low, never='?')} to {cell(result.high, never='?')}"


def _statistics(answer: Answer) -> str:
    result = answer.comparison
    parts = [_interval(answer)]
    if not math.isnan(result.effect_size):
        name = (
            "rank-biserial r" if result.ranked else "Cohen's dz" if result.paired else "Cohen's d"
        )
        parts.append(f"{name} = {cell(result.effect_size)}")
    if not math.isnan(result.p):
        parts.append(f"p {'= ' if result.p >= 0.001 else ''}{p_value(result.p)}")
    is_known = math.isfinite(result.difference)
    size = _amount(result.difference, answer.number_unit) if is_known else "unknown"
    is_one_sample = any(answer.contrast.sides[side].constant is not None for side in result.sides)
    paired = "paired " if result.paired and not is_one_sample else ""
    return f"The {paired}difference is {size} ({'; '.join(parts)})."


def _source(answer: Answer) -> str:
    return f" Source: {answer.contrast.source.rstrip('.')}." if answer.contrast.source else ""


def pictures(store: Store) -> Iterator[Picture]:
    from intertrial.analysis.figures.contrasts import contrast

    by_name: defaultdict[str, list[tuple[dict[str, Any], Answer]]] = defaultdict(list)
    for point, answer in answered(store.questions, store["sides"], store.swept):
        by_name[answer.name].append((point, answer))
    for number, (name, answers) in enumerate(by_name.items(), 1):
        points, drawn = len(answers), [answer for _, answer in answers[:_MOST_POINTS]]
        asked = " ".join(by_point(answers[:_MOST_POINTS]))
        centres = " or ".join(sorted({"median" if a.comparison.ranked else "mean" for a in drawn}))
        caption = f"{asked} Each point is a subject, and each bar a side's {centres}."
        if points > _MOST_POINTS:
            caption += f" The first {_MOST_POINTS} of {points} points are drawn."
        draw = partial(contrast, store, name=name)
        yield Picture(f"contrast-{number}", caption, draw, "answer", wide=points > 4)
