"""Opens the window, or says why it cannot."""

from __future__ import annotations

import signal
import tkinter as tk
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType

from qlearn.errors import InputError
from qlearn.files.legends import NeedsLegend
from qlearn.files.opening import open_world
from qlearn.gui import platform
from qlearn.gui.reader import Reader, find_reader
from qlearn.gui.window import Window
from qlearn.workbench.bench import Bench

BUG_TITLE = "A bug in qgrid"


def open_window(
    world: str, legend: str, learner: str | None, planner: str | None, options: dict[str, str]
) -> None:
    try:
        opened = open_world(world, legend)
    except NeedsLegend:
        opened = None  # the window will ask
    bench = Bench(opened or open_world("empty"), learner, options)
    if planner:
        if not Path(planner).is_file():
            raise InputError(f"There is no file {planner}.")
        with bench.catching():
            bench.code.pick_planner(Path(planner).resolve())

    root = new_root()
    window = Window(root, bench)
    root.report_callback_exception = partial(show_bug, window)
    if opened is None:
        root.after_idle(window.files.open, world, options)
    # Ctrl-C in the terminal is the same as closing the window: it asks about unsaved work.
    before = signal.signal(signal.SIGINT, lambda *_: root.after_idle(window.close))
    try:
        root.mainloop()
    finally:
        signal.signal(signal.SIGINT, before)


def new_root() -> tk.Tk:
    if tk.TkVersion < 8.6:
        raise InputError(
            f"The window needs Tk 8.6 or later, and this Python has {tk.TkVersion}:"
            " install Python from python.org."
        )
    platform.before_tk_starts()
    try:
        return tk.Tk(className="qgrid")
    except tk.TclError as error:
        if "display" not in str(error):
            raise InputError(f"Tk could not start: {str(error).splitlines()[0]}") from None
        raise InputError(
            "There is no display to open the window on: use a desktop or ssh -X,"
            " or a command such as: qgrid.py train rooms"
        ) from None


def show_bug(
    window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Our own faults look different from a student's. There may be no console to print to."""
    window.bench.player.pause()
    if not find_reader(window.root, BUG_TITLE):
        apology = (
            "This is qgrid's fault, not yours. Your work is still open: save it to be safe.\n\n"
        )
        details = "".join(traceback.format_exception(kind, error, trace))
        Reader(window.theme, BUG_TITLE, [(apology, "bold"), (details, "code")])
