"""Turns whatever a student's code does wrong into a message with their file and line."""

from __future__ import annotations

import linecache
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from qlearn.errors import InputError, LearnerFault
from qlearn.plugins.watchdog import PATIENCE, Stuck, watching
from qlearn.table import NotANumber


class BadAction(Exception):
    def __init__(self, action: object) -> None:
        hint = " Does every path through it end in a return?" if action is None else ""
        super().__init__(f"choose returned {action!r:.40}; an action is 0, 1, 2 or 3.{hint}")


class Code(Protocol):
    """What a message needs to know about a student's code."""

    @property
    def files(self) -> list[Path]: ...

    def where(self, method: str) -> tuple[str, int]: ...


@contextmanager
def guarded(
    code: Code,
    progress: Callable[[], object] = lambda: 0,
    inputs: Callable[[str, dict[str, Any]], str] = lambda method, names: "",
    patience: float = PATIENCE,
) -> Iterator[None]:
    """Run a block that calls `code`; anything that goes wrong comes out as a LearnerFault.

    `inputs` describes the failed call, given the method's name and its caller's local names.
    """
    try:
        with watching(progress, patience):
            yield
    except (KeyboardInterrupt, LearnerFault):
        raise
    except BaseException as error:
        raise _fault(error, code, inputs) from None


def _fault(
    error: BaseException, code: Code, inputs: Callable[[str, dict[str, Any]], str]
) -> LearnerFault:
    files = [str(path) for path in code.files]
    names: dict[str, Any] = {}
    theirs = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in files:
            theirs.append((frame.f_code.co_filename, line, frame.f_code.co_name))
        elif not theirs:
            names = {**frame.f_locals, **names}

    method = theirs[0][2] if theirs else ""
    if isinstance(error, SyntaxError) and error.filename:
        file, line = error.filename, error.lineno or 0
    elif theirs:
        # The student's own file says more than the built-in class that it extends.
        file, line, _ = ([frame for frame in theirs if frame[0] == files[0]] or theirs)[-1]
    else:
        method = {BadAction: "choose", NotANumber: "learn"}.get(type(error), "")
        file, line = code.where(method)

    linecache.checkcache(file)
    return LearnerFault(
        _problem(error, raised_by_them=bool(theirs) or not files),
        Path(file).name,
        line,
        linecache.getline(file, line).strip()[:200],
        inputs(method, names),
        stuck=isinstance(error, Stuck),
        not_a_number=isinstance(error, NotANumber),
    )


def _problem(error: BaseException, raised_by_them: bool) -> str:
    if isinstance(error, Stuck):
        return "this ran for seconds without finishing. Is there a loop that never ends?"
    if isinstance(error, SystemExit):
        return "this calls exit(), which would close qgrid. Use return instead."
    if isinstance(error, (BadAction, NotANumber, InputError)):
        return str(error)
    if isinstance(error, MemoryError):
        return "this ran out of memory. Does a list grow without end?"
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    problem = traceback.format_exception_only(type(error), error)[-1].strip()[:300]
    if raised_by_them:
        return problem
    return f"qgrid could not use this code, or its table q[state][action] ({problem})."
