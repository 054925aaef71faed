"""Whose hair is whose."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.alignment import CROP_SIZE
from hiedit.face.face import Face
from hiedit.face.parts import MOST_WIDENING, VIEW_SIZE, Part
from hiedit.imaging.geometry import Affine, Floats, Pixels
from hiedit.imaging.matting import blurred, ramp, resized
from hiedit.imaging.pyramid import shrink
from hiedit.stages.appearance.headwear import fine_detail, uncovered_hair
from hiedit.stages.appearance.regions import filled
from hiedit.stages.parsing import fine_parts
from hiedit.stages.subject import Subject

# In pixels of the parser's close view.
_HANDOVER, _FAR_END_FADE, _STRAYS = 12, 40, 9
# In lengths of the face, down from between the ears.
_HEAD, _CROWN, _CHEST = (-0.4, 0.6), (-0.35, -0.15), (2.2, 4.0)
# In face widths: where the scalp's hair ends, and where hair starts to need more proof.
_SCALP, _DOUBTFUL = (0.75, 0.6), (0.45, 0.75)
# In log odds: that proof, and how much more of it in front of a neighbour's body.
_DOUBT, _CROWD_DOUBT = 0.3, 4.5
_BARE = (Part.SKIN, Part.EARS, Part.NECK, Part.BROWS, Part.EYES)
_BELOW_BROWS = list(mesh.OUTLINE[6:31])
# In log odds. Colour rules hair out more readily than in, as spill is worse than a missed lock.
_MOST_AGAINST, _MOST_FOR = 4, 1.5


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
    side, points = len(hair), view_from_photo(subject.face.points)
    colours = cv2.cvtColor(subject.pyramid.view(view_from_photo, side), cv2.COLOR_RGB2Lab)
    stranded = ramp(fine_detail(colours), 0.004, 0.02)
    # The parser half takes a cheek in deep shadow for hair, but the mesh knows it, and a cheek is smooth.
    cheek = blurred(filled([points[_BELOW_BROWS]], side) / np.float32(255), 1)
    cheek *= ramp(blurred(stranded, 1.5), 0.9, 0.5) * ramp(hair, 0.95, 0.7)
    hair, skin = hair * (1 - cheek), np.maximum(skin, cheek)
    distance = _distance_from(subject.face, view_from_photo, side, _HEAD)
    scalp = ramp(_distance_from(subject.face, view_from_photo, side, _CROWN), *_SCALP)
    share, crowded = _left_by_neighbours(subject, view_from_photo, distance)
    evidence = _colour_evidence(hair, colours, scalp, stranded * ramp(skin, 0.5, 0.1))
    doubt = ramp(distance, *_DOUBTFUL) * (_DOUBT + _CROWD_DOUBT * crowded)
    odds = hair.clip(0, 1) / (1.01 - hair.clip(0, 1)) * np.exp(evidence - doubt)
    hair = odds / (1 + odds)
    return OwnHair(hair * _growing_from(distance < _SCALP[0], hair * share), share, skin, view_from_photo)


def hair_in_crop(subject: Subject) -> Floats:
    hair = subject.remember(own_hair)
    crop_from_view = (subject.crop_from_photo @ hair.view_from_photo.inverse).matrix
    seen = cv2.warpAffine(hair.mask * hair.share, crop_from_view, (CROP_SIZE,) * 2)
    return ramp(np.asarray(seen, np.float32), 0.25, 0.75)


def _left_by_neighbours(subject: Subject, view_from_photo: Affine, distance: Floats) -> tuple[Floats, Floats]:
    """What is nearer to this head than to any other, and where a neighbour's shoulders and chest must be."""
    side = len(distance)
    share, crowded = ramp(_distance_from_edge(side), 0, _FAR_END_FADE), np.zeros_like(distance)
    for other in subject.neighbours:
        if np.abs(view_from_photo(other.points[mesh.NOSE_TIP]) - side / 2).max() < 1.5 * side:
            share *= ramp(_distance_from(other, view_from_photo, side, _HEAD) - distance, -0.02, 0.1)
            crowded = np.maximum(
                crowded, ramp(_distance_from(other, view_from_photo, side, _CHEST), 2.1, 1.7)
            )
    return share, crowded


def _growing_from(head: Pixels, hair: Floats) -> Floats:
    """One on and around the patches of hair that reach the head."""
    near, around = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size)) for size in (3, _STRAYS))
    likely = (hair > 0.5).view(np.uint8)
    count, numbers = cv2.connectedComponents(cv2.dilate(likely, near))
    patches = numbers.astype(np.intp)
    rooted = np.bincount(patches[head & (hair > 0.8)], minlength=count) > 0
    return blurred(np.asarray(cv2.dilate(rooted[patches].astype(np.float32), around)), 1)


def _parsed(subject: Subject) -> tuple[Floats, Floats, Affine]:
    """Hair and skin in the wide view, at the scale of the close one. Where both see it, that one decides."""
    close, wide = fine_parts(subject), fine_parts(subject, MOST_WIDENING)
    view_from_photo = Affine.zoom(MOST_WIDENING, MOST_WIDENING) @ wide.view_from_photo
    view_from_close = (view_from_photo @ close.view_from_photo.inverse).matrix
    far = cv2.resize(wide.of(Part.HAIR), None, fx=MOST_WIDENING, fy=MOST_WIDENING)
    if (near := uncovered_hair(subject)) is None:
        near, far = np.zeros_like(close.of(Part.HAIR)), np.zeros_like(far)
    inset = np.dstack([near, close.of(*_BARE), ramp(_distance_from_edge(VIEW_SIZE), 2, _HANDOVER)])
    hair, skin, weight = cv2.split(cv2.warpAffine(inset, view_from_close, far.shape))
    hair = far + weight * (hair - far)
    return np.asarray(hair, np.float32), np.asarray(skin, np.float32), view_from_photo


def _colour_evidence(hair: Floats, colours: Pixels, scalp: Floats, plausible: Floats) -> Floats:
    """In log odds: whether each colour is more common in the hair on the scalp or in what lies around."""
    around = ramp(blurred(hair, 3), 0.15, 0) * ramp(resized(blurred(shrink(hair, 4), 7), hair), 0, 0.05)
    sure = ramp(hair, 0.5, 1) ** 2
    # Far hair counts a little on both sides: it may be the same hair in other light, or a shirt.
    inside = _density(colours, sure * (scalp + 0.12))
    outside = _density(colours, around + 0.1 * sure * (1 - scalp))
    return blurred(np.log(inside / outside).clip(-_MOST_AGAINST, _MOST_FOR * plausible), 1)


def _density(colours: Pixels, weights: Floats) -> Floats:
    """How common each pixel's Lab colour is among the weighted pixels."""
    lightness, a, b = np.moveaxis(colours.astype(np.intp), 2, 0)
    a, b = (((axis - 96) // 4).clip(0, 19) for axis in (a, b))
    bins = (lightness // 16 * 20 + a) * 20 + b
    counts = np.bincount(bins.ravel(), weights.ravel(), 16 * 20 * 20).reshape(16, 20, 20)
    for axis in range(3):
        counts = 4 * counts + np.roll(counts, 1, axis) + np.roll(counts, -1, axis)
    shares: Floats = (counts / (counts.sum() + 1e-9) + 1e-4).astype(np.float32).ravel()[bins]
    return shares


def _distance_from_edge(side: int) -> Floats:
    along = np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32)
    return np.minimum(along, along[:, None])


def _distance_from(face: Face, view_from_photo: Affine, side: int, span: tuple[float, float]) -> Floats:
    """In its face widths, from a part of the line that runs down through the middle of the head."""
    points = view_from_photo(face.points).astype(np.float32)
    middle, down = points[list(mesh.CHEEKS)].mean(axis=0), points[mesh.CHIN] - points[mesh.FOREHEAD]
    places = np.arange(side, dtype=np.float32)
    x, y = places - middle[0], places[:, None] - middle[1]
    along = np.clip((x * down[0] + y * down[1]) / (down @ down), *span)
    distance: Floats = np.hypot(x - along * down[0], y - along * down[1])
    return distance / np.float32(face.width * view_from_photo.scale)
