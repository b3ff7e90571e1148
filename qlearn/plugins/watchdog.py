"""Stops an endless loop in a student's code, at no cost to code that behaves.

A second thread looks in a few times a second. If the watched thread has made no
progress for too long, it has Python raise `Stuck` there.
"""

from __future__ import annotations

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

PATIENCE = 2.0  # seconds, for one call of a learner's method
TICK = 0.2


class Stuck(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class StillStuck(Stuck):
    """For a loop whose bare `except:` swallowed the first one.

    Python creates this in the stuck thread, which is our chance to set a trace function there.
    That raises again on the very next line: the `except:` itself, which nothing guards.
    """

    def __init__(self) -> None:
        def raise_again(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                raise Stuck
            return raise_again

        for frame, _ in traceback.walk_stack(sys._getframe(1)):
            module = frame.f_globals.get("__name__", "")
            if module.startswith("qlearn.") and not module.startswith("qlearn.learner"):
                break
            frame.f_trace = raise_again
        sys.settrace(lambda frame, event, argument: None)


@dataclass
class Watch:
    progress: Callable[[], object]
    patience: float
    seen: object = None
    idle: float = 0.0
    fired: bool = False


_watches: dict[int, Watch] = {}  # by thread
_lock = threading.Lock()
_wanted = threading.Event()
_thread = None
heartbeat: list[Callable[[], None]] = []  # each is called at every tick, unless code is stuck


@contextmanager
def watching(progress: Callable[[], object], patience: float = PATIENCE) -> Iterator[None]:
    """Raise `Stuck` in this block if what `progress` returns stays the same for too long."""
    global _thread
    if _thread is None or not _thread.is_alive():
        _thread = threading.Thread(target=_patrol, name="watchdog", daemon=True)
        _thread.start()
    me = threading.get_ident()
    if me in _watches:  # an outer block is watching already
        yield
        return
    watch = _watches[me] = Watch(progress, patience)
    tracer = sys.gettrace()
    _wanted.set()
    try:
        yield
    finally:
        with _lock:
            del _watches[me]
            if watch.fired:
                _raise_in(me, None)  # withdraw it, in case the block ended just in time
                sys.settrace(tracer)


def _patrol() -> None:
    while _wanted.wait():
        time.sleep(TICK)
        with _lock:
            _wanted.clear()
            watches = list(_watches.items())
            for thread, watch in watches:
                progress = watch.progress()
                # Counting ticks, not clock time, forgives a laptop that was asleep.
                watch.idle = watch.idle + TICK if progress == watch.seen else 0.0
                watch.seen = progress
                if watch.idle >= watch.patience and not _in_debugger(thread):
                    _raise_in(thread, StillStuck if watch.fired else Stuck)
                    watch.fired = True
        if not any(watch.fired for _, watch in watches):
            for beat in heartbeat:
                beat()
        if watches or heartbeat:
            _wanted.set()


def _in_debugger(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames()[thread])
    return any(frame.f_code.co_name == "trace_dispatch" for frame, _ in frames)


def _raise_in(thread: int, error: type[BaseException] | None) -> None:
    import ctypes  # slow to import, and seldom needed

    exception = ctypes.py_object(error) if error else None
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
