"""The Settings tab: a field for each setting, and for each of the learner's own numbers."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable, Collection, Mapping
from functools import partial
from tkinter import ttk

from qlearn.app.gui.widgets import Scrolled, choice_box
from qlearn.app.text import as_text, short
from qlearn.settings import RULES, Rule, Settings
from qlearn.world import World

HINT = "Type a value and press Enter. It applies at once."


class SettingsTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, on_change: Callable[[str, str], object]) -> None:
        super().__init__(parent)
        self.on_change = on_change
        self.help = ttk.Label(self, text=HINT, font="small", padding="4p", width=1)
        self.help.bind(
            "<Configure>", lambda event: self.help.configure(wraplength=event.width - 16)
        )
        self.help.pack(side="bottom", fill="x")
        self.form = Scrolled(self)
        self.form.pack(fill="both", expand=True)
        self.form.inside.columnconfigure(2, weight=1)
        self.rules: dict[str, Rule] = {}
        self.fields: dict[str, ttk.Entry] = {}
        self.notes: dict[str, ttk.Label] = {}
        self.shown: dict[str, str] = {}  # the true values; a field may hold half-typed text

    def _build(self, rules: dict[str, Rule]) -> None:
        inside = self.form.inside
        self.rules, self.fields, self.notes, self.shown = rules, {}, {}, {}
        for widget in inside.winfo_children():
            widget.destroy()
        for row, (name, rule) in enumerate(rules.items()):
            apply = partial(self._apply, name)
            field = choice_box(inside, rule.choices, apply) if rule.choices else ttk.Entry(inside)
            field.configure(width=8)
            for event in ("<Return>", "<KP_Enter>", "<FocusOut>"):
                field.bind(event, apply)
            field.bind("<FocusIn>", partial(self._focused, name))
            label = ttk.Label(inside, text=name)
            label.bind("<Enter>", partial(self._explain, name))
            self.fields[name], self.notes[name] = field, ttk.Label(inside, font="small")
            label.grid(row=row, column=0, sticky="w", padx=(0, "4p"))
            field.grid(row=row, column=1, sticky="ew", pady="0.5p")
            self.notes[name].grid(row=row, column=2, sticky="w", padx=("3p", 0))
        self.form.follow_wheel()

    def _explain(self, name: str, event: object = None) -> None:
        extra = " (empty: a new one at each Reset)" if name == "seed" else ""
        self.help.configure(text=f"{name}: {self.rules[name].help}{extra}")

    def _focused(self, name: str, event: object) -> None:
        self._explain(name)
        self.form.reveal(self.fields[name])

    def _apply(self, name: str, event: object = None) -> None:
        if name in self.shown and (text := self.fields[name].get()) != self.shown[name]:
            del self.shown[name]  # so that the field is written again, with what was accepted
            self.on_change(name, text)

    def apply_typing(self) -> None:
        """Take up a value that was typed without Enter."""
        for name in self.fields:
            self._apply(name)

    def show(
        self,
        world: World,
        decayed: Settings,
        tunable: Mapping[str, Rule],
        tunables: Mapping[str, float],
        idle: Collection[str],
    ) -> None:
        if (rules := {**tunable, **RULES}) != self.rules:
            self._build(rules)
        for name, value in {**tunables, **world.settings.as_dict()}.items():
            text, note = as_text(value), "unused" * (name in idle)
            if name == "seed" and not world.seed_given:
                text, note = "", str(value)
            elif name in ("epsilon", "learning_rate") and getattr(decayed, name) != value:
                note = f"now {short(getattr(decayed, name), 2)}"
            self.notes[name].configure(text=note)
            if self.shown.get(name) != text:
                self.shown[name] = text
                self._write(self.fields[name], text)

    def _write(self, field: ttk.Entry, text: str) -> None:
        if isinstance(field, ttk.Combobox):
            field.set(text)
        else:
            field.delete(0, "end")
            field.insert(0, text)
