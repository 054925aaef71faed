"""Finding the small copies of a picture that cameras tuck into their private data."""

import re

# Minolta and Sony overwrite the first byte of the signature, so it is not asked for.
_JPEG = re.compile(
    rb"\xd8\xff(?:\xdb\x00[\x43\x84\xc5]|\xc4[\x00\x01]|\xc0\x00\x11|[\xe0\xe1]..(?:JFIF|Exif))", re.DOTALL
)
_JPEG_END = b"\xff\xd9"


def holds_picture(data: bytes) -> bool:
    return _JPEG.search(data) is not None or b"\x89PNG\r\n\x1a\n" in data


def without_previews(data: bytes) -> bytes:
    """The same length, with zeros for each JPEG, so that offsets to the rest still hold."""
    cleaned = bytearray(data)
    # Last to first, so that a preview's own thumbnail is gone before the preview's end is sought.
    for match in reversed(list(_JPEG.finditer(data))):
        start, end = max(match.start() - 1, 0), cleaned.find(_JPEG_END, match.end())
        end = len(data) if end < 0 else end + len(_JPEG_END)
        cleaned[start:end] = bytes(end - start)
    return bytes(cleaned)
