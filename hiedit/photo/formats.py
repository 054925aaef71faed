"""Which file formats there are, and how to tell them apart."""

import re
from enum import StrEnum

from hiedit.errors import InputError

MAX_PIXELS = 300_000_000


class Format(StrEnum):
    JPEG = "jpeg"
    PNG = "png"
    TIFF = "tiff"
    WEBP = "webp"
    HEIC = "heic"
    AVIF = "avif"

    @property
    def label(self) -> str:
        return "WebP" if self is Format.WEBP else self.name


_SUFFIXES = {
    Format.JPEG: (".jpg", ".jpeg", ".jpe", ".jfif", ".jif", ".mpo"),
    Format.PNG: (".png",),
    Format.TIFF: (".tif", ".tiff"),
    Format.WEBP: (".webp",),
    Format.HEIC: (".heic", ".heif", ".hif"),
    Format.AVIF: (".avif",),
}
_RAW_SUFFIXES = (
    ".3fr .ari .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .k25 .kdc .mef .mos .mrw .nef .nrw .orf "
    ".ori .pef .raf .raw .rw2 .rwl .sr2 .srf .srw .x3f"
)
# Canon's three, Olympus, Panasonic, Fujifilm, Minolta, Sigma and Phase One. The others pass for TIFF.
_RAW_SIGNATURES = (
    rb"II\*\0.{4}CR\x02|.{4}ftypcrx |II.{4}HEAPCCDR|"
    rb"IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|\0MRM|FOVb|II\*\0.{4}IIII"
)
_ANIMATION_SUFFIXES = (".gif", ".apng", ".avifs", ".heics", ".heifs")

RAW_REFUSAL = "camera RAW files cannot be edited: develop it to a 16-bit TIFF, and edit that"
ANIMATION_REFUSAL = "animations cannot be edited: export one frame as a PNG, and edit that"
GIF_REFUSAL = "GIF files and other animations cannot be edited: export one frame as a PNG, and edit that"


def format_for_suffix(suffix: str) -> Format | None:
    """The format that a suffix such as `.JPG` stands for."""
    return next((format for format, suffixes in _SUFFIXES.items() if suffix.lower() in suffixes), None)


def refusal_for_suffix(suffix: str) -> str | None:
    """Why pictures with this suffix are refused, and what to do instead. None for any other suffix."""
    if suffix.lower() in _RAW_SUFFIXES.split():
        return RAW_REFUSAL
    if suffix.lower() in _ANIMATION_SUFFIXES:
        return GIF_REFUSAL if suffix.lower() == ".gif" else ANIMATION_REFUSAL
    return None


def format_of(head: bytes) -> Format:
    """The format that a file's first 256 bytes announce."""
    if head.startswith(b"\xff\xd8\xff"):
        return Format.JPEG
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return Format.PNG
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return Format.WEBP
    if re.match(_RAW_SIGNATURES, head, re.DOTALL):
        raise InputError(RAW_REFUSAL)
    if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return Format.TIFF
    if head.startswith(b"GIF8"):
        raise InputError(GIF_REFUSAL)
    if head[4:8] == b"ftyp":
        if head[8:12] in (b"avis", b"msf1", b"hevc", b"hevx"):
            raise InputError(ANIMATION_REFUSAL)
        brands = head[8 : int.from_bytes(head[:4])]
        if b"avif" in brands:
            return Format.AVIF
        if re.search(b"hei[cxms]|mif1", brands):
            return Format.HEIC
    raise InputError("not a JPEG, PNG, TIFF, WebP, HEIC or AVIF file" if head else "the file is empty")


def check_size(width: int, height: int) -> int:
    """The pixel count of a header that is within the limit."""
    if width * height > MAX_PIXELS:
        raise InputError(f"{width} × {height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels")
    if width <= 0 or height <= 0:
        raise InputError("the picture has no pixels")
    return width * height
