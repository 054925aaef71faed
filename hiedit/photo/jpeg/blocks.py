"""The quantised DCT coefficients of the blocks in which an edit changed a pixel."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import cv2
import numpy as np

from hiedit.imaging.geometry import Box, Floats, Pixels
from hiedit.photo.colour import LUMA
from hiedit.photo.jpeg.segments import Frame
from hiedit.photo.raster import Raster
from hiedit.threads import Spread

_RED, _GREEN, _BLUE = LUMA
_YCC_FROM_RGB = (
    (_RED, _GREEN, _BLUE, -128),
    (-_RED / 1.772, -_GREEN / 1.772, 0.5, 0),
    (0.5, -_GREEN / 1.402, -_BLUE / 1.402, 0),
)
# Decoders double chroma by interpolation, so halving it again blurs it by (1, 6, 1) / 8. This undoes that,
# and an edited area keeps its colour detail however often it is edited.
_UNBLUR = tuple(math.sqrt(2) * (math.sqrt(8) - 3) ** abs(n) for n in range(-4, 5))
_TILE_UNITS = 32


@dataclass(frozen=True, eq=False)
class _Blocks:
    """One component's blocks in a tile."""

    component: int
    box: Box
    """In blocks."""
    coefficients: Pixels
    changed: Pixels


class Changes:
    """With threads to `spread` over, they are worked out while libjpeg reads the old blocks."""

    def __init__(
        self, raster: Raster, frame: Frame, tables: Mapping[int, Pixels], has_luma: bool, spread: Spread
    ) -> None:
        self._components = frame.components
        across, self._down = _most_samples(frame)
        in_tile = partial(_blocks_in, raster, frame, tables, has_luma)
        self._tiles = spread(in_tile, _touched_tiles(raster, 8 * across, 8 * self._down))
        self._rows: dict[tuple[int, int], list[_Blocks]] = defaultdict(list)

    def write(self, top: int, component: int, row: int, blocks: Pixels) -> None:
        """Into one row of blocks, which is counted from the row of pixels `top`."""
        for new in chain.from_iterable(self._tiles):
            for place in range(new.box.y, new.box.bottom):
                self._rows[new.component, place].append(new)
        row += top // 8 * self._components[component].down // self._down
        for new in self._rows.get((component, row), ()):
            # A row of blocks ends with the picture, and a tile with the last unit.
            old = blocks[new.box.x : new.box.right]
            part = row - new.box.y, slice(len(old))
            np.copyto(old, new.coefficients[part], where=new.changed[part])


def _most_samples(frame: Frame) -> tuple[int, int]:
    """Across and down, in blocks per unit."""
    return max(one.across for one in frame.components), max(one.down for one in frame.components)


def _blocks_in(
    raster: Raster, frame: Frame, tables: Mapping[int, Pixels], has_luma: bool, tile: Box
) -> list[_Blocks]:
    across, down = _most_samples(frame)
    context = Box(tile.x - 8 * across, tile.y - 8 * down, tile.width + 16 * across, tile.height + 16 * down)
    inside = context & raster.frame
    pixels = raster.crop(inside)
    change = np.atleast_3d(cv2.absdiff(pixels, raster.original[inside.slices]))
    change = _padded(change, inside, context, cv2.BORDER_CONSTANT)[tile.relative_to(context).slices]
    planes = _planes(_padded(pixels, inside, context, cv2.BORDER_REPLICATE), has_luma)
    found = []
    for index, (component, plane) in enumerate(zip(frame.components, planes, strict=True)):
        step_x, step_y = across // component.across, down // component.down
        width, height = 8 * step_x, 8 * step_y
        box = Box(tile.x // width, tile.y // height, tile.width // width, tile.height // height)
        by_row = change.reshape(box.height, height, -1).max(axis=1)
        changed = by_row.reshape(box.height, box.width, -1).any(axis=2, keepdims=True)
        margin_x, margin_y = 8 * component.across, 8 * component.down
        samples = _subsampled(plane, step_x, step_y)[margin_y:-margin_y, margin_x:-margin_x]
        found.append(_Blocks(index, box, _quantised(samples, tables[component.table]), changed))
    return found


def _touched_tiles(raster: Raster, unit_width: int, unit_height: int) -> Iterator[Box]:
    """Boxes of whole coding units that cover the patches, and never overlap."""
    width, height = unit_width * _TILE_UNITS, unit_height * _TILE_UNITS
    touched: dict[tuple[int, int], Box] = {}
    for box in (patch.box for patch in raster.patches):
        for y in range(box.y // height * height, box.bottom, height):
            for x in range(box.x // width * width, box.right, width):
                part = box & Box(x, y, width, height)
                touched[x, y] = touched.get((x, y), part) | part
    for box in touched.values():
        right, bottom = box.right + -box.right % unit_width, box.bottom + -box.bottom % unit_height
        yield Box.between(box.x - box.x % unit_width, box.y - box.y % unit_height, right, bottom)


def _padded(pixels: Pixels, box: Box, outer: Box, border: int) -> Pixels:
    margins = box.y - outer.y, outer.bottom - box.bottom, box.x - outer.x, outer.right - box.right
    return np.atleast_3d(cv2.copyMakeBorder(pixels, *margins, border))


def _planes(pixels: Pixels, has_luma: bool) -> Sequence[Pixels]:
    """The file's components, centred on zero. It stores CMYK inverted, and YCCK's colour inverted again."""
    values = pixels.astype(np.float32)
    if not has_luma:
        return cv2.split(127 - values if pixels.shape[2] == 4 else values - 128)
    planes = cv2.split(cv2.transform(values[..., :3], np.array(_YCC_FROM_RGB)))
    return [*planes, 127 - values[..., 3]] if pixels.shape[2] == 4 else planes


def _subsampled(plane: Pixels, step_x: int, step_y: int) -> Pixels:
    if step_x == step_y == 1:
        return plane
    size = plane.shape[1] // step_x, plane.shape[0] // step_y
    means = cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
    if max(step_x, step_y) > 2:
        # At these ratios, decoders repeat samples.
        return means
    kernel_x, kernel_y = (
        np.array(_UNBLUR) / sum(_UNBLUR) if step == 2 else np.ones(1) for step in (step_x, step_y)
    )
    return cv2.sepFilter2D(means, -1, kernel_x, kernel_y).clip(-128, 127)


def _quantised(samples: Floats, steps: Pixels) -> Pixels:
    """Rows × columns × 64."""
    frequencies, places = np.ogrid[:8, :8]
    basis = np.cos((places + 0.5) * frequencies * np.pi / 8) / np.where(frequencies, 2, math.sqrt(8))
    basis = basis.astype(np.float32)
    rows, columns = samples.shape[0] // 8, samples.shape[1] // 8
    # Products this small stay on one thread.
    spectra = (basis @ samples.reshape(rows, 8, -1)).reshape(rows, -1, 8) @ basis.T
    spectra = spectra.reshape(rows, 8, -1)
    spectra /= np.tile(steps.reshape(8, 8).astype(np.float32), columns)
    levels = np.rint(spectra, out=spectra).astype(np.int16).clip(np.int16(-1023), np.int16(1023))
    quantised: Pixels = levels.reshape(rows, 8, columns, 8).swapaxes(1, 2).reshape(rows, columns, 64)
    return quantised
