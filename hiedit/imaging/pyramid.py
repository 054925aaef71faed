"""Small, antialiased views of a large picture, at any scale and angle."""

import math
import threading
from collections.abc import Callable

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Pixels

_BASE_SIDE = 1024
_BAND_ROWS = 128


class Pyramid:
    """Cuts views from one shrunk copy of a picture, and from the picture itself where that is too coarse.

    `shrunk(box, factor)` gives `box` as 8-bit RGB, each pixel the mean of a factor × factor block,
    without the blocks that the box holds only in part.
    """

    def __init__(self, frame: Box, shrunk: Callable[[Box, int], Pixels]) -> None:
        self.frame = frame
        self._shrunk = shrunk
        self._base_factor = max(
            1, min(max(frame.width, frame.height) // _BASE_SIDE, frame.width, frame.height)
        )
        self._made: list[Pixels] = []
        self._making = threading.Lock()

    @property
    def _levels(self) -> list[Pixels]:
        """Made on first use, since the views of a small face need none."""
        with self._making:
            if not self._made:
                levels = [self._shrunk(self.frame, self._base_factor)]
                while min(levels[-1].shape[:2]) >= 64:
                    levels.append(shrink(levels[-1], 2))
                self._made = levels
        return self._made

    def view(self, view_from_frame: Affine, size: int, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        """A size × size view of the picture, as 8-bit RGB."""
        frame_from_view = view_from_frame.inverse
        step = frame_from_view.scale
        if step >= self._base_factor or self._base_factor == 1:
            level = min(max(int(math.log2(step / self._base_factor)), 0), len(self._levels) - 1)
            box, factor, source = self.frame, self._base_factor << level, self._levels[level]
        else:
            factor = max(int(step), 1)
            seen = Box.around(frame_from_view(Box(0, 0, size, size).corners)).grown(2 * factor) & self.frame
            box = seen if min(seen.width, seen.height) >= factor else self.frame
            source = self._shrunk(box, factor)
        source_from_view = (
            Affine.zoom(1 / factor, 1 / factor) @ Affine.shift(-box.x, -box.y) @ frame_from_view
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, source_from_view.matrix, (size, size), flags=flags, borderMode=border)


def shrink(pixels: Pixels, factor: int) -> Pixels:
    """Each pixel the mean of a factor × factor block. Blocks cut by the right or bottom edge are left out."""
    planes = np.atleast_3d(pixels)
    small = shrink_box(lambda box: planes[box.slices], Box(0, 0, *pixels.shape[1::-1]), factor)
    return small.reshape(*small.shape[:2], *pixels.shape[2:])


def shrink_box(crop: Callable[[Box], Pixels], box: Box, factor: int) -> Pixels:
    """Like `shrink`, for a box that is fetched in bands, so that all but the result stays in the cache."""
    if factor == 1:
        return crop(box)
    corner = crop(Box(box.x, box.y, 1, 1))
    small = np.empty((box.height // factor, box.width // factor, corner.shape[2]), corner.dtype)
    rows = max(_BAND_ROWS // factor, 1)
    for top in range(0, len(small), rows):
        band = small[top : top + rows]
        whole = crop(Box(box.x, box.y + top * factor, band.shape[1] * factor, len(band) * factor))
        band[:] = _block_means(whole, factor).reshape(band.shape)
    return small


def _block_means(pixels: Pixels, factor: int) -> Pixels:
    """For the factors of common cameras, other filters give `INTER_AREA`'s bytes in half of its time."""
    size = pixels.shape[1] // factor, pixels.shape[0] // factor
    if pixels.dtype == np.uint8 and factor in (3, 5):
        return cv2.resize(cv2.blur(pixels, (factor, factor)), size, interpolation=cv2.INTER_NEAREST_EXACT)
    if pixels.dtype == np.uint8 and factor == 4:
        sixteenths = np.left_shift(pixels, 4, dtype=np.uint16)
        return cv2.convertScaleAbs(_block_means(_block_means(sixteenths, 2), 2), alpha=1 / 16)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
