"""The trials that one subject has had."""

import struct
import sys

import numpy as np

from intertrial.arrays import Integers
from intertrial.protocols.steps import PATH_SEPARATOR


class TrialLog:
    """`slots` numbers each phase and trial type. `flat` holds slot, onset, end and rewards."""

    def __init__(self) -> None:
        self.slots: dict[tuple[int, str], int] = {}
        self.flat: list[int] = []
        self.paths: dict[int, str] = {}  # by trial, from 0

    def slot(self, phase: int, name: str) -> int:
        return self.slots.setdefault((phase, name), len(self.slots))

    def note_path(self, steps: list[str]) -> None:
        """The steps of the trial that is about to end. Trials that went one way share its text."""
        self.paths[len(self.flat) // 4] = sys.intern(PATH_SEPARATOR.join(steps))

    def rows(self) -> Integers:
        return np.frombuffer(struct.pack(f"{len(self.flat)}q", *self.flat), np.int64).reshape(-1, 4)

    def latest(self) -> tuple[int, int]:
        """The last trial's onset and end."""
        return self.flat[-3], self.flat[-2]

    def windows(self, name: str, first_phase: int) -> Integers:
        """The onsets of one type, over their ends."""
        slots = [slot for (i, own), slot in self.slots.items() if own == name and i >= first_phase]
        rows = self.rows()
        return rows[np.isin(rows[:, 0], slots), 1:3].T
