"""Colour and metadata in a PNG's chunks."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hiedit.photo.colour import ColourSpace, Model
from hiedit.photo.metadata import SIGNATURE_LOSS, Metadata, Text
from hiedit.photo.metadata.photoshop import write_resources
from hiedit.photo.metadata.previews import holds_picture
from hiedit.photo.png.chunks import Chunk, first, inflated
from hiedit.photo.profiles import SRGB_CHROMATICITIES, Cicp, gamma_profile

COLOUR_KINDS = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"sBIT", b"mDCV", b"cLLI")
_TEXT_KINDS = (b"tEXt", b"zTXt", b"iTXt")
_KNOWN_KINDS = (b"bKGD", b"sPLT", b"tIME", b"sCAL", b"pCAL", b"sTER")
_XMP = "XML:com.adobe.xmp"
# ImageMagick's way to store other formats' metadata, which ExifTool and Exiv2 follow.
_RAW = "Raw profile type "
_RAW_READ = tuple(_RAW + name for name in ("exif", "APP1", "xmp", "iptc", "8bim"))
_INCHES_PER_METRE = 1 / 0.0254


def read_space(chunks: Sequence[Chunk], channels: int) -> ColourSpace:
    space = ColourSpace.of_channels(channels)
    icc, cicp = first(chunks, b"iCCP"), first(chunks, b"cICP")
    gamma, chromaticities = int.from_bytes(first(chunks, b"gAMA")), first(chunks, b"cHRM")
    implied = None
    # Writers mark sRGB pictures with a gamma of 1 / 2.2.
    exponent = 100_000 / gamma if gamma and abs(gamma - 45455) > 100 else None
    if (exponent or chromaticities) and not first(chunks, b"sRGB"):
        xys = [n / 100_000 for n in struct.unpack(">8I", chromaticities)] if chromaticities else []
        implied = gamma_profile(
            xys if xys and all(xys) else SRGB_CHROMATICITIES, exponent, space.model is Model.GREY
        )
    return replace(
        space,
        icc=inflated(icc.partition(b"\0")[2][1:]) if icc else None,
        cicp=Cicp(*cicp[:2]) if cicp else None,
        implied_icc=implied,
    )


def space_chunks(space: ColourSpace) -> Iterator[Chunk]:
    if space.cicp:
        yield Chunk(b"cICP", bytes([space.cicp.primaries, space.cicp.transfer, 0, 1]))
    # Few viewers know cICP, so the profile goes along with it.
    if profile := space.icc or space.profile:
        yield Chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(profile))


def read_metadata(chunks: Sequence[Chunk]) -> Metadata:
    texts = [_text(chunk) for chunk in chunks if chunk.kind in _TEXT_KINDS]
    raw = {
        text.keyword.removeprefix(_RAW): _unhexed(text.text) for text in texts if text.keyword in _RAW_READ
    }
    iptc, density = raw.get("iptc", b""), first(chunks, b"pHYs")
    wrapped = iptc.startswith(b"8BIM")
    x, y, unit = struct.unpack(">IIB", density) if density else (0, 0, 0)
    return Metadata.parse(
        exif=first(chunks, b"eXIf") or raw.get("exif") or raw.get("APP1"),
        xmp=[raw.get("xmp", b""), *(text.text.encode() for text in texts if text.keyword == _XMP)],
        resources=raw.get("8bim") or (iptc if wrapped else b""),
        iptc=b"" if wrapped else iptc,
        texts=[text for text in texts if text.keyword not in (_XMP, *_RAW_READ)],
        dpi=(round(x / _INCHES_PER_METRE, 1), round(y / _INCHES_PER_METRE, 1)) if unit == 1 else None,
    )


def losses(chunks: Sequence[Chunk]) -> Iterator[str]:
    kinds = {chunk.kind for chunk in chunks}
    if kinds & {b"caBX", b"dSIG"}:
        yield SIGNATURE_LOSS
    if b"gdAT" in kinds:
        yield "the HDR gain map was dropped: it would no longer line up"
    if b"mkBT" in kinds:
        yield "the Fireworks layers were dropped: they show the unedited picture"


def metadata_chunks(metadata: Metadata) -> Iterator[Chunk]:
    if exif := metadata.exif_bytes():
        yield Chunk(b"eXIf", exif)
    if packet := metadata.xmp.packet():
        yield Chunk(b"iTXt", _XMP.encode() + bytes(5) + packet)
    if resources := write_resources(metadata.resources):
        digits = resources.hex("\n", -36)
        text = f"\nIPTC profile\n{len(resources):8}\n{digits}\n"
        yield Chunk(b"zTXt", f"{_RAW}iptc\0\0".encode() + zlib.compress(text.encode()))


def text_and_dpi_chunks(metadata: Metadata) -> Iterator[Chunk]:
    if metadata.dpi:
        x, y = (min(round(dpi * _INCHES_PER_METRE), 2**31 - 1) for dpi in metadata.dpi)
        yield Chunk(b"pHYs", struct.pack(">IIB", x, y, 1))
    for text in metadata.texts:
        yield Chunk(b"iTXt", text.keyword.encode("latin-1") + bytes(5) + text.text.replace("\0", "").encode())


def can_be_copied(chunk: Chunk) -> bool:
    """Whether a chunk that is not written anew still holds for the edited picture."""
    if chunk.kind in _TEXT_KINDS:
        return bytes(chunk.data[:80]).partition(b"\0")[0].decode("latin-1") not in (_XMP, *_RAW_READ)
    # By the standard, a last letter in lower case marks a chunk that does not depend on the pixels.
    is_safe = chunk.kind[3:].islower() and chunk.kind != b"eXIf" and not holds_picture(bytes(chunk.data))
    return chunk.kind in _KNOWN_KINDS or is_safe


def _text(chunk: Chunk) -> Text:
    keyword, _, body = bytes(chunk.data).partition(b"\0")
    if chunk.kind == b"iTXt":
        text = body[2:].split(b"\0", 2)[2]
        return Text(keyword.decode("latin-1"), (inflated(text) if body[0] else text).decode(errors="replace"))
    text = inflated(body[1:]) if chunk.kind == b"zTXt" else body
    return Text(keyword.decode("latin-1"), text.decode("latin-1"))


def _unhexed(text: str) -> bytes:
    """A raw profile is a blank line, a name, a length and then hexadecimal digits."""
    return bytes.fromhex("".join(text.split("\n", 3)[3].split()))
