"""The command line. It finds each command in `intertrial.commands`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import intertrial
from intertrial import commands
from intertrial.agents.compiled import announcing_compiles
from intertrial.flags import Command, merge_repeated
from intertrial.protocols.errors import InputError
from intertrial.sim.errors import RunError

_BAD_INPUT, _FAILED, _INTERRUPTED = 2, 1, 130
_OBJECTS_BETWEEN_COLLECTIONS = 5_000  # With more, finished subjects would pile up in memory.
_LAST_WINS = ("out", "jobs", "format", "scheduler")  # They change no number.


class _Once(argparse.Action):
    """Stores a flag's value, and refuses a second that differs."""

    def __call__(self, parser: Any, parsed: Any, value: Any, flag: str | None = None) -> None:
        if flag and self.dest not in _LAST_WINS and getattr(parsed, self.dest, value) != value:
            remedy = "Keep one."
            if self.dest == "agent":
                remedy += " To run several, use `compare`, or `sweep --over agent=A,B`."
            raise InputError(flag, f"this is given twice. {remedy}")
        setattr(parsed, self.dest, value)


def parser() -> argparse.ArgumentParser:
    about = "Simulate learning experiments in real time."
    top = argparse.ArgumentParser("intertrial", description=about, allow_abbrev=False)
    top.add_argument("--version", action="store_true", help="print the version")
    subparsers = top.add_subparsers(metavar="COMMAND")
    names = [f"{commands.__name__}.{module.name}" for module in iter_modules(commands.__path__)]
    available: list[Command] = [import_module(name).COMMAND for name in names]
    for command in sorted(available, key=lambda command: command.position):
        subparser = subparsers.add_parser(
            command.name,
            help=command.about,
            description=command.about,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
        )
        subparser.set_defaults(call=command.call)
        for name, settings in command.arguments.items():
            subparser.add_argument(name, **{"action": _Once, **settings})
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Without `arguments` it is the process's own, and sets the process up."""
    if arguments is not None:
        return _exit_status(arguments)
    # Our matrices are small, and OpenBLAS's idle threads spin. numpy reads this as it is imported.
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a great many objects and little garbage, and none need be collected on leaving.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    with announcing_compiles():
        return _exit_status(sys.argv[1:])


def _exit_status(arguments: Sequence[str]) -> int:
    if hasattr(sys.stdout, "reconfigure"):  # A cue named 光 must not stop a finished run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = vars((top := parser()).parse_args(arguments))
        if options.pop("version"):
            print(intertrial.__version__)
        elif "call" in options:
            options.pop("call")(**merge_repeated(options))
        else:
            top.print_help(sys.stderr)
            return _BAD_INPUT
        sys.stdout.flush()
    except (InputError, RunError) as error:
        print("intertrial", *error.args, sep=": ", file=sys.stderr)
        return _BAD_INPUT if isinstance(error, InputError) else _FAILED
    except KeyboardInterrupt:
        print("intertrial: interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:
        # Python would try the same output again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as in `intertrial list | head`
            where = error.filename or "cannot write the output"
            print(f"intertrial: {where}: {error.strerror or error}.", file=sys.stderr)
            return _FAILED
    return 0
