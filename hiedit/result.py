"""What the Python API hands back."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from hiedit.errors import UsageError
from hiedit.face.face import Pose
from hiedit.imaging.field import WarpField, sample_sum
from hiedit.imaging.geometry import Box, Floats, Pixels
from hiedit.photo import Encoded, Format, Photo, encode_photo, format_for_suffix, write_atomically
from hiedit.stages.stretch import stretch_map
from hiedit.threads import spread_over

if TYPE_CHECKING:
    import PIL.Image


@dataclass(frozen=True)
class FoundFace:
    index: int
    """From 1, left to right. Faces that only a box found come last."""
    box: Box
    """In the photo as displayed, and within it."""
    width: float
    """From cheek to cheek, in pixels."""
    pose: Pose
    confidence: float
    landmarks: Floats = field(repr=False, compare=False)
    """MediaPipe's 478 points as (x, y), before any edit."""
    editable: bool
    edited: bool = False
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels with the metadata of the file that they came from, if any."""

    _photo: Photo = field(repr=False)
    _threads: int = field(default=1, repr=False, kw_only=True)

    @classmethod
    def of(cls, pixels: Pixels) -> Picture:
        return Picture(Photo.from_array(pixels))

    def encode(
        self, format: str | None = None, *, quality: int | None = None, strip: bool = False
    ) -> Encoded:
        """A file's bytes, in the input's format unless told, with notes on whatever it could not keep."""
        with spread_over(self._threads) as spread:
            return encode_photo(self._photo, format_named(format) if format else None, quality, strip, spread)

    def to_bytes(
        self, format: str | None = None, *, quality: int | None = None, strip: bool = False
    ) -> bytes:
        return self.encode(format, quality=quality, strip=strip).data

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        quality: int | None = None,
        strip: bool = False,
        overwrite: bool = False,
    ) -> tuple[str, ...]:
        """Writes the format that the suffix names, whole or not at all. Returns the notes of `encode`."""
        encoded = self.encode(format_named(Path(path).suffix), quality=quality, strip=strip)
        write_atomically(Path(path), encoded.data, overwrite)
        return encoded.notes

    def to_array(self) -> Pixels:
        """As displayed, with the input's channels and sample type."""
        return self._photo.to_array()

    def to_pillow(self) -> PIL.Image.Image:
        return self._photo.to_pillow()


@dataclass(frozen=True, eq=False)
class Result(Picture):
    """An edited photo."""

    faces: tuple[FoundFace, ...]
    _fields: tuple[WarpField, ...] = field(repr=False)

    def field(self) -> Floats:
        """Height × width × (x, y) in float32, as displayed: `output(p) = input(p + field(p))`."""
        return sample_sum(self._fields, self._photo.frame)

    def stretch_map(self) -> Picture:
        """The photo in grey, blue where the field stretches it and red where it squashes it."""
        return Picture.of(stretch_map(self._photo, self._fields))


def format_named(name: str) -> Format:
    """From a name or a suffix, such as `jpeg` or `.JPG`."""
    format = format_for_suffix("." + name.removeprefix("."))
    if format is None:
        raise UsageError(f"{name!r} names no format; choose from {', '.join(Format)}")
    return format
