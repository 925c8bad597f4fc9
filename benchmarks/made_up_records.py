"""Writes the made-up records of the how-to pages, from rules that the fits there should find."""

import re
from pathlib import Path
from random import Random
from statistics import NormalDist

import numpy as np
import yaml

import intertrial
from intertrial.arrays import Floats

PAGES = Path(__file__).parents[1] / "docs/how-to"
DAYS, TONES, TONE_S, GAP_S = 3, 12, 10, 60
ALPHA, SHAM_BETA, LESION_BETA = 0.4, 0.4, 0.15
BASE_RATE = 0.02  # pokes a second


def session(rat: int, day: int, top_rate: float, random: np.random.Generator) -> str:
    """Odd rats are shams. Pokes in a tone follow its strength under the delta rule."""
    rate = ALPHA * (SHAM_BETA if rat % 2 else LESION_BETA)
    strengths = 1 - (1 - rate) ** (np.arange(TONES) + TONES * (day - 1))
    tones = GAP_S + (GAP_S + TONE_S) * np.arange(TONES, dtype=float)
    end = int(tones[-1]) + 2 * TONE_S
    onsets = np.repeat(tones, random.poisson(top_rate * TONE_S * strengths))
    in_tones = onsets + random.uniform(0, TONE_S, len(onsets))
    at_any_time = random.uniform(0, end, random.poisson(BASE_RATE * end))
    arrays = {"F": tones + TONE_S, "P": np.sort([*in_tones, *at_any_time]).round(2), "T": tones}
    return (
        f"Start Date: 03/{17 + day}/24\nEnd Date: 03/{17 + day}/24\nSubject: R{rat}\nBox: {rat}\n"
        f"Start Time: 10:00:00\nEnd Time: 10:{end // 60:02}:{end % 60:02}\nMSN: tone\n"
    ) + "".join(f"{name}:\n{rows(times)}" for name, times in arrays.items())


def rows(times: Floats) -> str:
    return "".join(
        f"{first:6}:" + "".join(f"{time:13.3f}" for time in times[first : first + 5]) + "\n"
        for first in range(0, len(times), 5)
    )


def rats() -> None:
    random = np.random.default_rng(1)
    top_rates = random.lognormal(0, 0.2, 8)
    for day in range(1, DAYS + 1):
        sessions = [session(rat, day, top, random) for rat, top in enumerate(top_rates, 1)]
        text = "\n".join([f"File: day{day}\n", *sessions])
        (PAGES / f"lab-records/day{day}.txt").write_text(text, "utf-8")


def mouse() -> None:
    """The signal of `td` in the page's own protocol, scaled and with noise."""
    page = (PAGES / "dopamine.md").read_text("utf-8")
    protocol = yaml.safe_load(re.findall(r'(?s)"tone.yaml"\n(.*?)```', page)[0])
    made = intertrial.run(protocol, subjects=1, seed=2, log="signals", set={"agent.alpha": 0.1})
    events = made.signals.query("event != 'cue_off'")
    noise = np.random.default_rng(1).normal(0, 0.3, len(events))
    events = events.assign(dopamine=(3 * events.signal + noise).round(4))
    columns = ["subject", "time_s", "event", "dopamine"]
    events[columns].to_csv(PAGES / "dopamine/mouse.csv", index=False)


def listeners() -> None:
    """Constant stimuli about 100 ms, heard through noise that falls from day to day."""
    random, lines = Random(1), ["participant,session,comparison,answer"]
    for name, naive_noise in {"s1": 12, "s2": 15, "s3": 18}.items():
        for day in range(1, DAYS + 1):
            hearing = NormalDist(0, naive_noise / day**0.6)
            for ms in random.sample([80, 88, 96, 104, 112, 120] * 50, 300):
                is_right = random.random() < hearing.cdf(abs(ms - 100))
                lines.append(f"{name},{day},{ms},{'hit' if is_right else 'miss'}")
    (PAGES / "human-listeners/trials.csv").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    rats()
    mouse()
    listeners()
