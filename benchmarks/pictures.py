"""Draws the README's picture of theories beside pigeons, and the figures of the manual's fit."""

import re
import shutil
import tempfile
from pathlib import Path

import intertrial
from intertrial import plots

DOCS = Path(__file__).parents[1] / "docs"
IMAGES = DOCS / "images"
RIVALS = ["rescorla_wagner", "ret"]


def pigeons() -> None:
    theories = ["pearce", "latent_cause", "rescorla_wagner"]
    results = intertrial.compare("redhead_pearce_1995", theories, subjects=2, seed=1, jobs=1)
    figure = plots.observed(results).figure
    figure.savefig(IMAGES / "pigeons.png", dpi=160, metadata={"Software": None})


def fitted_rats(scratch: Path) -> None:
    """The report's first figures of cohorts are the lesioned rats', under each theory in turn."""
    folder = shutil.copytree(DOCS / "how-to/lab-records", scratch / "study")
    page = (DOCS / "how-to/lab-records.md").read_text("utf-8")
    (folder / "map.yaml").write_text(re.findall(r'(?s)"map.yaml"\n(.*?)```', page)[0], "utf-8")
    records = intertrial.import_records(sorted(folder.glob("day*.txt")), folder / "map.yaml")
    fitted, held = scratch / "fitted", {"agent.context_alpha": 0}
    intertrial.fit(records, RIVALS, free=["beta"], set=held, out=fitted, jobs=1)
    intertrial.report(fitted)
    for number, theory in enumerate(RIVALS, 1):
        shutil.copy(fitted / f"figures/cohorts-{number}.png", IMAGES / f"fit-{theory}.png")


if __name__ == "__main__":
    pigeons()
    with tempfile.TemporaryDirectory() as scratch:
        fitted_rats(Path(scratch))
