"""Labelled folders of faces, in the layouts that their makers publish."""

import csv
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from hiedit.edit import snake_case
from hiedit.errors import InputError
from hiedit.imaging.geometry import Floats

EXPRESSIONS = ("neutral", "happy", "surprised", "sad", "angry", "disgusted", "fearful", "contemptuous")
"""In the order of FER+'s columns, under RafD's names."""

_RAFD_NAME = re.compile(r"Rafd(?:045|090|135)_(\d+)_[^_]+_[^_]+_([a-z]+)_")
_RAFD_TEST_PEOPLE = {58, 63, 64, 71, 72}
_WORDS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


class Split(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2


@dataclass(frozen=True)
class Dataset:
    paths: list[Path]
    names: tuple[str, ...]
    labels: Floats
    """One row per image and one column per name, from 0 to 1. NaN is unknown."""
    splits: list[Split]


def read_dataset(folder: Path) -> Dataset:
    """Tells the layout by its label file."""
    for pattern, reader in _READERS.items():
        if marker := _find(folder, pattern):
            try:
                return reader(folder, marker)
            except (OSError, ValueError, KeyError, IndexError, csv.Error) as error:
                raise InputError(f"cannot read the labels in {marker}: {error}") from error
    raise InputError(f"{folder} holds no labels.csv, and is not CelebA, CelebAMask-HQ, FER+ or RafD")


def has_labels(folder: Path) -> bool:
    return any(_find(folder, pattern) for pattern in _READERS)


def table_rows(table: Path) -> list[tuple[int, list[str]]]:
    """The rows of a user's CSV that hold anything, with their line numbers."""
    lines = table.read_text("utf-8-sig").splitlines()
    reader = csv.reader(lines, delimiter=max(",;\t", key="".join(lines[:5]).count))
    return [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]


def listed_path(table: Path, cell: str) -> Path:
    return table.parent / cell.strip().replace("\\", "/")


def _find(folder: Path, pattern: str) -> Path | None:
    return next(folder.glob(pattern), None) or next(folder.glob(f"*/{pattern}"), None)


def _words(path: Path) -> list[list[str]]:
    """The rows of one of CelebA's tables, which come with spaces or with commas."""
    return [
        line.replace(",", " ").split() for line in path.read_text("utf-8-sig").splitlines() if line.strip()
    ]


def _image_folder(folder: Path, name: str) -> Path:
    # CelebA's archives unpack into a folder, or into a folder within a folder.
    found = _find(folder, name) or _find(folder, f"*/{name}")
    return found.parent if found else folder


def _celeba_splits(folder: Path) -> dict[str, Split]:
    path = _find(folder, "list_eval_partition.*")
    if path is None:
        raise InputError(f"copy CelebA's list_eval_partition.txt into {folder}: it holds the official split")
    return {name: Split(int(split)) for name, split in _words(path) if split.isdigit()}


def _celeba_table(folder: Path, table: Path, splits: dict[str, Split], an_image: str) -> Dataset:
    header, *rows = (row for row in _words(table) if len(row) > 1)
    images = _image_folder(folder, an_image)
    rows = [row for row in rows if (images / row[0]).exists()]
    names = tuple(snake_case(name) for name in header if name != "image_id")
    labels = (np.array([row[1:] for row in rows], np.float32) > 0).astype(np.float32)
    return Dataset([images / row[0] for row in rows], names, labels, [splits[row[0]] for row in rows])


def _celeba(folder: Path, table: Path) -> Dataset:
    return _celeba_table(folder, table, _celeba_splits(folder), "[0-9]" * 6 + ".jpg")


def _celeba_hq(folder: Path, table: Path) -> Dataset:
    original = _celeba_splits(folder)
    mapping = _words(table.with_name("CelebA-HQ-to-CelebA-mapping.txt"))
    splits = {f"{index}.jpg": original[name] for index, _, name in mapping if index.isdigit()}
    return _celeba_table(folder, table, splits, "[0-9]*.jpg")


def _ferplus(folder: Path, table: Path) -> Dataset:
    rows = list(csv.reader(table.read_text("utf-8-sig").splitlines()))[1:]
    usages = {"Training": Split.TRAIN, "PublicTest": Split.VALIDATION, "PrivateTest": Split.TEST}
    votes = np.array([row[2:] for row in rows], np.float32)
    # The last two columns vote for "unknown" and "not a face".
    kept = np.flatnonzero(votes[:, -2:].sum(axis=1) < votes[:, :-2].max(axis=1))
    votes = votes[kept, :-2]
    if published := _find(folder, "fer0000000.png"):
        found = {path.name: path for path in published.parents[1].glob("*/fer*.png")}
        paths = [found[rows[number][1]] for number in kept]
    else:
        images = _image_folder(folder, "0.jpg")
        paths = [images / f"{number}.jpg" for number in kept]
    shares = votes / votes.sum(axis=1, keepdims=True)
    return Dataset(paths, EXPRESSIONS, shares, [usages[rows[number][0]] for number in kept])


def _rafd(folder: Path, an_image: Path) -> Dataset:
    """Leaves out the two profile cameras and keeps five people for testing, as the paper does."""
    found = [
        (path, match) for path in sorted(folder.rglob("Rafd*")) if (match := _RAFD_NAME.match(path.name))
    ]
    labels = np.eye(len(EXPRESSIONS), dtype=np.float32)[[EXPRESSIONS.index(match[2]) for _, match in found]]
    splits = [Split.TEST if int(match[1]) in _RAFD_TEST_PEOPLE else Split.TRAIN for _, match in found]
    return Dataset([path for path, _ in found], EXPRESSIONS, labels, splits)


def _plain(folder: Path, table: Path) -> Dataset:
    """A header, then a file and its labels on each row. A `split` column is optional."""
    (_, header), *rows = table_rows(table)
    while header and not header[-1].strip():
        header.pop()
    columns = [snake_case(cell) for cell in header[1:]]
    names = tuple(name for name in columns if name != "split")
    if not names or not all(names) or len(set(columns)) < len(columns):
        raise ValueError("the first row must name the file column, then each attribute once")
    paths, labels, splits = [], [], []
    for line, (file, *cells) in rows:
        if len(cells) < len(columns) or any(cell.strip() for cell in cells[len(columns) :]):
            raise ValueError(f"line {line} has {len(cells) + 1} cells, but the first row has {len(header)}")
        values = dict(zip(columns, cells, strict=False))
        paths.append(listed_path(table, file))
        labels.append([_label(values[name], line) for name in names])
        splits.append(_split(values.get("split", ""), paths[-1].name, line))
    return Dataset(paths, names, np.array(labels, np.float32), splits)


def _label(cell: str, line: int) -> float:
    text = cell.strip().lower()
    if not text:
        return float("nan")
    try:
        value = float(_WORDS.get(text, text).replace(",", "."))
    except ValueError:
        value = float("nan")
    if not (value == -1 or 0 <= value <= 1):
        raise ValueError(f"line {line} has the label {cell!r}; write 0, 1, a share between them, or nothing")
    return max(value, 0.0)


def _split(cell: str, file: str, line: int) -> Split:
    text = cell.strip().upper()
    if not text:
        # By name, so that a file keeps its side when rows are added or sorted.
        return Split.VALIDATION if zlib.crc32(file.encode()) % 10 == 0 else Split.TRAIN
    matches: Sequence[Split] = [split for split in Split if split.name.startswith(text)]
    if len(matches) != 1:
        raise ValueError(f"line {line} has the split {cell!r}; write train, validation or test")
    return matches[0]


_READERS = {
    "labels.csv": _plain,
    "CelebAMask-HQ-attribute-anno.txt": _celeba_hq,
    "list_attr_celeba.*": _celeba,
    "fer2013new.csv": _ferplus,
    "Rafd*": _rafd,
}
