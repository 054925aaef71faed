"""Which pictures are measured."""

import csv
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hiedit.edit import known_name, snake_case
from hiedit.errors import InputError, UsageError
from hiedit.training.datasets import Split, has_labels, listed_path, read_dataset, table_rows


@dataclass(frozen=True)
class Picture:
    path: Path
    labels: dict[str, float] = field(default_factory=dict)
    """Those that are known, from 0 to 1."""
    groups: tuple[tuple[str, str], ...] = ()
    """Such as ("age", "20-29")."""


def sample(folder: Path, split: str | None, count: int) -> list[Picture]:
    """The same ones each time. With no `split` named: the test split, or else the validation split."""
    splits = _by_split(folder)
    if split is None:
        pictures = splits[Split.TEST] or splits[Split.VALIDATION]
    else:
        pictures = [one for name in Split if split in (name.name.lower(), "all") for one in splits[name]]
    if not pictures:
        raise InputError(
            f"{folder} has no {split or 'test or validation'} pictures; if training saw none, use --split all"
        )
    return _present(_shuffled(pictures)[:count])


def sample_by_group(
    folder: Path, table: Path, by: Sequence[str], split: str | None, count: int
) -> list[Picture]:
    """At least `count` of each group that has so many. With no `split` named, all but the training split."""
    splits = _by_split(folder) if has_labels(folder) else {}
    known = {one.path.resolve(): (name, one) for name, pictures in splits.items() for one in pictures}
    taken: Counter[tuple[str, str]] = Counter()
    pictures = []
    for listed in _shuffled(_grouped(table, by)):
        # A published table lists the whole set, of which a folder may hold a part.
        if any(taken[group] < count for group in listed.groups) and listed.path.is_file():
            side, labelled = known.get(listed.path.resolve(), (Split.TEST, listed))
            if split in (side.name.lower(), "all") or (split is None and side != Split.TRAIN):
                taken.update(listed.groups)
                pictures.append(replace(listed, labels=labelled.labels))
    if not pictures:
        raise InputError(
            f"{table} lists no held-out picture that exists; if training saw none, use --split all"
        )
    return pictures


def _by_split(folder: Path) -> dict[Split, list[Picture]]:
    dataset = read_dataset(folder)
    splits: dict[Split, list[Picture]] = {split: [] for split in Split}
    for path, row, split in zip(dataset.paths, dataset.labels.tolist(), dataset.splits, strict=True):
        labels = {
            name: value for name, value in zip(dataset.names, row, strict=True) if not math.isnan(value)
        }
        splits[split].append(Picture(path, labels))
    return splits


def _grouped(table: Path, by: Sequence[str]) -> list[Picture]:
    try:
        (_, header), *rows = table_rows(table)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"cannot read the groups in {table}: {error}") from error
    columns = [snake_case(cell) for cell in header[1:]]
    if not any(columns):
        raise UsageError(f"the first row of {table} must name the file column, then each way to group")
    chosen = {known_name(name, columns, "column") for name in by} or set(columns) - {""}
    pictures = []
    for _, (file, *cells) in rows:
        named = zip(columns, map(str.strip, cells), strict=False)
        groups = tuple((column, cell) for column, cell in named if cell and column in chosen)
        pictures.append(Picture(listed_path(table, file), groups=groups))
    return pictures


def _shuffled(pictures: Sequence[Picture]) -> list[Picture]:
    """A picture that is listed twice counts once."""
    distinct = list({picture.path: picture for picture in pictures}.values())
    return [distinct[row] for row in np.random.default_rng(0).permutation(len(distinct))]


def _present(pictures: list[Picture]) -> list[Picture]:
    """Fails now, and not after minutes of work."""
    if missing := [picture.path for picture in pictures if not picture.path.is_file()]:
        raise InputError(f"{missing[0]} is listed, but there is no such file")
    return pictures
