import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from api.scenes import ASTRONAUT, HOPPER, group, scenery, write

from hiedit.cli.main import run


@dataclass
class Ran:
    code: int
    out: bytes
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def statuses(self):
        return {row["input"]: row["status"] for row in self.rows}


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """The current folder, with the files that the docs speak of."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ASTRONAUT, "photo.jpg")
    write(Path("group.jpg"), group())
    write(Path("landscape.jpg"), scenery(96, 64))
    Path("shoot/day 2").mkdir(parents=True)
    shutil.copy(ASTRONAUT, "shoot/a.jpg")
    shutil.copy(HOPPER, "shoot/day 2/B.JPG")


@pytest.fixture
def hiedit(capfdbinary):
    """Runs a command line in this process. The first argument is split at spaces."""

    def call(line, *more):
        code = run([*line.split(), *map(str, more)])
        out, err = capfdbinary.readouterr()
        return Ran(code, out, err.decode())

    return call


@pytest.fixture
def files():
    def below(folder="."):
        return sorted(
            str(Path(at, name).relative_to(folder)) for at, _, names in os.walk(folder) for name in names
        )

    return below
