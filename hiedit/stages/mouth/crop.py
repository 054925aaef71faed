"""The 128×128 mouth crop that the inpainter sees, in training and in editing alike."""

import math

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Affine, Floats

SIZE = 128

# The crop is scaled by the eyes and hangs from the middle of the upper lip, so that each tooth
# falls on about the same pixels in every face. Mouths are flat, so rows are closer than columns.
_WIDTH_PER_EYE_SPAN = 0.7
TALLER = 1.4
ANCHOR = np.array([(SIZE - 1) / 2, 40.0])
_BORDER = 2


def upright(points: Floats) -> Affine:
    """Turns a face's landmarks until its eyes are level."""
    left, right = points[list(mesh.OUTER_EYE_CORNERS)]
    return Affine.similarity(1, -math.atan2(right[1] - left[1], right[0] - left[0]))


def framing(points: Floats, opening: Floats | None = None) -> Affine:
    """The crop from the frame of `points`. It widens to hold the outline `opening`, or else the mesh's."""
    level = upright(points)
    lip = level(points[mesh.UPPER_LIP_INNER[5]])
    offsets = (level(points[list(mesh.INNER_MOUTH)] if opening is None else opening) - lip) * [1, TALLER]
    room = np.where(offsets < 0, ANCHOR, SIZE - 1 - ANCHOR) - _BORDER
    eye_span = math.dist(*points[list(mesh.OUTER_EYE_CORNERS)])
    scale = 1 / max(_WIDTH_PER_EYE_SPAN * eye_span / SIZE, float((np.abs(offsets) / room).max()))
    stretch = Affine(np.array([[scale, 0, 0], [0, scale * TALLER, 0]]))
    return Affine.shift(*ANCHOR) @ stretch @ Affine.shift(*-lip) @ level


def face_size(points: Floats) -> float:
    """From a face's landmarks in its crop: 1, or less where the crop was widened."""
    left, right = points[list(mesh.OUTER_EYE_CORNERS), 0]
    return float(right - left) * _WIDTH_PER_EYE_SPAN / SIZE


def mask_between(upper: Floats, lower: Floats) -> Floats:
    """The share of each pixel of the crop that lies between two curves, which run from left to right."""
    columns, rows = np.arange(SIZE), np.arange(SIZE, dtype=np.float32)[:, None]
    top, bottom = (np.interp(columns, *curve.T) for curve in (upper, lower))
    covered = np.minimum(rows + 0.5, bottom) - np.maximum(rows - 0.5, top)
    within = (columns >= max(upper[0, 0], lower[0, 0])) & (columns <= min(upper[-1, 0], lower[-1, 0]))
    return np.asarray(covered.clip(0, 1) * within, np.float32)
