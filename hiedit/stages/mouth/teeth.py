"""Lays the inpainter's small picture into the gap at the photo's own size."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Floats
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.finish import Finish, blurred
from hiedit.stages.mouth.inpaint import Painting
from hiedit.stages.mouth.site import Site

_PAINTED_BLUR = 0.75
"""Of the inpainter's edges, in its own pixels."""
_STEEPEST = 3.0


@dataclass(frozen=True, eq=False)
class Teeth:
    site: Site
    painting: Painting
    finish: Finish

    def __call__(self, pixels: Floats) -> Floats:
        site, lips = self.site, self.site.lips
        below_top, above_bottom = site.depth(lips.tear_top), -site.depth(lips.tear_bottom)
        feather = 2.5 * self.finish.blur + 0.002 * site.width
        own_top, own_bottom = (
            site.along(own * site.scale)
            for own in (lips.tear_top - lips.upper, lips.lower - lips.tear_bottom)
        )
        cover = _edge(below_top, own_top, feather, site.width) * _edge(
            above_bottom, own_bottom, feather, site.width
        )
        cover *= smoothstep((below_top + above_bottom) / (0.025 * site.width) - 0.3)
        crop_from_box = self.painting.crop_from_grid @ site.grid_from_box
        colours = _enlarged(self.painting.colours, crop_from_box, site.box, self.finish.blur)
        colours += self.finish.grain(*cover.shape)[..., None]
        return pixels + cover[..., None] * (colours - pixels)


def _edge(depth: Floats, own_teeth: Floats, feather: float, width: float) -> Floats:
    """A lip's edge is as sharp as the photo. Into a person's own teeth, the painting fades slowly."""
    overlap = np.minimum(own_teeth / 2, np.float32(0.015 * width))
    return smoothstep((depth + overlap + feather / 3) / (overlap + feather))


def _enlarged(colours: Floats, crop_from_box: Affine, box: Box, blur: float) -> Floats:
    step = 1 / crop_from_box.scale
    steepening = min(_PAINTED_BLUR * step / blur, _STEEPEST)
    if steepening < 1:
        colours = blurred(colours, float(np.sqrt((blur / step) ** 2 - _PAINTED_BLUR**2)) + 0.01)

    def large(plane: Floats) -> Floats:
        size, flags = (box.width, box.height), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(plane, crop_from_box.matrix, size, None, flags, cv2.BORDER_REPLICATE)
        )

    return large(colours)
