"""MediaPipe's full-range face detector."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Floats, pixel_centres
from hiedit.imaging.planes import as_planes
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models

VIEW_SIZE = 192
"""Both of MediaPipe's networks look at squares of this size."""

_STRIDE = 4
_ANCHORS = pixel_centres(Box(0, 0, 48, 48)).reshape(-1, 2) * _STRIDE + (_STRIDE - 1) / 2
_SAME_FACE_OVERLAP = 0.3


@dataclass(frozen=True)
class Square:
    """A square of the photo, turned by `radians` about its centre."""

    x: float
    y: float
    side: float
    radians: float = 0.0

    @property
    def view_from_photo(self) -> Affine:
        middle = (VIEW_SIZE - 1) / 2
        turned = Affine.similarity(VIEW_SIZE / self.side, -self.radians)
        return Affine.shift(middle, middle) @ turned @ Affine.shift(-self.x, -self.y)

    def holds_centre_of(self, other: "Square") -> bool:
        """By the circle inside it, so that its angle does not matter."""
        return math.dist((self.x, self.y), (other.x, other.y)) < self.side / 2


@dataclass(frozen=True)
class Detection:
    square: Square
    """Around the face, and level with its eyes."""
    score: float


def detect(models: Models, pyramid: Pyramid, window: Square, least_score: float = 0.4) -> list[Detection]:
    """The likely faces in one window, best first. It sees faces from about a sixteenth of its side."""
    view = pyramid.view(window.view_from_photo, VIEW_SIZE, cv2.BORDER_CONSTANT)
    image = as_planes(view)
    offsets, scores = (output[0] for output in models.network("face_detector").run(image=image))
    likely = np.flatnonzero(scores[:, 0] > least_score)
    # Per anchor: the centre, the size, and six key points that start with the eyes.
    rows = offsets[likely].reshape(-1, 8, 2)
    rows[:, [0, 2, 3]] += _ANCHORS[likely, None]
    photo_from_view = window.view_from_photo.inverse
    detections = []
    for row, score in _merged(rows, scores[likely, 0]):
        centre, left_eye, right_eye = photo_from_view(row[[0, 2, 3]])
        across = right_eye - left_eye
        side = float(row[1].max()) * photo_from_view.scale
        detections.append(
            Detection(Square(centre[0], centre[1], side, math.atan2(across[1], across[0])), score)
        )
    return detections


def _merged(rows: Floats, scores: Floats) -> list[tuple[Floats, float]]:
    """Averages the anchors that saw the same face, weighted by their scores."""
    low, high = rows[:, 0] - rows[:, 1] / 2, rows[:, 0] + rows[:, 1] / 2
    areas = rows[:, 1].prod(axis=1)
    left = rows[:, 1].min(axis=1) > 0
    merged = []
    while left.any():
        best = np.argmax(scores * left)
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(axis=1)
        same = left & (shared > _SAME_FACE_OVERLAP * (areas + areas[best] - shared))
        merged.append((np.average(rows[same], axis=0, weights=scores[same]), float(scores[best])))
        left &= ~same
    return merged
