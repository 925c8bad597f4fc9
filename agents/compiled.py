"""Compiles inner loops. numba is slow to import, so it waits until a loop is first called."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Names a folder with a file for each notice given, which a command shares with its workers.
_NOTICES = "INTERTRIAL_COMPILE_NOTICES"
_OWNERS = {"listener": "the listener", "fitting": "fits"}  # by folder


class Deferred:
    """Stands for one of numba's objects, which `make` gives when it is first needed."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    @cached_property
    def target(self) -> Any:
        return self._make()


class _Loop(Deferred):
    """Stands for a compiled function."""

    __slots__ = ("__call__",)  # A slot lets later calls go straight to numba, with no frame here.

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(partial(_dispatcher, function, options))
        update_wrapper(self, function)
        self._function, self.__call__ = function, self._first_call

    def _first_call(self, *arguments: Any, **keywords: Any) -> Any:
        self.__call__ = self._ready()
        return self.__call__(*arguments, **keywords)

    def _ready(self) -> Any:
        """numba's own function, once the names that it may call are numba's own too."""
        names = self._function.__globals__
        for name in self._function.__code__.co_names:
            if isinstance(callee := names.get(name), Deferred):
                names[name] = callee.target
                if isinstance(callee, _Loop):
                    callee._ready()
        return self.target

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this where compiled code calls it as `module.name`."""
        return self._ready()._numba_type_

    def __reduce__(self) -> str:
        return self._function.__name__


def compiled(**options: Any) -> Callable[[Function], Function]:
    """numba's `njit`, cached on disk where there is a folder to write to."""

    def decorate(function: Function) -> Function:
        return cast("Function", _Loop(function, options))

    return decorate


def _dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    from numba import njit

    _listen_for_compiling()
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # A cluster's package folder and home may both be read-only.
        return njit(**options)(function)


@contextmanager
def announcing_compiles() -> Iterator[None]:
    """Within this, the first process to compile a theory's loops says so on standard error."""
    import shutil
    import tempfile

    with suppress(OSError):  # With no temporary folder, nothing is said.
        os.environ[_NOTICES] = str(Path(tempfile.gettempdir(), f"intertrial-{os.urandom(8).hex()}"))
    try:
        yield
    finally:
        if folder := os.environ.pop(_NOTICES, None):
            shutil.rmtree(folder, ignore_errors=True)


@cache
def _listen_for_compiling() -> None:
    from numba.core import event

    class Announcer(event.Listener):
        """numba tells it only of what the cache lacks. Loops that another calls are its part."""

        depth = 0

        def on_start(self, started: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                _announce(started.data["dispatcher"])

        def on_end(self, _: Any) -> None:
            self.depth -= 1

    event.register("numba:compile", Announcer())


def _announce(dispatcher: Any) -> None:
    path, folder = dispatcher.py_func.__module__.split("."), os.environ.get(_NOTICES)
    if not folder or path[0] != "intertrial":
        return
    owner = next((_OWNERS[part] for part in path if part in _OWNERS), f"`{path[-1]}`")
    kept = " Later runs will not need to." if dispatcher.stats.cache_path else ""
    with suppress(OSError):  # It has been said already.
        Path(folder).mkdir(mode=0o700, exist_ok=True)
        Path(folder, owner).touch(exist_ok=False)
        sys.stderr.write(f"intertrial: compiling the loops of {owner}.{kept}\n")
        sys.stderr.flush()
