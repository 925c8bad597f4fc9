"""What needs no simulation comes without the slow libraries, and a compile is announced."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numba

from intertrial import ListeningAgent
from intertrial.agents import registry
from intertrial.agents.compiled import announcing_compiles, compiled
from intertrial.cli import parser
from intertrial.commands.show import show

SLOW = ("pandas", "scipy", "numba", "matplotlib")
# One process serves every case, and stops at the first that imports any of those.
IN_TURN = f"""
import contextlib, io, json, sys
from intertrial.cli import main

for arguments in json.load(sys.stdin):
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        try:
            status = main(arguments)
        except SystemExit as leaving:
            status = leaving.code
    if slow := [name for name in {SLOW} if name in sys.modules]:
        sys.exit(f"{{arguments}} imported {{slow}}")
    print(json.dumps([status, said.getvalue()]))
"""
TAKING_PROTOCOLS = (
    ["run"],
    ["sweep", "--over", "agent.gain=1,2"],
    ["compare"],
    ["power"],
    ["check"],
)


def protocol_with(agent, name="blocking"):
    lines = show(name).splitlines()
    start = next((i for i, line in enumerate(lines) if line.startswith("agent:")), len(lines))
    end = next((i for i in range(start + 1, len(lines)) if lines[i][:1] != " "), len(lines))
    return "\n".join([*lines[:start], f"agent: {agent}", *lines[end:]])


def cases():
    """Each command line, its exit status, and words of its answer."""
    yield ["--help"], 0, "usage"
    yield ["list"], 0, "limited_memory"
    for command in parser()._subparsers._group_actions[0].choices:
        yield [command, "--help"], 0, "usage"
    faults = {
        "yaml": ("phases: [", "yaml.yaml"),
        "key": (protocol_with("td") + "\nphasse: 1", "phasse"),
        "theory": (protocol_with("tdd"), "unknown model"),
        "parameter": (protocol_with("{model: td, alhpa: 0.1}"), "alhpa"),
        "value": (protocol_with("{model: td, alpha: -1}"), "alpha"),
    }
    for fault, (text, words) in faults.items():
        Path(f"{fault}.yaml").write_text(text)
        for command in TAKING_PROTOCOLS:
            if command != ["compare"] or fault in ("yaml", "key"):  # It has its own theories.
                yield [*command, f"{fault}.yaml"], 2, words
    for command in TAKING_PROTOCOLS:
        yield [*command, "blocking", "--agent", "tdd"], 2, "unknown model"
        yield [*command, "blocking", "--agent", "td", "--set", "agent.alhpa=1"], 2, "alhpa"
        yield [*command, "blocking", "--agent", "td", "--set", "agent.alpha=-1"], 2, "alpha"
    for command in (["fit", "results"], ["replay", "results"], ["reproduce", "dopamine"]):
        yield [*command, "--agent", "tdd"], 2, "unknown model"
        yield [*command, "--agent", "{model: td, alhpa: 1}"], 2, "alhpa"
    for name in registry.BUILT_IN:
        listens = issubclass(registry.registered(name), ListeningAgent)
        text = protocol_with(
            f"{{model: {name}, alhpa: 1}}", "interference" if listens else "blocking"
        )
        Path(f"{name}.yaml").write_text(text)
        yield ["run", f"{name}.yaml"], 2, "alhpa"
        yield ["show", name], 0, "meaning"


def test_help_lists_and_mistakes_come_without_the_slow_libraries():
    lines, statuses, words = zip(*cases(), strict=True)
    done = subprocess.run(
        [sys.executable, "-c", IN_TURN], input=json.dumps(lines), capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    answers = map(json.loads, done.stdout.splitlines())
    for line, status, word, (given, said) in zip(lines, statuses, words, answers, strict=True):
        assert (given, word in said) == (status, True), (line, said)


def test_a_compile_is_announced_once_and_a_cached_one_never(capfd, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", os.getcwd())

    def call(function):
        """As a new process would, with nothing in memory."""
        function.__module__ = "intertrial.agents.theories.td"
        assert compiled()(function)(2) == 4

    def square(x):
        return x * x

    with announcing_compiles():
        call(lambda x: x + x)
        call(square)
        assert len(os.listdir(folder := os.environ["INTERTRIAL_COMPILE_NOTICES"])) == 1
    said = "intertrial: compiling the loops of `td`. Later runs will not need to.\n"
    assert (capfd.readouterr().err, os.path.exists(folder)) == (said, False)
    with announcing_compiles():
        call(square)
    assert capfd.readouterr().err == ""
