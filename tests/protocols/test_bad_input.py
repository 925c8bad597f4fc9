from pathlib import Path

import pytest

import intertrial
from support import refusal, write

GOOD = """\
vars: {T: 8 s}
agent: {model: competitive, eta: 25}
phases:
  - name: training
    iti: 48 s
    trials:
      - {cues: [light], duration: $T, reward: 1}
    until: {rewards: 5}
"""
LISTENING = """\
agent: limited_memory
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
phases:
  - blocks: [{task: T1}]
"""


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "says"),
    [
        (GOOD, "iti:", "itti:", 5, "Did you mean `iti`?"),
        (GOOD, "48 s", "48", 5, "needs a unit"),
        (GOOD, "48 s", "-48 s", 5, "negative"),
        (GOOD, "48 s", ".nan s", 5, "not a number"),
        (GOOD, "48 s", "NaN", 5, "not a number"),
        (GOOD, "48 s", "1:30", 5, "1 min 30 s"),
        (GOOD, "reward: 1", "reward: 1.5", 7, "over 1"),
        (GOOD, "    iti: 48 s\n", "    iti: 48 s\n    iti: 9 s\n", 6, "duplicate key `iti`"),
        (GOOD, "$T", "$t", 7, "undefined var `$t`"),
        (GOOD, "T: 8 s", "TT: 8 s", 7, "Did you mean `TT`? That is from"),
        (GOOD.replace("48 s", "$T"), "T: 8 s", "TT: 8 s", 1, "nothing uses the var `TT`"),
        (GOOD, "model:", "modle:", 2, "Did you mean `model`?"),
        (GOOD, "T: 8 s", "T: $T", 1, "defined by itself"),
        (GOOD, "competitive", "competetive", 2, "Did you mean `competitive`?"),
        (GOOD, "competitive", "'os:system'", 2, "only a registered model"),
        (GOOD, "eta: 25", "etta: 25", 2, "Did you mean `eta`?"),
        (GOOD, "eta: 25", "eta: 1", 2, "must be over 1"),
        (GOOD, "reward: 1", "reward: 0", 8, "can never end"),
        (GOOD, "until: {rewards: 5}", "stop_at: acquisition", 8, "needs `until`"),
        (GOOD, "rewards: 5", "rewards: 1e9", 4, "the limit is 5,000,000"),
        (GOOD, "reward: 1", "reward: {at: 9 s}", 7, "after the trial's end"),
        (GOOD, "name: training", "context: none", 4, "needs a context"),
        (GOOD, "[light]", "[chamber]", 4, "a cue and a context"),
        (GOOD, "48 s", "!!python/object/apply:os.getcwd []", 5, "tags"),
        (GOOD, "    iti", "\titi", 5, "not valid YAML"),
        (GOOD, "vars:", "format: 2\nvars:", 1, "Upgrade"),
        (GOOD, "vars:", "subjects: 0\nvars:", 1, "whole number"),
        (GOOD, "vars:", "groups: {a: {yoked_to: b}}\nvars:", 1, "no group is named `b`"),
        (GOOD, "vars:", "measures: {trial_type: lite}\nvars:", 1, "Did you mean `light`?"),
        (GOOD, "{model: competitive, eta: 25}", "limited_memory", 2, "is a listening model"),
        (LISTENING, "limited_memory", "competitive", 1, "is a conditioning model"),
        (LISTENING, "task: T1", "task: T2", 5, "undefined task `T2`"),
        (LISTENING, "100 ms", "5 ms", 3, "10 to 1000 ms"),
        (LISTENING, "100 ms", "2 s", 3, "10 to 1000 ms"),
        (LISTENING, "1 kHz", "13 kHz", 3, "100 to 12000 Hz"),
        (LISTENING, "phases:", "staircase: {max: 950 ms}\nphases:", 4, "hears only up to"),
    ],
)
def test_bad_input_gets_one_message_with_its_line_and_writes_nothing(
    cli, text, old, new, line, says
):
    assert old in text
    write("p.yaml", text.replace(old, new))
    status, output, errors = cli("run", "p.yaml", "--out", "out")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert f"p.yaml, line {line}" in errors
    assert says in errors
    assert not Path("out").exists()


def doubling(first, make):
    return "\n".join([first, *(make(i) for i in range(1, 40))])


@pytest.mark.parametrize(
    "text",
    [
        doubling("a0: &a0 [x, x]", lambda i: f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]"),
        doubling(
            "phases: [{trials: $a39}]\nvars:\n  a0: [x, x]",
            lambda i: f"  a{i}: [$a{i - 1}, $a{i - 1}]",
        ),
        "phases: " + "[" * 500 + "]" * 500,
        GOOD.replace("48 s", "(" * 100 + "1 s" + ")" * 100),
        GOOD.replace("name: training", "background: {every: 1 us}"),
        GOOD.replace("name: training", "days: 1e6"),
        GOOD + "#" * 1_000_000,
    ],
    ids=["aliases", "vars", "nesting", "brackets", "events", "days", "bytes"],
)
def test_a_runaway_is_refused_at_a_stated_limit(text):
    assert "limit" in refusal(intertrial.load, write("p.yaml", text))


@pytest.mark.parametrize("name", ["on", "no", "1", "光", "010", "no_learning"])
def test_any_cue_name_stays_as_written(name):
    results = intertrial.run(write("p.yaml", GOOD.replace("light", name)), out="out")
    assert set(intertrial.open_results(results.path).trials.trial_type) == {name}


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n"),
        "\ufeff" + GOOD,
        "---\n" + GOOD + "...\n",
        GOOD.rstrip(),
        GOOD.replace(": ", ":\u00a0"),
        GOOD.replace("competitive", "Competitive"),
    ],
    ids=["crlf", "byte-order mark", "document marks", "no last newline", "web page", "case"],
)
def test_how_a_file_was_saved_changes_nothing(saved):
    Path("saved.yaml").write_bytes(saved.encode())
    expected = intertrial.run(write("clean.yaml", GOOD), seed=1).trials
    assert intertrial.run("saved.yaml", seed=1).trials.equals(expected)


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16-le", "utf-16-be"])
def test_text_as_windows_saves_it_is_read(encoding):
    text = GOOD.replace("light", "cœur")
    Path("p.yaml").write_bytes(("\ufeff" * ("16" in encoding) + text).encode(encoding))
    expected = intertrial.run(write("clean.yaml", text), seed=1).trials
    assert intertrial.run("p.yaml", seed=1).trials.equals(expected)


def test_a_file_that_is_not_text_is_refused_with_the_remedy():
    Path("p.yaml").write_bytes(bytes(range(256)))
    assert "not plain text. Save it as UTF-8" in refusal(intertrial.load, "p.yaml")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"set": {"ratoi": 3}}, "Did you mean `ratio`?"),
        ({"set": {"T": 3}}, "needs a unit"),
        ({"set": {"agent.alpha": 0.1}}, "no parameter `alpha`"),
        ({"subjects": -1}, "negative"),
        ({"seed": -1}, "whole number"),
        ({"jobs": 0}, "give 1 to"),
        ({"log": "event"}, "Did you mean `events`?"),
        ({"agent": "missing_module:Class"}, "cannot be loaded"),
        ({"agent": "pathlib:Path"}, "is not a model"),
        ({"resume": True}, "with `out`"),
    ],
)
def test_a_bad_setting_is_named(options, says):
    assert says in refusal(intertrial.run, "autoshaping", **options)
