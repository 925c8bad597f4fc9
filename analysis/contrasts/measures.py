"""What a side of a contrast can measure. A new measure is one entry of `MEASURES`."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from intertrial.analysis.contrasts.readings import (
    NO_ROWS,
    SESSION_KEYS,
    TRIAL_KEYS,
    Reading,
    Unobserved,
    mean_of,
    numbers,
    passed_through,
    pick_rows,
    pick_sessions,
)
from intertrial.analysis.contrasts.signals import SIGNAL_KEYS, read_signal
from intertrial.analysis.contrasts.states import read_state
from intertrial.analysis.measures.base import FLAG
from intertrial.analysis.measures.registry import applies, by_median
from intertrial.analysis.tables.columns import Schema
from intertrial.analysis.tables.subject import SubjectTables
from intertrial.arrays import Floats, Integers
from intertrial.protocols.contrasts import Side
from intertrial.protocols.errors import quoted, suggest
from intertrial.protocols.syntax.quantities import SECOND
from intertrial.sim.chamber.expectation import Strongest
from intertrial.sim.chamber.responses import count_between

Read = Callable[[SubjectTables, Side], Reading]
_FEWEST_RESPONSES = 0.5  # a trial


class ContrastMeasure(NamedTuple):
    """How a side's number is read from a subject's tables, and how it is spoken of."""

    table: str
    keys: frozenset[str]  # those of a side that it accepts, besides `group`, `measure` and `cue`
    read: Read
    needs_column: str = ""  # of `table`; results without it do not offer the measure
    share_of: str = ""  # a key that the side must have
    words: str = ""  # in a sentence, where its name will not do
    unit: str = ""  # on an axis, after its name
    floor: float = 0  # With both sides under this, there is nothing to compare.
    by_session: Read | None = None  # for phases that have no trials
    against_others: Read | None = None  # where the other side has another measure
    of_a_response: "ContrastMeasure | None" = None  # what it is where the side has `response`
    from_responses: bool = False  # Where counts are expected ones, it has no resolution.
    also_a_state: bool = False  # With a `cue`, the name is a theory's to use.


def column(table: str, name: str) -> ContrastMeasure:
    """The general entry: the mean of any numeric column."""
    if table == "subjects":
        return ContrastMeasure(table, frozenset(), partial(_subject_cell, name), name)
    if table == "sessions":
        return ContrastMeasure(table, SESSION_KEYS, partial(_session_mean, name), name)
    measure = ContrastMeasure(table, TRIAL_KEYS, partial(_row_mean, table, name), name)
    if name.partition(".")[0] in ("responses", "pre_responses"):
        return measure._replace(read=partial(_count_column, name), from_responses=True)
    return measure


def _count_column(name: str, subject: SubjectTables, side: Side) -> Reading:
    window = "pre_duration_s" if name == "pre_responses" else "duration_s"
    seconds = _row_mean("trials", window, subject, side).value
    return _row_mean("trials", name, subject, side)._replace(seconds=seconds)


def _row_mean(table: str, name: str, subject: SubjectTables, side: Side) -> Reading:
    return _column_mean(name, numbers(subject[table], name)[pick_rows(side, subject[table])])


def _session_mean(name: str, subject: SubjectTables, side: Side) -> Reading:
    """With no `response`, a session has the value on which those responses that have one agree."""
    by_response = pick_sessions(side, subject["sessions"], name)
    if (by_response < (values := np.fmax.reduce(by_response))).any():
        raise Unobserved(f"{quoted(name)} differs between responses. Add `response`")
    return _column_mean(name, values)


def _subject_cell(name: str, subject: SubjectTables, _: Side) -> Reading:
    cells = subject["subjects"][0]
    value = cells.get(name)
    if name not in by_median():
        return _column_mean(name, np.array([value], float))
    if value is None and applies(name, cells.get, cells.get(FLAG) or ""):
        value = math.inf
    return mean_of(np.array([value], float), 1)


def _column_mean(name: str, values: Floats) -> Reading:
    """Whole numbers are taken for counts, unless they are times."""
    whole = not (values[~np.isnan(values)] % 1).any()
    return mean_of(values, float(whole and not name.endswith("_s")))


class _Counts(NamedTuple):
    """The responses in each picked trial, and those before it, multiplied by `scale` to match."""

    during: Floats
    before: Floats
    scale: Floats
    seconds: float  # the mean length of the windows
    strongest: Strongest | None

    def mean_count(self, values: Floats, step: float | Floats) -> Reading:
        return mean_of(values, step)._replace(seconds=self.seconds)


def _counted(formula: Callable[[_Counts], Reading]) -> ContrastMeasure:
    """A measure that comes from the times of responses, and so can take any window."""
    keys = TRIAL_KEYS | {"response", "between"}
    measure = ContrastMeasure("trials", keys, lambda *read: formula(_count(*read)), "pre_responses")
    return measure._replace(from_responses=True)


def _count(subject: SubjectTables, side: Side) -> _Counts:
    picked, trials = pick_rows(side, subject["trials"]), subject.trials
    if not (trials and (seen := trials.of_response(side.response))):
        raise Unobserved(NO_ROWS)
    during, ticks = seen.responses[picked], trials.ticks[picked]
    if side.between:
        onset = trials.onset[picked]
        if not (watched := onset + side.between[1] <= next_exit(subject, onset)).any():
            raise Unobserved("every session ends before the end of `between`")
        (during,) = count_between(seen.times, onset[watched] + np.array(side.between)[:, None])
        picked, ticks = picked[watched], np.diff(side.between)
    window = trials.pre_ticks[picked]
    scale = ticks / np.where(window, window, np.nan)
    before, seconds = seen.pre_responses[picked] * scale, float(ticks.sum() / len(ticks)) / SECOND
    return _Counts(np.asarray(during, float), before, scale, seconds, seen.strongest)


def next_exit(subject: SubjectTables, times: Integers) -> Integers:
    """When the subject next left the chamber, after each of these times."""
    if subject.stays is not None:
        start, end = subject.stays
    else:
        seconds = [numbers(subject["sessions"], name) for name in ("onset_s", "duration_s")]
        start, length = np.round(np.array(seconds) * SECOND).astype(np.int64)
        start, end = np.unique([start, start + length], axis=1)
    exits = end[np.append(start[1:] > end[:-1], True)]  # One phase may run on into the next.
    return np.asarray(exits[np.minimum(exits.searchsorted(times, "right"), len(exits) - 1)])


def _responded(counts: _Counts) -> Reading:
    if counts.strongest is None:
        return mean_of(np.sign(counts.during), 1)
    return mean_of(-np.expm1(-counts.during * counts.strongest.standard_gain), 1)


def _suppression_ratio(counts: _Counts) -> Reading:
    both = np.where(counts.during + counts.before, counts.during + counts.before, np.nan)
    if counts.strongest:  # An expected count is seldom quite 0.
        both[both * counts.strongest.standard_gain < _FEWEST_RESPONSES] = np.nan
    return mean_of(counts.during / both, 1 / both)


def _choice(subject: SubjectTables, side: Side) -> Reading:
    cells, count = trials = subject["trials"]
    choices = cells.get("choice") or [None] * count
    made = [choices[trial] for trial in pick_rows(side, trials) if choices[trial]]
    return mean_of(np.array([choice == side.response for choice in made], float), 1)


def _passed(subject: SubjectTables, side: Side) -> Reading:
    if subject.trials and subject.trials.is_yoked:
        raise Unobserved("the steps of a yoked or replayed subject follow another's responses")
    trials = subject["trials"]
    return mean_of(passed_through(side.step, trials)[pick_rows(side, trials)].astype(float), 1)


def _session_total(names: list[str], subject: SubjectTables, side: Side) -> Reading:
    """These columns' sum in a session, over all responses unless the side names one."""
    sessions = subject["sessions"]
    picked = [pick_sessions(side, sessions, name) for name in names if name in sessions[0]]
    return mean_of(np.sum(picked, axis=(0, 1)) if picked else np.zeros(0), 1)


def _responses_a_session(subject: SubjectTables, side: Side) -> Reading:
    seconds = _session_mean("duration_s", subject, side).value
    return _session_total(["responses"], subject, side)._replace(seconds=seconds)


def _rate(subject: SubjectTables, side: Side) -> Reading:
    seconds = pick_sessions(side, subject["sessions"], "duration_s")[0]
    return _responses_over(seconds, subject, side)._replace(seconds=1.0)


def _share(subject: SubjectTables, side: Side) -> Reading:
    of_all = side.model_copy(update={"response": ""})
    return _responses_over(pick_sessions(of_all, subject["sessions"], "responses"), subject, side)


def _responses_over(whole: Floats, subject: SubjectTables, side: Side) -> Reading:
    """A ratio of totals, so that a short session counts for less."""
    made, total = pick_sessions(side, subject["sessions"], "responses").sum(), whole.sum()
    if np.isnan(made) or not total > 0:
        raise Unobserved(NO_ROWS)
    return Reading(float(made / total), float(1 / total))


def _per_trial(measure: ContrastMeasure) -> ContrastMeasure:
    return measure._replace(unit=" per trial", floor=_FEWEST_RESPONSES)


_EARNED = partial(_session_total, ["rewards"])
STATE = ContrastMeasure("trials", TRIAL_KEYS, read_state)
MEASURES = {
    "responses": _per_trial(_counted(lambda counts: counts.mean_count(counts.during, 1)))._replace(
        words="responding", by_session=_responses_a_session
    ),
    "pre_responses": _per_trial(column("trials", "pre_responses"))._replace(
        against_others=_counted(lambda counts: counts.mean_count(counts.before, counts.scale)).read,
        words="responding before the trial",
    ),
    "elevation": _per_trial(
        _counted(
            lambda counts: counts.mean_count(
                counts.during - counts.before, np.maximum(counts.scale, 1)
            )
        )
    )._replace(words="elevation"),
    "responded": _counted(_responded)._replace(words="the share of trials with a response"),
    "suppression_ratio": _counted(_suppression_ratio),
    "rewards": column("trials", "rewards")._replace(
        words="the number of rewards",
        # A yoked subject has rewards, though no response earned them.
        by_session=partial(_session_total, ["rewards", "yoked_rewards"]),
        of_a_response=column("sessions", "rewards")._replace(read=_EARNED, by_session=_EARNED),
    ),
    "yoked_rewards": column("sessions", "yoked_rewards")._replace(
        read=partial(_session_total, ["yoked_rewards"]), words="the number of yoked rewards"
    ),
    "duration_s": column("trials", "duration_s")._replace(
        by_session=column("sessions", "duration_s").read
    ),
    "choice": ContrastMeasure(
        "trials",
        TRIAL_KEYS | {"response"},
        _choice,
        "choice",
        "response",
        words="the share of choices",
        also_a_state=True,
    ),
    "passed": ContrastMeasure(
        "trials", TRIAL_KEYS | {"step"}, _passed, "path", "step", words="the share of trials"
    ),
    "rate": ContrastMeasure(
        "sessions",
        SESSION_KEYS,
        _rate,
        "responses",
        words="the rate of responding",
        from_responses=True,
        also_a_state=True,
    ),
    "share": ContrastMeasure(
        "sessions",
        SESSION_KEYS,
        _share,
        "responses",
        "response",
        words="the share of responses",
        from_responses=True,
        also_a_state=True,
    ),
    "signal": ContrastMeasure(
        "signals", SIGNAL_KEYS, read_signal, words="the signal", also_a_state=True
    ),
    "threshold": column("blocks", "threshold")._replace(words="the threshold"),
}


def measure_name(side: Side, tables: Schema) -> str:
    return side.measure or ("threshold" if "blocks" in tables else "elevation")


def measure_of(side: Side, tables: Schema) -> ContrastMeasure:
    """The entry for a side. Raises if there is none, or if the side's keys make no sense for it."""
    name = measure_name(side, tables)
    measure = _look_up(name, side, tables)
    if (key := measure.share_of) and not getattr(side, key):
        raise side.error("measure", f"`{name}` is one {key}'s share. Add `{key}`.")
    for key in side.picks:
        if key not in {"group", "factors", "measure", "cue", "constant", *measure.keys}:
            raise side.error(key, f"`{key}` cannot pick within {quoted(name)}. Remove it.")
    if side.via and "path" not in tables["trials"]:
        raise side.error("via", "these trials have no steps. Remove `via`.")
    return measure


def _look_up(name: str, side: Side, tables: Schema) -> ContrastMeasure:
    def offered(measure: ContrastMeasure) -> bool:
        exists = measure.needs_column in tables.get(measure.table, {})
        exists |= measure.table == "signals" and "blocks" not in tables  # It needs no log.
        return exists and not (side.cue and measure.also_a_state)

    if (usual := MEASURES.get(name)) and offered(usual) and not (side.cue or side.response):
        return usual  # Each side of each subject comes here.
    entries = {key: measure for key, measure in MEASURES.items() if offered(measure)}
    table_with = {
        key: table
        for table in ("subjects", "sessions", "blocks", "trials")  # The last has precedence.
        for key, kind in tables.get(table, {}).items()
        if kind != "text" and key not in ("subject", "day", "trial")
    }
    if name not in (known := table_with | entries):
        if side.cue:
            return STATE
        remedy = f"{suggest(name, known)} A state, such as `value`, needs a `cue`."
        if name == "score":
            remedy = "A simulation has it only with `--like`, from a fit of scores."
        raise side.error("measure", f"there is no measure {quoted(name)}. {remedy}")
    if side.cue:
        cause = "`cue` goes with a state, such as `measure: value`. Pick trials by `trial_type`."
        raise side.error("cue", cause)
    measure = entries.get(name) or column(table_with[name], name)
    if side.response and measure.of_a_response and offered(measure.of_a_response):
        return measure.of_a_response
    return measure
