"""A progress bar with the time left, on a terminal only."""

import os
import time
from datetime import timedelta
from typing import TextIO

from hiedit.cli.streams import is_terminal

_BAR_WIDTH = 24


class ProgressBar:
    """Plain text that needs no escape codes, and steps aside for lines on stdout and stderr alike."""

    def __init__(self, total: int, stream: TextIO | None) -> None:
        self._stream = stream if is_terminal(stream) else None
        self._total, self._done, self._worked = total, 0, 0
        self._start = time.monotonic()
        self._drawn = ""

    def advance(self, took_work: bool) -> None:
        """Files that took no work say nothing about the time that the rest will take."""
        self._done += 1
        self._worked += took_work
        filled = _BAR_WIDTH * self._done // self._total
        line = f"[{'#' * filled:-<{_BAR_WIDTH}}] {self._done}/{self._total}"
        if self._worked:
            seconds = (time.monotonic() - self._start) / self._worked * (self._total - self._done)
            line += f", {timedelta(seconds=round(seconds))} left"
        self._draw(line)

    def clear(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        if self._stream:
            # A line that wraps cannot be drawn over.
            line = line[: (os.get_terminal_size(self._stream.fileno()).columns or 80) - 1]
            self._stream.write(f"\r{' ' * len(self._drawn)}\r{line}")
            self._stream.flush()
            self._drawn = line
