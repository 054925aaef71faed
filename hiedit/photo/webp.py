"""WebP, lossy and lossless."""

import struct
from dataclasses import replace

import numpy as np

from hiedit.errors import InputError
from hiedit.photo.codec import Capacity, Encoded, Options, recompression_loss
from hiedit.photo.colour import Alpha, ColourSpace, Model
from hiedit.photo.formats import ANIMATION_REFUSAL, Format
from hiedit.photo.libraries import quiet
from hiedit.photo.metadata import SIGNATURE_LOSS, Metadata
from hiedit.photo.metadata.directory import Buffer
from hiedit.photo.photo import Photo
from hiedit.photo.raster import Raster

CAPACITY = Capacity(16383, models=(Model.RGB,))
_PICTURE_KINDS = (b"ALPH", b"VP8 ", b"VP8L")
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_ALPHA_FLAG = 0x10
_DEFAULT_QUALITY = 95
# Higher efforts take several times as long for a few per cent.
_EFFORT, _LOSSLESS_EFFORT = 2, 25


def size(data: memoryview) -> tuple[int, int]:
    chunks = _split(data)
    if b"ANMF" in chunks:
        raise InputError(ANIMATION_REFUSAL)
    if b"VP8L" in chunks:
        (packed,) = struct.unpack_from("<I", chunks[b"VP8L"], 1)
        return (packed & 0x3FFF) + 1, (packed >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", chunks[b"VP8 "], 6)
    return width & 0x3FFF, height & 0x3FFF


def decode(data: bytes) -> Photo:
    chunks = _split(data)
    pixels = quiet("imagecodecs").webp_decode(data)
    # A broken copy leaves zeros, which the decoder takes for picture. A flat picture ends in far fewer.
    blank = bytes(512 + pixels.shape[0] * pixels.shape[1] // 2000)
    if chunks.get(b"VP8 ", b"")[-len(blank) :] == blank:
        raise ValueError("the end of the picture is zeros")
    icc, exif, xmp = (bytes(chunks.get(kind, b"")) for kind in _FLAGS)
    metadata = Metadata.parse(exif=exif, xmp=[xmp])
    space = replace(ColourSpace.of_channels(pixels.shape[2]), icc=icc or None)
    losses = (SIGNATURE_LOSS,) if b"C2PA" in chunks else ()
    return Photo(
        Raster(pixels), space, metadata.orientation, metadata, lossless=b"VP8L" in chunks, losses=losses
    )


def encode(photo: Photo, options: Options) -> Encoded:
    notes: tuple[str, ...] = ()
    if photo.file and not photo.is_edited and options.quality is None:
        coded = photo.file
    elif photo.lossless and options.quality is None:
        coded = _compressed(photo, _LOSSLESS_EFFORT, lossless=True)
    else:
        coded = _compressed(photo, options.quality or _DEFAULT_QUALITY, lossless=False)
        notes = () if options.quality else (recompression_loss(Format.WEBP),)
    picture = {kind: data for kind, data in _split(coded).items() if kind in _PICTURE_KINDS}
    metadata = {b"EXIF": photo.metadata.exif_bytes(), b"XMP ": photo.metadata.xmp.packet()}
    chunks = {kind: data for kind, data in {b"ICCP": photo.space.icc, **picture, **metadata}.items() if data}
    flags = sum(_FLAGS.get(kind, 0) for kind in chunks) | _ALPHA_FLAG * (photo.space.alpha is not Alpha.NONE)
    frame = photo.raster.frame
    header = flags.to_bytes(4, "little") + b"".join(
        (n - 1).to_bytes(3, "little") for n in (frame.width, frame.height)
    )
    return Encoded(_join({b"VP8X": header, **chunks}), notes)


def _compressed(photo: Photo, level: int, lossless: bool) -> bytes:
    pixels = np.ascontiguousarray(photo.raster.flattened())
    return bytes(quiet("imagecodecs").webp_encode(pixels, level, lossless=lossless, method=_EFFORT))


def _split(data: Buffer) -> dict[bytes, Buffer]:
    view, chunks = memoryview(data), dict[bytes, Buffer]()
    position, end = 12, 8 + int.from_bytes(view[4:8], "little")
    if end > len(view):
        raise ValueError("it ends early")
    while position + 8 <= end:
        kind, length = struct.unpack_from("<4sI", view, position)
        if position + 8 + length > end:
            raise ValueError("a chunk runs past its end")
        chunks.setdefault(kind, view[position + 8 : position + 8 + length])
        position += 8 + length + length % 2
    return chunks


def _join(chunks: dict[bytes, Buffer]) -> bytes:
    pieces: list[Buffer] = [b"WEBP"]
    for kind, data in chunks.items():
        pieces += [struct.pack("<4sI", kind, len(data)), data, bytes(len(data) % 2)]
    return b"".join([struct.pack("<4sI", b"RIFF", sum(map(len, pieces))), *pieces])
