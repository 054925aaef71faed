"""One face of one photo, as the stages see it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from hiedit.face.alignment import CROP_SIZE, align
from hiedit.face.face import Face
from hiedit.imaging.geometry import Affine, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.stages.grid import FaceGrid

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Subject:
    models: Models
    pyramid: Pyramid
    """Of the unedited photo."""
    face: Face
    neighbours: Sequence[Face] = ()
    _remembered: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _locks: dict[Hashable, threading.Lock] = field(default_factory=dict, repr=False)

    @cached_property
    def crop_from_photo(self) -> Affine:
        return align(self.face)

    @cached_property
    def crop(self) -> Pixels:
        return self.pyramid.view(self.crop_from_photo, CROP_SIZE)

    @cached_property
    def grid(self) -> FaceGrid:
        return FaceGrid.around(self.face, self.crop_from_photo)

    def remember(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, run only once, so that another strength costs no network pass."""
        key = (compute, *arguments)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._remembered:
                self._remembered[key] = compute(self, *arguments)
        result: T = self._remembered[key]
        return result
