"""qgrid list"""

from __future__ import annotations

from argparse import Namespace

from qlearn.app.cli import flags
from qlearn.app.cli.result import Result
from qlearn.app.files.catalogue import labs, learners, worlds
from qlearn.app.text import columns


def add_flags(parser: flags.Parser) -> None:
    """It has none of its own."""


def perform(arguments: Namespace) -> Result:
    result = Result()
    for kind, entries in (("worlds", worlds()), ("learners", learners()), ("labs", labs())):
        rows = [["", entry.name, entry.about or entry.title] for entry in entries]
        result.lines += [f"{kind.capitalize()}:", *columns(rows), ""]
        result.data[kind] = [
            {"name": entry.name, "title": entry.title, "about": entry.about} for entry in entries
        ]
    result.lines.append("The lab sheets are in qlearn/labs, and in the window's Help menu.")
    return result
