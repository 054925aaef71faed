"""ICC profiles for colour spaces that a file describes by other means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.photo.libraries import quiet
from hiedit.photo.samples import from_unit

# x and y of white, red, green and blue, by their code in ITU-T H.273.
SRGB_CHROMATICITIES = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
_CHROMATICITIES = {
    5: (0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),
    6: (0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07),
    9: (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    12: (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_PQ, _HLG = 16, 18
_REFERENCE_WHITE_NITS = 203
_SIGNAL_STEPS = 1024


@dataclass(frozen=True)
class Cicp:
    """A colour space by the codes of ITU-T H.273, as HEIC, AVIF and PNG name it."""

    primaries: int
    transfer: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    def profile(self, grey: bool) -> bytes | None:
        """None for sRGB, and for the video curves that viewers show as sRGB."""
        if not (self.is_hdr or self.primaries in _CHROMATICITIES or self.transfer in _GAMMAS):
            return None
        chromaticities = _CHROMATICITIES.get(self.primaries, SRGB_CHROMATICITIES)
        if not self.is_hdr:
            return gamma_profile(chromaticities, _GAMMAS.get(self.transfer), grey)
        nits = _pq_nits(_signal()) if self.transfer == _PQ else _hlg_nits(_signal())
        return _profile(chromaticities, _tone_mapped(nits / _REFERENCE_WHITE_NITS), grey)


def gamma_profile(chromaticities: Sequence[float], gamma: float | None, grey: bool) -> bytes:
    """Without a gamma, the curve is sRGB's."""
    signal = _signal()
    srgb = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return _profile(chromaticities, srgb if gamma is None else signal**gamma, grey)


def adobe_rgb() -> bytes:
    return _undated(quiet("imagecodecs").cms_profile("adobergb"))


def _signal() -> Floats:
    return np.linspace(0, 1, _SIGNAL_STEPS)


def _pq_nits(signal: Floats) -> Floats:
    root = signal ** (32 / 2523)
    nits: Floats = 10_000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (
        8192 / 1305
    )
    return nits


def _hlg_nits(signal: Floats) -> Floats:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2


def _tone_mapped(light: Floats) -> Floats:
    """Skin keeps its brightness, and highlights roll off unclipped, so that the curve has an inverse."""
    return np.where(light <= 0.5, light, 1 - 0.25 / np.maximum(light, 0.5))


def _profile(chromaticities: Sequence[float], light: Floats, grey: bool) -> bytes:
    return _undated(
        quiet("imagecodecs").cms_profile(
            "gray" if grey else "rgb",
            whitepoint=chromaticities[:2],
            primaries=None if grey else chromaticities[2:],
            transferfunction=from_unit(light, np.uint16),
        )
    )


def _undated(profile: bytes) -> bytes:
    """Little CMS stamps the time into the header, which would make each run's output differ."""
    return profile[:24] + np.array([2000, 1, 1, 0, 0, 0], ">u2").tobytes() + profile[36:]
