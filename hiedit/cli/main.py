"""The entry point: sets the process up, and turns every failure into one line and an exit code."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

import click

from hiedit.cli.commands import hiedit
from hiedit.cli.streams import ReaderGoneError, print_message
from hiedit.errors import UsageError

# What a shell reports for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED, _READER_GONE = 130, 141


def main() -> NoReturn:
    if sys.argv[1:2] not in (["apply"], ["inspect"], ["preview"]):
        sys.exit(run())
    # NumPy and OpenCV each start a pool of spinning BLAS threads, which our tiny matrices never use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage.
    gc.disable()
    signal.signal(signal.SIGTERM, _terminate)
    try:
        exit_code = run()
    except SystemExit as stop:
        exit_code = int(stop.code or 0)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
    # Every file is written. A normal exit would wait for workers that Ctrl-C left, and free each object.
    os._exit(exit_code)


def run(arguments: Sequence[str] | None = None) -> int:
    """Runs one command line, and returns its exit code."""
    try:
        return _run_reporting_failures(arguments)
    except ReaderGoneError:
        return _READER_GONE
    except (KeyboardInterrupt, click.Abort):
        return _INTERRUPTED


def _run_reporting_failures(arguments: Sequence[str] | None) -> int:
    try:
        return hiedit.main(arguments, "hiedit", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return UsageError.exit_code
    except click.ClickException as error:
        print_message(" ".join(error.format_message().split()))
        return UsageError.exit_code
    except (ReaderGoneError, click.Abort):
        raise
    except Exception as error:
        from hiedit.cli.report import explained

        failure = explained(error)
        print_message(str(failure))
        return failure.exit_code


def _terminate(number: int, _: FrameType | None) -> NoReturn:
    """As an exception, so that a file that is being written is cleaned up."""
    sys.exit(128 + number)
