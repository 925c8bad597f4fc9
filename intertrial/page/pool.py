"""The server's side of the worker processes. Cancelling a call really ends its work."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from intertrial.page.worker import LENGTH_BYTES, STOP, Kit, framed

_WORKERS = 2  # One simulates, so the other is always free to follow an edit.
_PATIENCE_S = 4  # A worker that has not stopped by then is killed. A new one takes about as long.
_START = "from intertrial.page.worker import main; main()"
_Value = TypeVar("_Value")
Progress = Callable[[float], None]


class Failure(Exception):
    """Why a call gave no value, in words for the user."""


class Pool:
    """Worker processes that share files in `folder`. `warm_up` is each one's first call."""

    def __init__(self, kit: Kit, folder: Path, warm_up: Callable[[Kit], object]) -> None:
        self.folder = folder
        self.simulating = asyncio.Lock()
        self._first = framed(cloudpickle.dumps(kit)) + framed(pickle.dumps(warm_up))
        # The worker that has just finished a run still holds its results.
        self._idle: asyncio.LifoQueue[Process] = asyncio.LifoQueue()
        self._alive: set[Process] = set()
        self._chores: set[asyncio.Task[None]] = set()
        for _ in range(_WORKERS):
            self._soon(self._start())

    async def call(
        self, function: Callable[[Kit], _Value], progress: Progress = lambda _: None
    ) -> _Value:
        worker = await self._idle.get()
        _send(worker, framed(pickle.dumps(function)))
        reply = asyncio.create_task(_reply(worker, progress))
        try:
            kind, value = await asyncio.shield(reply)
        finally:
            self._soon(self._release(worker, reply))
        if kind != "done":
            raise Failure(value)
        returned: _Value = value
        return returned

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await asyncio.gather(*map(self._kill, list(self._alive)))

    def _soon(self, chore: Coroutine[Any, Any, None]) -> None:
        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._chores.discard)

    async def _start(self) -> None:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "MPLBACKEND": "Agg",
        }
        worker = await asyncio.create_subprocess_exec(
            sys.executable, "-Pc", _START, self.folder, stdin=PIPE, stdout=PIPE, env=environment
        )
        self._alive.add(worker)
        _send(worker, self._first)
        await _reply(worker, lambda _: None)
        self._idle.put_nowait(worker)  # If it has died, the next call says so.

    async def _release(self, worker: Process, reply: asyncio.Task[tuple[str, Any]]) -> None:
        if not reply.done():
            _send(worker, framed(STOP))
            await asyncio.wait([reply], timeout=_PATIENCE_S)
        if reply.done() and reply.result()[0] != "died":
            self._idle.put_nowait(worker)
        else:
            await self._kill(worker)
            await self._start()

    async def _kill(self, worker: Process) -> None:
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()
        self._alive.discard(worker)


def _send(worker: Process, message: bytes) -> None:
    assert worker.stdin
    worker.stdin.write(message)


async def _reply(worker: Process, progress: Progress) -> tuple[str, Any]:
    assert worker.stdout
    try:
        while True:
            length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
            kind, value = pickle.loads(await worker.stdout.readexactly(length))
            if kind != "progress":
                return kind, value
            progress(value)
    except asyncio.IncompleteReadError:
        return "died", "the process that ran this died, perhaps for lack of memory."
