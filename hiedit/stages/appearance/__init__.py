"""Edits of colour and texture, lifted to the photo's own pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

from hiedit.edit import Edit, EditInfo
from hiedit.imaging.field import WarpField
from hiedit.nets.models import Models
from hiedit.photo import Photo
from hiedit.stages.subject import Subject


@dataclass(frozen=True, eq=False)
class Restyled:
    photo: Photo
    warnings: tuple[str, ...] = ()


def appearance_edits(models: Models) -> list[EditInfo]:
    return []


def restyle(warped: Photo, subject: Subject, edits: Sequence[Edit], fields: Sequence[WarpField]) -> Restyled:
    """Makes the appearance edits among `edits`. `fields` moved the face since `subject` saw it."""
    return Restyled(warped)
