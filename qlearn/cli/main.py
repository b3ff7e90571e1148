"""Picks the command, runs it, and turns trouble into one sentence and an exit status."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module

from qlearn.cli.flags import Parser
from qlearn.cli.result import BAD_INPUT, INTERRUPTED, LEARNER_FAULT, Result, tell
from qlearn.errors import InputError, LearnerFault, nearest
from qlearn.jobs import collect_garbage_seldom
from qlearn.mazes import blank
from qlearn.options import UnknownOption, apply_options
from qlearn.text import quote

COMMANDS = {
    "train": "learn without a window, and report how it went",
    "solve": "work out the exact answer",
    "compare": "compare settings or learners over many seeded runs",
    "check": "test learner files, and name their mistakes",
    "list": "list the built-in worlds, learners and labs",
}


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot take every title
            stream.reconfigure(errors="backslashreplace")

    collect_garbage_seldom()
    as_json = "--json" in words
    try:
        result = _perform(words, as_json)
    except InputError as problem:
        result = Result(problem=str(problem), status=BAD_INPUT)
    except LearnerFault as fault:
        result = Result(problem=str(fault), status=LEARNER_FAULT)
        if fault.not_a_number:
            result.data["diagnoses"] = [{"id": "diverging", "message": fault.problem}]
    except KeyboardInterrupt:
        result = Result(problem="Stopped by Ctrl-C.", status=INTERRUPTED)

    try:
        if as_json:
            error = {"error": result.problem} if result.problem else {}
            print(json.dumps({**result.data, **error}, allow_nan=False), flush=True)
        elif result.lines:
            print("\n".join(result.lines), flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if result.problem:
        tell(result.problem)
    return result.status


def _perform(words: list[str], as_json: bool) -> Result:
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = Parser(f"qgrid {name}", COMMANDS[name].capitalize() + ".")
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    else:
        if words and not os.path.exists(words[0]) and (meant := nearest(words[0], COMMANDS)):
            raise InputError(f"There is no command {quote(words[0])}; did you mean {meant}?")
        name = "window"
        listing = "".join(f"\n  {command:9}{text}" for command, text in COMMANDS.items())
        about = f"Open the window, or give a command (each has its own --help):{listing}"
        parser = Parser("qgrid", about)
    command = import_module(f"qlearn.cli.{name}")
    command.add_flags(parser)
    arguments = parser.read(words)
    # What a learner prints must not get into the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        try:
            if name in ("check", "list"):  # they use no settings, but a slip should still show
                apply_options(blank(1, 2), arguments.options)
            result: Result = command.perform(arguments)
        except UnknownOption as unknown:
            # Only now is it known that the flag was not one of the learner's own numbers.
            flag = "--" + unknown.name.replace("_", "-")
            if any(word.startswith(flag) for word in words) and "did you mean" not in str(unknown):
                raise parser.refusal(flag) from None
            raise
    return result
