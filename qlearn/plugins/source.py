"""Runs a Python file as it is on disk now, never a cached copy."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType

from qlearn.errors import InputError
from qlearn.plugins.faults import guarded

PACKAGE = Path(__file__).resolve().parent.parent
LOADING_PATIENCE = 4.0  # seconds; a file may import something large


@dataclass
class Source:
    """A file of code, and the other editable files that it imports."""

    path: Path
    text: str = ""
    files: list[Path] = field(default_factory=list)

    def where(self, method: str) -> tuple[str, int]:
        return str(self.path), 0


def is_built_in(path: Path) -> bool:
    return path == PACKAGE / "learner.py" or path.parent == PACKAGE / "learners"


def run_file(path: Path, fresh: bool = False) -> tuple[Source, ModuleType]:
    """Run a file as a module. With `fresh`, the built-in learners are read again too."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if fresh:
        invalidate_caches()
        for name in [name for name in sys.modules if _is_editable(name)]:
            del sys.modules[name]
    source = Source(path, files=[path, PACKAGE / "learner.py", *PACKAGE.glob("learners/*.py")])
    source.files += path.parent.glob("*.py")
    known = set(sys.modules)

    # A cache would go stale when a file is saved twice within a second.
    caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.append(str(path.parent))  # the file may import its neighbours
    try:
        with guarded(source, patience=LOADING_PATIENCE):
            content = path.read_bytes()
            module = _import(path) if is_built_in(path) else _execute(path, content)
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = caching
        used = _editable_files(path, known)
    return Source(path, content.decode(errors="replace"), [path, *used]), module


def _is_editable(name: str) -> bool:
    return name == "qlearn.learner" or name.startswith("qlearn.learners.")


def _import(path: Path) -> ModuleType:
    return import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))


def _execute(path: Path, content: bytes) -> ModuleType:
    module = ModuleType("qgrid_file_" + path.stem.replace(".", "_"))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look themselves up there
    exec(compile(content, str(path), "exec", dont_inherit=True), vars(module))
    return module


def _editable_files(path: Path, known: set[str]) -> list[Path]:
    """The learners and neighbours now imported. Neighbours are dropped, to be read anew."""
    files = []
    for name, module in list(sys.modules.items()):
        if _is_editable(name) or name not in known:
            file = Path(getattr(module, "__file__", None) or "")
            is_neighbour = file.parent == path.parent and file.stem == name
            if is_neighbour:
                del sys.modules[name]
            if is_neighbour or _is_editable(name):
                files.append(file)
    return files
