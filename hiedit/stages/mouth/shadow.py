"""The shadow along lips that have slid toward each other, which becomes their seam when they meet."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats, pixel_centres
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.finish import Finish, blurred
from hiedit.stages.mouth.motion import Motion
from hiedit.stages.mouth.site import Site

_LINE, _SHADE, _GHOSTS = 0.005, 0.024, 0.04
"""Their reach, in mouth widths."""
_DARKEST = np.array([0.5, 0.36, 0.36], np.float32)
"""What the seam keeps of each channel: light that gets there has passed through lip."""


@dataclass(frozen=True, eq=False)
class Shadow:
    site: Site
    motion: Motion
    finish: Finish

    def __call__(self, pixels: Floats) -> Floats:
        site, lips, before = self.site, self.site.lips, self.motion.before
        below_upper, above_lower = site.depth(lips.upper), -site.depth(lips.lower)
        moved = site.along(
            smoothstep(((before.lower - before.upper) - (lips.lower - lips.upper)) / (0.035 * lips.width))
        )
        met = site.along(1 - smoothstep((lips.lower - lips.upper) / (0.04 * lips.width)))
        line = max(_LINE * site.width, self.finish.blur, 0.6)
        pixels = pixels + (moved * met)[..., None] * self._excess(pixels, below_upper)
        # The warp jumps across the teeth from one pixel to the next, which leaves steps and specks of tooth.
        nearest = np.minimum(np.abs(below_upper), np.abs(above_lower))
        smoothing = moved * smoothstep(1.5 - nearest / (1 + 1.5 * self.finish.blur))
        pixels = pixels + smoothing[..., None] * (blurred(pixels, max(self.finish.blur, 0.7)) - pixels)
        shade = 0.35 * _bell(below_upper, _SHADE * site.width) + 0.65 * (
            _LINE * site.width / line
        ) ** 0.4 * _bell(below_upper, line)
        shade *= moved * (0.45 + 0.55 * met)
        darkest = _DARKEST if (pixels[..., 0] - pixels[..., 1]).mean() > 0.03 else _DARKEST.mean()
        return np.asarray(pixels * (1 - shade[..., None] * (1 - darkest)))

    def _excess(self, pixels: Floats, depth: Floats) -> Floats:
        """Closed lips darken toward their seam, so what is paler there is a remnant of tooth or gum."""
        site, reach = self.site, _GHOSTS * self.site.width
        downward = site.grid_from_box.inverse.linear[:, 1].astype(np.float32) / site.scale
        outward = np.where(depth < 0, -reach, reach).astype(np.float32) - depth
        places = pixel_centres(site.box.relative_to(site.box)) + outward[..., None] * downward
        lip = cv2.remap(
            blurred(pixels, reach / 5), places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return np.minimum(lip - pixels, 0) * smoothstep(2 - 2 * np.abs(depth) / reach)[..., None]


def _bell(distance: Floats, reach: float) -> Floats:
    """Exactly zero from 2.4 times `reach`."""
    return smoothstep(1 - np.abs(distance) / (2.4 * reach))
