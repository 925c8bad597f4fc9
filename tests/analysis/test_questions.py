"""Questions are plain sentences that follow the vars, and answers say what was compared."""

import re
import shutil
from functools import cache
from pathlib import Path

import pytest

import intertrial
from intertrial.analysis.contrasts.answers import answered, questions_of
from intertrial.analysis.report.answers import in_words, verdict_words
from intertrial.analysis.report.questions import every_question
from intertrial.analysis.tabulate.simulated import tables_for
from intertrial.protocols.overrides import overridden, setting
from intertrial.protocols.syntax.document import Text
from intertrial.results import store_of
from support import document, refusal, write

SLOT = re.compile(r"\$\([^)]*\)|\$\w+")
DESIGN = """\
agent: rescorla_wagner
seed: 1
subjects: 2
vars: {T: 10 s, p: 1/4, gap: {uniform: [20 s, 40 s]}, cues: [A, B], pitch: 1/2 kHz}
counterbalance: [{P: tone}, {P: light}]
groups: {a: {vars: {size: 1}}, b: {vars: {size: 2}}, c: {vars: {size: 3}}}
phases:
  - name: test
    iti: $gap
    trials:
      - {cues: [$P], duration: $T, reward: {p: $p, size: $size}, count: 8}
      - {name: other, cues: $cues, duration: $T}
"""
LATE = "between: [$T / 2, $T], more: {group: b}, less: {group: a}"
MEANS = "by: {trials: 1}, trial_type: $P, series: [{mean: [1, 2, 3, 4, 5, 6, 7, 8]}]"
ASKING = f"""{DESIGN}
contrasts: {{late: {{question: "Is it late in $T?", {LATE}}}}}
anova: {{sizes: {{question: "Does size matter in $T?", by: group, between: [0 s, $T]}}}}
observed: {{question: "Is $T matched?", {MEANS}}}
"""


def asked(text):
    return every_question(intertrial.load(document(text))._resolved)


def printed(results):
    return " ".join(str(results).split())


@cache
def library():
    return {name: intertrial.load(name)._resolved for name in intertrial.list_protocols()}


def compared(protocol, name):
    questions = questions_of(protocol, tables_for(protocol.designs, frozenset()))
    return next(in_words(answer) for answer in questions.answers([]) if answer.name == name)


def askings(protocol):
    design = protocol.designs[0]
    return [*design.asked, *filter(None, [design.observed])]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("In $T, or $($T * (1 + 1/2))?", "In 10 s, or 15 s?"),
        ("$p, or $($p * 100%), at $pitch?", "0.25, or 25%, at 500 Hz?"),
        ("$cues, $gap apart?", "A and B, 20 s to 40 s apart?"),
        ("The $P?", "The tone or light?"),
        ("Size $size?", "Size 2 or 1?"),  # The group `c` is on neither side.
        ("$($size for more) over $(2 * $size for less)?", "2 over 2?"),
        ("Is $5 {or} $ 6 worth US$$T?", "Is $5 {or} $ 6 worth US$T?"),
    ],
)
def test_a_question_has_the_values_of_its_vars(written, read):
    assert asked(f'{DESIGN}contrasts: {{c: {{question: "{written}", {LATE}}}}}') == [read]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("In $Tee?", "undefined var `$Tee`"),
        ("In $($T + 1)?", "units differ"),
        ("In $($T?", "never closed"),
        ("In $($T for mor)?", "no side `mor`"),
        ("In $()?", "a number is missing"),
        ("x" * 1001, "limit of 1,000 characters"),
    ],
)
def test_a_faulty_question_is_refused_at_its_line(written, cause):
    text = f'{DESIGN}contrasts:\n  c: {{{LATE},\n    question: "{written}"}}'
    message = refusal(intertrial.load, write("p.yaml", text))
    assert "p.yaml, line 15" in message and cause in message


def test_a_var_that_only_a_question_names_cannot_be_set():
    text = f"{DESIGN}contrasts: {{c: {{question: At $pitch, {LATE}}}}}"
    assert "nothing reads it" in refusal(intertrial.run, document(text), set={"pitch": "1 kHz"})


def test_subjects_cannot_have_different_questions():
    text = f"{DESIGN}contrasts: {{c: {{question: $P, {LATE}}}}}"
    assert "differs between subjects" in refusal(intertrial.load, document(text))


@pytest.mark.parametrize(
    ("contrast", "read"),
    [
        (LATE, "Is elevation from 5 s to 10 s into the trial higher for b than for a?"),
        (
            "{phase: test, more: {measure: responses}, less: {measure: pre_responses}}",
            "Is responding in the test phase higher during the trial than before the trial?",
        ),
        (
            "{more: {measure: latency_s}, less: {measure: duration_s}}",
            "Is the latency to respond higher than the duration?",
        ),
        ("{more: {group: a}, less: 0}", "Is elevation in the a group higher than 0?"),
        ("{more: 2, less: {last: 1}}", "Is elevation over the last trial lower than 2?"),
        (
            "{same: [{measure: value, cue: A}, 0], within: 0.1}",
            "Is the value of cue A within 0.1 of 0?",
        ),
        (
            "{measure: trials_to_acquisition, same: [{group: a}, {group: b}]}",
            "Is the number of trials to acquisition the same, within 10%, for a and for b?",
        ),
        (
            "{between: [0 s, $size * 1 s], more: {group: c}, less: {group: b}}",
            "Is elevation higher for c from 0 s to 3 s into the trial than for b from 0 s to 2 s "
            "into the trial?",
        ),
    ],
)
def test_a_contrast_with_no_question_is_asked_in_plain_words(contrast, read):
    contrast = contrast if contrast.startswith("{") else f"{{{contrast}}}"
    assert asked(f"{DESIGN}contrasts: {{c: {contrast}}}") == [read]


def test_an_anova_and_a_study_have_questions_though_none_is_written():
    assert asked(f"{DESIGN}anova: {{a: {{by: [group, trial_type]}}}}\nobserved: {{{MEANS}}}") == [
        "Does elevation depend on group or trial type?",
        "How well does a theory match the animals' means?",
    ]


def test_a_run_asks_what_was_set_and_so_do_its_stored_results():
    intertrial.run(document(ASKING), set={"T": "30 s"}, out="out", jobs=1)
    results = intertrial.open_results("out")
    said = printed(results)
    assert re.search(r"Is it late in 30 s\? late: \w+\. Elevation from 15 s to 30 s into", said)
    assert "Does size matter in 30 s? sizes: elevation from 0 s to 30 s into the trial" in said
    assert "Is 30 s matched?" in said
    assert asked(intertrial.show("out/run.json"))[0] == "Is it late in 30 s?"
    store, row = store_of(results), results.contrasts.iloc[0]
    ((_, answer),) = answered(store.questions, store["sides"], [])
    assert f"difference is {row.difference:.3g} responses per trial (" in in_words(answer)
    assert verdict_words(answer) == (
        f"Means, in responses per trial: {row.more:.3g} (b) against {row.less:.3g} (a). "
        f"Difference {row.difference:.3g} (95% interval {row.low:.3g} to {row.high:.3g})."
    )


@pytest.mark.parametrize("command", ["sweep", "compare", "power"])
def test_each_point_has_its_own_question(command):
    protocol = document(ASKING) | {"name": "p"}
    options = {"over": {"T": ["8 s", "30 s"]}, "jobs": 1, "seed": 1}
    if command == "sweep":
        options["over"] |= {"p": [0.5, 1]}  # No question depends on it.
    if command == "compare":
        options["over"]["T"] += ["12 s", "16 s"]  # Contrasts then run down the grid.
    options |= {
        "compare": {"agent": ["rescorla_wagner"]},
        "power": {"sizes": [2], "replications": 10},
    }.get(command, {})
    said = printed(getattr(intertrial, command)(protocol, **options))
    for time, half in (("8 s", "4 s"), ("30 s", "15 s")):
        meant = f"Is it late in {time}? Shown means that elevation from {half} to {time} into"
        assert len(re.findall(rf"T={time}\)?: {re.escape(meant)}", said)) == 1
        assert command == "compare" or f"Does size matter in {time}?" in said
        assert command == "power" or f"T={time}: Is {time} matched?" in said
    assert "10 s " not in said.replace("?", " ")


def test_a_question_stays_text_in_a_page():
    text = f'{DESIGN}contrasts: {{c: {{question: "<b>{{{{ 7 * 7 }}}} [red]?", {LATE}}}}}'
    results = intertrial.run(document(text), jobs=1)
    assert "<b>{{ 7 * 7 }} [red]?" in str(results)
    page = results._repr_html_()
    assert "&lt;b&gt;{{ 7 * 7 }} [red]?" in page and "<b>{{" not in page


def test_results_stored_before_there_were_questions_still_print():
    archive = Path(__file__).parents[1] / "face" / "format_1"
    shutil.unpack_archive(next(archive.glob("*/contrasts.tar.xz")), "old", filter="data")
    assert re.search(r"Answer Is [^?$`]+\? \w+: \w+\. ", printed(intertrial.open_results("old")))


def test_every_library_question_is_written_and_takes_its_numbers_from_vars():
    for name, protocol in library().items():
        assert askings(protocol), name
        for asking in askings(protocol):
            assert re.fullmatch(r"[A-Z][^\d_`]+\?", SLOT.sub("", asking.question)), name


def test_every_library_question_follows_the_vars_that_it_or_its_sides_use():
    followed = set()
    for name, protocol in library().items():
        for key, written in protocol.document.get("contrasts", {}).items():
            used = set(re.findall(r"\$(\w+)", str(written))) & set(
                protocol.document.get("vars", ())
            )
            for var in (v for v in used if isinstance(protocol.document["vars"][v], Text)):
                number, _, unit = protocol.document["vars"][var].partition(" ")
                value = f"{float(number) * 0.95:g} {unit}".strip()
                changed = overridden(protocol, settings={var: setting(value, var)})
                if var in re.findall(r"\$(\w+)", written["question"]):
                    before, after = (p.sentences.contrasts[key] for p in (protocol, changed))
                    assert after != before, (name, var)
                    followed.add(name)
                if f"${var}" in str({**written, "question": ""}):
                    assert compared(changed, key) != compared(protocol, key), (name, var)
    assert len(followed) > 10


@pytest.mark.parametrize(
    ("name", "var", "value", "read"),
    [
        ("peak_procedure", "T", "30 s", "from 21 s to 30 s than from 81 s to 90 s?"),
        (
            "fixed_interval_scallop",
            "T",
            "1 min",
            "of 60 s, is there more pressing in its last 20 s",
        ),
        ("hopper_rate", "spacing", "10 s", "came every 10 s or every 40 s?"),
        ("probabilistic_reversal", "high", "90%", "90% and 20% than when they are 50% and 50%?"),
        ("low_rate", "interval", "{uniform: [1 s, 9 s]}", "a variable interval of 1 s to 9 s?"),
    ],
)
def test_a_library_question_has_the_value_that_was_set(name, var, value, read):
    changed = overridden(library()[name], settings={var: setting(value, var)})
    assert read in " ".join(every_question(changed))
