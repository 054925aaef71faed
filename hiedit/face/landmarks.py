"""MediaPipe's 478-point landmark network."""

import math
from dataclasses import replace

import numpy as np

from hiedit.face import mesh
from hiedit.face.detection import VIEW_SIZE, Square
from hiedit.face.face import Face
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models

_CONTEXT = 1.5
_SETTLED = 0.01


def locate(models: Models, pyramid: Pyramid, square: Square, most_passes: int = 3) -> Face | None:
    """The face that about fills `square`, or None if the network sees none there."""
    # The network is most exact on a crop made from its own landmarks, as it is when tracking video.
    for _ in range(most_passes):
        face = _one_pass(models, pyramid, square)
        if face is None:
            return None
        used, square = square, square_around(face)
        if math.dist((used.x, used.y, used.side), (square.x, square.y, square.side)) < _SETTLED * square.side:
            break
    return face


def _one_pass(models: Models, pyramid: Pyramid, square: Square) -> Face | None:
    view_from_photo = replace(square, side=square.side * _CONTEXT).view_from_photo
    image = pyramid.view(view_from_photo, VIEW_SIZE).transpose(2, 0, 1)[None] / np.float32(255)
    (points,), (logit,) = models.network("face_landmarks").run(image=image)
    if logit <= 0:
        return None
    photo_from_view = view_from_photo.inverse
    # MediaPipe puts pixel corners, not centres, on integers.
    flat = photo_from_view(points[:, :2] - 0.5)
    return Face(np.column_stack([flat, points[:, 2] * photo_from_view.scale]), 1 / (1 + math.exp(-logit)))


def square_around(face: Face) -> Square:
    """Level with the eyes."""
    left, right = face.points[list(mesh.OUTER_EYE_CORNERS)]
    radians = math.atan2(right[1] - left[1], right[0] - left[0])
    low, high = face.points.min(axis=0), face.points.max(axis=0)
    x, y = (low + high) / 2
    return Square(x, y, float((high - low).max()), radians)
