"""The boxes of ISO base media files, and the numbers in them."""

import struct
from collections.abc import Iterator

from hiedit.photo.metadata.directory import Buffer


class Reader:
    def __init__(self, data: Buffer) -> None:
        self._view = memoryview(data)

    def take(self, length: int) -> memoryview:
        if not 0 <= length <= len(self._view):
            raise ValueError("it ends early")
        taken, self._view = self._view[:length], self._view[length:]
        return taken

    def rest(self) -> memoryview:
        return self.take(len(self._view))

    def number(self, length: int) -> int:
        return int.from_bytes(self.take(length))

    def version_and_flags(self) -> tuple[int, int]:
        return self.number(1), self.number(3)

    def boxes(self) -> Iterator[tuple[bytes, memoryview]]:
        """Each box's kind and contents, up to any trailer that is no box."""
        while len(self._view) >= 8 and all(32 <= letter < 127 for letter in self._view[4:8]):
            length, kind = self.number(4), bytes(self.take(4))
            yield (
                kind,
                self.rest() if length == 0 else self.take(self.number(8) - 16 if length == 1 else length - 8),
            )


def box(kind: bytes, *contents: Buffer) -> bytes:
    return b"".join([struct.pack(">I4s", 8 + sum(map(len, contents)), kind), *contents])


def full_box(kind: bytes, version: int, flags: int, *contents: Buffer) -> bytes:
    return box(kind, bytes([version]), flags.to_bytes(3), *contents)
