"""A parameter's line of meaning reaches subclasses, the command line and the schema."""

import json

import pytest

import intertrial
from intertrial.agents import registry
from intertrial.agents.learner import parameters_of
from support import ROOT, write

OWN = '''
import intertrial

class Leaky(intertrial.Agent):
    """Forgets steadily."""

    memory = intertrial.parameter(600.0, above=0, duration=True, about="how long a reward counts")
    bins = intertrial.parameter(3, low=1, high=9, whole=True)
    bias = intertrial.parameter(None, per_cue=True, about="added to\\n  the rate")
    rule = intertrial.parameter("sum", choices=("sum", "max"), about="how cues combine")
'''


def rows(output):
    cells = ([cell.strip() for cell in line.split("|")] for line in output.splitlines())
    return {name: rest for name, *rest in cells if rest}


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_every_built_in_parameter_has_a_short_plain_line_of_its_own(name):
    lines = {key: p.about for key, p in parameters_of(registry.registered(name)).items()}
    assert [key for key, line in lines.items() if not 0 < len(line) <= 70] == []
    assert [key for key, line in lines.items() if set(line) & set("`|\n")] == []
    assert len(set(lines.values())) == len(lines)


def test_a_new_default_keeps_the_line_and_a_new_line_replaces_it():
    class Base(intertrial.Agent):
        pace = intertrial.parameter(1.0, about="how fast")
        size = intertrial.parameter(1.0, about="how large")

    class Child(Base):
        pace = intertrial.parameter(2.0)
        size = intertrial.parameter(2.0, about="how wide")

    class Grandchild(Child):
        pace = size = intertrial.parameter(3.0)

    assert (Base.pace.default, Base.size.about) == (1, "how large")
    assert (Child.pace.default, Child.pace.about) == (2, "how fast")
    assert (Grandchild.pace.about, Grandchild.size.about) == ("how fast", "how wide")
    assert Grandchild().pace == 3


def test_show_gives_the_default_range_and_meaning_of_a_users_own_parameters(cli, monkeypatch):
    write("leaky_theory.py", OWN)
    monkeypatch.syspath_prepend(".")
    status, output, _ = cli("show", "leaky_theory:Leaky")
    assert (status, output.splitlines()[0]) == (0, "leaky_theory:Leaky: Forgets steadily.")
    assert list(rows(output).items())[:5] == [
        ("parameter", ["default", "range", "meaning"]),
        ("memory", ["600 s", "over 0 s", "how long a reward counts"]),
        ("bins", ["3", "1 to 9, whole", ""]),
        ("bias", ["null", "any number, or null", "added to the rate"]),
        ("rule", ["sum", "sum or max", "how cues combine"]),
    ]
    assert rows(output)["by_outcome"][:2] == ["false", "true or false"]
    assert "`agent.bias.CUE`" in output
    assert intertrial.show(__import__("leaky_theory").Leaky) == output


def test_show_takes_a_file_before_a_theory_and_no_built_in_protocol_hides_one(cli):
    assert rows(cli("show", "TD")[1])["gamma"][:2] == ["0.97", "at least 0 and under 1"]
    write("td", "name: mine\n")
    assert cli("show", "td")[1] == "name: mine\n"
    assert set(registry.BUILT_IN).isdisjoint(intertrial.list_protocols())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rescorla_wagnr", "Did you mean `rescorla_wagner`?"),
        ("blockng.yaml", "Did you mean `blocking`?"),
        ("zzz", "`intertrial list` names them."),
        ("absent_module:Theory", "the model cannot be loaded"),
        ("json:loads", "is not a model"),
    ],
)
def test_show_refuses_a_name_of_nothing(cli, name, words):
    status, _, errors = cli("show", name)
    assert (status, errors.startswith(f"intertrial: {name}: "), words in errors) == (2, True, True)


def test_the_schema_describes_each_parameter_by_its_line(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "schema")
    import generate

    schema = json.loads(generate.schemas()["protocol.json"])
    theories = next(s for s in schema["definitions"]["agent"]["anyOf"] if "allOf" in s)["allOf"]
    described = {theory["then"]["title"]: theory["then"]["properties"] for theory in theories}
    for name in registry.BUILT_IN:
        for key, declared in parameters_of(registry.registered(name)).items():
            assert declared.about.lower() in described[name][key]["description"].lower()
