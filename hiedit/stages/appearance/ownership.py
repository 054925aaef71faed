"""Whose hair is whose."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.face import Face
from hiedit.face.parts import MOST_WIDENING, VIEW_SIZE, Part
from hiedit.imaging.geometry import Affine, Box, Floats, pixel_centres
from hiedit.imaging.matting import ramp
from hiedit.stages.parsing import parts
from hiedit.stages.subject import Subject

# In pixels of the parser's close view.
_HANDOVER, _FAR_END_FADE, _GAP = 12, 40, 9
# In face widths from the middle of a head: hair that comes no nearer is something else.
_ATTACHED = 0.75


@dataclass(frozen=True, eq=False)
class OwnHair:
    mask: Floats
    """The parser's probability of hair, without the patches that do not belong to this head."""
    share: Floats
    """One where hair would be this person's, falling to zero toward a neighbour and the view's edge."""
    skin: Floats
    view_from_photo: Affine


def own_hair(subject: Subject) -> OwnHair:
    hair, skin, view_from_photo = _parsed(subject)
    centres = pixel_centres(Box(0, 0, len(hair), len(hair)))
    distance = _distance_from_head(subject.face, view_from_photo, centres)
    share = ramp(_distance_from_edge(len(hair)), 0, _FAR_END_FADE if len(hair) > VIEW_SIZE else 1)
    for other in subject.neighbours:
        if np.abs(view_from_photo(other.points[mesh.NOSE_TIP]) - len(hair) / 2).max() < 2 * len(hair):
            share *= ramp(_distance_from_head(other, view_from_photo, centres) - distance, -0.02, 0.1)
    bridge = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_GAP, _GAP))
    likely = (hair * share > 0.5).view(np.uint8)
    count, patches = cv2.connectedComponents(cv2.dilate(likely, bridge))
    patches = patches.astype(np.intp)
    attached = np.bincount(patches[(distance < _ATTACHED) & (hair * share > 0.8)], minlength=count) > 0
    return OwnHair(hair * attached[patches], share, skin, view_from_photo)


def _parsed(subject: Subject) -> tuple[Floats, Floats, Affine]:
    """Hair and skin in the close view, set into the wide one if the hair runs out of it."""
    close = parts(subject)
    planes = np.dstack([close.of(Part.HAIR), close.of(Part.SKIN, Part.EARS, Part.NECK, Part.BROWS)])
    from_edge = _distance_from_edge(VIEW_SIZE)
    if not (planes[from_edge < _HANDOVER, 0] > 0.5).any():
        return planes[..., 0], planes[..., 1], close.view_from_photo
    wide = parts(subject, MOST_WIDENING)
    view_from_photo = Affine.zoom(MOST_WIDENING, MOST_WIDENING) @ wide.view_from_photo
    view_from_close = (view_from_photo @ close.view_from_photo.inverse).matrix
    far = cv2.resize(wide.of(Part.HAIR), None, fx=MOST_WIDENING, fy=MOST_WIDENING)
    inset = np.dstack([planes, ramp(from_edge, 2, _HANDOVER)])
    hair, skin, weight = cv2.split(cv2.warpAffine(inset, view_from_close, far.shape))
    return np.asarray(far + weight * (hair - far), np.float32), np.asarray(skin, np.float32), view_from_photo


def _distance_from_edge(side: int) -> Floats:
    along = np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32)
    return np.minimum(along, along[:, None])


def _distance_from_head(face: Face, view_from_photo: Affine, centres: Floats) -> Floats:
    """In its face widths, from the line that runs from the back of the forehead to the back of the chin."""
    points = view_from_photo(face.points)
    down = points[mesh.CHIN] - points[mesh.FOREHEAD]
    top = points[list(mesh.CHEEKS)].mean(axis=0) - 0.4 * down
    x, y = centres[..., 0] - np.float32(top[0]), centres[..., 1] - np.float32(top[1])
    across, along = down.astype(np.float32)
    share = np.clip((x * across + y * along) / np.float32(down @ down), 0, 1)
    distance: Floats = np.hypot(x - share * across, y - share * along)
    return distance / np.float32(face.width * view_from_photo.scale)
