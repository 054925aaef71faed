"""A shrunk copy of a part of the photo, on which an edit is worked out before it is lifted."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Floats
from hiedit.imaging.toning import Toning, luma, tripled
from hiedit.photo import Photo

# Small enough for a tile's float copies to stay in the cache, and large enough to make few patches.
_TILE = 384
# On a 0 to 1 scale: the mean stray colour that a black-and-white JPEG's noise may reach.
_MONOCHROME = 0.003


@dataclass(frozen=True, eq=False)
class Canvas:
    box: Box
    factor: int
    pixels: Floats
    """sRGB from 0 to 1."""

    @classmethod
    def over(cls, photo: Photo, box: Box, most_pixels: int) -> Canvas:
        factor = min(math.ceil(math.sqrt(box.area / most_pixels)), box.width, box.height)
        return cls(box, factor, photo.srgb(box, factor) * np.float32(1 / 255))

    @property
    def canvas_from_photo(self) -> Affine:
        return Affine.zoom(1 / self.factor, 1 / self.factor) @ Affine.shift(-self.box.x, -self.box.y)

    def cell(self, view_from_photo: Affine) -> float:
        """The size here of one pixel of another view."""
        return 1 / (self.factor * view_from_photo.scale)

    def drawn(self, planes: Floats, view_from_photo: Affine, interpolation: int = cv2.INTER_LINEAR) -> Floats:
        """Another view of the photo, brought onto the canvas. Zero outside the view."""
        view_from_canvas = (view_from_photo @ self.canvas_from_photo.inverse).matrix
        size, flags = self.pixels.shape[1::-1], interpolation | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(planes, view_from_canvas, size, flags=flags), np.float32)

    def lifted(self, photo: Photo, change: Floats, slope: Floats) -> Photo:
        """The photo with `change` added, and with `slope` times the detail too fine for the canvas."""
        if self._monochrome:
            change, slope = tripled(luma(change)), tripled(luma(slope))
        toning = Toning.making(self.pixels, change, slope, self.factor)
        for y in range(self.box.y, self.box.bottom, _TILE):
            for x in range(self.box.x, self.box.right, _TILE):
                tile = Box(x, y, _TILE, _TILE) & self.box
                if toning.touches(place := tile.relative_to(self.box)):
                    photo = photo.retouched(tile, partial(toning.applied, box=place))
        return photo

    @property
    def _monochrome(self) -> bool:
        """Black and white, toned or not: the brightness of a pixel tells its colour."""
        colours = self.pixels[::7, ::7].reshape(-1, 3).astype(np.float64)
        powers = np.vander(colours.mean(axis=1), 4)
        unexplained = colours - powers @ np.linalg.lstsq(powers, colours)[0]
        return bool(np.abs(unexplained).mean() < _MONOCHROME)
