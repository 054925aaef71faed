"""What follows a JPEG's picture: gain maps, depth maps and mattes, other views, previews and video."""

import re
import struct
from collections.abc import Sequence

from hiedit.photo.codec import VIDEO_LOSS, VIEWS_LOSS
from hiedit.photo.colour import ColourSpace
from hiedit.photo.jpeg.headers import ICC, ISO_GAIN_MAP, PICTURE_INDEX, XMP
from hiedit.photo.jpeg.segments import APP2, Segment, join, payloads, split
from hiedit.photo.jpeg.stream import decode_stream, spliced
from hiedit.photo.metadata.directory import Directory, Kind, Value, read_pages, write_pages
from hiedit.photo.metadata.xmp import NAMESPACES, Property
from hiedit.photo.orientation import Orientation
from hiedit.photo.photo import Layer, Photo
from hiedit.photo.raster import Raster

_VERSION, _COUNT, _ENTRIES = 0xB000, 0xB001, 0xB002
_PRIMARY, _TYPE_CLASS, _PREVIEW_CLASS = 0x030000, 0xFF0000, 0x010000
_ENTRY = "IIIHH"
_ADOBE_GAIN_MAP = NAMESPACES["hdrgm"].encode()
_APPLE_LAYER = re.compile(rb"AuxiliaryImageType[^/]*?(gainmap|depth|disparity|matte|auxid:2)|depthData/")


def read_trailer(
    data: bytes, end: int, segments: Sequence[Segment], orientation: Orientation
) -> tuple[list[Layer], list[str]]:
    """The layers, and what else will be lost. The index's offsets are often stale, so they go unused."""
    layers, losses = [], []
    video = data.find(b"ftyp", end)
    for attributes in _announced(segments):
        start = data.find(b"\xff\xd8\xff", end)
        if start < 0 or end <= video < start:
            break
        picture, end = split(data, start)
        if layer := _layer(picture, attributes, orientation):
            layers.append(layer)
        elif attributes & _TYPE_CLASS != _PREVIEW_CLASS:
            losses.append(VIEWS_LOSS)
    if b"ftyp" in data[end:]:
        losses.append(VIDEO_LOSS)
    elif data[end:].strip(b"\0\xff \r\n"):
        losses.append("the data after the picture was dropped: it may show the unedited picture")
    return layers, losses


def _announced(segments: Sequence[Segment]) -> list[int]:
    """The attributes of each picture after the first."""
    for index in payloads(segments, *PICTURE_INDEX):
        try:
            directory = next(read_pages(index, tolerant=True), Directory())
            return [row[0] for row in struct.iter_unpack(directory.order + _ENTRY, directory.data(_ENTRIES))][
                1:
            ]
        except (ValueError, struct.error):
            break
    return [0] if _ADOBE_GAIN_MAP in _xmp(segments) else []


def _xmp(segments: Sequence[Segment]) -> bytes:
    return b"".join(payloads(segments, *XMP))


def _layer(segments: Sequence[Segment], attributes: int, orientation: Orientation) -> Layer | None:
    xmp = _xmp(segments)
    is_gain_map = _ADOBE_GAIN_MAP in xmp or b"hdrgainmap" in xmp or bool(payloads(segments, *ISO_GAIN_MAP))
    if not (is_gain_map or _APPLE_LAYER.search(xmp)):
        return None
    pixels = decode_stream(segments)
    photo = Photo(Raster(pixels), ColourSpace.of_channels(pixels.shape[2]), orientation, file=join(segments))
    return Layer(photo, is_gain_map, attributes)


def encode_layer(layer: Layer) -> bytes:
    """Its XMP says how to apply it, so that stays as it is."""
    segments, _ = split(layer.photo.file or b"")
    kept = (XMP, ICC, ISO_GAIN_MAP, PICTURE_INDEX)
    headers = [s for s in segments if s.names_colour_model or any(s.is_a(*kind) for kind in kept)]
    return join([*headers, *spliced(segments, layer.photo.raster)])


def gain_map_properties(pictures: Sequence[bytes]) -> list[Property]:
    """How Ultra HDR announces a gain map that comes right after the picture."""
    if not pictures or _ADOBE_GAIN_MAP not in _xmp(split(pictures[0])[0]):
        return []
    items = "".join(
        f'<rdf:li rdf:parseType="Resource"><Container:Item Item:Mime="image/jpeg" {details}/></rdf:li>'
        for details in (
            'Item:Semantic="Primary"',
            f'Item:Semantic="GainMap" Item:Length="{len(pictures[0])}"',
        )
    )
    directory = f"<Container:Directory><rdf:Seq>{items}</rdf:Seq></Container:Directory>"
    return [Property.simple("hdrgm:Version", "1.0"), Property.of("Container:Directory", directory)]


def picture_index(
    before: Sequence[Segment], after: Sequence[Segment], layers: Sequence[Layer], pictures: Sequence[bytes]
) -> Segment:
    """The index that stands between those segments. Its offsets count from its own header."""

    def index(entries: bytes) -> Segment:
        values = {_VERSION: Value(Kind.UNDEFINED, b"0100"), _ENTRIES: Value(Kind.UNDEFINED, entries)}
        directory = Directory(">", values).with_numbers(_COUNT, Kind.LONG, 1 + len(pictures))
        return Segment(APP2, PICTURE_INDEX[1] + write_pages([directory]))

    entry = struct.Struct(">" + _ENTRY)
    start = 2 + sum(map(len, before))
    end = start + len(index(bytes(entry.size * (1 + len(pictures))))) + sum(map(len, after)) + 2
    entries, offset = entry.pack(_PRIMARY, end, 0, 0, 0), end - start - 4 - len(PICTURE_INDEX[1])
    for layer, picture in zip(layers, pictures, strict=True):
        entries += entry.pack(layer.key, len(picture), offset, 0, 0)
        offset += len(picture)
    return index(entries)
