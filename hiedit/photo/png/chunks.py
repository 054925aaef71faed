"""A PNG as a list of its chunks."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hiedit.photo.metadata.directory import Buffer

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LONGEST_INFLATED = 1 << 26


@dataclass(frozen=True)
class Chunk:
    kind: bytes
    data: Buffer

    @property
    def checksum(self) -> bytes:
        return zlib.crc32(self.data, zlib.crc32(self.kind)).to_bytes(4)


def split(data: bytes) -> Iterator[Chunk]:
    """All before the end chunk."""
    view, position = memoryview(data), len(_SIGNATURE)
    while (end := position + 12 + int.from_bytes(view[position : position + 4])) <= len(data):
        chunk = Chunk(data[position + 4 : position + 8], view[position + 8 : end - 4])
        if chunk.checksum != data[end - 4 : end]:
            raise ValueError("a chunk fails its checksum")
        if chunk.kind == b"IEND":
            return
        yield chunk
        position = end
    raise ValueError("it ends early")


def join(chunks: Iterable[Chunk]) -> bytes:
    pieces: list[Buffer] = [_SIGNATURE]
    for chunk in (*chunks, Chunk(b"IEND", b"")):
        pieces += [struct.pack(">I4s", len(chunk.data), chunk.kind), chunk.data, chunk.checksum]
    return b"".join(pieces)


def first(chunks: Iterable[Chunk], kind: bytes) -> bytes:
    """The data of that chunk, or none."""
    return next((bytes(chunk.data) for chunk in chunks if chunk.kind == kind), b"")


def inflated(data: bytes) -> bytes:
    inflater = zlib.decompressobj()
    result = inflater.decompress(data, _LONGEST_INFLATED)
    if inflater.unconsumed_tail:
        raise ValueError(f"a text or profile is longer than {_LONGEST_INFLATED >> 20} MB")
    return result
