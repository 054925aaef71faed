"""One picture among a HEIF file's items, with its tiles and its alpha plane."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hiedit.errors import InputError
from hiedit.imaging.geometry import Box
from hiedit.photo.formats import Format
from hiedit.photo.heif.container import AUXILIARY_OF, PARTS, PREMULTIPLIED_BY, Container, Item
from hiedit.photo.orientation import Orientation
from hiedit.photo.profiles import Cicp

_ALPHA_ROLES = (b"urn:mpeg:hevc:2015:auxid:1", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha")
_GEOMETRY = (b"clap", b"irot", b"imir")
_CODING = (b"hvcC", b"av1C", b"ispe", b"pixi", b"clap", b"a1op", b"a1lx", b"lsel")
_UNSPECIFIED = 2
# Neither codec flags lossless coding in its header. Past this share of the raw size, it costs little more.
_LOSSLESS_SHARE = 0.2


@dataclass(frozen=True)
class Picture:
    container: Container
    key: int

    @property
    def item(self) -> Item:
        return self.container.items[self.key]

    @property
    def role(self) -> bytes:
        """The URN that says what an auxiliary picture is."""
        return self.item.property(b"auxC")[4:].partition(b"\0")[0]

    @property
    def auxiliaries(self) -> list[Picture]:
        return [Picture(self.container, key) for key in self.container.pointing_at(self.key, AUXILIARY_OF)]

    @property
    def is_alpha(self) -> bool:
        return self.role in _ALPHA_ROLES

    @property
    def members(self) -> set[int]:
        """The keys of all the items that its pixels are in."""
        parts = self.container.with_parts([self.key])
        sources = (key for key, item in self.container.items.items() if parts & {*item.targets(AUXILIARY_OF)})
        return parts | self.container.with_parts(
            key for key in sources if Picture(self.container, key).is_alpha
        )

    @property
    def frame(self) -> Box:
        return Box(0, 0, *struct.unpack(">4xII", self.item.property(b"ispe")))

    @property
    def aperture(self) -> Box:
        """The part that is shown. The file gives its size, and its centre's offset from the frame's."""
        if not (fractions := self.item.property(b"clap")):
            return self.frame
        width, height, right, down = (n / d for n, d in struct.iter_unpack(">iI", fractions))
        x, y = right + (self.frame.width - width) / 2, down + (self.frame.height - height) / 2
        return Box(int(x), int(y), round(width), round(height)) & self.frame

    @property
    def orientation(self) -> Orientation:
        stored = shown = np.arange(6, dtype=np.uint8).reshape(2, 3, 1)
        for step in self.item.properties:
            if step.kind == b"irot":
                shown = np.rot90(shown, step.data[0] & 3)
            elif step.kind == b"imir":
                shown = np.flip(shown, step.data[0] & 1)
        return next(way for way in Orientation if np.array_equal(way.turn(stored), shown))

    @property
    def format(self) -> Format:
        if self._coded.kind not in (b"hvc1", b"av01"):
            raise InputError("only HEIF files coded with HEVC or AV1 are read: convert it to a TIFF")
        return Format.AVIF if self._coded.kind == b"av01" else Format.HEIC

    @property
    def bits(self) -> int:
        if self.format is Format.HEIC:
            return 8 + (self._coded.property(b"hvcC")[17] & 7)
        flags = self._coded.property(b"av1C")[2]
        return 12 if flags & 0x20 else 10 if flags & 0x40 else 8

    @property
    def chroma(self) -> int:
        """400, 420, 422 or 444."""
        if self.format is Format.HEIC:
            return (400, 420, 422, 444)[self._coded.property(b"hvcC")[16] & 3]
        flags = self._coded.property(b"av1C")[2]
        return 400 if flags & 0x10 else 420 if flags & 0x04 else 422 if flags & 0x08 else 444

    @property
    def icc(self) -> bytes | None:
        return self._colour(b"prof") or self._colour(b"rICC") or None

    @property
    def cicp(self) -> Cicp | None:
        codes = struct.unpack_from(">HH", nclx) if (nclx := self._colour(b"nclx")) else ()
        return Cicp(*codes) if set(codes) - {_UNSPECIFIED} and max(codes) < 256 else None

    @property
    def is_lossless(self) -> bool:
        stores_rgb = self._colour(b"nclx")[4:6] == b"\0\0"
        length = sum(len(self.container.items[key].data) for key in self.container.with_parts([self.key]))
        raw_length = self.frame.area * (1 if self.chroma == 400 else 3) * self.bits / 8
        return stores_rgb or length > _LOSSLESS_SHARE * raw_length

    @property
    def is_premultiplied(self) -> bool:
        return bool(self.item.targets(PREMULTIPLIED_BY))

    def tiles(self) -> Iterator[tuple[Picture, Box]]:
        """A grid's tiles, each with its place."""
        for number, key in enumerate(self.item.targets(PARTS) if self.item.kind == b"grid" else ()):
            row, column = divmod(number, self.item.data[3] + 1)
            size = (tile := Picture(self.container, key)).frame
            yield tile, Box(column * size.width, row * size.height, size.width, size.height)

    def alone(self) -> bytes:
        """A file of only these pixels, as stored: the two decoders differ in what else they would apply."""
        container = self.container.only(self.members)
        items = {}
        for key, item in container.items.items():
            dropped = (
                (*_GEOMETRY, b"auxC") if key == self.key else _GEOMETRY if item.property(b"auxC") else ()
            )
            properties = tuple(p for p in item.properties if p.kind not in dropped)
            references = {kind: to for kind, to in item.references.items() if kind != PREMULTIPLIED_BY}
            items[key] = replace(
                item, properties=properties, references=references, hidden=item.hidden and key != self.key
            )
        return replace(
            container, primary=self.key, items=items, brands=container.brands.replace(b"tmap", b"mif1")
        ).to_bytes()

    def replaced_by(self, donor: Container) -> Container:
        """The container with the donor's pixels in this picture's place. What described it still does."""
        keys = {key: self.container.free_key + n for n, key in enumerate(donor.items)} | {
            donor.primary: self.key
        }
        turns = tuple(p for p in self.item.properties if p.kind in (b"irot", b"imir"))
        items = {}
        for key, item in donor.items.items():
            links = {kind: tuple(keys[to] for to in targets) for kind, targets in item.references.items()}
            is_alpha = Picture(donor, key).is_alpha
            items[keys[key]] = replace(item, references=links, properties=item.properties + turns * is_alpha)
        new = items[self.key]
        inherited = (p for p in self.item.properties if p.kind not in (*_CODING, b"colr", b"irot", b"imir"))
        # Properties that describe a picture must come before those that transform it.
        properties = sorted((*new.properties, *inherited, *turns), key=lambda p: p.kind in _GEOMETRY)
        links = {
            **{k: to for k, to in self.item.references.items() if k not in (PARTS, PREMULTIPLIED_BY)},
            **new.references,
        }
        alphas = tuple(keys[picture.key] for picture in Picture(donor, donor.primary).auxiliaries)
        if self.is_premultiplied and alphas:
            links[PREMULTIPLIED_BY] = alphas
        items[self.key] = replace(
            self.item, kind=new.kind, data=new.data, properties=tuple(properties), references=links
        )
        merged = self.container.with_items(items)
        return merged.only(merged.items.keys() - (self.members - {self.key}))

    @property
    def _coded(self) -> Item:
        """The item itself or, for a grid, one of its tiles."""
        parts = (self.container.items[key] for key in sorted(self.container.with_parts([self.key])))
        return next((item for item in parts if not item.targets(PARTS)), self.item)

    def _colour(self, kind: bytes) -> bytes:
        return self.item.property(b"colr", kind) or self._coded.property(b"colr", kind)
