import json
from types import SimpleNamespace

import pytest

from qlearn.cli.main import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def qgrid(capsys):
    """Runs a command in this process. With --json, its output is parsed strictly as `data`."""

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        data = json.loads(out, parse_constant=refuse) if "--json" in words else None
        return SimpleNamespace(status=status, out=out, err=err, data=data)

    return run
