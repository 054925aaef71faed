"""Coding a HEIF picture's pixels: HEVC through libheif, and AV1 through libavif."""

import io
from dataclasses import dataclass, replace

import numpy as np

from hiedit.errors import HieditError, InputError, OutputError
from hiedit.imaging.geometry import Box, Pixels
from hiedit.photo.colour import Alpha, ColourSpace, Model
from hiedit.photo.formats import Format, check_size
from hiedit.photo.heif.container import PARTS, Container, Item, Property
from hiedit.photo.heif.grid import encode_grid
from hiedit.photo.heif.picture import Picture
from hiedit.photo.libraries import quiet
from hiedit.photo.photo import Photo
from hiedit.photo.profiles import Cicp
from hiedit.photo.raster import Raster
from hiedit.photo.samples import narrowed, widened

_DEFAULT_QUALITY = {Format.HEIC: 70, Format.AVIF: 90}
_SRGB, _UNSPECIFIED = Cicp(1, 13), Cicp(2, 2)
_RGB_MATRIX, _BT601_MATRIX = 0, 6
_SECTOR = 512
_AV1_SPEED = 9
# The limit of AV1's highest level.
_LARGEST_AV1_FRAME = 35_651_584
# libavif reads nothing larger.
_AVIF_SIDE, _AVIF_PIXELS = 32_768, 16_384**2
# AV1's bytes are the same for any count above one.
_AV1_THREADS = 4


@dataclass(frozen=True)
class Coding:
    format: Format
    chroma: int
    quality: int | None
    lossless: bool
    is_colour: bool = True
    """False for a map, whose values are no colours."""


def decode_picture(picture: Picture) -> Photo:
    for member in (Picture(picture.container, key) for key in picture.members):
        check_size(member.frame.width, member.frame.height)
        _check_not_blanked(member.item)
    check_size(picture.aperture.width, picture.aperture.height)
    _check_avif_size(picture.format, picture.frame, InputError)
    samples = _decode_samples(picture)
    # libheif leaves a tile that it cannot decode flat, and reports the error only for the tile alone.
    for tile, box in picture.tiles():
        sparse = samples[box.slices][::32, ::32, :1]
        if (sparse == sparse[:1, :1]).all():
            _decode_samples(tile)
    pixels = widened(np.ascontiguousarray(samples[picture.aperture.slices]), picture.bits)
    space = replace(ColourSpace.of_channels(pixels.shape[2]), icc=picture.icc, cicp=picture.cicp)
    if picture.is_premultiplied and space.alpha is not Alpha.NONE:
        space = replace(space, alpha=Alpha.PREMULTIPLIED)
    return Photo(
        Raster(pixels), space, picture.orientation, stored_bits=picture.bits, lossless=picture.is_lossless
    )


def _check_avif_size(format: Format, frame: Box, error: type[HieditError]) -> None:
    if format is Format.AVIF and (max(frame.width, frame.height) > _AVIF_SIDE or frame.area > _AVIF_PIXELS):
        raise error(f"AVIF is limited to {_AVIF_SIDE:,} pixels a side and {_AVIF_PIXELS // 10**6} megapixels")


def _check_not_blanked(item: Item) -> None:
    """A bad sector or a broken copy leaves zeros, which both decoders take for picture."""
    # HEVC escapes every run of zeros. AV1 may have them, but ends on a set bit.
    suspect = {b"hvc1": item.data, b"av01": item.data[-_SECTOR:]}.get(item.kind, b"")
    if bytes(_SECTOR) in bytes(suspect):
        raise ValueError("a part of the picture is zeros")


def _decode_samples(picture: Picture) -> Pixels:
    if picture.format is Format.AVIF:
        samples = quiet("imagecodecs").avif_decode(picture.alone(), numthreads=_AV1_THREADS)
    else:
        import pillow_heif

        samples = np.asarray(
            pillow_heif.open_heif(picture.alone(), convert_hdr_to_8bit=False, hdr_to_16bit=False)
        )
    if samples.shape[:2] != (picture.frame.height, picture.frame.width):
        raise ValueError("the picture is not of the size that its header gives")
    return np.atleast_3d(samples)


def encode_picture(photo: Photo, coding: Coding) -> Container:
    """A file of the stored pixels and their colour space."""
    frame = photo.raster.frame
    _check_avif_size(coding.format, frame, OutputError)
    icc = photo.space.icc or (None if photo.space.cicp else photo.space.profile)
    cicp = photo.space.cicp or (_SRGB if coding.is_colour and not icc else _UNSPECIFIED)
    is_grey = photo.space.model is Model.GREY
    # libheif cuts tiles itself. libavif does not, and would take 20 bytes a pixel.
    in_tiles = coding.format is Format.AVIF and frame.area > _LARGEST_AV1_FRAME
    # A grid of an odd size cannot have subsampled chroma.
    full_chroma = coding.lossless or (in_tiles and (frame.width % 2 or frame.height % 2))
    coding = replace(coding, chroma=400 if is_grey else 444 if full_chroma else coding.chroma)
    matrix = _RGB_MATRIX if coding.lossless and not is_grey else _BT601_MATRIX
    encode = _encode_av1 if coding.format is Format.AVIF else _encode_hevc

    def encode_box(box: Box) -> Container:
        samples = np.ascontiguousarray(narrowed(photo.raster.padded(box), photo.bits))
        return Container.parse(encode(samples, photo.bits, coding, cicp, matrix))

    container = encode_grid(frame, encode_box) if in_tiles else encode_box(frame)
    if not icc:
        return container
    # Apple's readers look for the profile on the tiles.
    keys = container.primary, *container.items[container.primary].targets(PARTS)
    profile = Property(b"colr", b"prof" + icc)
    items = {key: container.items[key] for key in keys}
    return container.with_items(
        {key: replace(item, properties=(profile, *item.properties)) for key, item in items.items()}
    )


def _encode_av1(samples: Pixels, bits: int, coding: Coding, cicp: Cicp, matrix: int) -> bytes:
    coded = quiet("imagecodecs").avif_encode(
        samples,
        # The library takes 100 to mean lossless.
        100 if coding.lossless else min(coding.quality or _DEFAULT_QUALITY[Format.AVIF], 99),
        speed=_AV1_SPEED,
        bitspersample=bits,
        pixelformat=f"yuv{coding.chroma}",
        primaries=cicp.primaries,
        transfer=cicp.transfer,
        matrix=matrix,
        numthreads=_AV1_THREADS,
    )
    return bytes(coded)


def _encode_hevc(samples: Pixels, bits: int, coding: Coding, cicp: Cicp, matrix: int) -> bytes:
    import pillow_heif

    height, width, channels = samples.shape
    file = io.BytesIO()
    pillow_heif.encode(
        ("L", "LA", "RGB", "RGBA")[channels - 1] + ("" if bits == 8 else f";{bits}"),
        (width, height),
        samples.reshape(-1).view(np.uint8).data,
        file,
        quality=-1 if coding.lossless else coding.quality or _DEFAULT_QUALITY[Format.HEIC],
        chroma=None if coding.chroma == 400 else coding.chroma,
        bit_depth=bits,
        # Slower presets take three times as long, for a tenth less.
        enc_params={"preset": "ultrafast"},
        # Phones decode large pictures only as tiles, and libheif reads at most 1,000 of them.
        tile_size=512 if width * height < 100_000_000 else 1024,
        color_primaries=cicp.primaries,
        transfer_characteristics=cicp.transfer,
        matrix_coefficients=matrix,
        full_range_flag=1,
    )
    return file.getvalue()
