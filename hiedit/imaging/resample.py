"""Resampling a picture once through the sum of its fields, only where they move it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from hiedit.imaging.field import WarpField, add_samples
from hiedit.imaging.geometry import Box, Floats, Pixels
from hiedit.threads import Spread

# Tiles keep the dense field in cache, and every size under cv2.remap's limit of 32,767.
_TILE = 256
_KERNEL_REACH = 2
# In pixels. Most of a learned field's rim moves less, which no eye can see.
_LEAST_MOVE = 1 / 64
_SHARPENING = 0.25


@dataclass(frozen=True, eq=False)
class Patch:
    """New pixels for one box of a picture."""

    box: Box
    pixels: Pixels


def warp_patches(
    crop: Callable[[Box], Pixels], frame: Box, fields: Sequence[WarpField], spread: Spread = map
) -> list[Patch]:
    """Patches that never overlap. Within them, a pixel where the field is zero keeps its exact value."""
    patches = spread(partial(_warp_tile, crop, frame, fields), _moving_tiles(frame, fields))
    return [patch for patch in patches if patch is not None]


def resampled(pixels: Pixels, xs: Floats, ys: Floats) -> Pixels:
    """Cubic, and a step further from bilinear. That keeps pores as Lanczos does, in a quarter of its time."""
    cubic, linear = (
        cv2.remap(pixels, xs, ys, kernel, None, cv2.BORDER_REFLECT)
        for kernel in (cv2.INTER_CUBIC, cv2.INTER_LINEAR)
    )
    return cv2.addWeighted(cubic, 1 + _SHARPENING, linear, -_SHARPENING, 0, cubic)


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
    planes = np.zeros((2, tile.height, tile.width), np.float32)
    add_samples(fields, tile, planes)
    steps = np.maximum(*np.abs(planes))
    moving = (steps > _LEAST_MOVE).view(np.uint8)
    inner = Box(*cv2.boundingRect(moving))
    if not inner.area:
        return None
    box = Box(tile.x + inner.x, tile.y + inner.y, inner.width, inner.height)
    source = box.grown(int(steps.max()) + 1 + _KERNEL_REACH) & frame
    place = box.relative_to(source)
    xs = planes[0][inner.slices] + np.arange(place.x, place.right, dtype=np.float32)
    ys = planes[1][inner.slices] + np.arange(place.y, place.bottom, dtype=np.float32)[:, None]
    before = crop(source)
    patch = before[place.slices].copy()
    cv2.copyTo(resampled(before, xs, ys), moving[inner.slices], patch)
    return Patch(box, patch)
