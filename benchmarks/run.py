"""Prints every figure of speed, memory and scaling. Name sections to run only those."""

import argparse

import answers
import branching
import fits
import operant
import page
import release
import scale
import speed

SECTIONS = {
    "speed": speed.figures,
    "theories": speed.theories,
    "fits": fits.figures,
    "answers": answers.figures,
    "release": release.figures,
    "operant": operant.figures,
    "branching": branching.figures,
    "page": page.figures,
    "cohorts": scale.cohorts,
    "papers": scale.papers,
    "imports": scale.imports,
    "million": scale.million,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no section is named {unknown.pop()}")
    print("| figure | measured |\n| --- | --- |")
    for name in names:
        for row in SECTIONS[name]():
            print(f"| {' | '.join(row)} |", flush=True)
