import importlib.util

import pytest

from tests.gui.display import Person, display
from tests.helpers import FULL


def cannot(reason):
    (pytest.fail if FULL else pytest.skip)(f"window tests need {reason}")


@pytest.fixture(scope="package")
def screen():
    if not importlib.util.find_spec("_tkinter"):
        cannot("tkinter")
    with display() as there_is_one:
        if not there_is_one:
            cannot("a display, or Xvfb")
        yield


@pytest.fixture
def sit_down(screen):
    people = []

    def sit(*arguments, **options):
        people.append(Person(*arguments, **options))
        return people[-1]

    yield sit
    for person in people:
        person.leave()


@pytest.fixture
def answers(screen, monkeypatch):
    """The system's own dialogs take their answers from this dictionary."""
    from tkinter import filedialog, messagebox

    given = {"errors": []}
    monkeypatch.setattr(filedialog, "askopenfilename", lambda **_: str(given.pop("open")))
    monkeypatch.setattr(filedialog, "asksaveasfilename", lambda **_: str(given.pop("save")))
    monkeypatch.setattr(messagebox, "askyesnocancel", lambda *_, **__: given.pop("save first"))
    monkeypatch.setattr(messagebox, "askyesno", lambda *_, **__: given.pop("replace"))
    monkeypatch.setattr(messagebox, "showerror", lambda _, text, **__: given["errors"].append(text))
    return given
