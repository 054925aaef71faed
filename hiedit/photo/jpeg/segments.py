"""A JPEG as a list of its marker segments."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hiedit.imaging.geometry import Pixels
from hiedit.photo.metadata.directory import Buffer

APP0, APP1, APP2, APP11, APP13, APP14, COMMENT = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xEE, 0xFE
SCAN, RESTART_INTERVAL, _HUFFMAN, _QUANTISATION, _END = 0xDA, 0xDD, 0xC4, 0xDB, 0xD9
LONGEST_PAYLOAD = 65533
_FRAMES = frozenset(range(0xC0, 0xD0)) - {_HUFFMAN, 0xC8, 0xCC}
# Inside a scan, FF is followed by a stuffed zero, a restart marker or more FF.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_ZIGZAG = sorted(range(64), key=lambda n: (n // 8 + n % 8, n // 8 if (n // 8 + n % 8) % 2 else n % 8))


@dataclass(frozen=True)
class Segment:
    marker: int
    payload: bytes
    scan: Buffer = b""
    """The coded blocks that follow a scan's header."""

    def is_a(self, marker: int, signature: bytes) -> bool:
        return self.marker == marker and self.payload.startswith(signature)

    @property
    def is_coding(self) -> bool:
        return self.marker < APP0

    @property
    def names_colour_model(self) -> bool:
        return self.is_a(APP0, b"JFIF\0") or self.is_a(APP14, b"Adobe")

    def __len__(self) -> int:
        return 4 + len(self.payload) + len(self.scan)


@dataclass(frozen=True)
class Component:
    across: int
    down: int
    table: int


@dataclass(frozen=True)
class Frame:
    marker: int
    bits: int
    height: int
    width: int
    components: tuple[Component, ...]

    @classmethod
    def of(cls, segments: Iterable[Segment]) -> Frame:
        header = next((segment for segment in segments if segment.marker in _FRAMES), None)
        if header is None:
            raise ValueError("it has no frame header")
        bits, height, width = struct.unpack_from(">BHH", header.payload)
        rows = struct.iter_unpack("xBB", header.payload[6:])
        return cls(header.marker, bits, height, width, tuple(Component(n >> 4, n & 15, t) for n, t in rows))

    @property
    def unit_height(self) -> int:
        """Of a coding unit, which is a single block where there is a single component."""
        return 8 * max(one.down for one in self.components) if len(self.components) > 1 else 8

    @property
    def units_across(self) -> int:
        width = 8 * max(one.across for one in self.components) if len(self.components) > 1 else 8
        return math.ceil(self.width / width)

    @property
    def is_progressive(self) -> bool:
        return self.marker & 3 == 2

    @property
    def is_lossless(self) -> bool:
        return self.marker & 3 == 3

    @property
    def is_arithmetic(self) -> bool:
        return self.marker > 0xC8


def walk(data: Buffer, start: int = 0) -> Iterator[tuple[Segment, int]]:
    """Each segment with the offset after it, up to the end marker. Stray bytes are skipped."""
    view, position = memoryview(data), start + 2
    while match := _MARKER.search(view, position):
        marker, body = view[match.end() - 1], match.end() + 2
        if marker == _END:
            yield Segment(marker, b""), match.end()
            return
        position = match.end() + max(int.from_bytes(view[match.end() : body]), 2)
        payload, scan_start = bytes(view[body:position]), position
        if marker == SCAN:
            following = _MARKER.search(view, position)
            position = following.start() if following else len(view) + 1
        if position > len(view):
            break
        yield Segment(marker, payload, view[scan_start:position]), position
    raise ValueError("it ends early")


def split(data: Buffer, start: int = 0) -> tuple[list[Segment], int]:
    """The segments of the picture at `start`, and the offset of its end."""
    *walked, (_, end) = walk(data, start)
    return [segment for segment, _ in walked], end


def join(segments: Iterable[Segment], trailer: Iterable[bytes] = ()) -> bytes:
    pieces: list[Buffer] = [b"\xff\xd8"]
    for segment in segments:
        pieces += [
            struct.pack(">BBH", 0xFF, segment.marker, len(segment.payload) + 2),
            segment.payload,
            segment.scan,
        ]
    return b"".join([*pieces, b"\xff\xd9", *trailer])


def payloads(segments: Iterable[Segment], marker: int, signature: bytes) -> list[bytes]:
    return [segment.payload[len(signature) :] for segment in segments if segment.is_a(marker, signature)]


def with_height(segment: Segment, height: int) -> Segment:
    """A frame header for another height. Any other segment stays as it is."""
    if segment.marker not in _FRAMES:
        return segment
    return Segment(segment.marker, segment.payload[:1] + height.to_bytes(2) + segment.payload[3:])


def restart_interval(segments: Iterable[Segment]) -> int:
    return int.from_bytes(next(iter(payloads(segments, RESTART_INTERVAL, b"")), b""))


def huffman_tables(segments: Sequence[Segment]) -> set[bytes]:
    """Each as it is stored: its class and number, 16 counts of codes, and their symbols."""
    tables = set()
    for payload in payloads(segments, _HUFFMAN, b""):
        while payload:
            length = 17 + sum(payload[1:17])
            tables.add(payload[:length])
            payload = payload[length:]
    return tables


def quantisation_tables(segments: Sequence[Segment]) -> dict[int, Pixels]:
    """Each table's 64 steps, row by row."""
    tables = {}
    for payload in payloads(segments, _QUANTISATION, b""):
        while payload:
            wide, number = divmod(payload[0], 16)
            steps = np.frombuffer(payload, ">u2" if wide else "u1", 64, offset=1)
            tables[number] = steps[np.argsort(_ZIGZAG)].clip(1)
            payload = payload[1 + steps.nbytes :]
    return tables
