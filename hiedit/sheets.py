"""Pictures for people to look at: numbered faces, and one face across edits and strengths."""

from collections.abc import Sequence

import cv2
import numpy as np

from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Affine, Box, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.photo import Photo

_OVERVIEW_SIDE = 2000
_GREEN, _ORANGE, _BLACK, _WHITE = (70, 230, 90), (255, 160, 30), (0, 0, 0), (255, 255, 255)

_CELL = 384
_CELL_PER_CROP = 1.35
_CAPTION, _GAP = 32, 4
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def numbered(photo: Photo, boxes: Sequence[Box], editable: Sequence[bool]) -> Pixels:
    """The photo, shrunk to fit a screen, with each face boxed: green if it can be edited, else orange."""
    frame = photo.frame
    factor = max(1, min(max(frame.width, frame.height) // _OVERVIEW_SIDE, frame.width, frame.height))
    picture = photo.srgb(frame, factor).copy()
    line = max(picture.shape[:2]) // 800 + 1
    for number, (box, can_edit) in enumerate(zip(boxes, editable, strict=True), 1):
        left, top, right, bottom = (edge // factor for edge in (box.x, box.y, box.right, box.bottom))
        colour = _GREEN if can_edit else _ORANGE
        cv2.rectangle(picture, (left, top), (right, bottom), colour, line)
        height = int(np.clip((right - left) / 4, 12 * line, 30 * line))
        width = round(height * 0.7 * len(str(number))) + 2 * line
        tag = Box(left, max(top - height, 0), width, height) & Box(0, 0, *picture.shape[1::-1])
        picture[tag.slices] = _label(str(number), tag.width, tag.height, _BLACK, colour)
    return picture


def portrait(photo: Photo, crop_from_photo: Affine) -> Pixels:
    """One cell of a sheet: the head, level, with some room around it."""
    middle = (CROP_SIZE - 1) / 2
    zoom = Affine.similarity(_CELL / (CROP_SIZE * _CELL_PER_CROP), 0) @ Affine.shift(-middle, -0.9 * middle)
    cell_from_photo = Affine.shift((_CELL - 1) / 2, (_CELL - 1) / 2) @ zoom @ crop_from_photo
    seen = Box.around(cell_from_photo.inverse(Box(0, 0, _CELL, _CELL).corners)) & photo.frame

    def shrunk(box: Box, factor: int) -> Pixels:
        return photo.srgb(Box(box.x + seen.x, box.y + seen.y, box.width, box.height), factor)

    head = Pyramid(seen.relative_to(seen), shrunk)
    return head.view(cell_from_photo @ Affine.shift(seen.x, seen.y), _CELL, cv2.BORDER_CONSTANT)


def sheet(rows: Sequence[Sequence[tuple[str, Pixels]]]) -> Pixels:
    """Rows of equal length, of portraits over their captions."""

    def cell(caption: str, pixels: Pixels) -> Pixels:
        captioned = np.vstack([pixels, _label(caption, _CELL, _CAPTION, _BLACK, _WHITE)])
        return np.pad(captioned, ((_GAP, 0), (_GAP // 2, _GAP // 2), (0, 0)), constant_values=255)

    return np.vstack([np.hstack([cell(*entry) for entry in row]) for row in rows])


def _label(text: str, width: int, height: int, ink: Sequence[int], paper: Sequence[int]) -> Pixels:
    label = np.full((height, width, 3), paper, np.uint8)
    (unit_width, unit_height), _ = cv2.getTextSize(text, _FONT, 1, 1)
    scale = min(0.75 * height / unit_height, 0.95 * width / unit_width)
    origin = round((width - unit_width * scale) / 2), round(0.75 * height)
    cv2.putText(label, text, origin, _FONT, scale, ink, 1, cv2.LINE_AA)
    return label
