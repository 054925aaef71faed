"""Lips that part or close, and the inside of a mouth that has opened."""

from collections.abc import Sequence
from dataclasses import dataclass

from hiedit.edit import Edit, EditInfo
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Floats
from hiedit.photo import Photo
from hiedit.stages.subject import Subject


@dataclass(frozen=True, eq=False)
class MouthPlan:
    fields: tuple[WarpField, ...]
    """All of the face's movement in the photo: the smooth field, and the cut along the lips."""
    warnings: tuple[str, ...] = ()

    def filled(self, warped: Photo) -> Photo:
        """The warped photo with the gap between the lips filled in."""
        return warped


def plan_mouth(photo: Photo, subject: Subject, edits: Sequence[Edit], smooth: Floats) -> MouthPlan:
    """`smooth` is the face's field on the subject's grid, and `photo` is unedited."""
    return MouthPlan((subject.grid.lift(smooth),))


def mouth_edits() -> list[EditInfo]:
    """Edits that only part or close the lips."""
    return []
