"""Runs tasks in other processes, such that one that hangs or crashes costs only itself.

Each worker is a ProcessPoolExecutor of one: a shared pool breaks as a whole when any of
its processes dies, and does not say whose task was to blame.
"""

from __future__ import annotations

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

from qlearn.plugins import watchdog

Task = TypeVar("Task")
Result = TypeVar("Result")

LAST_RESORT = 4.0  # seconds that a worker may ignore the watchdog before it is ended
MOST_WORKERS = 64
CRASHED = "this ended its whole process, or hung where it could not be interrupted."


def all_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), MOST_WORKERS)
    return min(os.cpu_count() or 1, MOST_WORKERS)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # a learner's prints would drown the results
        os.dup2(silence, stream)
    parent = multiprocessing.parent_process()

    def still_alive() -> None:
        if parent and not parent.is_alive():
            os._exit(1)
        # This timer runs in C, so it fires even when Python itself is stuck.
        faulthandler.dump_traceback_later(LAST_RESORT, exit=True, file=silence)

    still_alive()
    watchdog.heartbeat.append(still_alive)
    with watchdog.watching(lambda: 0):  # which sets the watchdog going
        pass


class Worker:
    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare_worker)
        if sys.platform != "win32":
            # The child inherits this, so an early Ctrl-C cannot make it print a traceback.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self.pid = self.pool.submit(os.getpid).result()

    def kill(self) -> None:
        with suppress(OSError):
            os.kill(self.pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def in_workers(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    jobs: int,
    stop: threading.Event,
    fresh_process: bool = False,
    is_wanted: Callable[[Task], bool] = lambda task: True,
) -> Iterator[tuple[Task, Result | None]]:
    """Yield each task with its result, in order; None if its process died, or it went unwanted.

    Once `stop` is set, only what has already finished is yielded.
    """
    workers: dict[int, Worker] = {}  # by the thread that feeds each
    closing = threading.Event()

    def perform(task: Task) -> Result | None:
        if not is_wanted(task):
            return None
        me = threading.get_ident()
        result = None
        with suppress(BrokenProcessPool):
            if me not in workers:
                workers[me] = Worker()
            if not closing.is_set():
                result = workers[me].pool.submit(function, task).result()
        if (result is None or fresh_process) and (worker := workers.pop(me, None)):
            worker.kill()
            worker.pool.shutdown()
        return result

    waiting: deque[tuple[Task, Future[Result | None]]] = deque()
    remaining = iter(tasks)
    feeders = ThreadPoolExecutor(jobs)
    try:
        while not stop.is_set():
            while len(waiting) < 16 * jobs and (task := next(remaining, None)) is not None:
                waiting.append((task, feeders.submit(perform, task)))
            if not waiting:
                break
            if wait([waiting[0][1]], timeout=0.05).done:
                task, future = waiting.popleft()
                yield task, future.result()
        yield from [(task, future.result()) for task, future in waiting if future.done()]
    finally:
        closing.set()
        feeders.shutdown(wait=False, cancel_futures=True)
        for worker in list(workers.values()):
            worker.kill()
        feeders.shutdown()
        for worker in workers.values():
            worker.pool.shutdown()
