"""Plans the cut that parts or closes the lips, and what fills it."""

import math
from dataclasses import replace

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.field import WarpField, carry_points
from hiedit.imaging.geometry import Affine, Floats
from hiedit.photo import Photo
from hiedit.stages.flow import LEAST_DETERMINANT
from hiedit.stages.holding import freedom, from_neighbours
from hiedit.stages.mouth.cut import Cut, room_for
from hiedit.stages.mouth.finish import Finish
from hiedit.stages.mouth.inpaint import paint
from hiedit.stages.mouth.lips import is_open, traced_lips
from hiedit.stages.mouth.motion import motion_of
from hiedit.stages.mouth.parting import UNIT_PER_EYE_SPAN, Parting
from hiedit.stages.mouth.plan import MouthPlan
from hiedit.stages.mouth.shadow import Shadow
from hiedit.stages.mouth.site import Site
from hiedit.stages.mouth.teeth import Teeth
from hiedit.stages.mouth.visibility import obstacle
from hiedit.stages.subject import Subject

_LEAST_TEAR = 0.004
"""In mouth widths. A narrower one only thickens the line between the lips."""
_EASING = 0.8


def plan_cut(photo: Photo, subject: Subject, parting: Parting, smooth: Floats) -> MouthPlan:
    if not (parting.gap or is_open(subject)):
        return MouthPlan.uncut(subject, smooth)
    if reason := subject.remember(obstacle):
        return MouthPlan.uncut(subject, smooth, reason)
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
        return MouthPlan.uncut(subject, smooth, "new teeth would not look real here")
    return MouthPlan(fields, warnings, (site.box, Teeth(site, painting, finish)))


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
