"""Whole JPEG files."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from hiedit.photo.codec import Capacity, Encoded, Options
from hiedit.photo.colour import ColourSpace, Model
from hiedit.photo.jpeg import headers, trailer
from hiedit.photo.jpeg.segments import Frame, Segment, join, payloads, split, walk
from hiedit.photo.jpeg.stream import compressed, decode_stream, spliced, subsampling_of
from hiedit.photo.jpeg.turbo import Subsampling, compress
from hiedit.photo.metadata import SIGNATURE_LOSS
from hiedit.photo.photo import Photo
from hiedit.photo.profiles import adobe_rgb
from hiedit.photo.raster import Raster

CAPACITY = Capacity(65500, models=tuple(Model), alpha=False, iptc=True, text_keywords=("Comment",))
_DEFAULT_QUALITY = 95
_THUMBNAIL_SIDE, _THUMBNAIL_QUALITY = 160, 80


def size(data: memoryview) -> tuple[int, int]:
    frame = Frame.of(segment for segment, _ in walk(data))
    return frame.width, frame.height


def decode(data: bytes) -> Photo:
    segments, end = split(data)
    pixels = decode_stream(segments)
    metadata = headers.read_metadata(segments)
    implied = adobe_rgb() if metadata.is_adobe_rgb and pixels.shape[2] == 3 else None
    space = ColourSpace(Model(pixels.shape[2]), icc=headers.read_icc(segments), implied_icc=implied)
    layers, losses = trailer.read_trailer(data, end, segments, metadata.orientation)
    if payloads(segments, *headers.CREDENTIALS):
        losses.append(SIGNATURE_LOSS)
    layers.sort(key=lambda layer: not layer.is_gain_map)
    return Photo(
        Raster(pixels),
        space,
        metadata.orientation,
        metadata,
        lossless=False,
        layers=tuple(layers),
        losses=tuple(losses),
    )


def encode(photo: Photo, options: Options) -> Encoded:
    old = split(photo.file)[0] if photo.file else []
    notes = (
        []
        if old or options.quality
        else [f"JPEG is lossy: the picture was compressed at quality {_DEFAULT_QUALITY}"]
    )
    stream = _stream(photo, old, options)
    pictures = [trailer.encode_layer(layer) for layer in photo.layers]
    metadata = replace(photo.metadata, xmp=photo.metadata.xmp.updated(trailer.gain_map_properties(pictures)))
    before = [s for s in stream if s.is_a(*headers.JFIF)]
    thumbnail = _thumbnail(photo) if metadata.had_thumbnail else b""
    before += headers.metadata_segments(metadata, photo.space.icc, thumbnail, notes)
    if any(layer.is_gain_map for layer in photo.layers):
        before += [s for s in old if s.is_a(*headers.ISO_GAIN_MAP)]
    after = (
        [] if options.strip else headers.private_segments(old) if old else headers.comment_segments(metadata)
    )
    after += [s for s in stream if not s.is_a(*headers.JFIF)]
    index = [trailer.picture_index(before, after, photo.layers, pictures)] if pictures else []
    return Encoded(join([*before, *index, *after], pictures), tuple(notes))


def _stream(photo: Photo, old: Sequence[Segment], options: Options) -> list[Segment]:
    """The coded picture, after the segments that name its colour model."""
    old_jfif = [headers.without_thumbnail(s) for s in old if s.is_a(*headers.JFIF)][:1]
    if old and options.quality is None:
        stream = [*(s for s in old if s.names_colour_model), *spliced(old, photo.raster, options.spread)]
    else:
        subsampling = subsampling_of(old) if old else Subsampling.NONE if photo.lossless else Subsampling.S420
        stream = compressed(photo.raster, options.quality or _DEFAULT_QUALITY, subsampling, options.spread)
    rest = [s for s in stream if not s.is_a(*headers.JFIF)]
    if len(rest) == len(stream):
        return rest
    return [*(old_jfif if old and not options.strip else [headers.jfif(photo.metadata.dpi)]), *rest]


def _thumbnail(photo: Photo) -> bytes:
    """Of the edited picture, turned as it is stored."""
    frame = photo.raster.frame
    scale = min(_THUMBNAIL_SIDE / max(frame.width, frame.height), 1)
    # Averaging a few of each thumbnail pixel's many is smooth enough, and far quicker.
    sparse = photo.raster.thinned(max(int(1 / scale) // 3, 1))
    size = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
    small = np.atleast_3d(cv2.resize(sparse, size, interpolation=cv2.INTER_AREA))
    return compress(photo.space.seen(small), _THUMBNAIL_QUALITY, Subsampling.S422)
