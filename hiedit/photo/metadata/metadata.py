"""A photo's metadata, less everything that shows the unedited picture or vouches for it."""

from __future__ import annotations

import re
import struct
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from xml.parsers.expat import ExpatError

from hiedit.imaging.geometry import Box
from hiedit.photo.metadata.directory import (
    EXIF,
    INTEROPERABILITY,
    ORIENTATION,
    Directory,
    Kind,
    Value,
    write_pages,
)
from hiedit.photo.metadata.exif import cleaned, read_exif, thumbnail_page
from hiedit.photo.metadata.photoshop import IPTC, Resource, read_resources
from hiedit.photo.metadata.xmp import NAMESPACES, Property, Xmp
from hiedit.photo.orientation import Orientation

SIGNATURE_LOSS = "the content credentials were dropped: their signature does not cover the new file"

_SOFTWARE_NAME = "hiedit"
_SOURCE_TYPE = "Iptc4xmpExt:DigitalSourceType"
_SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
_X_RESOLUTION, _Y_RESOLUTION, _RESOLUTION_UNIT, _SOFTWARE = 282, 283, 296, 305
_COLOUR_SPACE, _WIDTH, _HEIGHT = 40961, 40962, 40963
# Orientation, transfer function, white point and primaries.
_DISPLAY_TAGS = (ORIENTATION, 301, 318, 319)
_EMBEDDED_PICTURE = re.compile(r"""["'>]\s*(/9j/|iVBORw0KGgo)""")
_PICTURE_NAMESPACES = re.compile(r"http://ns\.google\.com/photos/(1\.0/(depthmap|image)|dd/)")
_TEXT_PROPERTIES = {
    "Author": ("dc:creator", "Seq"),
    "Comment": ("exif:UserComment", "Alt"),
    "Copyright": ("dc:rights", "Alt"),
    "Description": ("dc:description", "Alt"),
    "Title": ("dc:title", "Alt"),
}


@dataclass(frozen=True)
class Text:
    """A PNG text chunk, or a JPEG comment under the keyword `Comment`."""

    keyword: str
    text: str


@dataclass(frozen=True)
class Metadata:
    exif: Directory = field(default_factory=Directory)
    xmp: Xmp = field(default_factory=Xmp)
    resources: tuple[Resource, ...] = ()
    texts: tuple[Text, ...] = ()
    dpi: tuple[float, float] | None = None
    had_thumbnail: bool = False
    losses: tuple[str, ...] = ()

    @classmethod
    def parse(
        cls,
        exif: bytes | Directory | None = None,
        xmp: Iterable[bytes] = (),
        resources: bytes = b"",
        iptc: bytes = b"",
        texts: Iterable[Text] = (),
        dpi: tuple[float, float] | None = None,
    ) -> Metadata:
        """A part that cannot be read is dropped, since it cannot be checked for previews."""
        losses: list[str] = []
        directory, had_thumbnail = _parse_exif(exif, losses)
        properties = _parse_xmp(xmp, losses)
        kept = _parse_resources(resources, iptc, losses)
        stated = dpi if dpi and min(dpi) > 0 else _exif_dpi(directory)
        return cls(cleaned(directory), properties, kept, tuple(texts), stated, had_thumbnail, tuple(losses))

    @property
    def orientation(self) -> Orientation:
        return Orientation(self.exif.number(ORIENTATION, 1))

    @property
    def iptc(self) -> bytes:
        return next((resource.data for resource in self.resources if resource.key == IPTC), b"")

    @property
    def is_adobe_rgb(self) -> bool:
        """Cameras set to Adobe RGB embed no profile, and say so with this code."""
        return self.exif.child(EXIF).child(INTEROPERABILITY).data(1).startswith(b"R03")

    def exif_bytes(self, thumbnail: bytes = b"") -> bytes:
        following = [thumbnail_page(self.exif, thumbnail)] if thumbnail else []
        return write_pages([self.exif, *following]) if self.exif.entries else b""

    def stamped(self) -> Metadata:
        """Says that hiedit changed the picture, and nothing of how."""
        exif, stamps = self.exif, []
        if exif.entries:
            exif = exif.with_entries({_SOFTWARE: Value(Kind.ASCII, _SOFTWARE_NAME.encode() + b"\0")})
        if not exif.entries or self.xmp.find("tiff:Software"):
            stamps.append(Property.simple("tiff:Software", _SOFTWARE_NAME))
        if not self.xmp.find("xmp:CreatorTool"):
            stamps.append(Property.simple("xmp:CreatorTool", _SOFTWARE_NAME))
        source = self.xmp.find(_SOURCE_TYPE)
        # An edit must not make a generated picture pass for a retouched photograph.
        if not (source and "/trainedAlgorithmicMedia" in source.xml):
            stamps.append(
                Property.simple(_SOURCE_TYPE, _SOURCE_TYPES + "compositeWithTrainedAlgorithmicMedia")
            )
        return replace(self, exif=exif, xmp=self.xmp.updated(stamps))

    def stripped(self) -> Metadata:
        """Only what changes how the picture is displayed."""
        exif = self.exif.only(_DISPLAY_TAGS)
        if self.orientation is Orientation.UPRIGHT:
            exif = exif.without([ORIENTATION])
        if self.is_adobe_rgb:
            exif = exif.with_entries({EXIF: self.exif.child(EXIF).only([_COLOUR_SPACE, INTEROPERABILITY])})
        return Metadata(exif)

    def oriented(self, orientation: Orientation) -> Metadata:
        exif, xmp = self.exif, self.xmp
        if orientation is not self.orientation:
            exif = exif.with_numbers(ORIENTATION, Kind.SHORT, orientation)
        if xmp.find("tiff:Orientation"):
            xmp = xmp.updated([Property.simple("tiff:Orientation", str(orientation.value))])
        return replace(self, exif=exif, xmp=xmp)

    def upright(self, frame: Box) -> Metadata:
        """For pixels that are now stored as they are displayed."""
        turned, camera = self.oriented(Orientation.UPRIGHT), self.exif.child(EXIF)
        if self.orientation is Orientation.UPRIGHT or _WIDTH not in camera:
            return turned
        camera = camera.with_numbers(_WIDTH, Kind.LONG, frame.width).with_numbers(
            _HEIGHT, Kind.LONG, frame.height
        )
        return replace(turned, exif=turned.exif.with_entries({EXIF: camera}))

    def with_dpi_in_exif(self) -> Metadata:
        if self.dpi is None or self.dpi == _exif_dpi(self.exif):
            return self
        exif = self.exif.with_numbers(_RESOLUTION_UNIT, Kind.SHORT, 2)
        for tag, dpi in zip((_X_RESOLUTION, _Y_RESOLUTION), self.dpi, strict=True):
            exif = exif.with_numbers(tag, Kind.RATIONAL, min(round(dpi * 100), 2**32 - 1), 100)
        return replace(self, exif=exif)

    def with_texts_in_xmp(self, but: Collection[str]) -> tuple[Metadata, Sequence[Text]]:
        """For a format with no place of its own for text. Also gives the texts that XMP has no place for."""
        xmp, dropped = self.xmp, []
        for text in (text for text in self.texts if text.keyword not in but):
            place = _TEXT_PROPERTIES.get(text.keyword)
            if place and not xmp.find(place[0]):
                xmp = xmp.updated([Property.array(*place, text.text)])
            else:
                dropped.append(text)
        return replace(
            self, xmp=xmp, texts=tuple(text for text in self.texts if text.keyword in but)
        ), dropped


def _parse_exif(exif: bytes | Directory | None, losses: list[str]) -> tuple[Directory, bool]:
    if isinstance(exif, Directory) or not exif:
        return exif or Directory(), False
    try:
        return read_exif(exif)
    except ValueError:
        losses.append("the EXIF block is damaged, and was dropped")
        return Directory(), False


def _exif_dpi(exif: Directory) -> tuple[float, float] | None:
    per_inch = {2: 1.0, 3: 2.54}.get(exif.number(_RESOLUTION_UNIT, 2))
    x, y = exif.numbers(_X_RESOLUTION), exif.numbers(_Y_RESOLUTION)
    if per_inch is None or len(x) != 2 or len(y) != 2 or not all(0 < n < 2**32 for n in (*x, *y)):
        return None
    return x[0] / x[1] * per_inch, y[0] / y[1] * per_inch


def _parse_xmp(packets: Iterable[bytes], losses: list[str]) -> Xmp:
    xmp = Xmp()
    for packet in filter(None, packets):
        try:
            part = Xmp.parse(packet)
            xmp = replace(xmp, about=xmp.about or part.about).updated(part.properties)
        except (ExpatError, ValueError, LookupError, RecursionError):
            losses.append("an XMP block is damaged, and was dropped")
    if xmp.find("dcterms:provenance"):
        losses.append(SIGNATURE_LOSS)
    if any(_is_picture(p) and not p.is_named("xmp:Thumbnails") for p in xmp.properties):
        losses.append(
            "the depth map or original picture in the XMP was dropped: it shows the unedited picture"
        )
    return xmp.where(lambda p: not (_is_picture(p) or _describes_the_file(p)))


def _is_picture(property: Property) -> bool:
    return bool(_PICTURE_NAMESPACES.match(property.namespace) or _EMBEDDED_PICTURE.search(property.xml))


def _describes_the_file(property: Property) -> bool:
    """It points at other parts of the old file. The writer of such a part describes it anew."""
    return (
        property.namespace in (NAMESPACES["Container"], NAMESPACES["hdrgm"])
        or property.name.startswith(("MotionPhoto", "MicroVideo"))
        or any(map(property.is_named, ("xmpNote:HasExtendedXMP", "dcterms:provenance", "xmp:Thumbnails")))
    )


def _parse_resources(data: bytes, iptc: bytes, losses: list[str]) -> tuple[Resource, ...]:
    resources: list[Resource] = []
    try:
        resources.extend(read_resources(data))
    except struct.error:
        losses.append("the Photoshop block is damaged, and its end was dropped")
    if iptc:
        resources = [Resource(IPTC, iptc), *(resource for resource in resources if resource.key != IPTC)]
    return tuple(resources)
