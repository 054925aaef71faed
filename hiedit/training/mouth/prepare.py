"""Crops of open mouths, from any folder of faces."""

import csv
import math
from dataclasses import replace
from itertools import compress
from pathlib import Path

import cv2
import numpy as np

from hiedit.errors import InputError
from hiedit.face import mesh
from hiedit.photo import format_for_suffix, read_photo
from hiedit.stages.mouth import crop
from hiedit.training.datasets import Dataset, Split, read_dataset
from hiedit.training.faces import Faces
from hiedit.training.prepare import Aligned, Framing, Track, align_all, gathered

LABELS = ("smiling",)

_LEAST_GAP = 4
"""In rows of the crop."""
_LEAST_UNALIASED_SCALE = 0.7


def prepare(folder: Path, track: Track) -> Faces:
    dataset = _without_closed_mouths(_read(folder))
    found = align_all(dataset.paths, track, Framing(lambda face: crop.framing(face.points), crop.SIZE))
    opened = [_sharper(one, dataset.paths[one.row]) for one in found if _gap(one) >= _LEAST_GAP]
    if not opened:
        raise InputError(f"no picture in {folder} shows an open mouth")
    faces = gathered(dataset, opened)
    if "smiling" not in faces.names:
        faces = replace(faces, names=tuple("smiling" if name == "happy" else name for name in faces.names))
    return faces.labelled(LABELS)


def london_split(path: Path) -> Split:
    """Every third person is kept for the paired test."""
    return Split.TRAIN if int(path.name[:3]) % 3 else Split.TEST


def _read(folder: Path) -> Dataset:
    if (folder / "index.csv").exists():
        return _celeba_hq_selection(folder)
    if smiles := sorted(folder.glob("smiling_front/[0-9][0-9][0-9]_08.jpg")):
        return Dataset(smiles, LABELS, np.ones((len(smiles), 1), np.float32), [*map(london_split, smiles)])
    files = sorted(folder.rglob("*"))
    if any(file.suffix in (".csv", ".txt") or file.name.startswith("Rafd") for file in files):
        return read_dataset(folder)
    pictures = [file for file in files if format_for_suffix(file.suffix) and not file.name.startswith(".")]
    return Dataset(pictures, (), np.zeros((len(pictures), 0), np.float32), [Split.TRAIN] * len(pictures))


def _celeba_hq_selection(folder: Path) -> Dataset:
    """Larger copies of some of CelebA-HQ, whose labels are in the folder `celeba_hq` beside them."""
    whole, index = read_dataset(folder.resolve().with_name("celeba_hq")), folder / "index.csv"
    row_of = {path.stem: row for row, path in enumerate(whole.paths)}
    try:
        listed = list(csv.DictReader(index.read_text("utf-8-sig").splitlines()))
        paths, rows = [folder / one["file"] for one in listed], [row_of[one["hq_index"]] for one in listed]
    except (OSError, ValueError, KeyError, csv.Error) as error:
        raise InputError(f"cannot read the files and their hq_index in {index}: {error}") from error
    return Dataset(paths, whole.names, whole.labels[rows], [whole.splits[row] for row in rows])


def _without_closed_mouths(dataset: Dataset) -> Dataset:
    if "mouth_slightly_open" not in dataset.names:
        return dataset
    kept = dataset.labels[:, dataset.names.index("mouth_slightly_open")] != 0
    paths, splits = list(compress(dataset.paths, kept)), list(compress(dataset.splits, kept))
    return Dataset(paths, dataset.names, dataset.labels[kept], splits)


def _gap(aligned: Aligned) -> float:
    return math.dist(*aligned.mesh[[mesh.UPPER_LIP_INNER[5], mesh.LOWER_LIP_INNER[5]], :2])


def _sharper(aligned: Aligned, path: Path) -> Aligned:
    """Bilinear sampling dulls the lines between teeth, which are a pixel wide in most data."""
    if aligned.crop_from_photo.scale < _LEAST_UNALIASED_SCALE:
        return aligned
    photo = read_photo(path)
    pixels = cv2.warpAffine(
        photo.srgb(photo.frame),
        aligned.crop_from_photo.matrix,
        (crop.SIZE, crop.SIZE),
        flags=cv2.INTER_LANCZOS4,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return replace(aligned, crop=pixels)
