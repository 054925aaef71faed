"""Dyes all of a person's hair, strand by strand."""

from collections.abc import Sequence

import cv2
import numpy as np

from hiedit.edit import Edit
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Box, Floats
from hiedit.imaging.matting import blurred, matte, ramp
from hiedit.imaging.toning import fitted_slope, luma, tripled
from hiedit.photo import Photo
from hiedit.stages.appearance.canvas import Canvas
from hiedit.stages.appearance.dye import Dye, Shade, logits
from hiedit.stages.appearance.ownership import OwnHair, own_hair
from hiedit.stages.appearance.prediction import recipe_for
from hiedit.stages.appearance.recipe import FLOOR, GAIN
from hiedit.stages.appearance.shades import as_colour, natural
from hiedit.stages.appearance.strands import combed_noise
from hiedit.stages.subject import Subject

_CANVAS_PIXELS = 720 * 720
# In pixels of the parser's view: how far strands reach past its mask, how deep skin shows into it,
# how long the roots are, and the least area that is worth dyeing.
_STRAYS, _HAIRLINE, _ROOTS, _LEAST_HAIR = 6, 7, 6, 200
# The share of a sheen that lightening evens out.
_SHEEN = 0.8
# Below this luma, hair is too black to show strands. It is lightened less, and gets drawn ones.
_DEEP_SHADOW, _SHADOW_LAG, _STRAND_CONTRAST = 0.12, 0.35, 0.13
# The step of luma with which the dye's slope is measured.
_PROBE = 0.02
# How many of the crop's brightest pixels may be glints, and how far dim light lowers a shade's level.
_BRIGHTEST, _MOST_DIMNESS = 80, 0.8


def has_hair(subject: Subject) -> bool:
    hair = subject.remember(own_hair)
    return bool((hair.mask * hair.share > 0.8).sum() >= _LEAST_HAIR)


def dye_hair(photo: Photo, subject: Subject, edits: Sequence[Edit]) -> Photo:
    hair = subject.remember(own_hair)
    seen = Box(*cv2.boundingRect((hair.mask * hair.share > 0.2).view(np.uint8))).grown(_STRAYS)
    box = Box.around(hair.view_from_photo.inverse(seen.corners)) & photo.frame
    dye = _dye(subject, hair, edits)
    if dye is None or not box.area:
        return photo
    canvas = Canvas.over(photo, box, _CANVAS_PIXELS)
    mask, share, depth = (
        canvas.drawn(plane, hair.view_from_photo) for plane in (hair.mask, hair.share, _depth_from_skin(hair))
    )
    cell, hairline = canvas.cell(hair.view_from_photo), ramp(depth, _HAIRLINE, 0)
    strands = matte(canvas.pixels, mask, cell, hairline)
    # Shaded skin can have the colour of hair, but it is smooth.
    stranded = 1 - ramp(hairline, 0, 0.6) * (1 - _texture(canvas.pixels, mask, cell))
    cover = tripled(strands.alpha * share * stranded)
    uptake = _uptake(dye, canvas.pixels, strands.foreground, depth, cell)
    dyed, brighter = (dye.applied(strands.foreground + np.float32(step), uptake) for step in (0, _PROBE))
    change, response = cover * (dyed - strands.foreground), (brighter - dyed) / np.float32(_PROBE) - 1
    return canvas.lifted(photo, change, fitted_slope(canvas.pixels, change, cover * response))


def _uptake(dye: Dye, pixels: Floats, hair: Floats, depth: Floats, cell: float) -> Floats:
    """How much of the dye's change of level each pixel takes. Roots take less, as skin shows between them."""
    if dye.lift <= 0:
        return ramp(depth, -2, _ROOTS / 2)
    around = blurred(luma(hair), 1.5 * cell)
    # A patch that is already light is a sheen, or the background shining through.
    excess = np.maximum(logits(around) - dye.before.level - 0.2, 0)
    uptake = ramp(depth, -1, _ROOTS) * np.maximum(1 - _SHEEN * excess / max(dye.lift, 1), 0)
    combed = combed_noise(np.log(luma(pixels) + np.float32(FLOOR)), cell)
    return uptake * np.maximum(
        1 + ramp(around, _DEEP_SHADOW, 0) * (_STRAND_CONTRAST * combed - _SHADOW_LAG), 0
    )


def _depth_from_skin(hair: OwnHair) -> Floats:
    distance = cv2.distanceTransform((hair.skin < 0.5).view(np.uint8), cv2.DIST_L2, 5)
    return blurred(np.asarray(distance, np.float32).clip(max=2 * _ROOTS), 1)


def _texture(pixels: Floats, mask: Floats, cell: float) -> Floats:
    """From 0 where the picture is smooth to 1 where it has about as much fine detail as the hair."""
    tone = np.log(luma(pixels) + np.float32(FLOOR))
    energy = blurred(np.abs(tone - blurred(tone, max(0.3 * cell, 0.7))), 0.8 * cell)
    return ramp(energy / (np.average(energy, weights=mask + 1e-9) + np.float32(1e-6)), 0.15, 0.6)


def _dye(subject: Subject, hair: OwnHair, edits: Sequence[Edit]) -> Dye | None:
    crop_from_view = (subject.crop_from_photo @ hair.view_from_photo.inverse).matrix
    inner = ramp(blurred(hair.mask * hair.share, 1.5), 0.5, 1) ** 4
    weights = np.asarray(cv2.warpAffine(inner, crop_from_view, (CROP_SIZE,) * 2), np.float32) + 1e-9
    crop = subject.crop * np.float32(1 / 255)
    before = Shade.of(crop, weights)
    # The brightest things near a face, such as the shine on its skin, tell the light and not the skin's tone.
    dimness = float(np.interp(np.sort(luma(crop), axis=None)[-_BRIGHTEST], (0.3, 0.8), (_MOST_DIMNESS, 0)))
    shades, strengths = [], []
    for edit in edits:
        edited = np.clip((crop + FLOOR) * np.exp(recipe_for(subject, edit)[..., GAIN]) - FLOOR, 0, 1)
        if (colour := as_colour(edit, before)).strength:
            shades.append(natural(colour, before, Shade.of(edited, weights), dimness))
            strengths.append(abs(colour.strength))
    return Dye(before, Shade.mixed(shades, strengths), sum(strengths)) if shades else None
