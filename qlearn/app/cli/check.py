"""qgrid check"""

from __future__ import annotations

import textwrap
from argparse import Namespace

from qlearn.app.check.batch import check_files, class_summary, gather_files, verdict_table
from qlearn.app.check.verdict import KINDS, PARTS
from qlearn.app.cli import flags
from qlearn.app.cli.result import LEARNER_FAULT, ProgressLine, Result, Stop
from qlearn.app.files.tables import save_csv
from qlearn.app.loading.workers import MOST_WORKERS, all_cores
from qlearn.app.text import count


def add_flags(parser: flags.Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="files or folders; checking a file runs it")
    add("--as", dest="kind", choices=KINDS, default="q", help="the algorithm to expect (q)")
    add("--part", choices=PARTS, help="judge only this half")
    jobs = flags.whole("--jobs", 1, MOST_WORKERS)
    add("--jobs", type=jobs, default=all_cores(), metavar="N", help="processes (one a core)")
    add("--csv", metavar="F", help="write a row for each file as CSV")


def perform(arguments: Namespace) -> Result:
    files = gather_files(arguments.files)
    verdicts, stop, line = [], Stop(), ProgressLine("files")
    with stop.on_signals():
        for verdict in check_files(files, arguments.kind, arguments.part, arguments.jobs, stop):
            verdicts.append(verdict)
            line.show(len(verdicts), len(files))
    line.clear()

    result = Result([f"Checked as {KINDS[arguments.kind]}."])
    for verdict in verdicts:
        heading, *findings = verdict.lines()
        result.lines += ["", heading] if findings else [heading]
        for text in "\n".join(findings).splitlines():
            result.lines += textwrap.wrap(text, 96, initial_indent="  ", subsequent_indent="    ")
    if len(files) > 1:
        result.lines += ["", *class_summary(verdicts)]
    result.data["files"] = [
        {
            "file": v.file,
            "verdict": v.verdict,
            "ok": v.ok,
            "findings": [finding._asdict() for finding in v.findings],
        }
        for v in verdicts
    ]
    stop.report(result, count(len(verdicts), "file"))
    if not stop.is_set() and not all(verdict.ok for verdict in verdicts):
        result.status = LEARNER_FAULT
    result.write(arguments.csv, lambda path: save_csv(verdict_table(verdicts), path))
    return result
