"""Whole PNG files."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from hiedit.errors import InputError
from hiedit.imaging.geometry import Pixels
from hiedit.photo.codec import Capacity, Encoded, Options
from hiedit.photo.formats import ANIMATION_REFUSAL
from hiedit.photo.libraries import quiet
from hiedit.photo.photo import Photo
from hiedit.photo.png import ancillary
from hiedit.photo.png.chunks import Chunk, first, join, split
from hiedit.photo.raster import Raster
from hiedit.photo.samples import narrowed, nearest_entries, packed_rows, peak

# libpng reads no longer side.
CAPACITY = Capacity(1_000_000, depths=(8, 16), cicp=True, iptc=True, text_keywords=None)
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_PALETTE = 3
# Each pass of an interlaced picture: its first column and row, and its steps across and down.
_ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))
_FILTER_UP = 2
_DEFLATE_LEVEL = 4
_CHUNK_LENGTH = 1 << 20


@dataclass(frozen=True)
class _Header:
    width: int
    height: int
    bits: int
    colour_type: int
    interlaced: bool


_HEADER = struct.Struct(">IIBBxx?")


def size(data: memoryview) -> tuple[int, int]:
    header = _Header(*_HEADER.unpack_from(data, 16))
    return header.width, header.height


def decode(data: bytes) -> Photo:
    chunks = list(split(data))
    if int.from_bytes(first(chunks, b"acTL")[:4]) > 1:
        raise InputError(ANIMATION_REFUSAL)
    # A palette arrives as RGB, and a transparent colour as alpha.
    pixels = np.atleast_3d(quiet("imagecodecs").png_decode(data))
    metadata = ancillary.read_metadata(chunks)
    space = ancillary.read_space(chunks, pixels.shape[2])
    return Photo(
        Raster(pixels), space, metadata.orientation, metadata, losses=tuple(ancillary.losses(chunks))
    )


def encode(photo: Photo, options: Options) -> Encoded:
    old = list(split(photo.file)) if photo.file else []
    if old:
        header = _Header(*_HEADER.unpack(old[0].data))
        chunks = [chunk for chunk in old if chunk.kind in ancillary.COLOUR_KINDS]
        chunks += [chunk for chunk in old if chunk.kind in (b"PLTE", b"tRNS")]
        chunks += [] if options.strip else filter(ancillary.can_be_copied, old)
    else:
        header = _Header(
            photo.frame.width, photo.frame.height, photo.bits, _COLOUR_TYPES[photo.space.channels], False
        )
        chunks = [*ancillary.space_chunks(photo.space), *ancillary.text_and_dpi_chunks(photo.metadata)]
    chunks += ancillary.metadata_chunks(photo.metadata)
    data = memoryview(
        quiet("imagecodecs").deflate_encode(_scanlines(photo.raster, header, old), level=_DEFLATE_LEVEL)
    )
    chunks += [
        Chunk(b"IDAT", data[start : start + _CHUNK_LENGTH]) for start in range(0, len(data), _CHUNK_LENGTH)
    ]
    return Encoded(join([Chunk(b"IHDR", _HEADER.pack(*astuple(header))), *chunks]))


def _scanlines(raster: Raster, header: _Header, old: Sequence[Chunk]) -> bytearray:
    """Each row as its difference from the one above. On photos that packs as well as libpng's search does."""
    lines = bytearray()
    for layout in _ADAM7 if header.interlaced else [(0, 0, 1, 1)]:
        above: Pixels | int = 0
        for pixels in _bands_of_pass(raster, *layout):
            rows = packed_rows(_samples(pixels, header, old), header.bits, ">")
            filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
            filtered[:, 0], filtered[0, 1:] = _FILTER_UP, rows[0] - above
            np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
            lines += filtered.data
            above = rows[-1]
    return lines


def _bands_of_pass(raster: Raster, x: int, y: int, across: int, down: int) -> Iterator[Pixels]:
    bands = (raster.crop(band)[(y - band.y) % down :: down, x::across] for band in raster.bands())
    return (pixels for pixels in bands if pixels.size)


def _samples(pixels: Pixels, header: _Header, old: Sequence[Chunk]) -> Pixels:
    transparency = first(old, b"tRNS")
    if header.colour_type == _PALETTE:
        colours = np.frombuffer(first(old, b"PLTE"), np.uint8).reshape(-1, 3)[: 1 << header.bits]
        opacities = np.frombuffer(transparency.ljust(len(colours), b"\xff"), np.uint8, len(colours))
        return nearest_entries(pixels, np.column_stack([colours, opacities])[:, : pixels.shape[2]])
    if header.colour_type == _COLOUR_TYPES[pixels.shape[2]]:
        return narrowed(pixels, header.bits)
    samples = narrowed(pixels[..., :-1], header.bits).copy()
    clear = np.frombuffer(transparency, ">u2").astype(samples.dtype)
    # A visible pixel that has landed on the transparent colour steps one level aside.
    samples[(samples == clear).all(axis=2), 0] ^= 1
    samples[pixels[..., -1] <= peak(pixels.dtype) // 2] = clear
    return samples
