"""The box of the photo around the moved lips, with the lips' curves brought to its pixels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Floats, pixel_centres
from hiedit.stages.mouth.lips import COLUMNS, Lips

_BORDER = 0.06
"""In mouth widths."""


@dataclass(frozen=True, eq=False)
class Site:
    lips: Lips
    box: Box
    grid_from_box: Affine

    @classmethod
    def around(cls, lips: Lips, grid_from_photo: Affine, frame: Box) -> Site:
        outline = grid_from_photo.inverse(lips.outline)
        box = Box.around(outline).grown(2 + int(_BORDER * lips.width / grid_from_photo.scale)) & frame
        return cls(lips, box, grid_from_photo @ Affine.shift(box.x, box.y))

    @property
    def scale(self) -> float:
        """Pixels per cell."""
        return 1 / self.grid_from_box.scale

    @property
    def width(self) -> float:
        """Of the mouth, in pixels."""
        return self.lips.width * self.scale

    def along(self, values: Floats) -> Floats:
        """At each pixel, the value for its column of the lips. Past a corner, the corner's."""
        columns = self._places[0]
        table = values.astype(np.float32)[None]
        found = cv2.remap(
            table, columns, np.zeros_like(columns), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return np.asarray(found, np.float32)

    def depth(self, curve: Floats) -> Floats:
        """How many pixels each pixel lies further down the face than a curve."""
        return (self._places[1] - self.along(curve)) * np.float32(self.scale)

    @cached_property
    def _places(self) -> tuple[Floats, Floats]:
        """Each pixel's column of the lips and row of the grid."""
        per_cell = (COLUMNS - 1) / self.lips.width
        lips_from_grid = Affine(np.array([[per_cell, 0, -self.lips.xs[0] * per_cell], [0, 1, 0]]))
        centres = pixel_centres(self.box.relative_to(self.box))
        columns, rows = cv2.split(cv2.transform(centres, (lips_from_grid @ self.grid_from_box).matrix))
        return np.asarray(columns, np.float32), np.asarray(rows, np.float32)
