"""Reading a file whole, and writing one so that a failure leaves the old file as it was."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from qlearn.errors import InputError

LARGEST_FILE = 32 * 2**20
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .xls files begin


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path.name} is larger than the limit of 32 MB.")
    if content.startswith(WORKBOOKS):
        raise InputError(f"{path.name} is a spreadsheet's own file: save it as CSV, and open that.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path.name}, line {line}: this is not UTF-8 text. Save the file again as UTF-8."
        ) from None


def check_writable(path: Path) -> None:
    """Refuse a hopeless destination before long work, rather than after it."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only there. Choose another place.")


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Write beside `path`, and take its place only once everything is on the disk."""
    check_writable(Path(path))
    # Something like /dev/stdout is written to, never replaced.
    special = os.path.exists(path) and not os.path.isfile(path)
    target = Path(os.path.realpath(path))
    draft = Path(path) if special else target.with_name(f".qgrid-{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
            file.flush()
            if special:
                return
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not special:
            with suppress(OSError):
                draft.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with writing(path) as file:
        file.write(text)
