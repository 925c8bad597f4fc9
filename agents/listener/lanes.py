"""A sound's 32 terms as one value in the processor's vector registers, for compiled code.

numba leaves loops this short mostly scalar. These have `+`, `-` and `*`, with each other or with
a number on the right. `intrinsics.py` defines each operation, and is imported along with numba.
"""

from importlib import import_module
from typing import Any

from intertrial.agents.compiled import Deferred

TERMS = 32
Lanes = Any  # They exist only inside compiled code.


def _operation(name: str) -> Any:
    return Deferred(lambda: getattr(import_module(f"{__package__}.intrinsics"), name))


load, store, filled, total = map(_operation, ("load", "store", "filled", "total"))
ahead, behind = map(_operation, ("ahead", "behind"))
