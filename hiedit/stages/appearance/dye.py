"""One colour curve for a whole head of hair, read off what the network did to the hair in the crop.

Colours are logits here, so that no curve can clip a highlight or crush a shadow.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.imaging.matting import ramp
from hiedit.imaging.toning import luma, tripled
from hiedit.stages.appearance.recipe import FLOOR

# Beyond these, noise and JPEG blocks come up out of dark hair, or its strands flatten.
_CONTRAST = (0.75, 1.25)
_MOST_LIFT, _MOST_DROP = 2.4, 2.8
_PACE_PAST_ONE = 0.35
_BLACK = math.log(FLOOR / (1 + FLOOR))
# Of the colour that differs from strand to strand: what shows through the dye.
_STREAKS = 0.45


def logits(colours: Floats) -> Floats:
    return np.log((colours + np.float32(FLOOR)) / (np.float32(1 + FLOOR) - colours))


def _colours(values: Floats) -> Floats:
    colours: Floats = np.float32(1 + 2 * FLOOR) / (1 + np.exp(-values)) - np.float32(FLOOR)
    return colours


@dataclass(frozen=True, eq=False)
class Shade:
    """The colour of a head of hair."""

    level: float
    contrast: float
    tint: Floats
    """Red, green and blue, less the level."""
    tilt: Floats
    """How the tint changes from the shadows to the highlights."""

    @classmethod
    def of(cls, pixels: Floats, weights: Floats) -> Shade:
        values = logits(pixels)
        tones, shares = luma(values).ravel(), weights.ravel() / weights.sum()
        tints, level = values.reshape(-1, 3) - tones[:, None], float(shares @ tones)
        variance = float(shares @ (tones - level) ** 2) + 1e-3
        return cls(level, variance**0.5, shares @ tints, (shares * (tones - level)) @ tints / variance)

    @classmethod
    def mixed(cls, shades: Sequence[Shade], shares: Sequence[float]) -> Shade:
        level, contrast, tint, tilt = (
            np.average(values, axis=0, weights=shares) for values in zip(*map(astuple, shades), strict=True)
        )
        return cls(float(level), float(contrast), tint, tilt)

    def tints(self, deviations: Floats) -> Floats:
        """At tones that lie this many standard deviations from the level."""
        line = np.column_stack([self.tilt * self.contrast, self.tint])
        return np.asarray(cv2.transform(np.clip(deviations, -2, 2), line), np.float32)


@dataclass(frozen=True, eq=False)
class Dye:
    before: Shade
    after: Shade
    strength: float

    @property
    def lift(self) -> float:
        """The change of level. Gray cannot get grayer, so past a strength of 1 only this goes on."""
        whole = float(np.clip(self.after.level - self.before.level, -_MOST_DROP, _MOST_LIFT))
        return whole * min(self.strength, 1 + (self.strength - 1) * _PACE_PAST_ONE)

    def applied(self, pixels: Floats, uptake: Floats) -> Floats:
        """`uptake` is each pixel's share of the change of level. All take the new tint."""
        before, after, cover = self.before, self.after, min(self.strength, 1)
        values = logits(pixels)
        tones = luma(values)
        deviations = (tones - before.level) / before.contrast
        stretch = float(np.clip(after.contrast / before.contrast, *_CONTRAST)) - 1
        rise = (self.lift + cover * stretch * (tones - before.level)) * uptake
        # Shadows darken less, so that they keep their strands, and colour fades into them.
        rise = np.maximum(rise, rise * ramp(tones, _BLACK, _BLACK - min(self.lift, -1) * 1.6))
        vivid = ramp(tones + rise - min(after.level, before.level + self.lift), -2.2, -0.3)
        tints = values - tripled(tones)
        retinted = after.tints(deviations) * tripled(vivid) + _STREAKS * (tints - before.tints(deviations))
        return _colours(values + cover * (retinted - tints) + tripled(rise))
