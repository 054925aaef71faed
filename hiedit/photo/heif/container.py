"""A HEIF file as a set of items: pictures, tiles and metadata.

The codec libraries cannot write a gain map or depth map, nor give an AVIF over 8 bits its metadata.
So they only code pixels, and the items that they make are put in place here.
"""

from __future__ import annotations

import struct
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from hiedit.photo.heif.boxes import Reader, box, full_box
from hiedit.photo.metadata.directory import Buffer

PARTS, DESCRIBES, AUXILIARY_OF, PREMULTIPLIED_BY = b"dimg", b"cdsc", b"auxl", b"prem"
_DERIVED_KINDS = (b"grid", b"iovl", b"iden")


@dataclass(frozen=True)
class Property:
    kind: bytes
    data: bytes
    essential: bool = False


@dataclass(frozen=True)
class Item:
    kind: bytes
    data: Buffer
    properties: tuple[Property, ...] = ()
    references: Mapping[bytes, tuple[int, ...]] = field(default_factory=dict)
    label: bytes = b"\0"
    """Its name and, for a `mime` item, its content type, each ended by a zero."""
    hidden: bool = False

    def property(self, kind: bytes, prefix: bytes = b"") -> bytes:
        """The data of that property after the prefix, or none."""
        found = (p.data for p in self.properties if p.kind == kind and p.data.startswith(prefix))
        return next(found, b"").removeprefix(prefix)

    def targets(self, reference: bytes) -> tuple[int, ...]:
        return self.references.get(reference, ())


@dataclass(frozen=True)
class Container:
    brands: bytes
    primary: int
    items: Mapping[int, Item]
    alternatives: tuple[tuple[int, ...], ...] = ()
    """Groups of items of which a viewer shows the first that it can."""
    other_boxes: tuple[bytes, ...] = ()
    """The kinds of the file's top-level boxes, which are not written back."""

    @classmethod
    def parse(cls, data: Buffer) -> Container:
        top = dict(Reader(data).boxes())
        meta = dict(Reader(top[b"meta"][4:]).boxes())
        contents = dict(_read_contents(Reader(meta[b"iloc"]), data, meta.get(b"idat", b"")))
        properties = _read_properties(meta[b"iprp"])
        references = _read_references(Reader(meta.get(b"iref", bytes(4))))
        items = {
            key: replace(
                item,
                data=contents.get(key, b""),
                properties=properties.get(key, ()),
                references=references.get(key, {}),
            )
            for key, item in _read_items(Reader(meta[b"iinf"]))
        }
        groups = (group for kind, group in Reader(meta.get(b"grpl", b"")).boxes() if kind == b"altr")
        alternatives = tuple(
            tuple(key for (key,) in struct.iter_unpack(">I", group[12:])) for group in groups
        )
        return cls(bytes(top[b"ftyp"]), int.from_bytes(meta[b"pitm"][4:]), items, alternatives, tuple(top))

    def pointing_at(self, key: int, reference: bytes) -> list[int]:
        return [source for source, item in self.items.items() if key in item.targets(reference)]

    def with_parts(self, keys: Iterable[int]) -> set[int]:
        """These items and all that they are made of."""
        found, new = set[int](), set(keys)
        while new:
            found |= new
            new = {part for key in new for part in self.items[key].targets(PARTS)} - found
        return found

    def only(self, keys: Collection[int]) -> Container:
        def pruned(item: Item) -> Item:
            links = {kind: tuple(key for key in to if key in keys) for kind, to in item.references.items()}
            return replace(item, references={kind: to for kind, to in links.items() if to})

        groups = (tuple(key for key in group if key in keys) for group in self.alternatives)
        items = {key: pruned(item) for key, item in self.items.items() if key in keys}
        return replace(self, items=items, alternatives=tuple(group for group in groups if len(group) > 1))

    def with_items(self, items: Mapping[int, Item]) -> Container:
        return replace(self, items={**self.items, **items})

    @property
    def free_key(self) -> int:
        return max(self.items) + 1

    def to_bytes(self) -> bytes:
        start = len(head := box(b"ftyp", self.brands)) + len(self._meta(0)) + 8
        coded = [item.data for item in self.items.values() if item.kind not in _DERIVED_KINDS]
        return b"".join(
            [head, self._meta(start), struct.pack(">I4s", 8 + sum(map(len, coded)), b"mdat"), *coded]
        )

    def _meta(self, start: int) -> bytes:
        if self.free_key > 0xFFFF:
            raise ValueError("it has too many items")
        entries = (
            full_box(b"infe", 2, item.hidden, struct.pack(">HH4s", key, 0, item.kind), item.label)
            for key, item in self.items.items()
        )
        links = [
            box(kind, struct.pack(f">HH{len(to)}H", key, len(to), *to))
            for key, item in self.items.items()
            for kind, to in item.references.items()
        ]
        groups = [
            full_box(b"altr", 0, 0, struct.pack(f">II{len(group)}I", key, len(group), *group))
            for key, group in enumerate(self.alternatives, self.free_key)
        ]
        recipes = [item.data for item in self.items.values() if item.kind in _DERIVED_KINDS]
        return full_box(
            b"meta",
            0,
            0,
            full_box(b"hdlr", 0, 0, bytes(4), b"pict", bytes(13)),
            full_box(b"pitm", 0, 0, self.primary.to_bytes(2)),
            self._locations(start),
            full_box(b"iinf", 0, 0, len(self.items).to_bytes(2), *entries),
            full_box(b"iref", 0, 0, *links) if links else b"",
            self._properties(),
            box(b"idat", *recipes) if recipes else b"",
            box(b"grpl", *groups) if groups else b"",
        )

    def _locations(self, start: int) -> bytes:
        """A grid's few bytes go inside the `meta` box, as cameras have them."""
        rows, offsets = [], {False: start, True: 0}
        for key, item in self.items.items():
            inline = item.kind in _DERIVED_KINDS
            rows.append(struct.pack(">HHHHII", key, inline, 0, 1, offsets[inline], len(item.data)))
            offsets[inline] += len(item.data)
        return full_box(b"iloc", 1, 0, b"\x44\0", len(rows).to_bytes(2), *rows)

    def _properties(self) -> bytes:
        places: dict[bytes, int] = {}
        rows = []
        for key, item in sorted(self.items.items()):
            links = [
                places.setdefault(box(p.kind, p.data), len(places) + 1) | p.essential << 15
                for p in item.properties
            ]
            rows += [struct.pack(f">HB{len(links)}H", key, len(links), *links)] if links else []
        return box(b"iprp", box(b"ipco", *places), full_box(b"ipma", 0, 1, len(rows).to_bytes(4), *rows))


def _read_items(reader: Reader) -> Iterator[tuple[int, Item]]:
    reader.take(4 if reader.version_and_flags()[0] else 2)
    for _, contents in reader.boxes():
        entry = Reader(contents)
        version, flags = entry.version_and_flags()
        key, _protection, kind = entry.number(4 if version > 2 else 2), entry.number(2), bytes(entry.take(4))
        yield key, Item(kind, b"", label=bytes(entry.rest()) or b"\0", hidden=bool(flags & 1))


def _read_contents(reader: Reader, file: Buffer, inline: Buffer) -> Iterator[tuple[int, Buffer]]:
    version, _ = reader.version_and_flags()
    offset_size, length_size = divmod(reader.number(1), 16)
    base_size, index_size = divmod(reader.number(1), 16)
    key_size = 4 if version > 1 else 2
    for _ in range(reader.number(key_size)):
        key, method = reader.number(key_size), reader.number(2 if version else 0) & 15
        _file, base = reader.number(2), reader.number(base_size)
        extents = []
        for _ in range(reader.number(2)):
            reader.take(index_size if version else 0)
            source = Reader(inline if method else file)
            source.take(base + reader.number(offset_size))
            extents.append(source.take(length) if (length := reader.number(length_size)) else source.rest())
        if sum(map(len, extents)) > len(file):
            raise ValueError("an item is longer than the file")
        yield key, extents[0] if len(extents) == 1 else b"".join(extents)


def _read_properties(data: Buffer) -> dict[int, tuple[Property, ...]]:
    boxes = list(Reader(data).boxes())
    table = [(kind, bytes(contents)) for kind, contents in Reader(dict(boxes)[b"ipco"]).boxes()]
    properties = {}
    for reader in (Reader(contents) for kind, contents in boxes if kind == b"ipma"):
        version, flags = reader.version_and_flags()
        size = 1 + (flags & 1)
        for _ in range(reader.number(4)):
            key = reader.number(4 if version else 2)
            links = [divmod(reader.number(size), 1 << (8 * size - 1)) for _ in range(reader.number(1))]
            properties[key] = tuple(
                Property(*table[place - 1], bool(essential)) for essential, place in links if place
            )
    return properties


def _read_references(reader: Reader) -> dict[int, dict[bytes, tuple[int, ...]]]:
    key_size = 4 if reader.version_and_flags()[0] else 2
    references: dict[int, dict[bytes, tuple[int, ...]]] = {}
    for kind, contents in reader.boxes():
        link = Reader(contents)
        source = references.setdefault(link.number(key_size), {})
        source[kind] = (*source.get(kind, ()), *(link.number(key_size) for _ in range(link.number(2))))
    return references
