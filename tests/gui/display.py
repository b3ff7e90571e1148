"""A screen for the window tests, and a person to sit at it."""

import gc
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from qlearn.app.files.opening import open_world
from qlearn.app.session.session import Session


@contextmanager
def display(size="1024x768", dpi=96):
    """Yields whether there is one. A virtual screen is preferred: nobody can bump its mouse."""
    before = os.environ.get("DISPLAY")
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        yield sys.platform != "linux" or bool(before)
        return
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        f"{size}x24",
        "-dpi",
        str(dpi),
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        os.environ["DISPLAY"] = ":" + server.stdout.readline().decode().strip()
        try:
            yield True
        finally:
            del os.environ["DISPLAY"]
            os.environ.update({"DISPLAY": before} if before else {})
            server.terminate()


class Person:
    """Works the real window through Tk events, and fails on any exception in a callback."""

    def __init__(self, world="rooms", learner=None, prepare=lambda root: None, **options):
        from qlearn.app.gui.app import new_root
        from qlearn.app.gui.window import Window

        self.errors = []
        self.root = new_root()
        self.root.report_callback_exception = lambda kind, error, trace: self.errors.append(error)
        prepare(self.root)
        self.session = Session(open_world(world), learner, options)
        self.window = Window(self.root, self.session)
        self.screen, self.board = self.window.screen, self.window.screen.board
        self.root.update()
        self.board.focus_force()
        self.settle()

    @property
    def run(self):
        return self.session.run

    def wait_for(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while True:
            self.handle_events()
            if self.errors:
                raise self.errors[0]
            if condition():
                return
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.001)

    def handle_events(self):
        """As update() does; but that never returns while a slow screen keeps the timer due."""
        from _tkinter import DONT_WAIT

        deadline = time.monotonic() + 0.1
        while self.root.tk.dooneevent(DONT_WAIT) and time.monotonic() < deadline:
            pass
        self.root.update_idletasks()

    def settle(self):
        """Wait until a paused window has nothing left to do."""
        pacer, session = self.window.pacer, self.session

        def is_idle():
            return not (
                pacer.frame or pacer.is_stale or session.player.owed or session.is_analysing
            )

        self.wait_for(lambda: session.player.running or is_idle())

    def mouse(self, sequence, row, column):
        x, y = self.board.layout.centre(row * self.board.layout.columns + column)
        self.board.event_generate(sequence, x=int(x), y=int(y))

    def drag(self, *cells, button=1):
        self.mouse("<Button-1>" if button == 1 else "<<ContextMenu>>", *cells[0])
        for cell in cells[1:]:
            self.mouse(f"<B{button}-Motion>", *cell)
        self.mouse(f"<ButtonRelease-{button}>", *cells[-1])
        self.settle()

    def click(self, widget):
        widget = self.screen.strip.buttons[widget] if isinstance(widget, str) else widget
        for event in ("<Enter>", "<Button-1>", "<ButtonRelease-1>", "<Leave>"):
            widget.event_generate(event, x=5, y=5)
        self.settle()

    def press(self, *keys):
        for key in keys:
            modifiers, _, name = key.rpartition("-")
            self.root.event_generate(f"<{modifiers + '-' if modifiers else ''}KeyPress-{name}>")
            self.settle()

    def type_into(self, field, text, enter=True):
        field.focus_force()
        self.root.update()
        field.delete(0, "end")
        field.insert(0, text)
        if enter:
            field.event_generate("<Return>")
        self.settle()

    def choose(self, *labels):
        menu = self.window.menu
        for label in labels[:-1]:
            menu = menu.nametowidget(menu.entrycget(menu.index(label), "menu"))
        menu.invoke(menu.index(labels[-1]))
        self.settle()

    def side_window(self):
        return [w for w in self.root.winfo_children() if w.winfo_class() == "Toplevel"][-1]

    @property
    def status(self):
        return self.screen.status.message["text"]

    def leave(self):
        self.window.close()
        errors = self.errors
        vars(self).clear()
        gc.collect()  # Tk objects must be freed by this thread, not by a later one
        assert not errors
