"""A picture of where fields stretch and squash a photo."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from hiedit.imaging.field import WarpField, jacobian_determinant, sample_sum
from hiedit.imaging.geometry import Box, Pixels
from hiedit.photo import Photo

_BLUE, _RED = (0, 70, 255), (255, 30, 0)
_FULL_COLOUR_AT = 1.5
"""The factor by which an area grows or shrinks."""
_MOST_OPACITY = 0.85
_STRIP_ROWS = 256


def stretch_map(warped: Photo, fields: Sequence[WarpField]) -> Pixels:
    """The photo in grey, blue where it was stretched and red where it was squashed, as 8-bit RGB."""
    frame = warped.frame
    picture = cv2.cvtColor(cv2.cvtColor(warped.srgb(frame, 1), cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    for top in range(0, frame.height, _STRIP_ROWS):
        strip = Box(0, top, frame.width, _STRIP_ROWS) & frame
        if moving := [shared for field in fields if (shared := field.box & strip).area]:
            box = Box.around(np.vstack([shared.corners for shared in moving]))
            _tint(picture[box.slices], fields, box)
    return picture


def _tint(pixels: Pixels, fields: Sequence[WarpField], box: Box) -> None:
    vectors = sample_sum(fields, Box(box.x, box.y, box.width + 1, box.height + 1))
    # Fields are backward, so a small determinant is a stretch. Where lips part, it is zero or less.
    area = jacobian_determinant(vectors).clip(1 / _FULL_COLOUR_AT, _FULL_COLOUR_AT)[..., None]
    opacity = np.abs(np.log(area)) * (_MOST_OPACITY / math.log(_FULL_COLOUR_AT))
    pixels[:] = np.rint(pixels + opacity * (np.where(area < 1, _BLUE, _RED) - pixels))
