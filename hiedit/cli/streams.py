"""Standard input and output. Stdout carries only results; everything else goes to stderr."""

import os
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import TextIO

from hiedit.errors import InputError, OutputError, UsageError


class Stream(StrEnum):
    STANDARD = "-"


Place = Path | Stream

# Control characters, line separators, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class ReaderGoneError(Exception):
    """The other end of stdout has closed. It is no OSError, so that click leaves it to `run`."""


def place(name: str) -> Place:
    if not name:
        raise UsageError("a file name is empty")
    return Stream.STANDARD if name in ("-", "/dev/stdout") else Path(name)


def shown(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def read_stdin() -> bytes:
    if sys.stdin is None or is_terminal(sys.stdin):
        raise UsageError("nothing is piped in for - to read")
    try:
        return sys.stdin.buffer.read()
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}") from None


def write_stdout(data: bytes) -> None:
    # Not `sys.stdout`, which another thread may have redirected to silence a library.
    stdout = sys.__stdout__
    if stdout is None:
        raise OutputError("cannot write: stdout is closed")
    try:
        # Our own buffer, since an unbuffered stdout, as under PYTHONUNBUFFERED, may take only a part.
        with open(stdout.fileno(), "wb", closefd=False) as buffered:
            buffered.write(data)
    except BrokenPipeError:
        raise ReaderGoneError from None
    except OSError as error:
        raise OutputError(f"cannot write to stdout: {error.strerror}") from None


def print_result(line: str) -> None:
    """In one write, so that the lines of several processes do not mix."""
    write_stdout(os.fsencode(shown(line)) + b"\n")


def print_message(message: str) -> None:
    if sys.stderr is not None:
        try:
            sys.stderr.write(f"hiedit: {shown(message)}\n")
        except BrokenPipeError:
            raise ReaderGoneError from None
