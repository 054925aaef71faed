"""Aligns a dataset's faces once, as editing would, and keeps the crops and landmarks."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiedit.errors import InputError
from hiedit.face.alignment import CROP_SIZE, align
from hiedit.face.detection import Square, detect
from hiedit.face.face import Face
from hiedit.face.landmarks import locate
from hiedit.imaging.geometry import Floats, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.training.datasets import Dataset

_FORMAT_VERSION = 1
# The detector misses a face that fills its window, so each picture gets a border.
_WINDOW_PER_SIDE = 1.6


@dataclass(frozen=True)
class Faces:
    crops: Pixels
    """n × 128 × 128 × 3."""
    meshes: Floats
    """n × 478 × 3, in the crop's pixels."""
    names: tuple[str, ...]
    labels: Floats
    splits: NDArray[np.uint8]

    def save(self, path: Path) -> None:
        unfinished = path.with_name(f"{path.name}.part")
        with unfinished.open("wb") as file:
            np.savez(file, format=_FORMAT_VERSION, **vars(self))
        unfinished.replace(path)

    @classmethod
    def load(cls, path: Path) -> Faces:
        try:
            with np.load(path) as stored:
                names = tuple(stored["names"].tolist())
                return cls(stored["crops"], stored["meshes"], names, stored["labels"], stored["splits"])
        except Exception as error:  # a damaged archive raises whatever its layer does
            raise InputError(f"{path} is not a file made by `hiedit train prepare`: {error}") from error

    def take(self, rows: NDArray[Any]) -> Faces:
        return Faces(self.crops[rows], self.meshes[rows], self.names, self.labels[rows], self.splits[rows])

    def labelled(self, names: Sequence[str]) -> Faces:
        """With these columns only. One that the set lacks is unknown throughout."""
        columns = dict(zip(self.names, self.labels.T, strict=True))
        unknown = np.full(len(self.labels), np.nan, np.float32)
        labels = np.column_stack([columns.get(name, unknown) for name in names])
        return Faces(self.crops, self.meshes, tuple(names), labels, self.splits)

    @classmethod
    def joined(cls, parts: Sequence[Faces]) -> Faces:
        crops, meshes, labels, splits = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("crops", "meshes", "labels", "splits")
        )
        return cls(crops, meshes, parts[0].names, labels, splits)


def prepare(dataset: Dataset, advance: Callable[[], None]) -> Faces:
    """Leaves out pictures that show no face. One that cannot be read is an error."""
    rows, crops, meshes = [], [], []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for row, aligned in enumerate(pool.map(partial(_aligned, Models()), dataset.paths)):
            if aligned:
                rows.append(row)
                crops.append(aligned[0])
                meshes.append(aligned[1])
            advance()
    finally:
        pool.shutdown(cancel_futures=True)
    if not rows:
        raise InputError("none of the labelled pictures shows a face")
    splits = np.array(dataset.splits, np.uint8)
    return Faces(np.array(crops), np.array(meshes), dataset.names, dataset.labels[rows], splits[rows])


def main_face(models: Models, pyramid: Pyramid) -> Face | None:
    """The largest face of a portrait."""
    frame = pyramid.frame
    side = max(frame.width, frame.height) * _WINDOW_PER_SIDE
    found = detect(models, pyramid, Square((frame.width - 1) / 2, (frame.height - 1) / 2, side))
    if not found:
        return None
    return locate(models, pyramid, max(found, key=lambda one: one.square.side).square, most_passes=2)


def _aligned(models: Models, path: Path) -> tuple[Pixels, Floats] | None:
    try:
        photo = read_photo(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    pyramid = Pyramid(photo.frame, photo.srgb)
    face = main_face(models, pyramid)
    if face is None:
        return None
    crop_from_photo = align(face)
    mesh = np.column_stack([crop_from_photo(face.points), face.mesh[:, 2] * crop_from_photo.scale])
    return pyramid.view(crop_from_photo, CROP_SIZE), mesh.astype(np.float32)
