"""Pixels that are never written to, with edits laid over them as patches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Box, Pixels
from hiedit.imaging.resample import Patch, warp_patches


@dataclass(frozen=True, eq=False)
class Raster:
    original: Pixels
    """Height × width × channel, as stored."""
    patches: tuple[Patch, ...] = ()
    """Later ones cover earlier ones."""

    @property
    def frame(self) -> Box:
        return Box(0, 0, self.original.shape[1], self.original.shape[0])

    def crop(self, box: Box) -> Pixels:
        """The box with its edits. It may be a view of the original, so do not write to it."""
        pixels = self.original[box.slices]
        overlaps = [(patch, shared) for patch in self.patches if (shared := patch.box & box).area]
        if overlaps:
            pixels = pixels.copy()
        for patch, shared in overlaps:
            pixels[shared.relative_to(box).slices] = patch.pixels[shared.relative_to(patch.box).slices]
        return pixels

    def flattened(self) -> Pixels:
        return self.crop(self.frame)

    def patched(self, patches: Sequence[Patch]) -> Raster:
        return Raster(self.original, (*self.patches, *patches))

    def warped(self, fields: Sequence[WarpField]) -> Raster:
        patches = warp_patches(self.crop, self.frame, fields)
        return self.patched([Patch(patch.box, np.atleast_3d(patch.pixels)) for patch in patches])
