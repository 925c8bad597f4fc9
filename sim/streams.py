"""Random streams, keyed so that one subject's numbers depend on no other subject."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np


@dataclass(frozen=True)
class Streams:
    seed: int
    group: str
    subject: int | str
    opened: set[str] = field(default_factory=set, init=False, compare=False)  # the purposes

    def generator(self, purpose: str) -> np.random.Generator:
        self.opened.add(purpose)
        # Names, not positions, so that adding a group leaves the others as they were.
        digest = hashlib.sha256(f"{self.group}\n{self.subject}\n{purpose}".encode()).digest()
        key = int.from_bytes(digest[:16], "big")
        return np.random.Generator(
            np.random.PCG64(np.random.SeedSequence(self.seed, spawn_key=(key,)))
        )

    def uniforms(self, purpose: str) -> Callable[[], float]:
        """Numbers in [0, 1), drawn in blocks because numpy is slow to give one at a time."""

        def blocks() -> Iterator[list[float]]:
            generator = self.generator(purpose)
            while True:
                yield generator.random(256).tolist()

        return chain.from_iterable(blocks()).__next__

    def __str__(self) -> str:
        return f"subject {self.subject} of group `{self.group}`"
