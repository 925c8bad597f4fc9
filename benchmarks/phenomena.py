"""Writes the scores and verdicts of docs/phenomena.md, from `compare` on the library."""

import argparse
import math
import textwrap
from pathlib import Path
from typing import NamedTuple

import intertrial
from intertrial import plots
from intertrial.agents.registry import BUILT_IN
from intertrial.agents.traits import traits
from intertrial.commands.compare import library
from intertrial.models import given_models

PAGE = Path(__file__).parents[1] / "docs" / "phenomena.md"
START = "<!-- benchmarks/phenomena.py writes from here. -->\n"
END = "<!-- benchmarks/phenomena.py writes to here. -->\n"
MARKS = {"shown": "+", "reversed": "-", "absent": "0", "silent": ".", "not_applicable": ""}
PREDICTIONS = "predictions"
MOST_IN_WORDS = 5  # With more theories, each verdict is a mark.
SEED = 1


class Part(NamedTuple):
    title: str
    protocols: list[str]
    theories: list[str]
    subjects: int
    draws: int = 0


def parts(draws, only=(), agents=()):
    """Each theory meets only the designs that it is made for. Controls come with any score."""
    loaded = [p for p in library() if p.paradigm == "conditioning" and p.name in (only or [p.name])]
    # `reproduce dopamine` answers that topic, with each theory's authors' values too.
    asking = [p for p in loaded if p.designs[0].contrasts and p.about("topic") != "dopamine"]
    earned = [p.name for p in asking if any("consequences" in d.needs for d in p.designs)]
    operant = [p.name for p in asking if p.name in earned or p.about("topic") == "operant"]
    able = {name: traits(model) for name, model in given_models(agents or BUILT_IN).items()}
    learners = [
        name
        for name, it in able.items()
        if it.paradigm == "conditioning" and not it.is_control and name != "no_learning"
    ]
    acting = [name for name in learners if "actions" in able[name].understands]
    pavlovian = [name for name in learners if name not in acting]
    studies = [p.name for p in loaded if p.observed]
    passive = [p.name for p in asking if p.name not in earned]
    planned = {
        "studies": Part("Scores on published means", studies, pavlovian, 2, draws),
        "pavlovian": Part("Verdicts of Pavlovian theories", passive, pavlovian, 6),
        "operant": Part("Verdicts of theories that act", operant, acting, 8),
    }
    return {name: part for name, part in planned.items() if part.protocols and part.theories}


def compared(part, folder, jobs):
    if (folder / "run.json").is_file():
        return intertrial.open_results(folder)
    options = {"subjects": part.subjects, "draws": part.draws, "seed": SEED, "jobs": jobs}
    return intertrial.compare(
        part.protocols, part.theories, out=folder, resume=True, progress=True, **options
    )


def score_rows(scores):
    """The table of scores, with the best theory first, and the names that its heads stand for."""
    studies = scores.protocol.unique()
    columns = ["explained", "control", "ceiling", "tuned"]
    scores = scores.reindex(
        columns=["agent", "protocol", *columns]
    )  # With no draws, none is tuned.
    explained, control, ceiling, tuned = (
        scores.pivot(index="agent", columns="protocol", values=column)[studies]
        for column in columns
    )
    heads = {study: study.partition("_")[0] for study in studies}
    rows = [["theory", "mean", "tuned", *heads.values()]]
    for label, best in (("(ceiling)", ceiling.max()), ("(best control)", control.max())):
        rows.append([label, share(best.mean(skipna=False)), "", *map(share, best)])
    means = explained.mean(axis="columns", skipna=False).sort_values(ascending=False, kind="stable")
    for theory, mean in means.items():
        passes = explained.loc[theory] > control.loc[theory] + 1e-9
        cells = explained.loc[theory].map(share) + passes.map({True: r"\*", False: ""})
        rows.append([theory, share(mean), share(tuned.loc[theory].mean(skipna=False)), *cells])
    return rows, heads


def share(value):
    return "" if math.isnan(value) else f"{value:.2f}"


def verdict_rows(contrasts):
    """The grid, in which each topic starts with the heads, and the names that those stand for."""
    theories = contrasts.agent.unique()
    in_words = len(theories) <= MOST_IN_WORDS
    heads = {theory: theory if in_words else initials(theory) for theory in theories}
    topics = {p.name: PREDICTIONS if p.is_prediction else p.about("topic") for p in library()}
    by_topic = contrasts.groupby(contrasts.protocol.map(topics), sort=False)
    rows = []
    for topic, asked in sorted(by_topic, key=lambda pair: pair[0] == PREDICTIONS):
        rows.append([f"**{head}**" for head in (topic, *heads.values())])
        for protocol, answers in asked.groupby("protocol", sort=False):
            for contrast, cells in answers.groupby("contrast", sort=False):
                label = f"{protocol}: {contrast}" if answers.contrast.nunique() > 1 else protocol
                verdicts = cells.set_index("agent").verdict[theories]
                rows.append([label, *(verdicts if in_words else verdicts.replace(MARKS))])
    return rows, heads


def initials(theory):
    return "".join(word[0] for word in theory.split("_")).upper() if "_" in theory else theory


def written(part, results):
    has_scores = "scores" in results.tables
    rows, heads = score_rows(results.scores) if has_scores else verdict_rows(results.contrasts)
    rows.insert(1, ["---"] * len(rows[0]))
    lead = f"With `--subjects {part.subjects} --draws {part.draws} --seed {SEED}`."
    if key := [f"{head} `{name}`" for name, head in heads.items() if head != name]:
        lead += f" Columns: {', '.join(key)}."
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"## {part.title}\n\n{textwrap.fill(lead, 120, break_on_hyphens=False)}\n\n{table}\n\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="results to make or finish; finished ones stay")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--draws", type=int, default=5, help="for the scores after tuning")
    trial = "for a trial run, which writes its page into the folder"
    parser.add_argument("--only", nargs="+", default=[], metavar="PROTOCOL", help=trial)
    parser.add_argument("--agents", nargs="+", default=[], metavar="THEORY", help=trial)
    options = parser.parse_args()
    page = options.folder / PAGE.name if options.only or options.agents else PAGE
    (page.parent / "images").mkdir(parents=True, exist_ok=True)
    sections = []
    for name, part in parts(options.draws, options.only, options.agents).items():
        results = compared(part, options.folder / name, options.jobs)
        sections.append(written(part, results))
        if name == "pavlovian":
            figure = plots.verdicts(results).figure
            figure.savefig(
                page.parent / "images/theories.png", dpi=110, metadata={"Software": None}
            )
    text = PAGE.read_text("utf-8")
    before, after = text.partition(START)[0], text.partition(END)[2]
    page.write_text(f"{before}{START}\n{''.join(sections)}{END}{after}", "utf-8")


if __name__ == "__main__":
    main()
