"""A photo as it is displayed, over the pixels as they are stored."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, Floats, Pixels
from hiedit.imaging.pyramid import shrink
from hiedit.imaging.resample import Patch
from hiedit.photo.formats import Format
from hiedit.photo.orientation import Orientation
from hiedit.photo.raster import Raster


@dataclass(frozen=True, eq=False)
class Photo:
    raster: Raster
    orientation: Orientation = Orientation.UPRIGHT
    format: Format = Format.PNG

    @classmethod
    def from_array(cls, pixels: Pixels) -> Photo:
        return cls(Raster(np.atleast_3d(pixels).copy()))

    def to_array(self) -> Pixels:
        pixels = self.orientation.turn(self.raster.flattened()).copy()
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels

    @property
    def frame(self) -> Box:
        return self.orientation.displayed_frame(self.raster.frame)

    @property
    def _stored_from_displayed(self) -> Affine:
        return self.orientation.stored_from_displayed(self.raster.frame)

    @property
    def _peak(self) -> int:
        dtype = self.raster.original.dtype
        return 1 if dtype.kind == "f" else int(np.iinfo(dtype).max)

    def srgb(self, box: Box, factor: int = 1) -> Pixels:
        whole = Box(box.x, box.y, box.width // factor * factor, box.height // factor * factor)
        stored = self.raster.crop(Box.around(self._stored_from_displayed(whole.corners)))
        pixels = self.orientation.turn(np.atleast_3d(shrink(stored, factor)))
        if self._peak != 255:
            pixels = np.rint(np.clip(pixels / self._peak, 0, 1) * 255).astype(np.uint8)
        return np.ascontiguousarray(pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., [0, 0, 0]])

    def warped(self, fields: Sequence[WarpField]) -> Photo:
        stored = [field.carried(self._stored_from_displayed) for field in fields]
        return replace(self, raster=self.raster.warped(stored))

    def retouched(self, box: Box, retouch: Callable[[Floats], Floats]) -> Photo:
        stored = Box.around(self._stored_from_displayed(box.corners))
        pixels = self.orientation.turn(self.raster.crop(stored)).copy()
        after = np.clip(retouch(pixels[..., :3].astype(np.float32) / self._peak), 0, 1) * self._peak
        pixels[..., :3] = after if self._peak == 1 else np.rint(after)
        return replace(
            self, raster=self.raster.patched([Patch(stored, self.orientation.inverse.turn(pixels))])
        )
