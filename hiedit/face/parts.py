"""What each pixel around a head shows: the parser's classes, its view and its answer."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from hiedit.face.alignment import align
from hiedit.face.face import Face
from hiedit.imaging.geometry import Affine, Floats

VIEW_SIZE = 224
MOST_WIDENING = 2.0

_VIEW_PER_CROP = 1.3125
_EYES_IN_CROP, _EYES_IN_VIEW = (63.5, 48.0), (111.5, 98.0)


class Part(IntEnum):
    BACKGROUND = 0
    SKIN = 1
    """Of the face, with any beard."""
    NOSE = 2
    GLASSES = 3
    """Frame and lenses, less the eyes that show through."""
    EYES = 4
    BROWS = 5
    EARS = 6
    INNER_MOUTH = 7
    LIPS = 8
    HAIR = 9
    HAT = 10
    NECK = 11
    CLOTHES = 12
    OCCLUDER = 13
    """A hand, a mask or another thing in front of the head."""


@dataclass(frozen=True, eq=False)
class Parts:
    planes: Floats
    """`len(Part)` × side × side probabilities, which add up to one at each pixel."""
    view_from_photo: Affine

    def of(self, *parts: Part) -> Floats:
        """Side × side: the probability of being any of these."""
        total: Floats = self.planes[list(parts)].sum(axis=0)
        return total


def head_view(face: Face, widen: float = 1.0) -> Affine:
    """`view_from_photo` for the whole head, upright. `widen` shows that many times as much each way."""
    return view_from_crop(widen) @ align(face)


def view_from_crop(widen: float = 1.0) -> Affine:
    zoom = Affine.similarity(_VIEW_PER_CROP / widen, 0)
    eyes_to_origin = Affine.shift(-_EYES_IN_CROP[0], -_EYES_IN_CROP[1])
    return Affine.shift(*_EYES_IN_VIEW) @ zoom @ eyes_to_origin


def lens_hulls(glasses: NDArray[np.bool_], bridge_x: float) -> NDArray[np.bool_]:
    """The convex hull of each half of an upright pair of glasses."""
    hulls = np.zeros(glasses.shape, np.uint8)
    cells = np.argwhere(glasses)[:, ::-1].astype(np.int32)
    for half in (cells[cells[:, 0] < bridge_x], cells[cells[:, 0] >= bridge_x]):
        if len(half):
            cv2.fillConvexPoly(hulls, cv2.convexHull(half), (1,))
    return hulls > 0
