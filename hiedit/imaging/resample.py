"""Resampling a picture once through the sum of its fields, only where they move it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.field import WarpField, sample_sum
from hiedit.imaging.geometry import Box, Pixels, pixel_centres

# Tiles keep the dense field in cache, and every size under cv2.remap's limit of 32,767.
_TILE = 256
_KERNEL_REACH = 4


@dataclass(frozen=True, eq=False)
class Patch:
    """New pixels for one box of a picture."""

    box: Box
    pixels: Pixels


def warp_patches(crop: Callable[[Box], Pixels], frame: Box, fields: Sequence[WarpField]) -> list[Patch]:
    """Patches that never overlap. Within them, a pixel where the field is zero keeps its exact value."""
    patches = (_warp_tile(crop, frame, fields, tile) for tile in _moving_tiles(frame, fields))
    return [patch for patch in patches if patch is not None]


def _moving_tiles(frame: Box, fields: Sequence[WarpField]) -> Iterator[Box]:
    corners = {
        (y, x)
        for box in (field.box & frame for field in fields)
        if box.area
        for y in range(box.y // _TILE * _TILE, box.bottom, _TILE)
        for x in range(box.x // _TILE * _TILE, box.right, _TILE)
    }
    return (Box(x, y, _TILE, _TILE) & frame for y, x in sorted(corners))


def _warp_tile(
    crop: Callable[[Box], Pixels], frame: Box, fields: Sequence[WarpField], tile: Box
) -> Patch | None:
    vectors = sample_sum(fields, tile)
    moving = ((vectors[..., 0] != 0) | (vectors[..., 1] != 0)).view(np.uint8)
    inner = Box(*cv2.boundingRect(moving))
    if not inner.area:
        return None
    box = Box(tile.x + inner.x, tile.y + inner.y, inner.width, inner.height)
    vectors = vectors[inner.slices]
    source = box.grown(int(np.abs(vectors).max()) + 1 + _KERNEL_REACH) & frame
    xs, ys = cv2.split(vectors + pixel_centres(box.relative_to(source)))
    before = crop(source)
    # Lanczos keeps pores that cubic sampling would dull.
    after = cv2.remap(before, xs, ys, cv2.INTER_LANCZOS4, None, cv2.BORDER_REFLECT)
    patch = before[box.relative_to(source).slices].copy()
    cv2.copyTo(after, moving[inner.slices], patch)
    return Patch(box, patch)
