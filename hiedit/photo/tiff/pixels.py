"""A TIFF page's strips or tiles, to pixels and back."""

import io
from collections.abc import Sequence

import numpy as np

from hiedit.imaging.geometry import Box, Pixels
from hiedit.imaging.resample import Patch
from hiedit.photo.jpeg.segments import APP14, Segment, join, split
from hiedit.photo.jpeg.stream import decode_stream, spliced
from hiedit.photo.libraries import quiet
from hiedit.photo.metadata.directory import Buffer, Kind
from hiedit.photo.raster import Raster
from hiedit.photo.samples import narrowed, nearest_entries, packed_rows, peak, widened
from hiedit.photo.tiff.page import Compression, Page, Photometric, Tag

# None, LZW, Deflate under both codes, PackBits, LZMA and Zstandard.
_WRITABLE = (1, 5, 8, 32946, 32773, 34925, 50000)
_PACKBITS = 32773
# Coding a strip takes several copies of it.
_LONGEST_STRIP, _SHORT_STRIP = 1 << 26, 1 << 18


def decode_pixels(file: bytes, index: int, page: Page) -> Pixels:
    blocks = page.blocks(file)
    if len(blocks) < sum(1 for _ in zip(page.places(), range(len(blocks) + 1), strict=False)):
        raise ValueError("some of its strips are missing")
    if page.compression == Compression.JPEG:
        return _decode_jpeg(page, blocks)
    with quiet("tifffile").TiffFile(io.BytesIO(file)) as tiff:
        stored = tiff.pages[index]
        planes, _, height, width, _ = stored.shaped
        if stored.is_final and stored.dtype.newbyteorder(page.tags.order).isnative:
            # Uncompressed pixels are used where they lie.
            samples = np.require(
                np.frombuffer(file, stored.dtype, stored.size, stored.dataoffsets[0]), None, "A"
            )
        else:
            samples = stored.asarray(maxworkers=1)
        samples = samples.reshape(planes, height, width, -1)
    samples = np.ascontiguousarray(np.moveaxis(samples, 0, 2)).reshape(height, width, -1)
    if samples.dtype == bool:
        samples = samples.view(np.uint8)
    if page.photometric == Photometric.PALETTE:
        return np.asarray(_palette(page)[samples[..., 0]])
    if page.is_float:
        return _inverted_if_needed(samples.astype(np.float32) if page.bits == 16 else samples, page)
    return _inverted_if_needed(widened(samples, page.bits), page)


def can_rewrite(page: Page) -> bool:
    return page.compression in (*_WRITABLE, Compression.JPEG)


def encode_pixels(raster: Raster, page: Page, file: bytes | None) -> Page:
    """The page with the raster's pixels. Where the page is from `file`, its untouched blocks are reused."""
    old = page.blocks(file) if file else []
    if old and not raster.patches:
        return page.with_blocks(old)
    if page.compression == Compression.JPEG:
        return _encode_jpeg(raster, page, old)
    if not can_rewrite(page):
        old, page = [], _deflated(page)
    if old and not page.is_tiled and raster.original.nbytes / len(old) > _LONGEST_STRIP:
        old, page = [], in_short_strips(page, raster)
    if page.tags.number(Tag.FILL_ORDER, 1) != 1:
        old, page = [], Page(page.tags.without([Tag.FILL_ORDER]))
    return page.with_blocks(
        [
            old[index] if old and not raster.touches(box) else _block(raster, page, box, channels)
            for index, (box, channels) in enumerate(page.places())
        ]
    )


def in_short_strips(page: Page, raster: Raster) -> Page:
    rows = max(_SHORT_STRIP // raster.original[0].nbytes, 1)
    return Page(page.tags.with_numbers(Tag.ROWS_PER_STRIP, Kind.LONG, rows))


def _deflated(page: Page) -> Page:
    fax_and_codec_options = 292, 293, 50674
    tags = page.tags.without([Tag.PREDICTOR, *fax_and_codec_options])
    return Page(tags.with_numbers(Tag.COMPRESSION, Kind.SHORT, Compression.DEFLATE))


def _palette(page: Page) -> Pixels:
    colours = np.array(page.tags.numbers(Tag.PALETTE), np.uint16).reshape(3, -1).T
    return (colours >> 8).astype(np.uint8)


def _inverted_if_needed(pixels: Pixels, page: Page) -> Pixels:
    if page.photometric != Photometric.WHITE_IS_ZERO:
        return pixels
    return np.dstack([peak(pixels.dtype) - pixels[..., :1], pixels[..., 1:]])


def _block(raster: Raster, page: Page, box: Box, channels: slice) -> Buffer:
    codecs = quiet("tifffile").TIFF
    samples = _stored_samples(raster.padded(box), page)[..., channels]
    predictor = page.tags.number(Tag.PREDICTOR, 1)
    if predictor != 1:
        samples = codecs.PREDICTORS[predictor](np.ascontiguousarray(samples), axis=-2)
    # The predictor for floats lays out the bytes itself.
    rows = packed_rows(samples, page.bits, page.tags.order if predictor < 3 else "<")
    if page.compression == Compression.NONE:
        return rows.reshape(-1).data
    by_row = {"axis": -1} if page.compression == _PACKBITS else {}
    return bytes(codecs.COMPRESSORS[page.compression](rows, **by_row))


def _stored_samples(pixels: Pixels, page: Page) -> Pixels:
    if page.photometric == Photometric.PALETTE:
        return nearest_entries(pixels, _palette(page))
    pixels = _inverted_if_needed(pixels, page)
    return pixels.astype(f"float{page.bits}", copy=False) if page.is_float else narrowed(pixels, page.bits)


def _jpeg_segments(page: Page, block: Buffer) -> list[Segment]:
    """A block as a JPEG of its own. The page's tags, not the block, say whether it is YCbCr."""
    tables = page.tags.data(Tag.JPEG_TABLES)
    segments = [*(split(tables)[0] if tables else []), *split(block)[0]]
    model = Segment(APP14, b"Adobe\0\x64\0\0\0\0" + bytes([page.photometric == Photometric.YCBCR]))
    return [model, *(segment for segment in segments if segment.is_coding)]


def _as_jpeg_has_it(pixels: Pixels) -> Pixels:
    """JPEG files store CMYK inverted, and TIFF files do not."""
    return ~pixels if pixels.shape[2] == 4 else pixels


def _decode_jpeg(page: Page, blocks: Sequence[Buffer]) -> Pixels:
    frame = page.frame
    pixels = np.empty((frame.height, frame.width, page.channels), np.uint8)
    for (box, channels), block in zip(page.places(), blocks, strict=False):
        inside = box & frame
        decoded = _as_jpeg_has_it(decode_stream(_jpeg_segments(page, block)))
        pixels[inside.slices][..., channels] = decoded[: inside.height, : inside.width]
    return _inverted_if_needed(pixels, page)


def _encode_jpeg(raster: Raster, page: Page, old: Sequence[Buffer]) -> Page:
    """Every block gets its own tables, since a rewritten one may not use the shared Huffman codes."""
    blocks: list[Buffer] = []
    for (box, channels), block in zip(page.places(), old, strict=False):
        segments = _jpeg_segments(page, block)
        if raster.touches(box):
            edited = _as_jpeg_has_it(
                _inverted_if_needed(raster.crop(box & raster.frame), page)[..., channels]
            )
            patch = Patch(Raster(edited).frame, edited)
            segments = [segments[0], *spliced(segments, Raster(decode_stream(segments), (patch,)))]
        blocks.append(join(segments))
    return Page(page.tags.without([Tag.JPEG_TABLES])).with_blocks(blocks)
