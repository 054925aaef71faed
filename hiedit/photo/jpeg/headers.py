"""Metadata in a JPEG's application segments."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hiedit.photo.jpeg.segments import (
    APP0,
    APP1,
    APP2,
    APP11,
    APP13,
    COMMENT,
    LONGEST_PAYLOAD,
    Segment,
    payloads,
)
from hiedit.photo.metadata import Metadata, Text
from hiedit.photo.metadata.directory import EXIF, MAKER_NOTE, ORIENTATION
from hiedit.photo.metadata.photoshop import write_resources
from hiedit.photo.metadata.previews import holds_picture
from hiedit.photo.metadata.xmp import Property, Xmp

JFIF = APP0, b"JFIF\0"
XMP = APP1, b"http://ns.adobe.com/xap/1.0/\0"
ICC = APP2, b"ICC_PROFILE\0"
PICTURE_INDEX = APP2, b"MPF\0"
ISO_GAIN_MAP = APP2, b"urn:iso:std:iso:ts:21496:-1\0"
CREDENTIALS = APP11, b"JP"
_EXIF = APP1, b"Exif\0"
_EXTENDED_XMP = APP1, b"http://ns.adobe.com/xmp/extension/\0"
_PHOTOSHOP = APP13, b"Photoshop 3.0\0"
_PREVIEWS = (APP0, b"JFXX\0"), (APP2, b"FPXR\0")
_UNDERSTOOD = (
    XMP,
    ICC,
    PICTURE_INDEX,
    ISO_GAIN_MAP,
    CREDENTIALS,
    _EXIF,
    _EXTENDED_XMP,
    _PHOTOSHOP,
    *_PREVIEWS,
)
# An extension's parts start with its digest, its length and their place in it.
_EXTENSION_HEADER = struct.Struct(">32sII")


def read_metadata(segments: Sequence[Segment]) -> Metadata:
    extensions: dict[bytes, bytes] = {}
    for part in sorted(payloads(segments, *_EXTENDED_XMP), key=lambda part: part[36:40]):
        extensions[part[:32]] = extensions.get(part[:32], b"") + part[_EXTENSION_HEADER.size :]
    return Metadata.parse(
        exif=b"".join(part[1:] for part in payloads(segments, *_EXIF)),
        xmp=[*payloads(segments, *XMP), *extensions.values()],
        resources=b"".join(payloads(segments, *_PHOTOSHOP)),
        texts=[Text("Comment", text.decode(errors="replace")) for text in payloads(segments, COMMENT, b"")],
        dpi=_dpi(segments),
    )


def read_icc(segments: Sequence[Segment]) -> bytes | None:
    return b"".join(part[2:] for part in sorted(payloads(segments, *ICC))) or None


def _dpi(segments: Sequence[Segment]) -> tuple[float, float] | None:
    for header in payloads(segments, *JFIF):
        if len(header) >= 7 and (per_inch := {1: 1.0, 2: 2.54}.get(header[2])):
            return int.from_bytes(header[3:5]) * per_inch, int.from_bytes(header[5:7]) * per_inch
    return None


def jfif(dpi: tuple[float, float] | None) -> Segment:
    density = (1, *(min(max(round(value), 1), 65535) for value in dpi)) if dpi else (0, 1, 1)
    return Segment(APP0, JFIF[1] + struct.pack(">BBBHHBB", 1, 1, *density, 0, 0))


def without_thumbnail(header: Segment) -> Segment:
    has_thumbnail = header.is_a(*JFIF) and any(header.payload[12:14])
    return replace(header, payload=header.payload[:12] + b"\0\0") if has_thumbnail else header


def private_segments(segments: Sequence[Segment]) -> list[Segment]:
    """Comments and makers' own segments, unless they hold a preview, which may run on through several."""
    known = (s for s in segments if not s.is_coding and not s.names_colour_model)
    private = [segment for segment in known if not any(segment.is_a(*kind) for kind in _UNDERSTOOD)]
    with_previews = {segment.marker for segment in private if holds_picture(segment.payload)}
    return [segment for segment in private if segment.marker not in with_previews]


def metadata_segments(
    metadata: Metadata, icc: bytes | None, thumbnail: bytes, notes: list[str]
) -> Iterator[Segment]:
    if exif := _fitted_exif(metadata, thumbnail, notes):
        yield Segment(APP1, _EXIF[1] + b"\0" + exif)
    yield from _xmp_segments(metadata.xmp)
    parts = _parts(icc or b"", len(ICC[1]) + 2)
    yield from (Segment(APP2, ICC[1] + bytes([n, len(parts)]) + part) for n, part in enumerate(parts, 1))
    for part in _parts(write_resources(metadata.resources), len(_PHOTOSHOP[1])):
        yield Segment(APP13, _PHOTOSHOP[1] + part)


def comment_segments(metadata: Metadata) -> list[Segment]:
    return [Segment(COMMENT, part) for text in metadata.texts for part in _parts(text.text.encode(), 0)]


def _parts(data: bytes, header_length: int) -> list[bytes]:
    room = LONGEST_PAYLOAD - header_length
    return [data[start : start + room] for start in range(0, len(data), room)]


def _fitted_exif(metadata: Metadata, thumbnail: bytes, notes: list[str]) -> bytes:
    room = LONGEST_PAYLOAD - len(_EXIF[1]) - 1
    if len(exif := metadata.exif_bytes(thumbnail)) <= room or len(exif := metadata.exif_bytes()) <= room:
        return exif
    camera = metadata.exif.child(EXIF).without([MAKER_NOTE])
    if len(exif := replace(metadata, exif=metadata.exif.with_entries({EXIF: camera})).exif_bytes()) <= room:
        notes.append("JPEG cannot hold over 64 kB of EXIF: the maker note was dropped")
        return exif
    notes.append("JPEG cannot hold over 64 kB of EXIF: it was dropped")
    return replace(metadata, exif=metadata.exif.only([ORIENTATION])).exif_bytes()


def _xmp_segments(xmp: Xmp) -> Iterator[Segment]:
    """The longest properties move to an extension until the rest fit in one segment."""
    room = LONGEST_PAYLOAD - len(XMP[1])
    if len(packet := xmp.packet()) <= room:
        yield from [Segment(APP1, XMP[1] + packet)] if packet else []
        return
    by_length = sorted(xmp.properties, key=lambda p: len(p.xml))
    count = len(by_length)
    # The margin is for the property that names the extension.
    while len(Xmp(tuple(by_length[:count])).packet()) > room - 256:
        count = min(count - 1, count * 15 // 16 + 1)
    extension = Xmp(tuple(by_length[count:]), xmp.about).body()
    digest = hashlib.md5(extension, usedforsecurity=False).hexdigest().upper()
    main = xmp.where(set(by_length[:count]).__contains__)
    yield Segment(APP1, XMP[1] + main.updated([Property.simple("xmpNote:HasExtendedXMP", digest)]).packet())
    offset = 0
    for part in _parts(extension, len(_EXTENDED_XMP[1]) + _EXTENSION_HEADER.size):
        yield Segment(
            APP1, _EXTENDED_XMP[1] + _EXTENSION_HEADER.pack(digest.encode(), len(extension), offset) + part
        )
        offset += len(part)
