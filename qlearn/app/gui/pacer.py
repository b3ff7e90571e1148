"""The window's one timer. Each tick does a few milliseconds of work or of drawing, never both."""

from __future__ import annotations

import tkinter as tk
from collections import deque
from collections.abc import Callable
from time import perf_counter

from qlearn.app.gui.widgets import SideWindow
from qlearn.app.loading.source import is_code_running
from qlearn.app.session.session import Session

DRAWING_SLICE = 0.012  # seconds
FRAME = 1 / 50
LONGEST_GAP = 0.25  # between two frames, when running flat out
WORK_FOR_DRAWING = 12  # flat out, learning gets this many times the time that drawing took

Strokes = list[Callable[[], object]]  # the parts of one frame, each of them brief


class Pacer:
    def __init__(self, root: tk.Tk, session: Session, plan_frame: Callable[[], Strokes]) -> None:
        self.root, self.session, self.plan_frame = root, session, plan_frame
        self.frame: deque[Callable[[], object]] = deque()  # what is left of the one being drawn
        self.is_stale = False
        self._cost = 0.0  # of this frame so far, in seconds
        self._next_frame = 0.0
        self._timer: str | None = None
        self._is_stopped = False

    def redraw(self) -> None:
        """The person did something: show it at once, in place of any half-drawn frame."""
        self.frame.clear()
        self.is_stale, self._next_frame = True, 0.0
        self._schedule(0.0)

    def stop(self) -> None:
        self._is_stopped = True
        self._schedule(0.0)

    def _schedule(self, seconds: float) -> None:
        if self._timer:
            self.root.after_cancel(self._timer)
        # A chain of after(0) would starve the mouse and keyboard.
        delay = max(1, round(seconds * 1000))
        self._timer = None if self._is_stopped else self.root.after(delay, self.tick)

    def tick(self) -> None:
        self._timer = None
        wait = LONGEST_GAP  # if a bug of ours strikes, the window still lives on
        try:
            if is_code_running():  # a step must never start inside a step
                return
            if self.frame or (self.is_stale and perf_counter() >= self._next_frame):
                self._draw()
            elif self.session.work():
                self.is_stale = True
            side_windows = [w for w in self.root.winfo_children() if isinstance(w, SideWindow)]
            is_busy = [window.poll() for window in side_windows]
            wait = min(self.session.wait(), 0.02 if any(is_busy) else LONGEST_GAP)
            if self.frame or self.is_stale:
                wait = min(wait, 0.0 if self.frame else self._next_frame - perf_counter())
        finally:
            if self._timer is None:
                self._schedule(wait)

    def _draw(self) -> None:
        began = perf_counter()
        if not self.frame:
            self.is_stale, self._cost = False, 0.0
            self.frame.extend(self.plan_frame())
        while self.frame and perf_counter() < began + DRAWING_SLICE:
            self.frame.popleft()()
        if not self.frame:
            self.root.update_idletasks()  # Tk repaints here, and that is part of the cost
        cost = self._cost = self._cost + perf_counter() - began
        gap = min(WORK_FOR_DRAWING * cost, LONGEST_GAP) if self.session.player.is_flat_out else cost
        if not self.is_stale:
            self._next_frame = perf_counter() + max(gap, FRAME - cost)
