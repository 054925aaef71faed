"""Pillow images, taken apart and put together."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hiedit.errors import InputError
from hiedit.imaging.geometry import Pixels
from hiedit.photo.colour import Alpha, ColourSpace, Model
from hiedit.photo.formats import check_size
from hiedit.photo.metadata import Metadata
from hiedit.photo.metadata.directory import ORIENTATION
from hiedit.photo.orientation import Orientation
from hiedit.photo.samples import from_unit, to_unit

if TYPE_CHECKING:
    from PIL.Image import Image

_MODES = {
    "L": (Model.GREY, Alpha.NONE),
    "LA": (Model.GREY, Alpha.STRAIGHT),
    "La": (Model.GREY, Alpha.PREMULTIPLIED),
    "RGB": (Model.RGB, Alpha.NONE),
    "RGBA": (Model.RGB, Alpha.STRAIGHT),
    "RGBa": (Model.RGB, Alpha.PREMULTIPLIED),
    "CMYK": (Model.CMYK, Alpha.NONE),
}


def unpack(image: Image) -> tuple[Pixels, ColourSpace, Metadata]:
    check_size(*image.size)
    try:
        image.load()
    except OSError as error:
        raise InputError(f"the image is damaged: {error}") from None
    info, xmp = image.info, image.info.get("xmp")
    metadata = Metadata.parse(exif=info.get("exif"), xmp=[xmp] if xmp else [], dpi=info.get("dpi"))
    # This also sees an orientation that the caller has set or removed.
    metadata = metadata.oriented(Orientation(image.getexif().get(ORIENTATION, 1)))
    if image.mode == "F":
        pixels, space = np.array(image), ColourSpace(Model.GREY)
    elif image.mode.startswith("I"):
        pixels, space = np.asarray(image).clip(0, 65535).astype(np.uint16), ColourSpace(Model.GREY)
    else:
        plain = "RGBA" if image.has_transparency_data else "L" if image.mode == "1" else "RGB"
        mode = image.mode if image.mode in _MODES else plain
        pixels, space = np.asarray(image.convert(mode)), ColourSpace(*_MODES[mode])
    return np.atleast_3d(pixels), replace(space, icc=info.get("icc_profile")), metadata


def pack(pixels: Pixels, space: ColourSpace, metadata: Metadata) -> Image:
    """Pillow has no colour deeper than 8 bits, and no CMYK with alpha."""
    from PIL import Image

    if space.channels == 1 and pixels.dtype != np.uint8:
        image = Image.fromarray(np.ascontiguousarray(pixels[..., 0]))
    else:
        mode = next((mode for mode, kind in _MODES.items() if kind == (space.model, space.alpha)), "CMYK")
        bands = pixels[..., : Image.getmodebands(mode)]
        samples = bands if bands.dtype == np.uint8 else from_unit(to_unit(bands), np.uint8)
        image = Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), samples.tobytes())
    exif = metadata.exif_bytes()
    info = {"icc_profile": space.profile, "exif": exif and b"Exif\0\0" + exif, "xmp": metadata.xmp.packet()}
    image.info.update({key: value for key, value in {**info, "dpi": metadata.dpi}.items() if value})
    return image
