"""What a picture's channels mean, and the way to sRGB and back."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property

import numpy as np

from hiedit.imaging.geometry import Floats, Pixels
from hiedit.photo.libraries import quiet
from hiedit.photo.profiles import Cicp
from hiedit.photo.samples import displayable, from_unit, to_unit

LUMA = (0.299, 0.587, 0.114)
_RELATIVE_COLORIMETRIC = 1
_BLACK_POINT_COMPENSATION = 0x2000
# Little CMS otherwise samples a grey curve at 33 points, which is too few for shadows.
_EXACT = 0x0100
# A change of this size in sRGB replaces a colour outright.
_FULL_REPAINT = 0.25


class Model(IntEnum):
    """Each value is the number of colour channels. CMYK counts ink, so 0 is paper."""

    GREY = 1
    RGB = 3
    CMYK = 4


class Alpha(Enum):
    NONE = auto()
    STRAIGHT = auto()
    PREMULTIPLIED = auto()


@dataclass(frozen=True, eq=False)
class ColourSpace:
    """The colour channels come first, then alpha, then any spare channels."""

    model: Model = Model.RGB
    alpha: Alpha = Alpha.NONE
    icc: bytes | None = None
    cicp: Cicp | None = None
    implied_icc: bytes | None = None
    """Stands for what the file says in its own way: a PNG's gamma, a camera's Adobe RGB flag."""

    @classmethod
    def of_channels(cls, count: int) -> ColourSpace:
        """Grey, grey and alpha, RGB or RGBA."""
        return cls(Model.GREY if count < 3 else Model.RGB, Alpha.NONE if count % 2 else Alpha.STRAIGHT)

    @property
    def channels(self) -> int:
        return self.model + (self.alpha is not Alpha.NONE)

    @property
    def is_hdr(self) -> bool:
        return self.cicp is not None and self.cicp.is_hdr

    @cached_property
    def profile(self) -> bytes | None:
        """The space as an ICC profile, however the file states it."""
        if self.cicp and (self.is_hdr or not self.icc):
            return self.cicp.profile(self.model is Model.GREY)
        return self.icc or self.implied_icc

    def colours(self, pixels: Pixels) -> Floats:
        """The colour channels, with white at 1 and not multiplied by alpha."""
        colours = to_unit(pixels[..., : self.model])
        if self.alpha is Alpha.PREMULTIPLIED:
            opacity = self.opacity(pixels)
            np.divide(colours, opacity, out=colours, where=opacity > 0)
        return colours

    def opacity(self, pixels: Pixels) -> Floats:
        return displayable(to_unit(pixels[..., self.model : self.model + 1]))

    def seen(self, pixels: Pixels) -> Pixels:
        """8-bit sRGB, over white."""
        if pixels.dtype == np.uint8 and self.alpha is Alpha.NONE and self.model is not Model.CMYK:
            colours = np.ascontiguousarray(pixels[..., : self.model])
            if self._is_managed:
                return self._transformed(colours, to_srgb=True)
            return colours if self.model is Model.RGB else colours.repeat(3, axis=2)
        srgb = self.to_srgb(self.colours(pixels))
        return from_unit(
            srgb if self.alpha is Alpha.NONE else 1 - (1 - srgb) * self.opacity(pixels), np.uint8
        )

    def to_srgb(self, colours: Floats) -> Floats:
        if self._is_managed:
            return to_unit(self._transformed(from_unit(colours, np.uint16), to_srgb=True))
        colours = displayable(colours)
        if self.model is Model.CMYK:
            return (1 - colours[..., :3]) * (1 - colours[..., 3:])
        return colours if self.model is Model.RGB else colours.repeat(3, axis=2)

    def repainted(self, pixels: Pixels, before: Floats, after: Floats) -> Pixels:
        """The pixels that show as `before` in sRGB, changed to show as `after`."""
        old = self.colours(pixels)
        new = self._from_srgb(after, old)
        if self._is_managed or pixels.dtype.kind == "f":
            # What sRGB cannot hold (a vivid red, a highlight, the share of black ink) outlasts a light touch.
            touch = np.abs(after - before).max(axis=2, keepdims=True) / _FULL_REPAINT
            new = new + np.nan_to_num(old - self._from_srgb(before, old)) * displayable(1 - touch)
        if self.alpha is Alpha.PREMULTIPLIED:
            new = new * self.opacity(pixels)
        colours = from_unit(new, pixels.dtype)
        return np.dstack([colours, pixels[..., self.model :]]) if pixels.shape[2] > self.model else colours

    def _from_srgb(self, srgb: Floats, like: Floats) -> Floats:
        if self._is_managed:
            return to_unit(self._transformed(from_unit(srgb, np.uint16), to_srgb=False))
        if self.model is Model.CMYK:
            paper = np.maximum(1 - like[..., 3:], srgb.max(axis=2, keepdims=True))
            return np.dstack([1 - srgb / np.maximum(paper, 1e-6), 1 - paper])
        return srgb if self.model is Model.RGB else (srgb * np.array(LUMA, np.float32)).sum(2, keepdims=True)

    @cached_property
    def _is_managed(self) -> bool:
        """False for sRGB under any name, and for a profile that viewers would ignore as broken."""
        if self.profile is None:
            return False
        levels = np.array([0, 32, 96, 160, 255], np.uint8)
        probe = np.stack(np.meshgrid(*[levels] * self.model), axis=-1).reshape(1, -1, self.model)
        try:
            shown = self._transformed(probe, to_srgb=True)
            self._transformed(shown, to_srgb=False)
        except quiet("imagecodecs").CmsError:
            return False
        return self.model is Model.CMYK or bool(np.abs(shown.astype(int) - probe).max() > 1)

    def _transformed(self, samples: Pixels, to_srgb: bool) -> Pixels:
        codecs = quiet("imagecodecs")
        own = self.profile, {Model.GREY: "gray", Model.RGB: "rgb", Model.CMYK: "cmyk"}[self.model]
        srgb = codecs.cms_profile("srgb"), "rgb"
        (source, source_model), (target, target_model) = (own, srgb) if to_srgb else (srgb, own)
        result = codecs.cms_transform(
            samples[..., 0] if source_model == "gray" else samples,
            source,
            target,
            colorspace=source_model,
            outcolorspace=target_model,
            intent=_RELATIVE_COLORIMETRIC,
            flags=_BLACK_POINT_COMPENSATION | _EXACT * (self.model is Model.GREY),
        )
        return np.asarray(result).reshape(*samples.shape[:2], -1)
