"""What the module of each format provides."""

from dataclasses import dataclass
from typing import Protocol

from hiedit.photo.colour import Model
from hiedit.photo.formats import Format
from hiedit.photo.photo import Photo
from hiedit.threads import Spread

VIDEO_LOSS = "the motion photo's video was dropped: it shows the unedited picture"
VIEWS_LOSS = "the file's other views were dropped: they show the unedited picture"


@dataclass(frozen=True)
class Encoded:
    data: bytes
    notes: tuple[str, ...] = ()
    """One line for each thing that was dropped or lost."""


@dataclass(frozen=True)
class Options:
    quality: int | None = None
    strip: bool = False
    spread: Spread = map
    """It never changes the bytes."""


@dataclass(frozen=True)
class Capacity:
    """What a format can hold."""

    longest_side: int
    depths: tuple[int, ...] = (8,)
    models: tuple[Model, ...] = (Model.GREY, Model.RGB)
    alpha: bool = True
    any_samples: bool = False
    """Floats, premultiplied alpha and spare channels."""
    cicp: bool = False
    iptc: bool = False
    text_keywords: tuple[str, ...] | None = ()
    """None stands for every keyword."""


class Codec(Protocol):
    """Damage is reported as a ValueError, or as whatever the library underneath raises."""

    CAPACITY: Capacity

    def size(self, data: memoryview) -> tuple[int, int]:
        """Width and height, from the header alone."""

    def decode(self, data: bytes) -> Photo: ...

    def encode(self, photo: Photo, options: Options) -> Encoded:
        """The photo is in this format already: it has a file of it, or none and fits the capacity."""


def recompression_loss(format: Format) -> str:
    return (
        f"lossy {format.label} is compressed afresh, so pixels outside the edit change slightly: "
        "write a PNG or TIFF to keep them exact"
    )
