"""Photoshop's image resources, one of which is the IPTC record."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

IPTC = 0x0404
# Two thumbnails, and second copies of EXIF and XMP, which have thumbnails of their own.
_COPIES = (0x0409, 0x040C, 0x0422, 0x0423, 0x0424)


@dataclass(frozen=True)
class Resource:
    key: int
    data: bytes
    name: bytes = b""


def read_resources(data: bytes) -> Iterator[Resource]:
    """All but those that may show the picture."""
    position = 0
    while data.startswith(b"8BIM", position):
        key, name_length = struct.unpack_from(">HB", data, position + 4)
        name = data[position + 7 : position + 7 + name_length]
        position += 6 + (name_length + 2) // 2 * 2
        (length,) = struct.unpack_from(">I", data, position)
        if key not in _COPIES:
            yield Resource(key, data[position + 4 : position + 4 + length], name)
        position += 4 + length + length % 2


def write_resources(resources: Iterable[Resource]) -> bytes:
    return b"".join(
        b"8BIM"
        + resource.key.to_bytes(2)
        + _even(bytes([len(resource.name)]) + resource.name)
        + len(resource.data).to_bytes(4)
        + _even(resource.data)
        for resource in resources
    )


def _even(data: bytes) -> bytes:
    return data + bytes(len(data) % 2)
