"""Power, and how well a design tells theories apart, from experiments that share no subject."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

from intertrial.analysis.anova.effects import analyses
from intertrial.analysis.anova.mixed import SIGNIFICANCE
from intertrial.analysis.contrasts.answers import Questions, side_rows
from intertrial.analysis.tables.columns import POINT, Columns, Table, joined, of_kind

if TYPE_CHECKING:
    import pandas as pd

POWER_COLUMNS: Columns = {
    **of_kind("text", "contrast", "agent"),
    "subjects": "int",
    **of_kind("float", "power", "low", "high"),
    "reason": "text",
}
DESIGN_COLUMNS: Columns = {"subjects": "int", **of_kind("float", "separation", "low", "high")}
# These tables again, with every theory at one level of responding.
MATCHED = {"matched_sides": "sides", "matched_cells": "cells"}
_MOST_REUSE = 4  # A small size could be dealt many more times than asked, but each takes a test.

ReadTable = Callable[[str], "pd.DataFrame"]
Pattern = tuple[str, ...]  # one experiment's verdicts


class Verdicts(NamedTuple):
    """One contrast's verdict in each experiment. `reason` says why, if none has one."""

    each: list[str]
    reason: str


ByTheory = dict[str, dict[str, Verdicts]]  # of one design, by theory and then contrast


@dataclass
class Experiments:
    """Deals a pool of simulated subjects into experiments of each size, and judges each."""

    questions: Questions
    swept: Columns
    sizes: Sequence[int]
    replications: int
    tables: Sequence[str]  # `sides`, `cells` or both

    @property
    def matched(self) -> str:
        """Theories are told apart by contrasts, and only if there are none, by an ANOVA."""
        return f"matched_{self.tables[0]}"

    @property
    def power_columns(self) -> Columns:
        return of_kind("text", "contrast", "agent") | self.swept | POWER_COLUMNS

    def power(self, read: ReadTable) -> Table:
        by_question: defaultdict[str, defaultdict[str, list[dict[str, Any]]]]
        by_question = defaultdict(lambda: defaultdict(list))
        for where, by_theory in (d for name in self.tables for d in self._by_design(read(name))):
            for agent, by_contrast in by_theory.items():
                for contrast, (verdicts, reason) in by_contrast.items():
                    row = where | {"contrast": contrast, "agent": agent, "reason": reason}
                    row |= _share("power", verdicts.count("shown"), 0 if reason else len(verdicts))
                    by_question[contrast][agent].append(row)
        lists = (rows for by_agent in by_question.values() for rows in by_agent.values())
        return joined(self.power_columns, [(row, 1) for rows in lists for row in rows])

    def designs(self, read: ReadTable) -> Table:
        """Each design's separation, by the contrasts that every theory can answer."""
        rows = []
        for where, by_theory in self._by_design(read(self.matched)):
            theories = list(by_theory.values())
            names = [name for name in theories[0] if not any(t[name].reason for t in theories)]
            patterns = [list(zip(*(t[n].each for n in names), strict=True)) for t in theories]
            count = len(patterns[0])  # Theories share seeds, so they add no independent trials.
            hits = separation(patterns) * count if count else 0
            rows.append((where | _share("separation", hits, count), 1))
        return joined(self.swept | DESIGN_COLUMNS, rows)

    def _by_design(self, pool: "pd.DataFrame") -> list[tuple[dict[str, Any], ByTheory]]:
        dealt: dict[tuple[Any, ...], ByTheory] = {}
        for (agent, *point), sides in at_points(pool).groupby(["agent", *self.swept], sort=False):
            for size in self.sizes:
                verdicts = self._verdicts(self.questions.at(point), sides, size)
                dealt.setdefault((*point, size), {})[agent] = verdicts
        keys = [*self.swept, "subjects"]
        return [(dict(zip(keys, key, strict=True)), each) for key, each in dealt.items()]

    def _verdicts(
        self, questions: Questions, pool: "pd.DataFrame", size: int
    ) -> dict[str, Verdicts]:
        pool, is_anova = (
            pool[pool.subject <= size * self._count(size)],
            "anova" in pool and "cells" in self.tables,
        )
        dealt = defaultdict(list)
        every = pool.to_dict("records") if is_anova else side_rows(pool)
        for subject, row in zip(pool.subject.tolist(), every, strict=True):
            dealt[(subject - 1) // size].append(row)
        verdicts, reasons = defaultdict(list), {}
        for rows in dealt.values():
            for name, verdict, reason in (_of_effects if is_anova else _of_contrasts)(
                questions, rows
            ):
                verdicts[name].append(verdict)
                reasons[name] = reason
        return {n: Verdicts(each, "" if any(each) else reasons[n]) for n, each in verdicts.items()}

    def _count(self, size: int) -> int:
        return min(self.replications * self.sizes[-1] // size, self.replications * _MOST_REUSE)


def _of_contrasts(questions: Questions, rows: Sequence[Any]) -> Iterator[tuple[str, str, str]]:
    """Each one's name and verdict in one experiment, and the reason if it has none."""
    return ((a.name, a.comparison.verdict, a.reason) for a in questions.answers(rows))


def _of_effects(questions: Questions, rows: Sequence[Any]) -> Iterator[tuple[str, str, str]]:
    for analysis in analyses(questions, rows):
        for name, effect in analysis.effects.items():
            verdict = "shown" if effect.p < SIGNIFICANCE else "absent"
            reason = analysis.reason_for(name)
            yield f"{analysis.name}: {name}", "" if reason else verdict, reason


def at_points(sides: "pd.DataFrame") -> "pd.DataFrame":
    """Puts the point's value in each swept column, also for a group that had its own."""
    return sides.assign(**{c.removeprefix(POINT): sides[c] for c in sides if c.startswith(POINT)})


def separation(by_theory: Sequence[Sequence[Pattern]]) -> float:
    """The share of experiments whose verdicts are commonest under the theory that made them.

    Each half of the experiments is judged by the other half, and a tie is a guess.
    """
    right = 0.0
    for half in (0, 1):
        seen = [Counter(patterns[1 - half :: 2]) for patterns in by_theory]
        for truth, patterns in zip(seen, by_theory, strict=True):
            for pattern in patterns[half::2]:
                counts = [other[pattern] for other in seen]
                right += (truth[pattern] == max(counts)) / counts.count(max(counts))
    return right / sum(map(len, by_theory))


def _share(name: str, hits: float, count: int) -> dict[str, float]:
    """A share with Wilson's 95% interval."""
    if not count:
        return dict.fromkeys((name, "low", "high"), math.nan)
    # Written out, since importing `scipy.stats` would take a fifth of a whole study's time.
    whole, squared = round(hits), NormalDist().inv_cdf(0.975) ** 2
    centre = (whole + squared / 2) / (count + squared)
    half = math.sqrt(squared * (whole * (count - whole) / count + squared / 4)) / (count + squared)
    low, high = centre - half if whole else 0.0, centre + half if whole < count else 1.0
    return {name: hits / count, "low": low, "high": high}
