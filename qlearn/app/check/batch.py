"""Checking a whole class: each file in a process of its own."""

from __future__ import annotations

import glob
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from qlearn.app.check.findings import found
from qlearn.app.check.verdict import Verdict, check_source
from qlearn.app.loading.learner_code import built_in_learners, find_learner
from qlearn.app.loading.source import Listing
from qlearn.app.loading.worker_process import contained
from qlearn.app.loading.workers import Pool, WorkerDied
from qlearn.app.system import limit_memory
from qlearn.app.text import count
from qlearn.settings import InputError

MEMORY_LIMIT = 2**30  # bytes for one file


def gather_files(names: Sequence[str]) -> list[str]:
    """Files as given, and the Python files in folders, at any depth."""
    files: list[str] = []
    for name in names:
        path = Path(name)
        if path.is_dir():
            inside = [file for file in sorted(path.rglob("*.[pP][yY]")) if _is_work(file, path)]
            if not inside and len(names) == 1:
                raise InputError(f"There are no .py files in {name}.")
            files += map(str, inside or [path])  # an empty one still gets its row
        elif path.is_file() or name in built_in_learners():
            files.append(name)
        elif matches := sorted(glob.glob(name)):  # a Windows shell leaves * to the program
            files += gather_files(matches)
        else:
            raise InputError(f"There is no file or folder called {name}.")
    return list(dict.fromkeys(files))


def _is_work(file: Path, folder: Path) -> bool:
    parts = file.relative_to(folder).parts
    return file.is_file() and not any(part.startswith((".", "__")) for part in parts)


def check_alone(job: tuple[str, Listing], kind: str, part: str | None = None) -> Verdict:
    """For a worker that does nothing else."""
    name, listing = job
    if listing.path.is_dir():
        return Verdict(
            name, [found("cannot-examine", "There are no .py files in this folder.", instead=True)]
        )
    limit_memory(MEMORY_LIMIT)
    with contained(listing) as source:
        return check_source(name, source, kind, part)


def died(name: str) -> Verdict:
    return Verdict(name, [found("crash", f"{Path(name).name}: {WorkerDied()}", instead=True)])


def check_files(
    files: Sequence[str], kind: str, part: str | None, jobs: int, stop: threading.Event
) -> Iterator[Verdict]:
    paths = [Path(file).resolve() if Path(file).is_dir() else find_learner(file) for file in files]
    listed = [(file, Listing(path, {})) for file, path in zip(files, paths)]
    with closing(Pool(jobs, reuse=False)) as pool:
        for (file, _), future in pool.each(
            partial(check_alone, kind=kind, part=part), listed, stop
        ):
            yield died(file) if isinstance(future.exception(), WorkerDied) else future.result()


def class_summary(verdicts: Sequence[Verdict]) -> list[str]:
    lines = [f"{sum(verdict.ok for verdict in verdicts)} of {count(len(verdicts), 'file')} ok."]
    seen = Counter(
        pair for verdict in verdicts for pair in dict.fromkeys(f[:2] for f in verdict.findings)
    )
    if seen:
        lines.append("Commonest findings:")
    return lines + [f"{n:5}  {name} ({severity})" for (name, severity), n in seen.most_common(10)]


def verdict_table(verdicts: Sequence[Verdict]) -> Iterator[list[object]]:
    """One row a file, ready for a mark sheet."""
    yield ["file", "ok", "errors", "warnings", "feedback", "verdict"]
    for verdict in verdicts:
        errors, warnings = (
            " ".join(finding.id for finding in verdict.findings if finding.severity == severity)
            for severity in ("error", "warning")
        )
        feedback = " ".join(" ".join(finding.message for finding in verdict.findings).split())
        yield [
            verdict.file,
            "yes" if verdict.ok else "no",
            errors,
            warnings,
            feedback,
            verdict.verdict,
        ]
