"""TIFF's tag directories, which also carry EXIF and the index of a multi-picture JPEG.

Pillow and tifffile reinterpret values and move the maker note, which breaks the offsets inside it.
Here every value stays the bytes that it was, and the maker note stays where it was.
"""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

ORIENTATION, EXIF, GPS, INTEROPERABILITY, MAKER_NOTE = 274, 34665, 34853, 40965, 37500
_MAKER_NOTE_SHIFT = 59933
_CHILDREN = {0: (EXIF, GPS), EXIF: (INTEROPERABILITY,)}
# Padding a file out to a maker note farther in than this would waste too much.
_FARTHEST_PIN = 1 << 16
_MOST_PAGES = 1 << 16

Buffer = bytes | memoryview


class Kind(IntEnum):
    BYTE = 1
    ASCII = 2
    SHORT = 3
    LONG = 4
    RATIONAL = 5
    UNDEFINED = 7
    SIGNED_LONG = 9
    LONG8 = 16


# The struct codes of one value of each type. 129 is EXIF 3's UTF-8.
_CODES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d"}
_CODES |= {13: "I", 16: "Q", 17: "q", 18: "Q", 129: "B"}
_POINTER_KINDS = (13, 18)


@dataclass(frozen=True)
class Value:
    kind: int
    data: Buffer
    offset: int | None = field(default=None, compare=False)
    overhang: bytes = field(default=b"", compare=False)
    """Bytes past its stated length that belong to it."""

    @property
    def is_pointer(self) -> bool:
        return self.kind in _POINTER_KINDS


@dataclass(frozen=True)
class Blocks:
    """The strips or tiles of a page. They stand under the tag that lists their offsets."""

    blocks: Sequence[Buffer]
    lengths_tag: int


@dataclass(frozen=True)
class Directory:
    order: str = "<"
    entries: Mapping[int, Value | Directory | Blocks] = field(default_factory=dict)
    offset: int = field(default=0, compare=False)

    def __contains__(self, tag: int) -> bool:
        return tag in self.entries

    def data(self, tag: int) -> bytes:
        value = self.entries.get(tag)
        return bytes(value.data) if isinstance(value, Value) else b""

    def numbers(self, tag: int) -> tuple[int, ...]:
        """A rational gives two."""
        value = self.entries.get(tag)
        if not isinstance(value, Value):
            return ()
        return tuple(n for (n,) in struct.iter_unpack(self.order + _CODES[value.kind][0], value.data))

    def number(self, tag: int, default: int) -> int:
        return (*self.numbers(tag), default)[0]

    def child(self, tag: int) -> Directory:
        child = self.entries.get(tag)
        return child if isinstance(child, Directory) else Directory(self.order)

    def with_entries(self, entries: Mapping[int, Value | Directory | Blocks]) -> Directory:
        return Directory(self.order, {**self.entries, **entries})

    def with_numbers(self, tag: int, kind: Kind, *numbers: int) -> Directory:
        data = struct.pack(f"{self.order}{len(numbers)}{_CODES[kind][0]}", *numbers)
        return self.with_entries({tag: Value(kind, data)})

    def only(self, tags: Collection[int]) -> Directory:
        return Directory(self.order, {tag: entry for tag, entry in self.entries.items() if tag in tags})

    def without(self, tags: Collection[int]) -> Directory:
        return self.only(self.entries.keys() - set(tags))


@dataclass(frozen=True)
class Layout:
    order: str
    big: bool = False

    @classmethod
    def of(cls, data: Buffer) -> Layout:
        order = {b"II": "<", b"MM": ">"}.get(bytes(data[:2]))
        if order is None or len(data) < 8:
            raise ValueError("it has no TIFF header")
        return cls(order, struct.unpack_from(order + "H", data, 2)[0] == 43)

    @property
    def pointer(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.big else "I"))

    @property
    def count(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.big else "H"))

    @property
    def entry(self) -> struct.Struct:
        return struct.Struct(self.order + ("HHQ8s" if self.big else "HHI4s"))


def read_pages(data: Buffer, tolerant: bool = False) -> Iterator[Directory]:
    """The chain of directories. A tolerant reader skips values that lie outside the data."""
    layout = Layout.of(data)
    (offset,) = layout.pointer.unpack_from(data, layout.pointer.size)
    seen: set[int] = set()
    while offset and offset not in seen:
        if len(seen) == _MOST_PAGES:
            raise ValueError(f"it has more than {_MOST_PAGES:,} pages")
        seen.add(offset)
        directory, end = _read(memoryview(data), layout, offset, 0, tolerant)
        yield directory
        (offset,) = layout.pointer.unpack_from(data, end)


def read_directory(data: Buffer, offset: int) -> Directory:
    return _read(memoryview(data), Layout.of(data), offset, 0, tolerant=True)[0]


def _read(
    data: memoryview, layout: Layout, offset: int, parent: int, tolerant: bool
) -> tuple[Directory, int]:
    start = offset + layout.count.size
    if start > len(data):
        raise ValueError("it ends early")
    end = start + layout.count.unpack_from(data, offset)[0] * layout.entry.size
    if end > len(data):
        raise ValueError("it ends early")
    entries: dict[int, Value | Directory | Blocks] = {}
    for tag, kind, count, inline in layout.entry.iter_unpack(data[start:end]):
        if kind not in _CODES:
            continue
        length, (target,) = count * _size(kind), layout.pointer.unpack(inline)
        if length <= len(inline):
            entries[tag] = Value(kind, inline[:length])
        elif target + length <= len(data):
            entries[tag] = Value(kind, data[target : target + length], target)
        elif not tolerant:
            raise ValueError("it ends early")
    for tag in entries.keys() & _CHILDREN.get(parent, ()):
        pointer = int(Directory(layout.order, entries).number(tag, 0))
        del entries[tag]
        # Editors often copy such a pointer without what it points at.
        if 0 < pointer < len(data):
            try:
                entries[tag] = _read(data, layout, pointer, tag, tolerant=True)[0]
            except ValueError:
                continue
    return Directory(layout.order, entries, offset), end


def _size(kind: int) -> int:
    return struct.calcsize("<" + _CODES[kind])


def write_pages(pages: Sequence[Directory], big: bool = False) -> bytes:
    """Only what the directories hold is written, so nothing that was removed from them lingers."""
    writer = _Writer(Layout(pages[0].order, big), pages[0].child(EXIF).entries.get(MAKER_NOTE))
    link = writer.layout.pointer.size
    for page in pages:
        offset, next_link = writer.add_directory(page)
        writer.parts[link] = writer.layout.pointer.pack(offset)
        link = next_link
    writer.parts[link] = writer.layout.pointer.pack(0)
    return writer.joined()


class _Writer:
    def __init__(self, layout: Layout, maker_note: object) -> None:
        self.layout = layout
        version = (
            struct.pack(layout.order + "HHH", 43, 8, 0) if layout.big else struct.pack(layout.order + "H", 42)
        )
        self.parts: dict[int, Buffer] = {0: (b"II" if layout.order == "<" else b"MM") + version}
        self._end = 2 * layout.pointer.size
        self._gap = range(0)
        self._pinned: Value | None = None
        if (
            isinstance(maker_note, Value)
            and maker_note.offset
            and self._end <= maker_note.offset < _FARTHEST_PIN
        ):
            self._pinned, self._gap = maker_note, range(self._end, maker_note.offset)
            self.parts[maker_note.offset] = bytes(maker_note.data) + maker_note.overhang
            self._end = maker_note.offset + len(self.parts[maker_note.offset])

    def add_directory(self, directory: Directory) -> tuple[int, int]:
        """Its offset, and that of the link to the next directory, which is left unwritten."""
        layout, pointer_kind = self.layout, Kind.LONG8 if self.layout.big else Kind.LONG
        note = directory.entries.get(MAKER_NOTE)
        places = {MAKER_NOTE: note.offset} if isinstance(note, Value) and note.offset else {}
        if isinstance(note, Value) and note.offset and note is not self._pinned:
            places[MAKER_NOTE] = self._add(bytes(note.data) + note.overhang)
            shift = directory.number(_MAKER_NOTE_SHIFT, 0) + places[MAKER_NOTE] - note.offset
            directory = directory.with_numbers(
                _MAKER_NOTE_SHIFT, Kind.SIGNED_LONG, max(min(int(shift), 2**31 - 1), -(2**31))
            )
        lengths_tags = {
            entry.lengths_tag for entry in directory.entries.values() if isinstance(entry, Blocks)
        }
        count = len(directory.entries.keys() | lengths_tags)
        length = layout.count.size + count * layout.entry.size
        offset = self._reserve(length + layout.pointer.size)
        for tag, entry in directory.entries.items():
            if isinstance(entry, Directory):
                child, link = self.add_directory(entry)
                self.parts[link] = layout.pointer.pack(0)
                directory = directory.with_numbers(tag, pointer_kind, child)
            elif isinstance(entry, Blocks):
                directory = directory.with_numbers(tag, pointer_kind, *map(self._append, entry.blocks))
                directory = directory.with_numbers(entry.lengths_tag, pointer_kind, *map(len, entry.blocks))
        values = sorted((tag, value) for tag, value in directory.entries.items() if isinstance(value, Value))
        rows = [self._row(tag, value, places.get(tag)) for tag, value in values]
        self.parts[offset] = layout.count.pack(count) + b"".join(rows)
        return offset, offset + length

    def joined(self) -> bytes:
        pieces: list[Buffer] = []
        position = 0
        for offset in sorted(self.parts):
            pieces += [bytes(offset - position), self.parts[offset]]
            position = offset + len(self.parts[offset])
        return b"".join(pieces)

    def _row(self, tag: int, value: Value, place: int | None) -> bytes:
        fits = len(value.data) <= self.layout.pointer.size
        inline = bytes(value.data) if fits else self.layout.pointer.pack(place or self._add(value.data))
        return self.layout.entry.pack(tag, value.kind, len(value.data) // _size(value.kind), inline)

    def _reserve(self, length: int) -> int:
        """Room at an even offset, ahead of the maker note while there is some."""
        length += length % 2
        if length <= len(self._gap):
            offset, self._gap = self._gap.start, self._gap[length:]
        else:
            offset = self._end + self._end % 2
            self._end = offset + length
        return offset

    def _add(self, data: Buffer) -> int:
        offset = self._reserve(len(data))
        self.parts[offset] = data
        return offset

    def _append(self, block: Buffer) -> int:
        offset, self._end = self._end, self._end + len(block)
        self.parts[offset] = block
        return offset
