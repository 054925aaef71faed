"""Whose hair is whose."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.face import Face
from hiedit.face.parts import MOST_WIDENING, VIEW_SIZE, Part
from hiedit.imaging.geometry import Affine, Box, Floats, Pixels, pixel_centres
from hiedit.imaging.matting import blurred, ramp, resized
from hiedit.imaging.pyramid import shrink
from hiedit.stages.appearance.regions import filled
from hiedit.stages.parsing import parts
from hiedit.stages.subject import Subject

# In pixels of the parser's close view.
_HANDOVER, _FAR_END_FADE, _GAP = 12, 40, 9
# In face widths from the middle of a head: hair that comes no nearer is something else.
_ATTACHED = 0.75
_BARE = (Part.SKIN, Part.EARS, Part.NECK, Part.BROWS, Part.EYES)
_BELOW_BROWS = list(mesh.OUTLINE[6:31])
_CLOSE_SAY = 0.85
# In log odds. Colour rules hair out more readily than in, as spill is worse than a missed lock.
_MOST_AGAINST, _MOST_FOR = 3, 1.5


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
    colours = cv2.cvtColor(subject.pyramid.view(view_from_photo, len(hair)), cv2.COLOR_RGB2Lab)
    stranded = _stranded(colours)
    # The parser takes a cheek in deep shadow for hair, but the mesh knows better, and the cheek is smooth.
    cheek = blurred(
        filled([view_from_photo(subject.face.points[_BELOW_BROWS])], len(hair)) / np.float32(255), 1
    )
    cheek *= ramp(blurred(stranded, 1.5), 0.9, 0.5)
    skin = np.maximum(skin, cheek)
    hair = _checked_by_colour(hair * (1 - cheek), colours, stranded * ramp(skin, 0.5, 0.1))
    centres = pixel_centres(Box(0, 0, len(hair), len(hair)))
    distance = _distance_from_head(subject.face, view_from_photo, centres)
    share = ramp(_distance_from_edge(len(hair)), 0, _FAR_END_FADE)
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
    """Hair and skin in the wide view, at the scale of the close one. Where both see it, both have a say."""
    close, wide = parts(subject), parts(subject, MOST_WIDENING)
    view_from_photo = Affine.zoom(MOST_WIDENING, MOST_WIDENING) @ wide.view_from_photo
    view_from_close = (view_from_photo @ close.view_from_photo.inverse).matrix
    far = cv2.resize(wide.of(Part.HAIR), None, fx=MOST_WIDENING, fy=MOST_WIDENING)
    say = _CLOSE_SAY * ramp(_distance_from_edge(VIEW_SIZE), 2, _HANDOVER)
    inset = np.dstack([close.of(Part.HAIR), close.of(Part.HAT), close.of(*_BARE), say])
    hair, hat, skin, weight = cv2.split(cv2.warpAffine(inset, view_from_close, far.shape))
    hair = (far + weight * (hair - far)) * ramp(blurred(np.asarray(hat, np.float32), 3), 0.7, 0.4)
    return np.asarray(hair, np.float32), np.asarray(skin, np.float32), view_from_photo


def _stranded(colours: Pixels) -> Floats:
    """From 0 where Lab colours are smooth to 1 where they hold fine detail."""
    tone = np.log(colours[..., 0] + np.float32(20))
    return ramp(blurred(np.abs(tone - blurred(tone, 0.8)), 1.5), 0.004, 0.02)


def _checked_by_colour(hair: Floats, colours: Pixels, plausible: Floats) -> Floats:
    """The parser's doubts, settled by whether a colour is common in this hair or in what lies around it."""
    around = ramp(blurred(hair, 3), 0.15, 0) * ramp(resized(blurred(shrink(hair, 4), 7), hair), 0, 0.05)
    inside, outside = (_density(colours, weights) for weights in (ramp(hair, 0.5, 1) ** 2, around))
    evidence = blurred(np.log(inside / outside).clip(-_MOST_AGAINST, _MOST_FOR * plausible), 1)
    odds = hair.clip(0, 1) / (1.01 - hair.clip(0, 1)) * np.exp(evidence)
    return np.asarray(odds / (1 + odds), np.float32)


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
