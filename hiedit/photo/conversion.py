"""Fitting a photo into another format, and saying what that loses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hiedit.imaging.geometry import Pixels
from hiedit.photo.codec import Capacity
from hiedit.photo.colour import Alpha, ColourSpace, Model
from hiedit.photo.formats import Format
from hiedit.photo.metadata import Metadata
from hiedit.photo.orientation import Orientation
from hiedit.photo.photo import Photo
from hiedit.photo.raster import Raster
from hiedit.photo.samples import from_unit, integer_type


@dataclass(frozen=True)
class _Plan:
    space: ColourSpace
    bits: int
    through_srgb: bool


def converted(photo: Photo, format: Format, capacity: Capacity) -> Photo:
    """The result is upright, because many viewers ignore the orientation tag outside JPEG."""
    plan = _plan(photo, capacity)
    metadata, text_losses = _fitted_metadata(photo, capacity)
    losses = (
        f"{format.label} cannot hold {what}" for what in (*_losses(photo, plan, capacity), *text_losses)
    )
    return Photo(
        _raster(photo, plan, capacity),
        plan.space,
        metadata=metadata,
        format=format,
        stored_bits=plan.bits,
        lossless=photo.lossless,
        losses=(*photo.losses, *losses),
    )


def _plan(photo: Photo, capacity: Capacity) -> _Plan:
    space, dtype = photo.space, photo.raster.original.dtype
    is_float = dtype.kind == "f"
    bits = min((depth for depth in capacity.depths if depth >= photo.bits), default=max(capacity.depths))
    if is_float:
        bits = dtype.itemsize * 8 if capacity.any_samples else max(capacity.depths)
    alpha = space.alpha if capacity.alpha else Alpha.NONE
    if alpha is Alpha.PREMULTIPLIED and not capacity.any_samples:
        alpha = Alpha.STRAIGHT
    # Eight bits are too few for linear light or an HDR curve.
    if space.model not in capacity.models or (bits == 8 and (is_float or space.is_hdr)):
        return _Plan(ColourSpace(Model.RGB, alpha), bits, through_srgb=True)
    # Formats disagree on whether a profile or the codes win, so only the one in force is passed on.
    if capacity.cicp and space.cicp and (space.is_hdr or not space.icc):
        return _Plan(ColourSpace(space.model, alpha, cicp=space.cicp), bits, through_srgb=False)
    return _Plan(ColourSpace(space.model, alpha, space.profile), bits, through_srgb=False)


def _raster(photo: Photo, plan: _Plan, capacity: Capacity) -> Raster:
    stored = photo.raster.original
    dtype = np.dtype(integer_type(plan.bits))
    fits = (stored.dtype, stored.shape[2], photo.space.alpha) == (
        dtype,
        plan.space.channels,
        plan.space.alpha,
    )
    if capacity.any_samples or (fits and not plan.through_srgb):
        return photo.raster if photo.orientation is Orientation.UPRIGHT else Raster(photo.crop(photo.frame))
    result = Raster(np.empty((photo.frame.height, photo.frame.width, plan.space.channels), dtype))
    for band in result.bands():
        result.original[band.slices] = from_unit(_fitted(photo.crop(band), photo.space, plan), dtype)
    return result


def _fitted(pixels: Pixels, space: ColourSpace, plan: _Plan) -> Pixels:
    colours = space.to_srgb(space.colours(pixels)) if plan.through_srgb else space.colours(pixels)
    if space.alpha is Alpha.NONE:
        return colours
    if plan.space.alpha is not Alpha.NONE:
        return np.dstack([colours, space.opacity(pixels)])
    white = 0 if plan.space.model is Model.CMYK else 1
    return white + (colours - white) * space.opacity(pixels)


def _losses(photo: Photo, plan: _Plan, capacity: Capacity) -> Iterator[str]:
    space, stored = photo.space, photo.raster.original
    if stored.dtype.kind == "f" and not capacity.any_samples:
        yield f"floating-point samples: they were cut to {plan.bits} bits and clipped at white"
    elif plan.bits < photo.bits:
        yield f"{photo.bits} bits: the samples were cut to {plan.bits}"
    if space.model is not plan.space.model and not (space.model is Model.GREY and stored.dtype.kind == "f"):
        yield f"{'CMYK' if space.model is Model.CMYK else 'grey'}: the picture was converted to sRGB"
    elif plan.through_srgb and space.profile and not space.is_hdr:
        yield "this colour space in 8 bits: the picture was converted to sRGB"
    if space.is_hdr and not plan.space.is_hdr:
        yield "HDR: the picture is shown in standard range"
    if space.alpha is not Alpha.NONE and not capacity.alpha:
        yield "transparency: the picture was laid over white"
    if stored.shape[2] > space.channels and not capacity.any_samples:
        yield "spare channels: they were dropped"
    if any(layer.is_gain_map for layer in photo.layers):
        yield f"the {photo.format.label}'s HDR gain map: it was dropped"
    if not all(layer.is_gain_map for layer in photo.layers):
        yield f"the {photo.format.label}'s depth map and mattes: they were dropped"
    if photo.other_pages:
        yield "more than one page: the others were dropped"


def _fitted_metadata(photo: Photo, capacity: Capacity) -> tuple[Metadata, list[str]]:
    metadata = photo.metadata.upright(photo.frame).with_dpi_in_exif()
    losses = []
    if metadata.iptc and not capacity.iptc:
        losses.append("IPTC records: they were dropped")
    if capacity.text_keywords is not None:
        metadata, dropped = metadata.with_texts_in_xmp(but=capacity.text_keywords)
        if dropped:
            losses.append(f"free text: {len(dropped)} of the file's entries were dropped")
    return metadata, losses
