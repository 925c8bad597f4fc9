"""A process that does the page's work, one call at a time, so that any call can be stopped."""

import gc
import logging
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from intertrial.execution.work import WATCHER
from intertrial.protocols.errors import InputError
from intertrial.sim.errors import RunError
from intertrial.sim.theory import Model

if TYPE_CHECKING:
    from intertrial.results import Results

LENGTH_BYTES = 8
STOP = b""


class Kit(NamedTuple):
    """The commands that the page is a view of, and the models named on the command line."""

    run: Callable[..., "Results"]
    report: Callable[..., Path]
    models: Mapping[str, Model]


class _Stopped(BaseException):
    """Ends a cancelled call. An Exception would be reported as the agent's fault."""


_CANCELLED = threading.Event()


def stop_if_cancelled() -> None:
    """End the present call here, if the server no longer wants its value."""
    if _CANCELLED.is_set():
        raise _Stopped


def framed(payload: bytes) -> bytes:
    return len(payload).to_bytes(LENGTH_BYTES) + payload


def main() -> None:
    """Answer the server's messages: first the Kit, and then functions of it, or STOP."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server to act on.
    logging.getLogger("intertrial").setLevel(logging.ERROR)  # The page shows warnings itself.
    # An agent that prints or reads must not meet the server's messages.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()

    def reply(kind: str, value: Any) -> None:
        replies.write(framed(pickle.dumps((kind, value))))
        replies.flush()

    def watch(share: float) -> None:
        stop_if_cancelled()
        reply("progress", share)

    WATCHER.set(watch)
    kit = pickle.loads(calls.get())
    reply(*_outcome(calls.get(), kit))
    gc.freeze()  # The first call loads the libraries, which need not be searched for garbage.
    while True:
        reply(*_outcome(calls.get(), kit))


def _outcome(call: bytes, kit: Kit) -> tuple[str, Any]:
    try:
        return "done", pickle.loads(call)(kit)
    except (InputError, RunError) as error:
        return "failed", ": ".join(error.args)
    except _Stopped:
        return "failed", "stopped."
    except Exception as error:
        traceback.print_exc()
        return "failed", f"Intertrial failed with {error!r}. The terminal shows where."


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[bytes]") -> None:
    while length := requests.read(LENGTH_BYTES):
        if (message := requests.read(int.from_bytes(length))) == STOP:
            _CANCELLED.set()
        else:
            _CANCELLED.clear()
            calls.put(message)
    # The server was killed, and could neither end this process nor clear its folder.
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)
