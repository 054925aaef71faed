"""Which file formats there are, and how to tell them apart."""

from enum import StrEnum


class Format(StrEnum):
    JPEG = "jpeg"
    PNG = "png"
    TIFF = "tiff"
    WEBP = "webp"
    HEIC = "heic"
    AVIF = "avif"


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
