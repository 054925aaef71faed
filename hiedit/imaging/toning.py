"""A local colour transform, found on a small copy of a picture and applied to the picture itself."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Box, Floats

# In squared steps of a 0 to 1 scale: a window with less contrast than this says nothing about a slope.
_FLAT = 0.012**2


def luma(pixels: Floats) -> Floats:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)


def tripled(plane: Floats) -> Floats:
    """Three equal channels. NumPy is several times slower when it broadcasts along a last axis of three."""
    return np.asarray(cv2.merge([plane] * 3), np.float32)


@dataclass(frozen=True, eq=False)
class Toning:
    """Adds `slope × luma + offset` to each pixel, so that it follows edges and strands finer than its cells.

    Each cell covers `factor` × `factor` pixels, from the picture's top left corner.
    """

    slope: Floats
    offset: Floats
    factor: int

    @classmethod
    def making(cls, small: Floats, change: Floats, slope: Floats, factor: int) -> Toning:
        """Adds just `change` to the small copy, and `slope` times any finer detail."""
        return cls(slope, change - slope * tripled(luma(small)), factor)

    def touches(self, box: Box) -> bool:
        cells = self._cells(box).slices
        return bool(self.offset[cells].any() or self.slope[cells].any())

    def applied(self, pixels: Floats, box: Box) -> Floats:
        """`pixels` are those of `box`. Away from every cell that is not zero, they keep their values."""
        slope, offset = (self._enlarged(planes, box) for planes in (self.slope, self.offset))
        return slope * tripled(luma(pixels)) + offset + pixels

    def _cells(self, box: Box) -> Box:
        reached = Box.around(box.corners // self.factor).grown(1)
        return reached & Box(0, 0, self.slope.shape[1], self.slope.shape[0])

    def _enlarged(self, planes: Floats, box: Box) -> Floats:
        cells = self._cells(box)
        # One more row and column, for the pixels of a cell that the picture's edge cuts.
        padded = cv2.copyMakeBorder(planes[cells.slices], 0, 1, 0, 1, cv2.BORDER_REPLICATE)
        large = np.asarray(cv2.resize(padded, None, fx=self.factor, fy=self.factor), np.float32)
        return large[box.relative_to(Box(cells.x * self.factor, cells.y * self.factor, 0, 0)).slices]


def fitted_slope(small: Floats, change: Floats, expected: Floats) -> Floats:
    """How `change` follows luma in each 3 × 3 window, as in a guided filter. `expected` where it is flat."""

    def mean(planes: Floats) -> Floats:
        return np.asarray(cv2.blur(planes, (3, 3)), np.float32)

    tone = luma(small)
    level = mean(tone)
    covariance = mean(tripled(tone) * change) - tripled(level) * mean(change)
    variance = np.maximum(mean(tone * tone) - level * level, 0)
    slope = (covariance + np.float32(_FLAT) * expected) / tripled(variance + np.float32(_FLAT))
    return np.where(change != 0, slope, np.float32(0))
