"""Lays new teeth into the gap between the lips, at the photo's own size."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Floats
from hiedit.imaging.toning import tripled
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.cavity import cavity
from hiedit.stages.mouth.crowns import upper_teeth
from hiedit.stages.mouth.finish import Finish, blurred
from hiedit.stages.mouth.inpaint import Painting
from hiedit.stages.mouth.lips import Lips
from hiedit.stages.mouth.site import Site

_LEAST_ZOOM, _MOST_ZOOM = 2.0, 4.5
"""Drawn columns per column of the crop."""
_CRISPER_THAN_LIPS = 0.8
_BLUR_OF_DRAWING = 0.5
"""In its own pixels."""


@dataclass(frozen=True, eq=False)
class Teeth:
    site: Site
    painting: Painting
    finish: Finish

    def __call__(self, pixels: Floats) -> Floats:
        cover = self._cover()
        colours = self._colours() + tripled(self.finish.grain(*cover.shape))
        return pixels + tripled(cover) * (colours - pixels)

    def _cover(self) -> Floats:
        """A lip's edge is as sharp as the photo. Into a person's own teeth, the new ones fade slowly."""
        site, lips = self.site, self.site.lips
        feather = (2.5 * self.finish.blur + 0.003 * site.width) / site.scale
        above, gap, below = np.diff(lips.curves, axis=0)
        cover = site.along(smoothstep(gap / (0.02 * lips.width) - 0.3))
        for edge, own_teeth, inward in ((lips.tear_top, above, 1), (lips.tear_bottom, below, -1)):
            overlap = np.minimum(own_teeth / 2, 0.022 * lips.width)
            start = edge - inward * (overlap + feather / 3)
            cover *= smoothstep(site.depth(start) * site.along(inward / site.scale / (overlap + feather)))
        return cover

    def _colours(self) -> Floats:
        painting, site = self.painting, self.site
        crop_from_box, lips = painting.crop_from_grid @ site.grid_from_box, painting.lips
        pixels_per_column, pixels_per_row = 1 / np.linalg.norm(crop_from_box.linear, axis=1)
        zoom = float(np.clip(pixels_per_column, _LEAST_ZOOM, _MOST_ZOOM))
        steps = np.array([1, pixels_per_column / pixels_per_row]) / zoom
        box = Box.around(lips.outline).grown(2)
        xs = np.arange(box.x, box.right, steps[0], dtype=np.float32)
        ys = np.arange(box.y, box.bottom, steps[1], dtype=np.float32)[:, None]
        drawn = _drawn(painting, xs, ys)
        missing = (
            max(_CRISPER_THAN_LIPS * self.finish.blur, 0.6) * zoom / pixels_per_column
        ) ** 2 - _BLUR_OF_DRAWING**2
        drawn = blurred(drawn, max(missing, 0.1) ** 0.5)
        drawn_from_crop = Affine(np.column_stack([np.diag(1 / steps), -np.array([box.x, box.y]) / steps]))
        size, flags = (site.box.width, site.box.height), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        matrix = (drawn_from_crop @ crop_from_box).matrix
        return np.asarray(cv2.warpAffine(drawn, matrix, size, None, flags, cv2.BORDER_REPLICATE), np.float32)


def _drawn(painting: Painting, xs: Floats, ys: Floats) -> Floats:
    teeth, shown = upper_teeth(painting, xs, ys)
    lit, dark = (
        cv2.blendLinear(teeth, cavity(painting, xs, ys), shown, 1 - shown),
        0.8 * painting.light.cavity,
    )
    shade = _shade(painting.lips, xs, ys)
    planes = [black + (plane - black) * shade for plane, black in zip(cv2.split(lit), dark, strict=True)]
    return painting.light.toned(np.asarray(cv2.merge(planes), np.float32))


def _shade(lips: Lips, xs: Floats, ys: Floats) -> Floats:
    """The lips shade what lies close behind them, and the row of teeth curves away into the dark."""
    upper, lower = (np.interp(xs, lips.xs, edge).astype(np.float32) for edge in (lips.upper, lips.lower))
    from_corner = np.minimum(xs - lips.xs[0], lips.xs[-1] - xs).astype(np.float32) / lips.width
    sides = smoothstep((from_corner - 0.035) / 0.09) * (0.8 + 0.2 * smoothstep(from_corner / 0.36))
    under_upper = 0.76 + 0.24 * smoothstep((ys - upper + 1) / 4.5)
    return sides * under_upper * (0.8 + 0.2 * smoothstep((lower - ys + 0.5) / 2))
