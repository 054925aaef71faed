"""A photo as it is displayed, over the pixels as they are stored."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import cv2
import numpy as np

from hiedit.errors import InputError
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, Floats, Pixels
from hiedit.imaging.pyramid import shrink_box
from hiedit.imaging.resample import Patch
from hiedit.photo import pillow
from hiedit.photo.colour import ColourSpace
from hiedit.photo.formats import Format, check_size
from hiedit.photo.metadata import Metadata
from hiedit.photo.orientation import Orientation
from hiedit.photo.raster import Raster
from hiedit.photo.samples import displayable, ignoring_float_warnings
from hiedit.photo.warp import warped
from hiedit.threads import Spread

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class Layer:
    """A gain map, depth map or matte: a picture of any size that must stay in line with the photo."""

    photo: Photo
    is_gain_map: bool
    key: int
    """How the file's own format knows it."""


@dataclass(frozen=True, eq=False)
class Photo:
    """Boxes, fields and arrays are as displayed. Every edit gives a new photo that shares these pixels."""

    raster: Raster
    space: ColourSpace
    orientation: Orientation = Orientation.UPRIGHT
    metadata: Metadata = field(default_factory=Metadata)
    format: Format = Format.PNG
    file: bytes | None = field(default=None, repr=False)
    """What the unedited pixels were read from. Writing reuses its untouched parts."""
    stored_bits: int | None = None
    """The file's depth, where it is not that of the samples in memory."""
    lossless: bool = True
    layers: tuple[Layer, ...] = ()
    other_pages: int = 0
    losses: tuple[str, ...] = ()
    """One line for each thing in the file that will not be in a rewritten one."""

    @classmethod
    def from_array(cls, pixels: Pixels) -> Photo:
        """Height × width, with up to four channels: grey or sRGB, and then alpha. Floats have white at 1."""
        if pixels.ndim not in (2, 3) or not 1 <= np.atleast_3d(pixels).shape[2] <= 4:
            raise InputError(f"an array must be height × width with up to 4 channels, not {pixels.shape}")
        if pixels.dtype.name not in ("uint8", "uint16", "float32", "float64"):
            raise InputError(f"an array must hold uint8, uint16, float32 or float64, not {pixels.dtype}")
        check_size(pixels.shape[1], pixels.shape[0])
        copy = np.array(np.atleast_3d(pixels), pixels.dtype.name, order="C")
        return cls(Raster(copy), ColourSpace.of_channels(copy.shape[2]))

    @classmethod
    def from_pillow(cls, image: Image) -> Photo:
        pixels, space, metadata = pillow.unpack(image)
        return cls(Raster(pixels), space, metadata.orientation, metadata, losses=metadata.losses)

    def to_array(self) -> Pixels:
        """A copy, in the photo's own colour space and sample type. Grey has no channel axis."""
        pixels = self.orientation.turn(self.raster.flattened())
        if np.may_share_memory(pixels, self.raster.original):
            pixels = pixels.copy()
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels

    @ignoring_float_warnings
    def to_pillow(self) -> Image:
        """Upright, with the profile and metadata in `info`."""
        metadata = self.metadata.stamped() if self.is_edited else self.metadata
        return pillow.pack(np.atleast_3d(self.to_array()), self.space, metadata.upright(self.frame))

    @property
    def frame(self) -> Box:
        return self.orientation.displayed_frame(self.raster.frame)

    @property
    def bits(self) -> int:
        return self.stored_bits or self.raster.original.dtype.itemsize * 8

    @property
    def is_edited(self) -> bool:
        return bool(self.raster.patches)

    def crop(self, box: Box) -> Pixels:
        """The box in the photo's own samples. It may be a view, so do not write to it."""
        return self.orientation.turn(self.raster.crop(self._stored(box)))

    @ignoring_float_warnings
    def srgb(self, box: Box, factor: int = 1) -> Pixels:
        """8-bit sRGB, each pixel the mean of a factor × factor block. Blocks cut by the box are left out."""
        whole = Box(box.x, box.y, box.width // factor * factor, box.height // factor * factor)
        small = shrink_box(self.raster.crop, self._stored(whole), factor)
        return self.orientation.turn(self.space.seen(small))

    @ignoring_float_warnings
    def warped(self, fields: Sequence[WarpField], spread: Spread = map) -> Photo:
        stored = [field.carried(self._stored_from_displayed) for field in fields]
        layers = tuple(replace(layer, photo=self._warp_along(layer.photo, fields)) for layer in self.layers)
        return replace(self, raster=warped(self.raster, self.space, stored, spread), layers=layers)

    @ignoring_float_warnings
    def retouched(self, box: Box, retouch: Callable[[Floats], Floats]) -> Photo:
        """`retouch` maps the box, as float32 sRGB from 0 to 1, to its new look.

        The pixels that it returns unchanged keep their exact values, and alpha never changes.
        """
        pixels = self.crop(box)
        before = self.space.to_srgb(self.space.colours(pixels))
        after = displayable(np.asarray(retouch(before.copy()), np.float32))
        differs = after != before
        changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
        inner = Box(*cv2.boundingRect(changed.view(np.uint8)))
        if not inner.area:
            return self
        pixels, part = pixels[inner.slices], inner.slices
        repainted = np.where(
            changed[part][..., None], self.space.repainted(pixels, before[part], after[part]), pixels
        )
        place = Box(box.x + inner.x, box.y + inner.y, inner.width, inner.height)
        patch = Patch(self._stored(place), self.orientation.inverse.turn(repainted))
        return replace(self, raster=self.raster.patched([patch]))

    @ignoring_float_warnings
    def merged(self, retouched: Iterable[Photo]) -> Photo:
        """All that was done to this photo in each of these, which were retouched side by side."""
        return replace(self, raster=self.raster.merged(photo.raster for photo in retouched))

    @property
    def _stored_from_displayed(self) -> Affine:
        return self.orientation.stored_from_displayed(self.raster.frame)

    def _stored(self, box: Box) -> Box:
        return Box.around(self._stored_from_displayed(box.corners))

    def _warp_along(self, layer: Photo, fields: Sequence[WarpField]) -> Photo:
        zoom = Affine.zoom(layer.frame.width / self.frame.width, layer.frame.height / self.frame.height)
        return layer.warped([field.carried(zoom) for field in fields])
