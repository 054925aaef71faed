"""A photo's sharpness and grain around the mouth, which whatever is painted there must share."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats, Pixels

_NEAR, _FAR = 1.0, 2.5
"""Two blurs, in pixels. A sharp edge loses more of its slope between them than a soft one."""
_SHARPEST, _SOFTEST = 0.55, 5.0
_GRAIN_PER_PIXEL = 0.00015
_GRAIN_BLURS = (0.8, 2.0)
_GRAIN_BLOCK, _GRAIN_TILE = 8, 160


@dataclass(frozen=True)
class Finish:
    blur: float
    """Of the sharpest edges, as a Gaussian's deviation in pixels."""
    grain_levels: tuple[float, ...]
    """The deviation of fine noise, and of coarser noise."""

    @classmethod
    def of(cls, pixels: Pixels) -> Finish:
        """From 8-bit RGB."""
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) / np.float32(255), np.float32)
        # A small mouth has no quiet block, and its features would be taken for grain.
        most = _GRAIN_PER_PIXEL * max(grey.shape)
        return cls(_blur(grey), tuple(min(_quiet_level(band), most) for band in _bands(grey)))

    def grain(self, height: int, width: int) -> Floats:
        """The same each time, so that an edit can be repeated exactly."""
        draws = np.frombuffer(random.Random(0).randbytes(2 * _GRAIN_TILE**2), np.uint8).astype(np.float32)
        noise = np.subtract(*draws.reshape(2, _GRAIN_TILE, _GRAIN_TILE))
        fine, coarse = (
            band * (level / band.std()) for band, level in zip(_bands(noise), self.grain_levels, strict=True)
        )
        return np.pad(fine + coarse, ((0, height), (0, width)), "wrap")[:height, :width]


def blurred(pixels: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(pixels, (2 * math.ceil(2.5 * sigma) + 1,) * 2, sigma), np.float32)


def _quantile(values: Pixels, share: float) -> float:
    # NumPy's own spends 6 ms importing masked arrays.
    rank = int(share * values.size)
    return float(np.partition(values, rank, axis=None)[rank])


def _bands(grey: Floats) -> list[Floats]:
    fine, coarse = (blurred(grey, sigma) for sigma in _GRAIN_BLURS)
    return [grey - fine, fine - coarse]


def _quiet_level(band: Floats) -> float:
    """Skin and lips have texture on top of the grain, so the quietest blocks tell it best."""
    size = [max(side // _GRAIN_BLOCK, 1) for side in band.shape[::-1]]
    energies = cv2.resize(band * band, size, interpolation=cv2.INTER_AREA)
    return math.sqrt(_quantile(energies, 0.12))


def _blur(grey: Floats) -> float:
    near, far = (
        _quantile(np.abs(cv2.Sobel(blurred(grey, sigma), -1, 0, 1)[:, ::3]), 0.99) for sigma in (_NEAR, _FAR)
    )
    ratio = max(float(near / (far + 1e-6)) ** 2, 1.001)
    variance = (_FAR**2 - ratio * _NEAR**2) / (ratio - 1)
    return min(math.sqrt(max(variance, _SHARPEST**2)), _SOFTEST)
