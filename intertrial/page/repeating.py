"""The command that repeats a job."""

import os
from typing import NamedTuple

from intertrial.analysis.report.command import command_line
from intertrial.page.choices import Job
from intertrial.page.shelf import Shelf
from intertrial.protocols.errors import readable


class Repeat(NamedTuple):
    command: str
    note: str  # what must be done first, if anything


def repeat(job: Job, shelf: Shelf) -> Repeat:
    source, file = shelf.source_of(job.draft.name, job.draft.text), job.file(".yaml")
    flags = [
        ("--agent", job.theory),
        *(("--set", f"{name}={value}") for name, value in job.settings),
        ("--subjects", "" if job.subjects is None else str(job.subjects)),
        ("--seed", str(job.seed)),
    ]
    words = [word for flag in flags if flag[1] for word in flag]
    command = command_line(["intertrial", "run", source or file, *words])
    note = f"First download the protocol as `{file}`, and give the command in its folder."
    if ":" in job.theory:  # Its module was found from this folder, and perhaps from no other.
        folder = readable(os.getcwd())
        command = f"{command_line(['cd', folder])} && {command}"
        note = f"First download the protocol as `{file}`, into `{folder}`."
    if job.theory.startswith("__main__:") or "<locals>" in job.theory:
        return Repeat(command, "A command can name this theory only once it is in a module.")
    return Repeat(command, "" if source else note)
