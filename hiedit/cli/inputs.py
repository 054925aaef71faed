"""The files that the arguments stand for: named ones, listed ones, and those in folders."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hiedit.cli.report import Report, Status
from hiedit.cli.streams import Place, Stream, place, print_message, read_stdin
from hiedit.errors import InputError, UsageError
from hiedit.photo import format_for_suffix, pixel_count, refusal_for_suffix
from hiedit.text import decoded


@dataclass(frozen=True)
class Input:
    name: str
    """As it was given."""
    place: Place
    root: Path
    """The folder that an output folder mirrors."""


@dataclass(frozen=True)
class Sources:
    names: Sequence[str]
    list_file: str | None = None
    nul_separated: bool = False
    recursive: bool = False
    root: Path | None = None

    def __post_init__(self) -> None:
        if not self.names and self.list_file is None:
            raise UsageError("name a photo, a folder, or - for stdin")
        if self.nul_separated and self.list_file is None:
            raise UsageError("-0 says how to read --files-from, which is missing")
        if self.is_batch and Stream.STANDARD in map(place, self.names):
            raise UsageError("- reads one photo from stdin, and cannot be mixed with other inputs")

    @property
    def is_batch(self) -> bool:
        return self.list_file is not None or len(self.names) > 1 or is_folder(place(self.names[0]))

    def gathered(self, output_folder: Path | None) -> Iterator[Input | Report]:
        """Each input in order, or the report that already settles it."""
        is_batch = self.is_batch
        listed = [(name, Path(name)) for name in self._listed()]
        for name, where in [*((name, place(name)) for name in self.names), *listed]:
            if isinstance(where, Stream):
                yield Input(name, where, Path())
            elif is_folder(where):
                yield from self._in_folder(where, self.root or where, output_folder)
            elif is_batch and os.path.isfile(where) and (reason := _no_photo(where, named=True)):  # noqa: PTH113
                yield Report(name, Status.SKIPPED, notes=(reason,))
            else:
                yield Input(name, where, self.root or where.parent)

    def _listed(self) -> list[str]:
        if self.list_file is None:
            return []
        where = place(self.list_file)
        try:
            data = read_stdin() if isinstance(where, Stream) else where.read_bytes()
        except OSError as error:
            raise InputError(f"{where}: cannot read the list: {error.strerror}") from None
        if self.nul_separated:
            return [os.fsdecode(name) for name in data.split(b"\0") if name]
        text = decoded(data)
        if "\0" in text:
            raise UsageError(f"{where} is no list of lines; if NUL bytes part its names, add -0")
        # Explorer's "Copy as path" puts quotes around each name, and old editors end a file with Ctrl-Z.
        lines = (re.sub('^"(.*)"$', r"\1", line.strip(" \t\x1a")) for line in re.split("[\r\n]+", text))
        return [os.fsdecode(line.encode(errors="surrogateescape")) for line in lines if line]

    def _in_folder(self, folder: Path, root: Path, output_folder: Path | None) -> Iterator[Input | Report]:
        try:
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            yield Report.of_failure(str(folder), InputError(f"cannot list: {error.strerror}"))
            return
        for path in (folder / entry.name for entry in entries):
            if not is_folder(path):
                reason = _no_photo(path, named=False)
                yield (
                    Report(str(path), Status.SKIPPED, notes=(reason,))
                    if reason
                    else Input(str(path), path, root)
                )
            elif path.name.startswith(".") or (output_folder and real(path) == real(output_folder)):
                continue
            elif not self.recursive:
                print_message(f"{path}: a subfolder, left out; --recursive includes it")
            elif path.is_symlink():
                print_message(f"{path}: a link to a folder, left out; name it to include it")
            else:
                yield from self._in_folder(path, root, output_folder)


def is_folder(where: Place) -> bool:
    # Unlike pathlib, os.path answers False for a name that is too long or may not be looked at.
    return isinstance(where, Path) and os.path.isdir(where)  # noqa: PTH112


def real(path: Path) -> Path:
    """Absolute and through every link, even one that loops."""
    return Path(os.path.realpath(path))


def _no_photo(path: Path, named: bool) -> str | None:
    """Why a batch passes over this file, if it does."""
    if path.name.startswith("._"):
        return "the attributes that macOS keeps beside a file, not a photo"
    if refusal := refusal_for_suffix(path.suffix):
        return refusal
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
        return "not a regular file"
    if format_for_suffix(path.suffix) or (named and declared_pixels(path)):
        return None
    return "not a photo"


def declared_pixels(path: Path) -> int:
    """By the header of a regular file, or else 0. What is wrong with a file is told when it is read."""
    try:
        return pixel_count(path) if os.path.isfile(path) else 0  # noqa: PTH113
    except InputError:
        return 0
