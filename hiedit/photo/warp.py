"""Warping pixels that have alpha, or more channels than OpenCV takes."""

from collections.abc import Callable, Sequence

import numpy as np

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Box, Floats, Pixels
from hiedit.imaging.resample import Patch, warp_patches
from hiedit.photo.colour import Alpha, ColourSpace
from hiedit.photo.raster import Raster
from hiedit.photo.samples import from_unit, ignoring_float_warnings, to_unit
from hiedit.threads import Spread

_CHANNELS_AT_ONCE = 4


def warped(raster: Raster, space: ColourSpace, fields: Sequence[WarpField], spread: Spread) -> Raster:
    def moved(crop: Callable[[Box], Pixels]) -> list[Patch]:
        def group(first: int) -> list[Patch]:
            channels = slice(first, first + _CHANNELS_AT_ONCE)
            return warp_patches(lambda box: crop(box)[..., channels], raster.frame, fields, spread)

        groups = [group(first) for first in range(0, raster.original.shape[2], _CHANNELS_AT_ONCE)]
        return groups[0] if len(groups) == 1 else [_stacked(same) for same in zip(*groups, strict=True)]

    if space.alpha is Alpha.NONE:
        return raster.patched(moved(raster.crop))
    # Weighing colour by opacity keeps the invisible colour of clear pixels from bleeding into the picture.
    weighed = moved(lambda box: _weighed(raster.crop(box), space))
    return raster.patched([Patch(p.box, _unweighed(p.pixels, raster.crop(p.box), space)) for p in weighed])


def _stacked(patches: Sequence[Patch]) -> Patch:
    return Patch(patches[0].box, np.dstack([patch.pixels for patch in patches]))


@ignoring_float_warnings
def _weighed(pixels: Pixels, space: ColourSpace) -> Floats:
    unit = to_unit(pixels)
    if space.alpha is Alpha.STRAIGHT:
        unit[..., : space.model] *= space.opacity(pixels)
    return unit


def _unweighed(moved: Floats, old: Pixels, space: ColourSpace) -> Pixels:
    still = (moved == _weighed(old, space)).all(axis=2, keepdims=True)
    colour, weight = moved[..., : space.model], moved[..., space.model : space.model + 1]
    opacity = space.opacity(moved)
    # The kernel overshoots at hard edges, so divide by the weight as it is and only then clip it.
    straight = np.divide(colour, weight, out=space.colours(old), where=weight > 1e-5)
    if old.dtype.kind != "f":
        straight = straight.clip(0, 1)
    colour[:] = straight * opacity if space.alpha is Alpha.PREMULTIPLIED else straight
    weight[:] = opacity
    return np.where(still, old, from_unit(moved, old.dtype))
