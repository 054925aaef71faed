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
from hiedit.stages.appearance import bounds
from hiedit.stages.appearance.recipe import FLOOR

# Below this level, black hair loses its sheen. Hair that is already there still darkens a little.
_DARKEST, _LEAST_DROP = -2.05, 0.25
_PACE_PAST_ONE = 0.35
_BLACK = math.log(FLOOR / (1 + FLOOR))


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
        level = max(self.after.level, min(_DARKEST, self.before.level - _LEAST_DROP))
        whole = float(np.clip(level - self.before.level, -bounds.MOST_DROP, bounds.MOST_LIFT))
        return whole * min(self.strength, 1 + (self.strength - 1) * _PACE_PAST_ONE)

    def applied(self, pixels: Floats, uptake: Floats) -> Floats:
        """`uptake` is each pixel's share of the change of level. All take the new tint."""
        before, after, cover = self.before, self.after, min(self.strength, 1)
        values = logits(pixels)
        tones = luma(values)
        deviations = (tones - before.level) / before.contrast
        stretch = float(np.clip(after.contrast / before.contrast, *bounds.HAIR_CONTRAST)) - 1
        rise = (self.lift + cover * stretch * (tones - before.level)) * uptake
        # Shadows darken less, so that they keep their strands, and colour fades into them.
        rise = np.maximum(rise, rise * ramp(tones, _BLACK, _BLACK - min(self.lift, -1) * 1.6))
        vivid = ramp(tones + rise - min(after.level, before.level + self.lift), -3.2, -0.6)
        tints = values - tripled(tones)
        # Under a pale dye, the full streaks would turn the dullest strands blue.
        streaks = bounds.STREAKS * min(
            float(np.ptp(after.tint) + 0.05) / float(np.ptp(before.tint) + 0.05), 1
        )
        retinted = after.tints(deviations) * tripled(vivid) + streaks * (tints - before.tints(deviations))
        return _colours(values + cover * (retinted - tints) + tripled(rise))
