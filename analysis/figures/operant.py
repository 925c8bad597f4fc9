"""Responding on schedules: within a session, from one to the next, and between two responses."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from intertrial.analysis.figures import course, style
from intertrial.analysis.figures.selection import Where, one_of, rows
from intertrial.analysis.store import Store
from intertrial.analysis.summaries import operant
from intertrial.analysis.summaries.rounds import blocks_joined
from intertrial.protocols.contrasts import Side
from intertrial.protocols.errors import InputError

_POINTS = 1500  # on a cumulative record
_MARKS = ((2, 0, 35), "x", "+", "1")  # for each outcome; the first is the recorder's oblique pip


def _sessions(store: Store, where: Where) -> pd.DataFrame:
    if "response" in store.swept:
        raise InputError("response", "this swept var hides the sessions' responses. Rename it.")
    return rows(store, "sessions", where)


def session_rates(store: Store, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """Each cohort's mean rate and its standard error, for each response in each session."""
    sessions = blocks_joined(
        operant.by_role(store, _sessions(store, where), "response"), store.swept
    )
    sessions = sessions[sessions.duration_s > 0]
    ax = style.axes(ax, "Sessions, within each phase", "Responses per second")
    if sessions.empty:
        return style.nothing(ax, "No sessions ran")
    rates = sessions.responses / sessions.duration_s
    by_response = sessions.assign(trial_type=sessions.response)
    return course.draw_phases(ax, store, by_response, rates, sessions.duration_s)


def record_in_time(store: Store, ax: Axes | None, where: Where, phase: str | None) -> Axes:
    """The cumulative record of a phase's last session, for each cohort's first subject."""
    sessions, events = _sessions(store, where), rows(store, "events", where)
    ax = style.axes(ax, "Time in the session (min)", "Responses, in all")
    if sessions.empty:
        return style.nothing(ax, "No sessions ran")
    phase = one_of("phase", phase, sessions.phase.unique().tolist()[::-1])
    keys, names = ["group", *store.swept], sessions.response.unique().tolist()
    events = events[events.event.isin(["response", "reward"])]
    has_outcomes = "outcome" in events and "outcome" not in store.swept
    events = events.assign(prize=events.outcome.fillna("reward") if has_outcomes else "reward")
    prizes = events.prize[events.event == "reward"].unique().tolist()
    entries: style.Entries = []
    shown: dict[str, None] = {}
    looks = style.looks(store)
    kinds = looks.kinds(names)
    for index, label, cohort in looks.series(ax, sessions[sessions.phase == phase], keys):
        last = cohort[cohort.subject == cohort.subject.iloc[0]].iloc[-1]
        session = events[(events[[*keys, "subject"]] == last[[*keys, "subject"]]).all(axis=1)]
        session = session.assign(minutes=(session.time_s - last.onset_s).round(6) / 60)
        session = session[(session.minutes > 0) & (session.minutes <= last.duration_s / 60)]
        response_of = session.name if len(names) > 1 else pd.Series(names[0], session.index)
        rewards = session[session.event == "reward"]
        heights = pd.Series(0, rewards.index)  # What no response earned lies on the floor.
        for name in names:
            times = session.minutes[
                (session.event == "response") & (response_of == name)
            ].to_numpy()
            x = np.linspace(0, last.duration_s / 60, _POINTS)
            look = looks.of(index, kinds[name] if len(names) > 1 else None, marker="")
            (line,) = ax.plot(x, times.searchsorted(x, "right"), linewidth=1.2, **look)
            parts = [label, style.literal(name) if len(names) > 1 else ""]
            entries.append((line, ", ".join(filter(None, parts))))
            earned = response_of[rewards.index] == name
            heights[earned] = times.searchsorted(rewards.minutes[earned], "right")
        for prize, delivered in rewards.groupby("prize", sort=False):
            _mark(ax, delivered.minutes, heights[delivered.index], prizes.index(prize))
            shown[str(prize)] = None
    entries += [(_mark(ax, [], [], prizes.index(name)), style.literal(name)) for name in shown]
    ax.set(xlim=(0, None))
    in_round = "cycle" in sessions and sessions.cycle[sessions.phase == phase].notna().any()
    run = "block" if in_round else "session"
    ax.set_title(f"{style.literal(phase)}: its last {run}", fontsize=10, loc="left")
    return style.legend(ax, entries)


def _mark(ax: Axes, x: "pd.Series | list[float]", y: "pd.Series | list[float]", n: int) -> Artist:
    marker = _MARKS[n % len(_MARKS)]
    return ax.plot(x, y, "k", linestyle="", marker=marker, markersize=6, markeredgewidth=0.6)[0]


def matching(store: Store, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """The ratio of two responses against that of their rewards, on concurrent intervals."""
    return draw_matching(store, None, ax, where)


def draw_matching(store: Store, side: Side | None, ax: Axes | None, where: Where = None) -> Axes:
    """With a `side`, it has the sessions which that picks, and its response is the numerator."""
    admitted = _sessions(store, where)
    sessions, pair = operant.concurrent_sessions(store)
    pair = pair[::-1] if side and pair[1:] == [side.response] else pair
    ratio = " / ".join(map(style.literal, pair)) or "first / second"
    ax = style.axes(ax, f"Rewards, {ratio}", "")
    style.name_y(ax, f"responses, {' / '.join(pair) or ratio}")
    if not pair:
        return style.nothing(ax, "No two responses were on interval schedules")
    sessions = sessions[sessions.index.isin(admitted.index)]
    if (points := operant.matching_points(sessions, store.swept, pair, side)).empty:
        return style.nothing(ax, "No subject was rewarded for both")
    entries: style.Entries = []
    lines = operant.matching_lines(points, store.swept)[: style.MOST_SERIES]
    for index, (who, ratios, slope, bias) in enumerate(lines):
        # A line through several groups is none of theirs.
        by_group = len(lines) == 1 and ratios.group.nunique() > 1
        looks = style.looks(store)
        for number, label, each in (
            looks.series(ax, ratios, ["group"]) if by_group else [(index, "", ratios)]
        ):
            look = style.point_style(number, linestyle="", alpha=0.7, markersize=4)
            entries.append((ax.plot(10**each.rewards, 10**each.responses, **look)[0], label))
        ends = 10 ** np.array([ratios.rewards.min(), ratios.rewards.max()])
        look = {"color": "black", "linewidth": 1} if by_group else style.line_style(index)
        (line,) = ax.plot(ends, bias * ends**slope, **look)
        fitted = "too narrow a range for a slope" if np.isnan(slope) else f"slope {slope:.2f}"
        entries.append((line, ", ".join(filter(None, [style.label(who), fitted]))))
    ends = 10 ** (np.array([-1, 1]) * max(points[["rewards", "responses"]].abs().max().max(), 0.3))
    (equal,) = ax.plot(ends, ends, ":", color=style.GREY, linewidth=1, zorder=0)
    style.log_scale(ax, "xy")
    return style.legend(ax, [*entries, (equal, "strict matching")])
