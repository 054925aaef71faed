"""Photos from files, and files from photos."""

import importlib
import mmap
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import cast

from hiedit.errors import InputError, OutputError, UsageError, first_line
from hiedit.photo.codec import Codec, Encoded, Options
from hiedit.photo.conversion import converted
from hiedit.photo.formats import RAW_REFUSAL, Format, check_size, format_of, refusal_for_suffix
from hiedit.photo.photo import Photo
from hiedit.photo.samples import ignoring_float_warnings
from hiedit.threads import Spread

# The codec libraries have no common error class.
_LIBRARY_ERRORS = (ValueError, RuntimeError, EOFError, SyntaxError, OSError)
_STRUCTURE_ERRORS = (LookupError, TypeError, ArithmeticError, struct.error, zlib.error)
_HEAD = 256


def pixel_count(source: Path | bytes) -> int:
    """From the header alone. A pipe is read to its end."""
    data = _contents(source)
    return _checked_pixels(data, _format(source, data))


def read_photo(source: Path | bytes) -> Photo:
    data = _contents(source)
    format = _format(source, data)
    _checked_pixels(data, format)
    whole = data.obj if isinstance(data.obj, bytes) else data.tobytes()
    del data
    with _reporting_damage(format):
        photo = _codec(format).decode(whole)
    return replace(photo, format=format, file=whole, losses=(*photo.losses, *photo.metadata.losses))


@ignoring_float_warnings
def encode_photo(
    photo: Photo,
    format: Format | None = None,
    quality: int | None = None,
    strip: bool = False,
    spread: Spread = map,
) -> Encoded:
    """Without a format, the photo's own. A quality from 1 to 100 compresses all of a lossy format afresh."""
    format = format or photo.format
    if quality is not None and not 1 <= quality <= 100:
        raise UsageError(f"the quality must be from 1 to 100, not {quality}")
    is_native = photo.file is not None and format is photo.format
    if photo.file and is_native and not (photo.is_edited or quality or strip):
        return Encoded(photo.file)
    codec = _codec(format)
    longest = codec.CAPACITY.longest_side
    if max(photo.frame.width, photo.frame.height) > longest:
        raise OutputError(f"{format.label} cannot hold a side over {longest:,} pixels: write a PNG or TIFF")
    if strip:
        gain_maps = tuple(layer for layer in photo.layers if layer.is_gain_map)
        photo = replace(photo, metadata=photo.metadata.stripped(), layers=gain_maps)
    elif photo.is_edited:
        photo = replace(photo, metadata=photo.metadata.stamped())
    if not is_native:
        photo = converted(photo, format, codec.CAPACITY)
    try:
        encoded = codec.encode(photo, Options(quality, strip, spread))
    except _LIBRARY_ERRORS as error:
        raise OutputError(f"cannot encode as {format.label}: {first_line(error)}") from error
    return Encoded(encoded.data, tuple(dict.fromkeys((*photo.losses, *encoded.notes))))


def _codec(format: Format) -> Codec:
    package = "heif" if format in (Format.HEIC, Format.AVIF) else format.value
    return cast(Codec, importlib.import_module(f"hiedit.photo.{package}"))


def _contents(source: Path | bytes) -> memoryview:
    """A file is mapped, so that looking at its header costs the same whatever its size."""
    if isinstance(source, bytes):
        return memoryview(source)
    try:
        with source.open("rb") as file:
            if source.is_file() and source.stat().st_size:
                return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            return memoryview(file.read())
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror or error}") from None


def _format(source: Path | bytes, data: memoryview) -> Format:
    named_raw = isinstance(source, Path) and refusal_for_suffix(source.suffix) == RAW_REFUSAL
    try:
        format = format_of(bytes(data[:_HEAD]))
    except InputError:
        if named_raw:
            raise InputError(RAW_REFUSAL) from None
        raise
    # Some RAW files are a TIFF of the preview, with the sensor's data where no TIFF reader looks.
    if named_raw and format is Format.TIFF:
        raise InputError(RAW_REFUSAL)
    return format


def _checked_pixels(data: memoryview, format: Format) -> int:
    with _reporting_damage(format):
        return check_size(*_codec(format).size(data))


@contextmanager
def _reporting_damage(format: Format) -> Iterator[None]:
    try:
        yield
    except _LIBRARY_ERRORS as error:
        raise InputError(f"the {format.label} file is damaged: {first_line(error)}") from error
    except _STRUCTURE_ERRORS as error:
        raise InputError(f"the {format.label} file is damaged: a part is missing or malformed") from error
    except MemoryError:
        raise InputError("there is not enough memory to read it") from None
