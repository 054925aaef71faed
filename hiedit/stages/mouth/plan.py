"""What is to happen to one face's mouth."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Box, Floats
from hiedit.photo import Photo
from hiedit.stages.subject import Subject


@dataclass(frozen=True, eq=False)
class MouthPlan:
    fields: tuple[WarpField, ...]
    """All of the face's movement in the photo: the smooth field, and the cut along the lips."""
    warnings: tuple[str, ...] = ()
    retouch: tuple[Box, Callable[[Floats], Floats]] | None = None

    @classmethod
    def uncut(cls, subject: Subject, smooth: Floats, *reasons: str) -> MouthPlan:
        warnings = tuple(f"the lips were not parted or closed, since {reason}" for reason in reasons)
        return cls((subject.grid.lift(smooth),), warnings)

    def filled(self, warped: Photo) -> Photo:
        """The warped photo with the gap between the lips filled in."""
        return warped.retouched(*self.retouch) if self.retouch else warped
