"""The light that new teeth stand in. The inpainter sees only the lips; this looks at the face too."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hiedit.imaging.geometry import Floats, Pixels
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.crop import SIZE

LUMA = np.array([0.3, 0.59, 0.11], np.float32)

CHEEKS_AND_NOSE = np.s_[56:78, 42:86]
# Logs of red and of blue over green, from open smiles. Skin outside its range is in coloured light.
_ENAMEL, _SKIN, _SKIN_RANGE = np.array([0.1, -0.09]), np.array([0.23, -0.13]), np.array([0.16, 0.17])
_CAST_IN_RANGE, _CAST_BEYOND = 0.22, 0.9
_TEETH_PER_HIGHLIGHT = 0.97
_CAVITY = np.array([0.2, 0.07, 0.07])
_COLOURFUL = 0.004


@dataclass(frozen=True, eq=False)
class Light:
    enamel: Floats
    """The colour of well-lit teeth."""
    slant: Floats
    """For each channel, the log of how much brighter the right of the crop is than the left."""
    gloss: float
    """From 0 to 1, how far the lower lip shines."""
    black: Floats
    """The darkest colour near the mouth."""
    tones: Floats
    """2 × 3: the colour at no brightness, and its change with brightness."""
    colourful: float
    """0 for a grey or toned photo, in which `tones` is all the colour there is."""

    @classmethod
    def of(cls, face: Pixels, mouth: Floats, mask: Floats) -> Light:
        """From the aligned crop of the face, and the crop of its mouth with the mask of the opening."""
        skin = face[CHEEKS_AND_NOSE].reshape(-1, 3) / np.float32(255)
        around = mouth[::2, ::2][mask[::2, ::2] == 0]
        # Highlights have the light's own colour and strength, on dark skin as on pale.
        shine, near = _between(skin, 0.93, 1), _between(around, 0.95, 1)
        logs = np.log(shine + 0.02)
        off = logs[[0, 2]] - logs[1] - _SKIN
        usual = off.clip(-_SKIN_RANGE, _SKIN_RANGE)
        red, blue = np.exp(_ENAMEL + _CAST_IN_RANGE * usual + _CAST_BEYOND * (off - usual))
        level = _TEETH_PER_HIGHLIGHT * shine.max() ** 0.6 * near.max() ** 0.4
        enamel = np.array([red, 1, blue]) * level / max(red, 1, blue)
        lip = mouth[(np.roll(mask, 14, axis=0) > 0) & (np.roll(mask, 3, axis=0) + mask == 0)]
        glint = (_between(lip, 0.97, 1) - _between(lip, 0.4, 0.8))[1] / (level + 0.02)
        gloss, black = (
            float(np.clip(4 * glint - 0.3, 0, 1)),
            _between(mouth[24:84, 8:-8:2].reshape(-1, 3), 0, 0.02),
        )
        return cls(enamel, slant_of(mouth, 1 - mask), gloss, black, *_tones(around))

    @property
    def cavity(self) -> Floats:
        """The back of the mouth, which is no blacker than a faded photo's blacks."""
        return np.asarray(0.4 * self.enamel * _CAVITY + 0.6 * self.black, np.float32)

    def toned(self, colours: Floats) -> Floats:
        if self.colourful == 1:
            return colours
        toned = self.tones[0] + (colours @ LUMA)[..., None] * self.tones[1]
        return np.asarray(toned + self.colourful * (colours - toned), np.float32)


def slant_of(colours: Floats, weights: Floats) -> Floats:
    left, right = (
        np.tensordot(weights[:, half], colours[:, half]) / (weights[:, half].sum() + 1e-3)
        for half in (np.s_[SIZE // 8 : SIZE // 2], np.s_[SIZE // 2 : -SIZE // 8])
    )
    return np.asarray(np.log((right + 0.03) / (left + 0.03)))


def _between(colours: Floats, low: float, high: float) -> Floats:
    """The mean of those whose brightness ranks between two shares."""
    ranked = colours[np.argsort(colours.sum(axis=1))][int(low * len(colours)) : int(high * len(colours)) + 1]
    return np.asarray(ranked.sum(axis=0) / max(len(ranked), 1))


def _tones(colours: Floats) -> tuple[Floats, float]:
    brightness = np.column_stack([np.ones(len(colours)), colours @ LUMA])
    tones = np.linalg.lstsq(brightness, colours)[0]
    return tones, float(smoothstep((colours - brightness @ tones).std() / _COLOURFUL - 0.5))
