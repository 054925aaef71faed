"""Aligns a dataset's faces once, as editing would, and keeps the crops and landmarks."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from hiedit.errors import InputError
from hiedit.face.alignment import CROP_SIZE, align
from hiedit.face.detection import Square, detect
from hiedit.face.face import Face
from hiedit.face.landmarks import locate
from hiedit.imaging.geometry import Affine, Floats, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.training.datasets import Dataset, read_dataset
from hiedit.training.faces import Faces

# The detector misses a face that fills its window, so each picture gets a border.
_WINDOW_PER_SIDE = 1.6

T = TypeVar("T")


class Track(Protocol):
    """Shows progress while it passes the items on."""

    def __call__(self, items: Iterable[T], total: int) -> Iterable[T]: ...


@dataclass(frozen=True)
class Framing:
    """Which square of a photo a network sees."""

    crop_from_photo: Callable[[Face], Affine] = align
    size: int = CROP_SIZE


@dataclass(frozen=True, eq=False)
class Aligned:
    row: int
    crop: Pixels
    mesh: Floats
    crop_from_photo: Affine


def prepare_labelled(folder: Path, track: Track) -> Faces:
    dataset = read_dataset(folder)
    return gathered(dataset, align_all(dataset.paths, track, Framing()))


def align_all(paths: list[Path], track: Track, framing: Framing) -> list[Aligned]:
    """Leaves out pictures that show no face. One that cannot be read is an error."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        results = pool.map(partial(_aligned, Models(), framing), range(len(paths)), paths)
        return [aligned for aligned in track(results, len(paths)) if aligned]
    finally:
        pool.shutdown(cancel_futures=True)


def gathered(dataset: Dataset, found: list[Aligned]) -> Faces:
    if not found:
        raise InputError("none of the labelled pictures shows a face")
    rows = [aligned.row for aligned in found]
    return Faces(
        crops=np.array([aligned.crop for aligned in found]),
        meshes=np.array([aligned.mesh for aligned in found]),
        names=dataset.names,
        labels=dataset.labels[rows],
        splits=np.array(dataset.splits, np.uint8)[rows],
        masks=np.zeros((len(rows), 0, 0), np.uint8),
    )


def main_face(models: Models, pyramid: Pyramid) -> Face | None:
    """The largest face of a portrait."""
    frame = pyramid.frame
    side = max(frame.width, frame.height) * _WINDOW_PER_SIDE
    found = detect(models, pyramid, Square((frame.width - 1) / 2, (frame.height - 1) / 2, side))
    if not found:
        return None
    return locate(models, pyramid, max(found, key=lambda one: one.square.side).square, most_passes=2)


def _aligned(models: Models, framing: Framing, row: int, path: Path) -> Aligned | None:
    try:
        photo = read_photo(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    pyramid = Pyramid(photo.frame, photo.srgb)
    face = main_face(models, pyramid)
    if face is None:
        return None
    crop_from_photo = framing.crop_from_photo(face)
    mesh = np.column_stack([crop_from_photo(face.points), face.mesh[:, 2] * crop_from_photo.scale])
    return Aligned(row, pyramid.view(crop_from_photo, framing.size), mesh.astype(np.float32), crop_from_photo)
