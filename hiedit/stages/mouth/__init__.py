"""Lips that part or close, and the inside of a mouth that has opened."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hiedit.edit import Edit, EditInfo
from hiedit.face import mesh
from hiedit.imaging.field import WarpField, carry_points
from hiedit.imaging.geometry import Affine, Box, Floats
from hiedit.photo import Photo
from hiedit.stages.flow import LEAST_DETERMINANT
from hiedit.stages.holding import freedom, from_neighbours
from hiedit.stages.learned import KIND
from hiedit.stages.mouth.cut import Cut, room_for
from hiedit.stages.mouth.finish import Finish
from hiedit.stages.mouth.inpaint import paint
from hiedit.stages.mouth.lips import is_open, traced_lips
from hiedit.stages.mouth.motion import motion_of
from hiedit.stages.mouth.parting import SLIGHTLY_OPEN, UNIT_PER_EYE_SPAN, Parting, parting_for
from hiedit.stages.mouth.shadow import Shadow
from hiedit.stages.mouth.site import Site
from hiedit.stages.mouth.teeth import Teeth
from hiedit.stages.mouth.visibility import obstacle
from hiedit.stages.subject import Subject

_LEAST_TEAR = 0.004
"""In mouth widths. A narrower one only thickens the line between the lips."""
_EASING = 0.8


@dataclass(frozen=True, eq=False)
class MouthPlan:
    fields: tuple[WarpField, ...]
    """All of the face's movement in the photo: the smooth field, and the cut along the lips."""
    warnings: tuple[str, ...] = ()
    retouch: tuple[Box, Callable[[Floats], Floats]] | None = None

    def filled(self, warped: Photo) -> Photo:
        """The warped photo with the gap between the lips filled in."""
        return warped.retouched(*self.retouch) if self.retouch else warped


def plan_mouth(photo: Photo, subject: Subject, edits: Sequence[Edit], smooth: Floats) -> MouthPlan:
    """`smooth` is the face's field on the subject's grid, and `photo` is unedited."""

    def uncut(*reasons: str) -> MouthPlan:
        warnings = tuple(f"the lips were not parted or closed, since {reason}" for reason in reasons)
        return MouthPlan((subject.grid.lift(smooth),), warnings)

    parting = parting_for(edits)
    if not (parting.gap or (parting.closing and is_open(subject))):
        return uncut()
    if reason := subject.remember(obstacle):
        return uncut(reason)
    cut, warnings = _unfolded_cut(subject, parting, smooth)
    fields, motion = cut.fields(), cut.motion
    site = Site.around(motion.after, subject.grid.grid_from_photo, photo.frame)
    if parting.gap and motion.tear < _LEAST_TEAR * motion.after.width:
        return MouthPlan(fields, warnings)
    finish = Finish.of(photo.srgb(site.box))
    if parting.closing:
        return MouthPlan(fields, warnings, (site.box, Shadow(site, motion, finish)))
    painting = paint(subject, cut, fields, parting)
    if not painting.believable:
        return uncut("new teeth would not look real here")
    return MouthPlan(fields, warnings, (site.box, Teeth(site, painting, finish)))


def mouth_edits() -> list[EditInfo]:
    """Edits that only part or close the lips."""
    return [EditInfo(SLIGHTLY_OPEN, KIND, "parts the lips; negative closes them")]


def _unfolded_cut(subject: Subject, parting: Parting, smooth: Floats) -> tuple[Cut, tuple[str, ...]]:
    grid, traced = subject.grid, subject.remember(traced_lips)
    moved = carry_points([WarpField(smooth, Affine.shift(0, 0))], np.vstack([grid.points, traced.all_points]))
    points, lips = moved[: mesh.POINT_COUNT], traced.through(moved[mesh.POINT_COUNT :])
    eye_span = math.dist(*subject.face.mesh[list(mesh.OUTER_EYE_CORNERS)]) * grid.grid_from_photo.scale
    nose, lip = (grid.points - points)[[mesh.NOSE_BASE[4], mesh.UPPER_LIP_OUTER[5]], 1]
    free, share = subject.remember(freedom)[..., 0], 1.0
    while True:
        tried = replace(parting, gap=parting.gap * share, closing=parting.closing * share)
        motion = motion_of(lips, tried, UNIT_PER_EYE_SPAN * eye_span, lifted=lip - nose)
        cut = Cut(
            grid,
            smooth,
            points,
            motion,
            room_for(grid, points, motion.jaw, subject.remember(from_neighbours)),
            free,
        )
        if cut.least_stretch() >= LEAST_DETERMINANT:
            break
        share *= _EASING
    eased = f"the lips moved {share:.0%} of the way, since more would fold the picture"
    return cut, () if share == 1 else (eased,)
