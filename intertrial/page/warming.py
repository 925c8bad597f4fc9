"""Each worker's first call."""

import tempfile
from pathlib import Path

from intertrial.page import checking, describing, rows, running
from intertrial.page.choices import Draft, Job
from intertrial.page.worker import Kit
from intertrial.protocols.sources import built_in
from intertrial.protocols.syntax.document import read_text


def warm_up(scratch: Path, kit: Kit) -> None:
    """Loads what every run needs, so that no change of the user's pays for that."""
    job = Job(Draft("blocking", read_text(built_in()["blocking"])), subjects=2)
    describing.outline(job.draft, kit)
    checking.refusals([job], kit)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        running.simulate(job, Path(folder), kit)
        rows.draw_row(rows.LEAD, [rows.Source(job, Path(folder))], False, kit)
