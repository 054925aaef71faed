"""Dyes all of a person's hair, strand by strand."""

from collections.abc import Sequence

import cv2
import numpy as np

from hiedit.edit import Edit
from hiedit.imaging.geometry import Box, Floats
from hiedit.imaging.matting import Matte, blurred, matte, ramp
from hiedit.imaging.toning import fitted_slope, luma, tripled
from hiedit.photo import Photo
from hiedit.stages.appearance.age import as_colour
from hiedit.stages.appearance.canvas import Canvas
from hiedit.stages.appearance.dye import Dye, Shade, logits
from hiedit.stages.appearance.hairline import fine_hairs, outer_skin, with_strands
from hiedit.stages.appearance.ownership import OwnHair, hair_in_crop, own_hair
from hiedit.stages.appearance.prediction import recipe_for
from hiedit.stages.appearance.recipe import FLOOR, GAIN
from hiedit.stages.appearance.strands import combed_noise
from hiedit.stages.parsing import fine_parts
from hiedit.stages.subject import Subject

_CANVAS_PIXELS = 720 * 720
# In pixels of the parser's view: how far strands reach past its mask, how deep skin shows into it,
# how long the roots are, and the least area that is worth dyeing.
_STRAYS, _HAIRLINE, _ROOTS, _LEAST_HAIR = 10, 7, 6, 200
# The share of a sheen that lightening evens out.
_SHEEN = 0.6
_LEAST_UPTAKE = 0.85
# Within this luma of black, hair shows no strands. It is lightened less, and gets drawn ones.
_DEEP_SHADOW, _SHADOW_LAG, _STRAND_CONTRAST = 0.12, 0.35, 0.13
_PALEST_BLACK = 0.22
# The step of luma with which the dye's slope is measured.
_PROBE = 0.02


def has_hair(subject: Subject) -> bool:
    hair = subject.remember(own_hair)
    return bool((hair.mask * hair.share > 0.8).sum() >= _LEAST_HAIR)


def dye_hair(photo: Photo, subject: Subject, edits: Sequence[Edit]) -> Photo:
    hair = subject.remember(own_hair)
    seen = Box(*cv2.boundingRect((hair.mask * hair.share > 0.2).view(np.uint8))).grown(_STRAYS)
    box = Box.around(hair.view_from_photo.inverse(seen.corners)) & photo.frame
    dye = _dye(subject, edits)
    if dye is None or not box.area:
        return photo
    canvas = Canvas.over(photo, box, _CANVAS_PIXELS)
    mask, share, depth = (
        canvas.drawn(plane, hair.view_from_photo) for plane in (hair.mask, hair.share, _depth_from_skin(hair))
    )
    cell, hairline = canvas.cell(hair.view_from_photo), ramp(depth, _HAIRLINE, 0)
    strands = matte(canvas.pixels, mask, cell, hairline)
    # Shaded skin can have the colour of hair, but it is smooth, which hair is only where it is black.
    smooth = 1 - blurred(_texture(canvas.pixels, mask, cell), cell)
    lit = ramp(luma(canvas.pixels) - _black(canvas.pixels), 0.03, _DEEP_SHADOW)
    alpha = np.asarray(strands.alpha * (1 - ramp(hairline, 0, 0.6) * smooth * lit), np.float32)
    uptake = _uptake(dye, canvas.pixels, strands, depth, cell)
    dyed, brighter = (dye.applied(strands.foreground + np.float32(step), uptake) for step in (0, _PROBE))
    if dye.lift > 0:
        skin = canvas.drawn(outer_skin(subject), fine_parts(subject).view_from_photo)
        alpha = np.maximum(alpha, fine_hairs(canvas.pixels, strands, dyed, skin, cell))
    cover = tripled(alpha * share)
    change: Floats = cover * (dyed - strands.foreground)
    response = (brighter - dyed) / np.float32(_PROBE) - 1
    slope = fitted_slope(canvas.pixels, change, cover * response)
    if dye.lift > 0:
        return canvas.lifted(photo, *with_strands(canvas.pixels, change, slope, cell))
    return canvas.lifted(photo, change, slope)


def _uptake(dye: Dye, pixels: Floats, hair: Matte, depth: Floats, cell: float) -> Floats:
    """How much of the dye's change of level each pixel takes. Roots take less, as skin shows between them."""
    if dye.lift <= 0:
        return ramp(depth, -2, _ROOTS / 2)
    around = blurred(luma(hair.foreground), 1.5 * cell)
    # A patch that is already light is a sheen. At the outline it is the background, which would glow.
    outline = ramp(blurred(hair.alpha, 2 * cell), 0.99, 0.85) * ramp(depth, _HAIRLINE, 2 * _ROOTS)
    near = around + outline * (blurred(luma(hair.foreground), 0.3 * cell) - around)
    excess = np.maximum(logits(near) - dye.before.level - 0.2 * (1 - outline), 0) * (_SHEEN + outline / 2)
    uptake = ramp(depth, -4 * _ROOTS, 2 * _ROOTS) * np.maximum(1 - excess / max(dye.lift, 1), 0.2)
    combed = combed_noise(np.log(luma(pixels) + np.float32(FLOOR)), cell)
    blackness = ramp(around - _black(pixels), _DEEP_SHADOW, 0)
    uptake *= np.maximum(1 + blackness * (_STRAND_CONTRAST * combed - _SHADOW_LAG), 0)
    # What roots, sheen and shadows leave, the rest takes, so that the whole comes out at its shade.
    mean = float(np.average(uptake, weights=hair.alpha + 1e-9))
    return np.asarray(uptake / max(mean, _LEAST_UPTAKE), np.float32)


def _black(pixels: Floats) -> float:
    """The luma of black, which a faded look raises."""
    return min(float(np.percentile(luma(pixels)[::4, ::4], 0.5)), _PALEST_BLACK)


def _depth_from_skin(hair: OwnHair) -> Floats:
    distance = cv2.distanceTransform((hair.skin < 0.5).view(np.uint8), cv2.DIST_L2, 5)
    return blurred(np.asarray(distance, np.float32).clip(max=2 * _ROOTS), 1)


def _texture(pixels: Floats, mask: Floats, cell: float) -> Floats:
    """From 0 where the picture is smooth to 1 where it has about as much fine detail as the hair."""
    tone = np.log(luma(pixels) + np.float32(FLOOR))
    energy = blurred(np.abs(tone - blurred(tone, max(0.3 * cell, 0.7))), 0.8 * cell)
    return ramp(energy / (np.average(energy, weights=mask + 1e-9) + np.float32(1e-6)), 0.15, 0.6)


def _dye(subject: Subject, edits: Sequence[Edit]) -> Dye | None:
    weights = ramp(blurred(subject.remember(hair_in_crop), 1), 0.5, 1) ** 4 + 1e-9
    crop = subject.crop * np.float32(1 / 255)
    before = Shade.of(crop, weights)
    colours = [colour for edit in edits if (colour := as_colour(edit, before)).strength]
    if not colours:
        return None
    gains = (np.exp(recipe_for(subject, colour)[..., GAIN]) for colour in colours)
    shades = [Shade.of(np.clip((crop + FLOOR) * gain - FLOOR, 0, 1), weights) for gain in gains]
    strengths = [abs(colour.strength) for colour in colours]
    return Dye(before, Shade.mixed(shades, strengths), sum(strengths))
