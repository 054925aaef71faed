"""The tags that say how a page's pixels are stored."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from hiedit.imaging.geometry import Box
from hiedit.photo.metadata.directory import Blocks, Buffer, Directory


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    STRIP_OFFSETS = 273
    CHANNELS = 277
    ROWS_PER_STRIP = 278
    STRIP_LENGTHS = 279
    PLANAR = 284
    PREDICTOR = 317
    PALETTE = 320
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_LENGTHS = 325
    SUB_PAGES = 330
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    JPEG_TABLES = 347
    XMP = 700
    IPTC = 33723
    PHOTOSHOP = 34377
    ICC = 34675
    LAYERS = 37724
    DNG_VERSION = 50706
    CREDENTIALS = 52545


class Photometric(IntEnum):
    WHITE_IS_ZERO = 0
    GREY = 1
    RGB = 2
    PALETTE = 3
    CMYK = 5
    YCBCR = 6
    SENSOR = 32803
    LINEAR_RAW = 34892


class Compression(IntEnum):
    NONE = 1
    JPEG = 7
    DEFLATE = 8


# Besides the named ones: sample ranges, fax and codec options, inks and the layout of YCbCr.
STORAGE_TAGS = frozenset(
    {tag for tag in Tag if tag <= Tag.JPEG_TABLES} - {Tag.SUB_PAGES}
    | {255, 263, 280, 281, 292, 293, 332, 333, 334, 336, 340, 341, 529, 530, 531, 532, 50674}
)
FLOAT_SAMPLES = 3


@dataclass(frozen=True)
class Page:
    tags: Directory

    @property
    def frame(self) -> Box:
        return Box(0, 0, self.tags.numbers(Tag.WIDTH)[0], self.tags.numbers(Tag.HEIGHT)[0])

    @property
    def bits(self) -> int:
        return self.tags.number(Tag.BITS, 1)

    @property
    def channels(self) -> int:
        return self.tags.number(Tag.CHANNELS, 1)

    @property
    def compression(self) -> int:
        return self.tags.number(Tag.COMPRESSION, Compression.NONE)

    @property
    def photometric(self) -> int:
        return self.tags.number(Tag.PHOTOMETRIC, Photometric.GREY)

    @property
    def is_float(self) -> bool:
        return self.tags.number(Tag.SAMPLE_FORMAT, 1) == FLOAT_SAMPLES

    @property
    def is_planar(self) -> bool:
        return self.tags.number(Tag.PLANAR, 1) == 2

    @property
    def is_tiled(self) -> bool:
        return Tag.TILE_WIDTH in self.tags

    @property
    def is_preview(self) -> bool:
        return bool(self.tags.number(Tag.SUBFILE_TYPE, 0) & 1)

    @property
    def is_mask(self) -> bool:
        return bool(self.tags.number(Tag.SUBFILE_TYPE, 0) & 4)

    def places(self) -> Iterator[tuple[Box, slice]]:
        """The box and channels of each block, in the file's order. Tiles may reach past the frame."""
        frame = self.frame
        width = self.tags.number(Tag.TILE_WIDTH, frame.width)
        height = self.tags.number(Tag.TILE_HEIGHT if self.is_tiled else Tag.ROWS_PER_STRIP, frame.height)
        for channels in [slice(n, n + 1) for n in range(self.channels)] if self.is_planar else [slice(None)]:
            for y in range(0, frame.height, height):
                for x in range(0, frame.width, width):
                    yield (
                        Box(x, y, width, height if self.is_tiled else min(height, frame.height - y)),
                        channels,
                    )

    def blocks(self, file: Buffer) -> list[Buffer]:
        view = memoryview(file)
        extents = list(zip(*map(self.tags.numbers, self._block_tags), strict=True))
        if not extents or any(not length or offset + length > len(view) for offset, length in extents):
            raise ValueError("it ends early")
        return [view[offset : offset + length] for offset, length in extents]

    def with_blocks(self, blocks: list[Buffer]) -> Page:
        offsets, lengths = self._block_tags
        return Page(self.tags.with_entries({offsets: Blocks(blocks, lengths)}))

    @property
    def _block_tags(self) -> tuple[Tag, Tag]:
        tiles = Tag.TILE_OFFSETS in self.tags
        return (Tag.TILE_OFFSETS, Tag.TILE_LENGTHS) if tiles else (Tag.STRIP_OFFSETS, Tag.STRIP_LENGTHS)
