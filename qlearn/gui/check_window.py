"""Checks the running learner or planner, in a process of its own."""

from __future__ import annotations

import threading
from pathlib import Path
from tkinter import ttk

from qlearn.gui.theme import Theme
from qlearn.gui.widgets import Page, SideWindow, choice_box, paragraphs
from qlearn.tutor.check.batch import check_files
from qlearn.tutor.check.verdict import TASKS, Verdict


class CheckWindow(SideWindow):
    def __init__(self, theme: Theme, path: Path, task: str) -> None:
        super().__init__(theme.root, f"Check {path.name}", (theme.em(42), theme.em(26)))
        self.path = path
        self.stop = threading.Event()
        self.verdicts: list[Verdict] = []
        self.thread: threading.Thread | None = None

        row = ttk.Frame(self.body)
        row.pack(fill="x", pady=(0, "6p"))
        ttk.Label(row, text=f"{path.name} should be").pack(side="left")
        self.task = choice_box(row, list(TASKS.values()), self.check)
        self.task.set(TASKS.get(task, TASKS["q"]))
        self.task.pack(side="left", padx="4p")
        self.again = ttk.Button(row, text="Check again", command=self.check)
        self.again.pack(side="right")
        self.page = Page(self.body)
        self.page.pack(fill="both", expand=True)
        self.again.focus_set()
        self.check()

    def check(self) -> None:
        self.stop.set()  # an earlier check, if it is still going
        self.stop, self.verdicts = threading.Event(), []
        checking = check_files([str(self.path)], list(TASKS)[self.task.current()], 1, self.stop)
        self.thread = threading.Thread(target=self.verdicts.extend, args=[checking])
        self.thread.start()
        self.page.show([("Checking…", "faded")])

    def poll(self) -> bool:
        if self.thread is None or self.thread.is_alive():
            return self.thread is not None
        self.thread = None
        for verdict in self.verdicts:
            heading = "It passes." if verdict.ok else "Not right yet."
            passage = [(heading + "\n", "heading" if verdict.ok else "heading alarm")]
            for finding in verdict.findings:
                said, word, example = finding.message.partition("Example: ")
                passage.append((f"\n{finding.severity.capitalize()}: {finding.id}\n", "bold"))
                passage += [*paragraphs([said, word + example]), ("\n", "")]
            if not verdict.findings:
                passage.append((f"It behaved like {self.task.get()} in every test.", ""))
            self.page.show(passage)
        return False

    def destroy(self) -> None:
        self.stop.set()
        super().destroy()
