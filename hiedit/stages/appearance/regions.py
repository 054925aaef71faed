"""Where each edit may act, drawn from the landmarks alike for training and for editing."""

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Floats, Pixels, hull
from hiedit.imaging.pyramid import shrink

# The mesh stops halfway up the forehead. In lengths of the face: how much further the skin may go.
_FOREHEAD_RISE = 0.14
_OVERSAMPLING = 2


def colours_face(edit: str) -> bool:
    return not edit.endswith("_hair")


def colours_lips(edit: str) -> bool:
    return colours_face(edit) and edit not in ("young", "eyeglasses", "mustache", "no_beard")


def regions(points: Floats, size: int) -> Pixels:
    """Size × size × 3, up to 255: the face, the lips, and the openings of the eyes and mouth."""
    openings = [points[list(outline)] for outline in (*mesh.EYES, mesh.INNER_MOUTH)]
    shapes = ([face_outline(points)], [points[list(mesh.OUTER_MOUTH)]], openings)
    face, lips, holes = (filled(polygons, size) for polygons in shapes)
    return cv2.merge([face, cv2.subtract(lips, holes), holes])


def face_outline(points: Floats) -> Floats:
    up = points[mesh.FOREHEAD] - points[mesh.CHIN]
    height = (points - points[mesh.CHIN]) @ up / (up @ up)
    raised = points + np.clip((height - 0.75) * 4, 0, 1)[:, None] * up * _FOREHEAD_RISE
    return hull(raised)


def filled(polygons: list[Floats], size: int) -> Pixels:
    canvas = np.zeros((size * _OVERSAMPLING,) * 2, np.uint8)
    for polygon in polygons:
        corners = np.rint(((polygon + 0.5) * _OVERSAMPLING - 0.5) * 16).astype(np.int32)
        cv2.fillPoly(canvas, [corners], (255,), shift=4)
    return shrink(canvas, _OVERSAMPLING)
