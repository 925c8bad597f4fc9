"""Plain words for exactly what a contrast compares."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from intertrial.analysis.contrasts.measures import MEASURES
from intertrial.protocols.questions import listed
from intertrial.protocols.signals import SignalEvent
from intertrial.protocols.syntax.quantities import spoken

_COLUMNS = {
    "trials_to_acquisition": "the number of trials to acquisition",
    "rewards_to_acquisition": "the number of rewards to acquisition",
    "omitted_to_extinction": "the number of omitted rewards to extinction",
    "elevation_acquisition_trial": "the trial at which elevation rises",
    "change_point_trial": "the trial of the change point",
    "acquired": "the share of subjects who acquire",
    "extinguished": "the share of subjects who extinguish",
    "i_over_t": "I/T",
    "latency_s": "the latency to respond",
    "pre_duration_s": "the time counted before the trial",
    "correct": "the share of correct answers",
    "delta": "the difference from the standard",
    "reversals": "the number of reversals",
    "threshold_low": "the lower bound of the threshold",
    "threshold_high": "the upper bound of the threshold",
}
_OF_A_RESPONSE = {
    "responses": "the number of {} responses",
    "pre_responses": "the number of {} responses before the trial",
    "rate": "the rate of {} responses",
    "share": "the share of {} responses",
    "choice": "the share of {} choices",
    "responded": "the share of trials with any {} response",
    "rewards": "the number of rewards earned by {} responses",
}
_AGAINST = {
    "number": "the count of such events so far",
    "interval": "the time since the last such event",
}
_WHEN = {"responses": "during the trial", "pre_responses": "before the trial"}
_ORDER = (
    *("response", "cue", "step", "at", "against", "first", "last", "trial_type", "via", "task"),
    *("day", "phase", "between", "group", "factors"),
)


class Pick(NamedTuple):
    """A key's values over a side's subjects. `var` names what makes them differ, if one does."""

    values: tuple[Any, ...]
    var: str = ""


class Picked(NamedTuple):
    """A side as it was run. `row` is what it has one number for, such as a trial, if known."""

    measure: str
    picks: Mapping[str, Pick]
    row: str = ""


class Wording(NamedTuple):
    """`topic` is what is measured, with what the sides share. `labels` are short, for a figure.

    `sides` follow the topic's verb, as in `for control`. If `apart`, they stand in its place.
    """

    topic: str
    sides: dict[str, str]
    labels: dict[str, str]
    apart: bool


def measure_words(measure: str, is_state: bool = False) -> str:
    """A measure, a column or a theory's state, as a sentence names it."""
    if is_state:
        return f"the {measure.replace('_', ' ')}"
    if (entry := MEASURES.get(measure)) and entry.words:
        return entry.words
    name, _, response = measure.partition(".")
    if response and name in _OF_A_RESPONSE:
        return _OF_A_RESPONSE[name].format(response)
    task, _, test = measure.rpartition("_")
    if task and test in ("pre", "post"):
        return f"the {'first' if test == 'pre' else 'last'} test's threshold on task {task}"
    return _COLUMNS.get(measure) or f"the {measure.removesuffix('_s').replace('_', ' ')}"


def unit_of(side: Picked) -> str:
    """That of a side's number, where the measure's name does not give it."""
    if "cue" in side.picks:
        return ""
    if side.measure.partition(".")[0] in ("responses", "pre_responses", "elevation"):
        return f"responses per {side.row}" if side.row else "responses"
    if side.measure in ("rewards", "yoked_rewards") and side.row:
        return f"per {side.row}"
    if side.measure == "rate":
        return "responses per second"
    return "s" if side.measure.endswith("_s") else ""


def wording(sides: Mapping[str, Picked]) -> Wording:
    measured = {name: side for name, side in sides.items() if "constant" not in side.picks}
    first, *others = (measured or sides).values()
    shared = {k: v for k, v in first.picks.items() if all(o.picks.get(k) == v for o in others)}
    measures = {first.measure, *(other.measure for other in others)}
    by_time = measures == set(_WHEN)
    apart = len(measured) < len(sides) or (len(measures) > 1 and not by_time)
    if by_time:  # It picks only among the responses of the trial.
        shared.pop("between", None)
    phrases, labels = {}, {}
    for name, side in sides.items():
        if constant := side.picks.get("constant"):
            phrases[name] = labels[name] = _either(constant, "constant")
            continue
        rest = {key: pick for key, pick in side.picks.items() if key not in shared}
        if by_time and side.measure == "pre_responses":
            rest.pop("between", None)
        parts = _phrases(rest, side.row, sets_apart=True)
        if by_time and "between" not in rest:
            parts.insert(0, ("", _WHEN[side.measure]))
        names = [noun.removeprefix("the ") for _, noun in parts]
        if len(measures) > 1 and not by_time:
            names.insert(0, measure_words(side.measure, "cue" in side.picks).removeprefix("the "))
        labels[name] = ", ".join(names) or "all"
        if parts and parts[0][0] in ("on", "over"):
            parts[0] = ("for", parts[0][1])
        phrases[name] = described(side) if apart else _joined(parts) or "overall"
    topic = first._replace(picks=shared, measure="responses" if by_time else first.measure)
    if len(measures) > 1 and not by_time:
        return Wording(listed([phrases[name] for name in measured]), phrases, labels, apart)
    is_state = "cue" in first.picks
    return Wording(described(topic, is_state), phrases, labels, apart)


def described(side: Picked, is_state: bool = False) -> str:
    """A measure, and the rows that it is taken from."""
    picks, is_state = dict(side.picks), is_state or "cue" in side.picks
    words = measure_words(side.measure, is_state)
    if "response" in picks and side.measure in _OF_A_RESPONSE:
        words = _OF_A_RESPONSE[side.measure].format(_either(picks.pop("response"), "response"))
    if "against" in picks:
        words = f"the correlation of {words}"
    parts = [
        ("of" if noun.endswith(" responses") else joint, noun)
        for joint, noun in _phrases(picks, side.row, sets_apart=False)
    ]
    return _joined([("", words), *parts])


def _joined(phrases: Sequence[tuple[str, str]]) -> str:
    return " ".join(word for phrase in phrases for word in phrase if word)


def _phrases(picks: Mapping[str, Pick], row: str, sets_apart: bool) -> list[tuple[str, str]]:
    """Each pick as a preposition and a noun."""
    words = {key: _either(picks[key], key) for key in _ORDER if key in picks}
    several = {key for key, pick in picks.items() if any(map(_is_several, pick.values))}
    phrases = {}
    for key, text in words.items():
        plural = "s" if key in several else ""
        phrases[key] = {
            "response": ("for", f"{text} responses"),
            "cue": ("for" if sets_apart else "of", f"cue {text}"),
            "step": ("for" if sets_apart else "that reach", f"the step {text}"),
            "at": ("at", text),
            "against": ("correlated with" if sets_apart else "with", text),
            "trial_type": ("on", f"{text} trials"),
            "via": ("on", f"trials via {text}"),
            "task": ("on", f"task{plural} {text}"),
            "day": ("on", f"day{plural} {text}"),
            "phase": ("in", f"the {text} phase{plural}"),
            "between": ("from", f"{text} into the trial"),
            "group": ("for", text) if sets_apart else ("in", f"the {text} group{plural}"),
            "factors": ("for", text) if sets_apart else ("in", f"subjects with {text}"),
        }.get(key, ("", ""))
    for end in {"first", "last"} & set(words):
        is_one = picks[end].values == (1,)
        kind = phrases.pop("trial_type", None) and words["trial_type"]
        rows = [row] if row else ["trial", "session"]
        noun = listed(rows if is_one else [f"{each}s" for each in rows], "or")
        parts = ["the", end, "" if is_one else words[end], kind, noun]
        phrases[end] = ("over", " ".join(filter(None, parts)))
    if "via" in words and {"first", "last", "trial_type"} & set(words):
        phrases["via"] = ("", f"via {words['via']}")
    if sets_apart and words.get("group") == "all":  # `for all` would mean everyone.
        phrases["group"] = ("for the group", "all")
    if sets_apart:  # Subjects come first: `for control on day 3`.
        phrases = {key: phrases[key] for key in ("group", "factors") if key in phrases} | phrases
    return list(phrases.values())


def _is_several(value: Any) -> bool:
    return type(value) is tuple and len(value) > 1


def _either(pick: Pick, key: str) -> str:
    values = listed([_value(key, value) for value in pick.values], "or")
    return f"{pick.var} ({values})" if pick.var else values


def _value(key: str, value: Any) -> str:
    if key == "between" and isinstance(value, tuple):
        return " to ".join(time if isinstance(time, str) else spoken(time) for time in value)
    if isinstance(value, SignalEvent):
        return _event(value)
    if key == "factors":
        return listed([f"{factor} {listed(levels, 'or')}" for factor, levels in value.items()])
    if key == "against":
        return _AGAINST.get(value, str(value))
    if isinstance(value, tuple):  # A trial need pass through only one of several steps.
        return listed(list(map(str, value)), "or" if key in ("via", "step") else "and")
    return f"{value:g}" if isinstance(value, float) else str(value)


def _event(event: SignalEvent) -> str:
    names = listed(event.names, "or")
    if event.kind == "reward":
        return f"the {names} reward" if names else "the reward"
    if event.kind == "omission":
        return f"the omission of {names or 'a reward'}"
    return f"the {'onset' if event.kind == 'cue_on' else 'offset'} of {names or 'a cue'}"
