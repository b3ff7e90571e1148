"""Checking a whole class: each file in a process of its own."""

from __future__ import annotations

import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from qlearn.errors import InputError
from qlearn.experiments.workers import CRASHED, in_workers
from qlearn.plugins.learner_code import built_in_learners
from qlearn.text import count
from qlearn.tutor.check.subject import error
from qlearn.tutor.check.verdict import Verdict, check_file

MEMORY_LIMIT = 2**30  # bytes for one file, where the system can enforce it


def gather_files(names: Sequence[str]) -> list[str]:
    """Files as given, and the Python files in folders, at any depth."""
    files: list[str] = []
    for name in names:
        path = Path(name)
        if path.is_dir():
            found = [file for file in sorted(path.rglob("*.[pP][yY]")) if _is_work(file, path)]
            if not found:
                raise InputError(f"There are no .py files in {name}.")
            files += map(str, found)
        elif path.is_file() or name in built_in_learners():
            files.append(name)
        elif matches := sorted(path.parent.glob(path.name)) if "*" in path.name else []:
            files += map(str, matches)  # a Windows shell leaves *.py to the program
        else:
            raise InputError(f"There is no file or folder called {name}.")
    return list(dict.fromkeys(files))


def _is_work(file: Path, folder: Path) -> bool:
    parts = file.relative_to(folder).parts
    return file.is_file() and not any(part.startswith((".", "__")) for part in parts)


def _check_alone(job: tuple[str, str]) -> Verdict:
    if sys.platform == "linux":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if ceiling == resource.RLIM_INFINITY or ceiling > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, ceiling))
    return check_file(*job)


def check_files(
    files: Sequence[str], task: str, jobs: int, stop: threading.Event
) -> Iterator[Verdict]:
    tasks = [(file, task) for file in files]
    for (file, _), verdict in in_workers(_check_alone, tasks, jobs, stop, fresh_process=True):
        yield verdict or Verdict(file, [error("crash", f"{Path(file).name}: {CRASHED}")])


def class_summary(verdicts: Sequence[Verdict]) -> list[str]:
    lines = [f"{sum(verdict.ok for verdict in verdicts)} of {count(len(verdicts), 'file')} ok."]
    seen = Counter(
        found for verdict in verdicts for found in dict.fromkeys(f[:2] for f in verdict.findings)
    )
    if seen:
        lines.append("Commonest findings:")
    return lines + [f"{n:5}  {name} ({severity})" for (name, severity), n in seen.most_common(10)]


def verdict_table(verdicts: Sequence[Verdict]) -> Iterator[list[object]]:
    """One row a file, ready for a mark sheet."""
    yield ["file", "ok", "errors", "warnings", "feedback"]
    for verdict in verdicts:
        errors, warnings = (
            " ".join(finding.id for finding in verdict.findings if finding.severity == severity)
            for severity in ("error", "warning")
        )
        feedback = " ".join(" ".join(finding.message for finding in verdict.findings).split())
        yield [verdict.file, "yes" if verdict.ok else "no", errors, warnings, feedback]
