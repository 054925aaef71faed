"""Runs jobs on several threads. The calling thread does all writing, so Ctrl-C never finds it half done."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from hiedit.cli.inputs import declared_pixels
from hiedit.cli.plan import Destination, Job
from hiedit.cli.report import Report, Reporter, Status
from hiedit.cli.streams import Place, Stream, write_stdout
from hiedit.errors import ModelError, OutputError
from hiedit.photo import OutputExistsError, write_atomically

# Enough to keep every worker busy on ordinary photos, while 100 MP ones take turns.
_PIXELS_AT_ONCE, _MORE_PIXELS_PER_WORKER = 100_000_000, 25_000_000
_QUEUED_PER_WORKER = 3


@dataclass(frozen=True)
class Outcome:
    report: Report
    files: Mapping[Place, bytes] = field(default_factory=dict)
    """To be written in this order."""


Work = Callable[[Job], Outcome]


def run_jobs(
    entries: Sequence[Job | Report], work: Work, destination: Destination, workers: int, reporter: Reporter
) -> int:
    """Reports come in the order of the entries, however many workers there are. Returns the exit code."""
    pool = ThreadPoolExecutor(workers)
    try:
        for outcome in _outcomes(entries, work, destination, pool, workers):
            reporter.tell(_written(outcome, destination))
    except KeyboardInterrupt:
        reporter.sum_up()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    reporter.sum_up()
    return reporter.exit_code


def _outcomes(
    entries: Sequence[Job | Report],
    work: Work,
    destination: Destination,
    pool: ThreadPoolExecutor,
    workers: int,
) -> Iterator[Outcome]:
    budget = _PIXELS_AT_ONCE + _MORE_PIXELS_PER_WORKER * workers
    queue: deque[tuple[Future[Outcome] | Outcome, int]] = deque()

    def oldest() -> Outcome:
        pending, _ = queue.popleft()
        return pending.result() if isinstance(pending, Future) else pending

    for entry in entries:
        if isinstance(entry, Job) and not destination.overwrite and is_taken(entry.output):
            entry = _exists(entry.name, entry.output, destination)
        if isinstance(entry, Report):
            queue.append((Outcome(entry), 0))
        else:
            pixels = declared_pixels(Path(entry.source)) if len(entries) > 1 else 0
            while queue and _is_full(
                [held for pending, held in queue if isinstance(pending, Future)], pixels, budget, workers
            ):
                yield oldest()
            queue.append((pool.submit(_attempt, work, entry, len(entries) > 1), pixels))
        while queue and (isinstance(first := queue[0][0], Outcome) or first.done()):
            yield oldest()
    while queue:
        yield oldest()


def _is_full(held: Sequence[int], pixels: int, budget: int, workers: int) -> bool:
    return len(held) >= _QUEUED_PER_WORKER * workers or sum(held) + pixels > budget


def _attempt(work: Work, job: Job, has_company: bool) -> Outcome:
    try:
        return work(job)
    except Exception as error:
        if has_company and isinstance(error, ModelError):
            # Every other file would fail in the same way.
            raise
        return Outcome(Report.of_failure(job.name, error))


def is_taken(output: Place | None) -> bool:
    """A device or a pipe is written to, not replaced."""
    return isinstance(output, Path) and os.path.isfile(output)  # noqa: PTH113


def _exists(name: str, output: Place | None, destination: Destination) -> Report:
    # A folder is filled over many runs, but whoever asks for one file must learn that it is not the new one.
    exit_code = 0 if destination.folder else OutputError.exit_code
    note = f"{output} exists; --overwrite redoes it"
    return Report(name, Status.SKIPPED, output, (note,), exit_code=exit_code)


def _written(outcome: Outcome, destination: Destination) -> Report:
    name = outcome.report.input
    with ExitStack() as undo:
        for where, data in outcome.files.items():
            try:
                _write(where, data, destination, undo)
            except OutputExistsError:
                return _exists(name, where, destination)
            except OutputError as error:
                return Report.of_failure(
                    name, error if isinstance(where, Stream) else OutputError(f"{where}: {error}")
                )
        undo.pop_all()
    return outcome.report


def _write(where: Place, data: bytes, destination: Destination, undo: ExitStack) -> None:
    if isinstance(where, Stream):
        write_stdout(data)
        return
    if destination.folder and where.is_relative_to(destination.folder):
        try:
            where.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make the folder {error.filename}: {error.strerror}") from None
    is_new = not os.path.lexists(where)
    write_atomically(where, data, destination.overwrite)
    if is_new:
        undo.callback(where.unlink, missing_ok=True)
