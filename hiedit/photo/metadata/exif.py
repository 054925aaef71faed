"""EXIF blocks, without the previews in them."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from hiedit.photo.metadata.directory import EXIF, MAKER_NOTE, Blocks, Directory, Kind, Value, read_pages
from hiedit.photo.metadata.previews import without_previews

_COMPRESSION, _STRIPS, _THUMBNAIL, _THUMBNAIL_LENGTH = 259, 273, 513, 514
# Offsets of strips, free space, tiles, sub-pictures and a thumbnail, with their lengths.
_OFFSET_TAGS = (_STRIPS, 279, 288, 289, 324, 325, 330, _THUMBNAIL, _THUMBNAIL_LENGTH)
_RESOLUTION_TAGS = (282, 283, 296)
_SPARE_ZEROS = 64


def read_exif(block: bytes) -> tuple[Directory, bool]:
    """The picture's directory, and whether a thumbnail's followed it."""
    block = block.removeprefix(b"Exif\0\0")
    pages: list[Directory] = []
    with suppress(ValueError, struct.error):
        pages.extend(islice(read_pages(block, tolerant=True), 2))
    if not pages:
        raise ValueError("the block has no directory")
    return _with_overhang(block, pages), len(pages) > 1


def cleaned(directory: Directory) -> Directory:
    entries: dict[int, Value | Directory | Blocks] = {}
    for tag, entry in directory.without(_OFFSET_TAGS).entries.items():
        if isinstance(entry, Directory):
            entries[tag] = cleaned(entry)
        elif isinstance(entry, Value) and not entry.is_pointer:
            opaque = tag == MAKER_NOTE or entry.kind in (Kind.UNDEFINED, Kind.BYTE)
            entries[tag] = _without_previews(entry) if opaque else entry
    return Directory(directory.order, entries)


def thumbnail_page(main: Directory, jpeg: bytes) -> Directory:
    page = main.only(_RESOLUTION_TAGS).with_numbers(_COMPRESSION, Kind.SHORT, 6)
    return page.with_entries({_THUMBNAIL: Blocks([jpeg], _THUMBNAIL_LENGTH)})


def _without_previews(value: Value) -> Value:
    whole, length = without_previews(bytes(value.data) + value.overhang), len(value.data)
    end = max(len(whole.rstrip(b"\0")), length) + _SPARE_ZEROS
    return replace(value, data=whole[:length], overhang=whole[length:end])


def _with_overhang(block: bytes, pages: Sequence[Directory]) -> Directory:
    """Some maker notes are longer than they say, so the unclaimed bytes after one stay with it."""
    camera = pages[0].child(EXIF)
    note = camera.entries.get(MAKER_NOTE)
    if not isinstance(note, Value) or note.offset is None:
        return pages[0]
    end = note.offset + len(note.data)
    claimed = min((start for page in pages for start in _starts(page) if start >= end), default=len(block))
    note = replace(note, overhang=block[end : int(claimed)])
    return pages[0].with_entries({EXIF: camera.with_entries({MAKER_NOTE: note})})


def _starts(directory: Directory) -> Iterator[int]:
    yield from (directory.offset, *directory.numbers(_STRIPS), *directory.numbers(_THUMBNAIL))
    for entry in directory.entries.values():
        if isinstance(entry, Directory):
            yield from _starts(entry)
        elif isinstance(entry, Value) and entry.offset:
            yield entry.offset
