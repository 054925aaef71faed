"""Where each input's result goes, settled before anything is written."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hiedit.cli.inputs import Input, Sources, is_folder, real
from hiedit.cli.report import Report, Status
from hiedit.cli.streams import Place, Stream, is_terminal, place
from hiedit.errors import InputError, OutputError, UsageError
from hiedit.photo import Format, format_for_suffix
from hiedit.result import format_named

_SUFFIXES = {Format.JPEG: ".jpg", Format.TIFF: ".tif"}


@dataclass(frozen=True)
class Job:
    name: str
    source: Place
    output: Place | None
    format: Format | None
    """None keeps the input's."""


@dataclass(frozen=True)
class Destination:
    """One file or stream, a folder, or a name beside each input. With none of them, nothing is written."""

    file: Place | None = None
    folder: Path | None = None
    ending: str = ""
    format: Format | None = None
    overwrite: bool = False

    @classmethod
    def of(
        cls, sources: Sources, output: str | None, ending: str, format_name: str | None, overwrite: bool
    ) -> Destination:
        """From the options. `ending` is added to a name when there is no `-o`."""
        format = None if format_name is None else format_named(format_name)
        if output is None and not (ending and list(sources.names) == ["-"]):
            return cls(ending=ending, format=format, overwrite=overwrite)
        where = Stream.STANDARD if output is None else place(output)
        if isinstance(where, Path) and _means_folder(str(output), sources.is_batch, format):
            _check_writable(where)
            return cls(folder=where, format=format, overwrite=overwrite)
        if sources.is_batch:
            raise UsageError(f"several photos need a folder, such as -o edited/, not -o {output}")
        if where is Stream.STANDARD and is_terminal(sys.stdout):
            raise UsageError("a picture is not written to a terminal: pipe it, or name a file with -o")
        return cls(file=where, format=_format_of_file(where, format), overwrite=overwrite)

    def job_for(self, found: Input) -> Job:
        if self.file or not (self.folder or self.ending):
            return Job(found.name, found.place, self.file, self.format)
        if isinstance(found.place, Stream):
            raise UsageError("a photo from stdin has no name to keep: give -o a file, not a folder")
        path = found.place
        folder = self.folder / _below(path.parent, found.root) if self.folder else path.parent
        suffix = path.suffix
        if self.format and self.format is not format_for_suffix(suffix):
            suffix = _SUFFIXES.get(self.format, f".{self.format}")
        return Job(found.name, path, folder / (path.stem + self.ending + suffix), format_for_suffix(suffix))


def plan(sources: Sources, destination: Destination) -> list[Job | Report]:
    """One entry for each input, in order: the work to do, or the reason why there is none."""
    if destination.folder:
        for name in sources.names:
            if is_folder(place(name)) and real(Path(name)) == real(destination.folder):
                raise UsageError(
                    f"the edits would take the places of the originals in {name}: choose another -o"
                )
    if not sources.is_batch:
        found = next(sources.gathered(destination.folder))
        return [
            found if isinstance(found, Report) else _keeping_original(destination.job_for(found), destination)
        ]
    entries = [
        found if isinstance(found, Report) else _unless_own_output(found, destination)
        for found in sources.gathered(destination.folder)
    ]
    if sources.names and not entries:
        raise InputError(f"no files in {', '.join(sources.names)}")
    return _without_clashes(entries)


def _means_folder(output: str, is_batch: bool, format: Format | None) -> bool:
    path = Path(output)
    if output.endswith(("/", os.sep)) or is_folder(path):
        return True
    if is_batch:
        return format_for_suffix(path.suffix) is None
    return not (path.suffix or format or os.path.lexists(path))


def _check_writable(folder: Path) -> None:
    """Now, and not once for each of a thousand photos. The folder is made only when one is written."""
    nearest = next((one for one in (folder, *folder.parents) if os.path.lexists(one)), folder)
    if not is_folder(nearest):
        raise OutputError(f"cannot write into {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise OutputError(f"cannot write into {folder}: {nearest} is read-only")


def _format_of_file(where: Place, asked: Format | None) -> Format | None:
    if isinstance(where, Stream) or not where.suffix:
        return asked
    named = format_for_suffix(where.suffix)
    if named and asked and named is not asked:
        raise UsageError(f"--format {asked} contradicts the suffix of {where}")
    return asked or format_named(where.suffix)


def _below(folder: Path, root: Path) -> Path:
    try:
        return Path(os.path.abspath(folder)).relative_to(os.path.abspath(root))  # noqa: PTH100
    except ValueError:
        raise UsageError(f"{folder} is not within --root {root}") from None


def _keeping_original(job: Job, destination: Destination) -> Job | Report:
    """Only `-o` with the very name of an input may replace it."""
    if destination.file is None and job.output and _identity(job.output) == _identity(job.source):
        note = "it is in the output folder itself, and its edit would take its place"
        return Report(job.name, Status.SKIPPED, notes=(note,), exit_code=OutputError.exit_code)
    return job


def _unless_own_output(found: Input, destination: Destination) -> Job | Report:
    path = Path(found.place)
    if destination.ending and path.stem.endswith(destination.ending):
        return Report(found.name, Status.SKIPPED, notes=("named like an output of an earlier run",))
    if destination.folder:
        folder = real(destination.folder)
        if real(path.parent).is_relative_to(folder) and not real(found.root).is_relative_to(folder):
            return Report(found.name, Status.SKIPPED, notes=("it is in the output folder",))
    return _keeping_original(destination.job_for(found), destination)


def _without_clashes(entries: Iterable[Job | Report]) -> list[Job | Report]:
    settled: list[Job | Report] = []
    makers: dict[str, Job] = {}
    for entry in entries:
        if isinstance(entry, Job) and entry.output:
            first = makers.setdefault(_identity(entry.output), entry)
            if first is not entry and _identity(first.source) != _identity(entry.source):
                raise UsageError(f"{first.name} and {entry.name} would both be written to {entry.output}")
            if first is not entry:
                entry = Report(entry.name, Status.SKIPPED, notes=("it is named twice",))
        settled.append(entry)
    for entry in settled:
        if isinstance(entry, Job) and (maker := makers.get(_identity(entry.source))):
            raise UsageError(f"the edit of {maker.name} would be written over the input {entry.name}")
    return settled


def _identity(where: Place) -> str:
    """The same for two names of one file. The usual disks of macOS and Windows ignore case."""
    path = os.path.realpath(where)
    return path.casefold() if sys.platform in ("darwin", "win32") else path
