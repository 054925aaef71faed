"""The upright grid on which one face's smooth fields are summed."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hiedit.face.face import Face
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, Floats, hull

FEATURE_MARGIN, OUTLINE_MARGIN = 0.1, 0.25
"""In face widths from the face: how far an edit of a feature, or of the outline, may change pixels."""

_MOST_ZOOM = 3
_PHOTO_PIXELS_PER_CELL = 3


@dataclass(frozen=True, eq=False)
class FaceGrid:
    """Vectors on it are `height × width × 2`, backward, and measured in cells."""

    grid_from_photo: Affine
    box: Box
    zoom: int
    """Cells per pixel of the aligned crop."""
    points: Floats
    """The face's landmarks, in cells."""
    face_width: float

    @classmethod
    def around(cls, face: Face, crop_from_photo: Affine) -> FaceGrid:
        zoom = min(math.ceil(1 / (crop_from_photo.scale * _PHOTO_PIXELS_PER_CELL)), _MOST_ZOOM)
        zoomed = Affine.zoom(zoom, zoom) @ crop_from_photo
        face_width = face.width * zoomed.scale
        reach = Box.around(zoomed(face.points)).grown(math.ceil(OUTLINE_MARGIN * face_width) + 1)
        grid_from_photo = Affine.shift(-reach.x, -reach.y) @ zoomed
        return cls(grid_from_photo, reach.relative_to(reach), zoom, grid_from_photo(face.points), face_width)

    def zeros(self) -> Floats:
        return np.zeros((self.box.height, self.box.width, 2), np.float32)

    def lift(self, vectors: Floats) -> WarpField:
        """The same movement in the photo."""
        return WarpField(vectors, Affine.shift(0, 0)).carried(self.grid_from_photo.inverse)

    def resampled(self, plane: Floats, plane_from_photo: Affine) -> Floats:
        """One channel of another view of the photo, smoothly brought onto the grid. Zero outside the view."""
        plane_from_grid = (plane_from_photo @ self.grid_from_photo.inverse).matrix
        size, flags = (self.box.width, self.box.height), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(plane, plane_from_grid, size, flags=flags), np.float32)

    def fade(self, margin: float) -> Floats:
        """Height × width × 1: one on the face, and exactly zero from just within `margin` face widths."""
        # Interpolation reaches a cell further, and the hull is drawn to the nearest cell.
        reach = margin * self.face_width - 2.5
        return smoothstep(1 - self._distance_from_face / reach)[..., None]

    @cached_property
    def _distance_from_face(self) -> Floats:
        return self.distance_from(hull(self.points))

    def distance_from(self, polygon: Floats) -> Floats:
        """In cells, and zero inside the polygon."""
        outside = np.ones((self.box.height, self.box.width), np.uint8)
        cv2.fillPoly(outside, [np.rint(polygon * 16).astype(np.int32)], (0,), shift=4)
        return np.asarray(cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), np.float32)


def scaled(vectors: Floats, factors: Floats) -> Floats:
    """Each vector times its cell's factor. NumPy is several times slower to spread one over a pair."""
    return np.asarray(cv2.multiply(vectors, cv2.merge([factors, factors]), dtype=cv2.CV_32F), np.float32)


def smoothstep(values: Floats) -> Floats:
    """From 0 at or below 0 to 1 at or above 1, with no kink."""
    clipped = np.clip(values, 0, 1)
    smooth: Floats = clipped * clipped * (3 - 2 * clipped)
    return smooth
