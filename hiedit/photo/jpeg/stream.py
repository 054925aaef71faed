"""The coded picture of a JPEG, apart from its metadata."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hiedit.errors import InputError
from hiedit.imaging.geometry import Box, Pixels
from hiedit.photo.formats import check_size
from hiedit.photo.jpeg import turbo
from hiedit.photo.jpeg.blocks import Changes
from hiedit.photo.jpeg.segments import (
    APP0,
    SCAN,
    Frame,
    Segment,
    huffman_tables,
    join,
    quantisation_tables,
    restart_interval,
    split,
)
from hiedit.photo.jpeg.strips import Strip, stacked
from hiedit.photo.raster import Raster
from hiedit.threads import Spread

# Fitting Huffman tables takes a second pass, so it is spent only where the standard ones do this much worse.
_TOLERATED_GROWTH = 1.15
_TALLEST_UNIT = 32


def decode_stream(segments: Sequence[Segment]) -> Pixels:
    frame = Frame.of(segments)
    if frame.bits != 8 or frame.is_lossless or len(frame.components) not in (1, 3, 4):
        raise InputError("only 8-bit lossy JPEG in grey, colour or CMYK is read: convert it to a TIFF")
    check_size(frame.width, frame.height)
    pixels = np.empty((frame.height, frame.width, len(frame.components)), np.uint8)
    warning = turbo.decompress(_bare(segments), pixels)
    if warning and not _is_padding(warning, segments):
        raise ValueError(warning)
    return np.invert(pixels, out=pixels) if pixels.shape[2] == 4 else pixels


def spliced(segments: Sequence[Segment], raster: Raster, spread: Spread = map) -> list[Segment]:
    """The coding segments, with new coefficients for the blocks that the raster's patches change."""
    old = [segment for segment in segments if segment.is_coding]
    if not raster.patches:
        return old
    frame, model = Frame.of(old), [segment for segment in segments if segment.names_colour_model]
    data = _bare(segments)
    changes = Changes(raster, frame, quantisation_tables(old), turbo.read_header(data).has_luma, spread)
    coding = turbo.Coding(frame.is_progressive, frame.is_arithmetic, False, restart_interval(old))
    is_sequential = not (coding.progressive or coding.arithmetic)
    top, bottom = min(p.box.y for p in raster.patches), max(p.box.bottom for p in raster.patches)
    # libjpeg writes the standard codes, so only a file that has those can keep the rest of its bytes.
    if is_sequential and _has_standard_codes(old) and (strip := Strip.around(old, top, bottom)):
        part = turbo.transcode(_bare([*model, *strip.segments]), coding, partial(changes.write, strip.top))
        coded = split(part)[0]
        if (coded[-1].payload, restart_interval(coded)) == (old[-1].payload, coding.restart_interval):
            return strip.replaced_by(coded[-1].scan)
    new = turbo.transcode(data, coding, partial(changes.write, 0))
    if is_sequential and len(new) > _TOLERATED_GROWTH * len(data):
        new = turbo.transcode(data, replace(coding, optimised=True), partial(changes.write, 0))
    return [segment for segment in split(new)[0] if segment.is_coding]


def _has_standard_codes(segments: Sequence[Segment]) -> bool:
    standard = split(turbo.compress(np.zeros((1, 1, 3), np.uint8), 50, turbo.Subsampling.NONE))[0]
    return huffman_tables(segments) <= huffman_tables(standard)


def compressed(raster: Raster, quality: int, subsampling: turbo.Subsampling, spread: Spread) -> list[Segment]:
    """All of the picture afresh, with the segment that names its colour model."""
    if raster.original.shape[2] == 1:
        subsampling = turbo.Subsampling.GREY
    elif subsampling is turbo.Subsampling.UNUSUAL:
        subsampling = turbo.Subsampling.NONE

    def strip(band: Box) -> list[Segment]:
        pixels = raster.crop(band)
        return split(turbo.compress(~pixels if pixels.shape[2] == 4 else pixels, quality, subsampling))[0]

    return stacked(list(spread(strip, raster.bands(_TALLEST_UNIT))))


def subsampling_of(segments: Sequence[Segment]) -> turbo.Subsampling:
    return turbo.read_header(_bare(segments)).subsampling


def _bare(segments: Sequence[Segment]) -> bytes:
    """Without the harmless oddities that libjpeg warns of, since it reports only its first warning."""
    sequential = not Frame.of(segments).is_progressive

    def regular(segment: Segment) -> Segment:
        if segment.marker == APP0:
            return Segment(APP0, b"JFIF\0\1\1\0\0\1\0\1\0\0")
        if segment.marker == SCAN and sequential:
            return replace(segment, payload=segment.payload[:-3] + b"\0\x3f\0")
        return segment

    return join(regular(segment) for segment in segments if segment.is_coding or segment.names_colour_model)


def _is_padding(warning: str, segments: Sequence[Segment]) -> bool:
    """Some cameras fill out the last scan. Any other leftover means that the decoder lost its place."""
    leftover = re.search(r"(\d+) extraneous bytes before marker 0xd9", warning)
    if not leftover:
        return False
    last_scan = [segment.scan for segment in segments if segment.marker == SCAN][-1]
    return len(set(bytes(last_scan).rstrip(b"\xff")[-int(leftover[1]) :])) == 1 and not last_scan[-1] % 255
