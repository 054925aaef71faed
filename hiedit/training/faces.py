"""Prepared faces: aligned crops with their landmarks and labels, in one file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiedit.errors import InputError
from hiedit.imaging.geometry import Floats, Pixels

_FORMAT_VERSION = 1
_PER_FACE = ("crops", "meshes", "labels", "splits", "masks")


@dataclass(frozen=True)
class Faces:
    crops: Pixels
    """n × side × side × 3."""
    meshes: Floats
    """n × 478 × 3, in the crop's pixels."""
    names: tuple[str, ...]
    labels: Floats
    splits: NDArray[np.uint8]
    masks: NDArray[np.uint8]
    """n × side × side class numbers, or n × 0 × 0 for a set that has none."""

    def save(self, path: Path) -> None:
        unfinished = path.with_name(f"{path.name}.part")
        with unfinished.open("wb") as file:
            np.savez(file, format=_FORMAT_VERSION, **vars(self))
        unfinished.replace(path)

    @classmethod
    def load(cls, path: Path) -> Faces:
        try:
            with np.load(path) as stored:
                return cls(
                    names=tuple(stored["names"].tolist()), **{part: stored[part] for part in _PER_FACE}
                )
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except Exception as error:  # a damaged archive raises whatever its layer does
            raise InputError(f"{path} is not a file made by `hiedit train prepare`") from error

    def take(self, rows: NDArray[Any]) -> Faces:
        return replace(self, **{part: getattr(self, part)[rows] for part in _PER_FACE})

    def labelled(self, names: Sequence[str]) -> Faces:
        """With these columns only. One that the set lacks is unknown throughout."""
        labels = np.full((len(self.labels), len(names)), np.nan, np.float32)
        for column, name in enumerate(names):
            if name in self.names:
                labels[:, column] = self.labels[:, self.names.index(name)]
        return replace(self, names=tuple(names), labels=labels)

    @classmethod
    def joined(cls, sets: Sequence[Faces]) -> Faces:
        if len({(faces.crops.shape[1:], faces.masks.shape[1:]) for faces in sets}) > 1:
            raise InputError("these files were prepared for different networks")
        parts = {part: np.concatenate([getattr(faces, part) for faces in sets]) for part in _PER_FACE}
        return cls(names=sets[0].names, **parts)
