"""A contrast's measure as it changes: over trials, sessions or tests."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from intertrial.analysis.contrasts.answers import Answer
from intertrial.analysis.figures import style
from intertrial.analysis.figures.lines import (
    cohort_looks,
    draw_bar,
    legend,
    line_looks,
    line_of,
    pools,
    shared_kind,
)
from intertrial.analysis.figures.picked import (
    Part,
    kinds_picked,
    means,
    measure_words,
    picked,
    readings,
    table_read,
)
from intertrial.analysis.figures.spans import Spans, in_blocks, in_order
from intertrial.analysis.store import Store
from intertrial.protocols.contrasts import Side
from intertrial.protocols.design import Design

_ROWS = {"trials": "Trials", "sessions": "Sessions", "signals": "Events", "blocks": "Blocks"}
_MOST_POINTS, _FEWEST_POINTS = 30, 8  # across the figure, and in a phase that has so many rows
_MOST_PHASES = 5
_PAST_THE_FIRST = 4  # Where only the `first` rows count, so many times as many are drawn.
_FEWEST_ROWS = 3  # for a test to be a curve


def is_about_change(store: Store, parts: list[Part]) -> bool:
    """Whether the sides pick by time, or test what has been changing until then."""
    sides = [(part.design, side) for part in parts for side in part.sides.values()]
    design, first = sides[0]
    if any(side.against == "interval" for _, side in sides):
        return False
    if table_read(store, design, first) in ("signals", "blocks"):
        return True
    if any(side.first or side.last or side.day or side.phase != first.phase for _, side in sides):
        return True
    if design is None or len(first.phase) != 1 or design.has_rounds:
        return False
    if not set(first.phase) & _probes(parts):
        if table_read(store, design, first) == "sessions" and _is_followed(store, first):
            return True
        frame, least = readings(store, parts[0], first), _FEWEST_ROWS * len(parts[0].subjects)
        return frame is not None and len(picked(frame, first)) >= least
    was_met = all(_rewards_before(design, side) for design, side in sides if design)
    is_discrimination = len({side.trial_type for side in parts[0].sides.values()}) > 1
    return was_met and (is_discrimination or _follows_extinction(parts))


def _is_followed(store: Store, side: Side) -> bool:
    """Whether any contrast reads the same measure in another phase."""
    asked = [each for c in store.questions.contrasts.values() for each in c.sides.values()]
    alike = [s for s in asked if (s.measure, s.response) == (side.measure, side.response)]
    return any(each.phase != side.phase for each in alike)


def _follows_extinction(parts: list[Part]) -> bool:
    pasts = (
        _rewards_before(p.design, side) for p in parts if p.design for side in p.sides.values()
    )
    return any(past and past[0] and not past[-1] for past in pasts)


def _probes(parts: list[Part]) -> set[str]:
    return {p.name for part in parts if part.design for p in part.design.phases if p.probe}


def _same_cues(design: Design, side: Side) -> set[tuple[str, str]]:
    """The phases and trial types that have the cues of those that a side picks."""
    wanted = {frozenset(kind.cues or kind.cue_names) for *_, kind in kinds_picked(design, side)}
    return {
        (phase.name, kind.name)
        for _, phase, kind in kinds_picked(design, Side.model_construct())
        if frozenset(kind.cues or kind.cue_names) in wanted
    }


def _rewards_before(design: Design, side: Side) -> list[bool]:
    """Whether the cues that a side tests were rewarded, in each earlier phase that had them."""
    same, tests = _same_cues(design, side), [index for index, *_ in kinds_picked(design, side)]
    return [
        any(kind.every_reward for kind in kinds)
        for index, phase in design.conditioning.items()
        if index < min(tests, default=0) and not phase.probe
        if (kinds := [kind for kind in phase.trials if (phase.name, kind.name) in same])
    ]


def _traced(store: Store, answer: Answer, parts: list[Part]) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each part and side: its label, and the rows of its line, with those it picks marked."""
    cohorts = [part.who for part in parts]
    for part in parts:
        for label, side in part.sides.items():
            if side.constant is not None or (frame := readings(store, part, side)) is None:
                continue
            chosen, names = picked(frame, side), side.trial_type or side.task
            is_kept = frame.kind.isin(names) | (not names)
            if part.design and table_read(store, part.design, side) == "trials":
                pairs = pd.MultiIndex.from_frame(frame[["phase", "kind"]])
                is_alike = pairs.isin(_same_cues(part.design, side))
                is_kept = is_kept.where(frame.phase.isin(chosen.phase.unique()), is_alike)
            frame = frame[is_kept]
            yield (
                label,
                frame.assign(
                    cohort=cohorts.index(part.who),
                    line=line_of(answer, parts, label).name,
                    position=frame.groupby(["subject", "stage"]).cumcount(),
                    is_picked=frame.index.isin(chosen.index) & (not part.is_extra),
                ),
            )


def learning(store: Store, answer: Answer, parts: list[Part], ax: Axes | None = None) -> Axes:
    """The measure through the phases that lead to the rows compared, whose means are bars.

    In other phases, a line follows the trials that have the same cues. A probe is one point.
    """
    first = next(iter(parts[0].sides.values()))
    table = table_read(store, parts[0].design, first)
    ax = style.axes(ax, "", "")
    style.name_y(ax, " on ".join(filter(None, [measure_words(answer), shared_kind(parts)])))
    traced = list(_traced(store, answer, parts))
    frame = pd.concat([rows.assign(side=label) for label, rows in traced])
    if not frame.is_picked.any() or frame.value.isna().all():
        return style.nothing(ax, "This contrast picks no rows")
    order = in_order(rows.stage.unique() for _, rows in traced)
    is_timed = any(side.first or side.last or side.day for side in answer.contrast.sides.values())
    tests = set(frame.stage[frame.phase.isin(_probes(parts))])
    if table == "blocks":
        days = frame.groupby(["stage", "cohort", "subject"]).day.nunique().groupby("stage").max()
        tests = set(days.index[days == 1])
    compared = set(frame.stage[frame.is_picked])
    tests -= compared if is_timed else set()
    stages = _stages_shown(store, frame, order, tests if table == "blocks" else set())
    if not (is_timed or compared <= tests or _follows_extinction(parts)):
        # What only some lines had before the test is a treatment, and no part of the curve.
        lines_in = frame.drop_duplicates(["stage", "cohort", "line"]).stage.value_counts()
        stages = [s for s in stages if s in compared or lines_in[s] == lines_in.max()]
    frame = frame[frame.stage.isin(stages)]
    if all(firsts := [side.first or 0 for side in answer.contrast.sides.values()]):
        frame = frame[frame.is_picked | (frame.position < _PAST_THE_FIRST * max(firsts))]
    frame = frame.assign(position=frame.position.where(~frame.stage.isin(tests), 0))
    spans = Spans(frame.groupby("stage").position.max()[stages] + 1)
    points = (spans.widths * _MOST_POINTS).clip(lower=_FEWEST_POINTS)
    sizes = (spans.lengths / points).map(_block_size)
    looks, lines = style.looks(store), [line_of(answer, parts, label) for label, _ in traced]
    kinds, cohorts = line_looks(looks, lines), cohort_looks(looks, parts)
    is_joined = set(stages) <= tests
    for (cohort, line), rows in frame.groupby(["cohort", "line"], sort=False):
        look = looks.of(cohorts[cohort][0], kinds[str(line)], markersize=3, linewidth=1.3)
        once = rows[~rows.index.duplicated()]
        shift = 0.012 * (list(cohorts).index(cohort) - (len(cohorts) - 1) / 2)
        _draw_tests(ax, once[once.stage.isin(tests)], spans, shift, look, is_joined)
        for stage, of_stage in once[~once.stage.isin(tests)].groupby("stage", sort=False):
            _draw_curve(ax, of_stage, spans, int(sizes[stage]), look)
    in_bars = frame[frame.is_picked & ~frame.stage.isin(tests)]
    for label, members in pools(parts) if not first.against else ():  # A correlation has no height.
        if len(rows := in_bars[(in_bars.side == label) & in_bars.cohort.isin(members)]):
            look = looks.of(cohorts[members[0]][0], kinds[rows.line.iloc[0]])
            _draw_compared(ax, rows, spans, style.GREY if members[1:] else look["color"])
    _name_stages(ax, spans, below=is_joined)
    if not is_joined:
        spans.mark(ax, tests)
        blocks = in_blocks(int(sizes[stage]) for stage in stages if stage not in tests)
        ax.set_xlabel(
            _ROWS[table] + (blocks.replace("blocks", "runs") if table == "blocks" else blocks)
        )
    if not answer.unit.casefold().startswith("db"):  # Their zero is arbitrary.
        style.hold_zero(ax, share=answer.measure in style.SHARES)
    return legend(ax, looks, cohorts, kinds)


def _block_size(least: float) -> int:
    """A round number of rows."""
    scale = 10 ** math.floor(math.log10(max(least, 1)))
    return int(next(step * scale for step in (1, 2, 3, 4, 5, 10) if step * scale >= least))


def _stages_shown(
    store: Store, frame: pd.DataFrame, order: list[str], tests: set[str]
) -> list[str]:
    """The phases up to the last that any contrast picks, or only `tests` if it picks no other."""
    compared = set(frame.stage[frame.is_picked])
    if compared <= tests:
        return [stage for stage in order if stage in tests]
    sides = [side for each in store.questions.contrasts.values() for side in each.sides.values()]
    asked = compared | set(frame.stage[frame.phase.isin({p for s in sides for p in s.phase})])
    order = order[: max(map(order.index, asked)) + 1]
    others = [stage for stage in order if stage not in compared]
    spare = others[: max(len(order) - _MOST_PHASES, 0)]
    return [stage for stage in order if stage not in spare]


def _draw_tests(
    ax: Axes, rows: pd.DataFrame, spans: Spans, shift: float, look: dict[str, Any], is_joined: bool
) -> None:
    by_test = means(rows, ["stage", "subject"]).groupby("stage")
    mean = by_test.mean().reindex(spans.lengths.index).dropna()
    if len(mean):
        x = [spans.x(stage, 0) + shift for stage in mean.index]
        look = look | {"markersize": 6} | ({} if is_joined else {"linestyle": "none"})
        ax.errorbar(x, mean, by_test.sem()[mean.index].fillna(0), elinewidth=0.8, **look)


def _draw_curve(
    ax: Axes, rows: pd.DataFrame, spans: Spans, size: int, look: dict[str, Any]
) -> None:
    rows = rows.assign(block=rows.position // size)
    by_block = means(rows, ["block", "subject"]).groupby("block")
    places = rows.groupby("block").position
    # A point needs half the subjects, and half a block.
    is_full = (by_block.count() * 2 >= rows.subject.nunique()) & (
        (places.nunique() * 2 >= size) | (places.min() == 0)
    )
    x = spans.x(rows.stage.iloc[0], places.mean()[is_full])
    style.mean_line(ax, x, by_block.mean()[is_full], by_block.sem()[is_full], look)


def _draw_compared(ax: Axes, rows: pd.DataFrame, spans: Spans, colour: str) -> None:
    height = means(rows, ["cohort", "subject"]).mean()
    for stage, of_stage in rows.groupby("stage"):
        places = of_stage.groupby(["cohort", "subject"]).position
        ends = [spans.x(stage, end.median()) for end in (places.min() - 0.3, places.max() + 0.3)]
        draw_bar(ax, ends, height, colour)


def _name_stages(ax: Axes, spans: Spans, below: bool) -> None:
    middles = spans.starts + spans.widths / 2
    names = [
        textwrap.fill(
            style.literal(stage).replace("_", " "), max(int(1.15 * style.room(ax) * width), 8)
        )
        for stage, width in spans.widths.items()
    ]
    if below:
        ax.set_xticks(middles, names)
        ax.set_xlim(0, 1)
        return
    edge = ax.get_xaxis_transform()
    for middle, name in zip(middles, names, strict=True):
        ax.text(middle, 1.02, name, ha="center", va="bottom", size=8, transform=edge)
