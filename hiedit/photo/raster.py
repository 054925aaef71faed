"""Pixels that are never written to, with edits laid over them as patches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hiedit.imaging.geometry import Box, Pixels
from hiedit.imaging.resample import Patch

_BAND_PIXELS = 1 << 20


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
        overlaps = [(patch, patch.box & box) for patch in self._over(box)]
        if overlaps:
            pixels = pixels.copy()
        for patch, shared in overlaps:
            pixels[shared.relative_to(box).slices] = patch.pixels[shared.relative_to(patch.box).slices]
        return pixels

    def padded(self, box: Box) -> Pixels:
        """Like `crop`, for a tile that may reach past the right and bottom edges, which are repeated."""
        inside = box & self.frame
        margins = (0, box.height - inside.height), (0, box.width - inside.width), (0, 0)
        return self.crop(box) if inside == box else np.pad(self.crop(inside), margins, "edge")

    def flattened(self) -> Pixels:
        return self.crop(self.frame)

    def thinned(self, step: int) -> Pixels:
        """Every `step`th pixel of every `step`th row."""
        pixels = self.original[::step, ::step].copy()
        for patch in self.patches:
            kept = patch.pixels[-patch.box.y % step :: step, -patch.box.x % step :: step]
            place = Box(-(-patch.box.x // step), -(-patch.box.y // step), kept.shape[1], kept.shape[0])
            pixels[place.slices] = kept
        return pixels

    def bands(self, multiple: int = 1) -> Iterator[Box]:
        """Runs of whole rows, small enough to work on in floats. All but the last are a `multiple` high."""
        frame = self.frame
        rows = max(_BAND_PIXELS // frame.width // multiple, 1) * multiple
        return (Box(0, y, frame.width, rows) & frame for y in range(0, frame.height, rows))

    def touches(self, box: Box) -> bool:
        return bool(self._over(box))

    def patched(self, patches: Sequence[Patch]) -> Raster:
        """Patches that change nothing are left out, so a raster with none is as it was read."""
        changes = (patch for patch in patches if not np.array_equal(patch.pixels, self.crop(patch.box)))
        return Raster(self.original, (*self.patches, *changes))

    def merged(self, branches: Iterable[Raster]) -> Raster:
        """With the patches that each branch has added to this one. Of two changes to a pixel, the larger."""
        merged = self
        for branch in branches:
            added = branch.patches[len(self.patches) :]
            others = Raster(self.original, merged.patches[len(self.patches) :])
            if any(others.touches(patch.box) for patch in added):
                added = tuple(self._further(merged, branch, patch.box) for patch in added)
            merged = Raster(self.original, (*merged.patches, *added))
        return merged

    def _further(self, one: Raster, other: Raster, box: Box) -> Patch:
        """Each pixel from the raster that differs more from this one there."""
        base, first, second = (raster.crop(box) for raster in (self, one, other))
        steps = [np.abs(np.subtract(pixels, base, dtype=np.float32)) for pixels in (first, second)]
        ones = np.ones(base.shape[2], np.float32)
        further = np.nan_to_num(steps[1] - steps[0]) @ ones > 0
        return Patch(box, np.where(further[..., None], second, first))

    def _over(self, box: Box) -> list[Patch]:
        lefts, tops, rights, bottoms = self._edges
        overlap = (lefts < box.right) & (tops < box.bottom) & (rights > box.x) & (bottoms > box.y)
        return [self.patches[index] for index in overlap.nonzero()[0]]

    @cached_property
    def _edges(self) -> Pixels:
        """A TIFF asks for each of thousands of strips which of hundreds of patches lie on it."""
        boxes = (patch.box for patch in self.patches)
        return np.array([(box.x, box.y, box.right, box.bottom) for box in boxes]).reshape(-1, 4).T
