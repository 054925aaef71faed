"""Photos from files, and files from photos."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from hiedit.errors import InputError
from hiedit.photo.formats import Format
from hiedit.photo.photo import Photo
from hiedit.photo.raster import Raster


@dataclass(frozen=True)
class Encoded:
    data: bytes
    notes: tuple[str, ...] = ()


def read_photo(source: Path | bytes) -> Photo:
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}") from None
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if data else None
    if pixels is None:
        raise InputError("not a JPEG, PNG or TIFF file")
    return Photo(Raster(pixels), format={0xFF: Format.JPEG, 0x89: Format.PNG}.get(data[0], Format.TIFF))


def encode_photo(
    photo: Photo, format: Format | None = None, quality: int | None = None, strip: bool = False
) -> Encoded:
    format = format or photo.format
    options = [cv2.IMWRITE_JPEG_QUALITY, quality or 95] if format is Format.JPEG else []
    pixels = cv2.cvtColor(photo.to_array(), cv2.COLOR_RGB2BGR)
    return Encoded(cv2.imencode(f".{format}", pixels, options)[1].tobytes())
