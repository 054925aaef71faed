"""Timing whole processes. Needs Linux, and imports little, since a child's peak memory starts at ours."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

HERE = Path(__file__).parent
HIEDIT = [Path(sys.executable).with_name("hiedit")]
FLOOR = [sys.executable, HERE / "floor.py"]

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def interleaved(commands: Sequence[Command], repeats: int) -> list[Cost]:
    """The median cost of each. They take turns, so that a slow spell of the machine hits them all."""
    # pip does this for every package that is not editable.
    compileall.compile_dir(HERE.parent / "hiedit", quiet=1)
    rounds = [[astuple(_once(command)) for command in commands] for _ in range(repeats)]
    return [Cost(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def linked(photos: Iterable[Path], folder: Path) -> list[Path]:
    """Fills the folder with numbered links to the photos."""
    folder.mkdir()
    links = {folder / f"{number}{photo.suffix}": photo for number, photo in enumerate(photos)}
    for link, photo in links.items():
        link.symlink_to(photo.resolve())
    return list(links)


def _once(command: Command) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"exit code {os.waitstatus_to_exitcode(status)} from {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
