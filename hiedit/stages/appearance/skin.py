"""Lifts a recipe to the skin and lips of the photo."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from hiedit.face.parts import Part
from hiedit.imaging.geometry import Box, Floats
from hiedit.imaging.matting import blurred, coarser, matte, ramp, resized
from hiedit.imaging.toning import luma, tripled
from hiedit.photo import Photo
from hiedit.stages.appearance import bounds
from hiedit.stages.appearance.canvas import Canvas
from hiedit.stages.appearance.recipe import BAND_SIGMAS, DETAIL, FLOOR, GAIN, LIP_GAIN
from hiedit.stages.appearance.regions import face_outline, regions
from hiedit.stages.parsing import fine_parts
from hiedit.stages.subject import Subject

_BARE = (Part.SKIN, Part.NOSE, Part.BROWS, Part.EYES, Part.LIPS)
_CANVAS_PIXELS = 500 * 500
# In pixels of the aligned crop, and of the photo: detail finer than both is pores and grain, and is kept.
_PORES, _GRAIN = 0.25, 4.0
# Darkening by up to this share leaves the finest detail as strong as it was.
_KEPT_CONTRAST = 0.15


@dataclass(frozen=True, eq=False)
class _Masks:
    skin: Floats
    lips: Floats
    lids: Floats


def retouch_skin(photo: Photo, subject: Subject, recipe: Floats) -> Photo:
    box = Box.around(face_outline(subject.face.points)) & photo.frame
    if not box.area:
        return photo
    canvas = Canvas.over(photo, box, _CANVAS_PIXELS)
    masks, cell = _masks(canvas, subject), canvas.cell(subject.crop_from_photo)
    gain, detail, lip_gain = (
        canvas.drawn(np.ascontiguousarray(recipe[..., part]), subject.crop_from_photo, cv2.INTER_CUBIC)
        for part in (GAIN, DETAIL, LIP_GAIN)
    )
    lit = canvas.pixels + np.float32(FLOOR)
    finest = max(_PORES * cell, min(_GRAIN / canvas.factor, 0.6 * cell))
    gain = _shaded(gain, lit, masks, cell) + _added_detail(lit, detail, finest, cell)
    # The mean colour of the skin stays where it is.
    gain -= _mean(gain * lit, masks.skin) / (_mean(lit, masks.skin) + 1e-6)
    growth = np.expm1(gain * tripled(masks.skin) + _on_lips(lip_gain, lit, masks) * tripled(masks.lips))
    # Like a screen blend near white, so that no highlight clips into a flat patch.
    growth = np.minimum(growth, growth * tripled(ramp(luma(canvas.pixels), 1, 0.75)))
    slope = growth - np.clip(growth, -_KEPT_CONTRAST, 0) * tripled(1 - masks.lips)
    return canvas.lifted(photo, lit * growth, slope)


def _masks(canvas: Canvas, subject: Subject) -> _Masks:
    height, width = canvas.pixels.shape[:2]
    drawn = regions(canvas.canvas_from_photo(subject.face.points), max(height, width))[:height, :width]
    face, lips, openings = (np.asarray(plane * np.float32(1 / 255)) for plane in cv2.split(drawn))
    parsed, cell = fine_parts(subject), canvas.cell(subject.crop_from_photo)
    bare, seen_lips, mouth = (
        canvas.drawn(parsed.of(*which), parsed.view_from_photo)
        for which in (_BARE, [Part.LIPS], [Part.LIPS, Part.INNER_MOUTH])
    )
    uncovered = ramp(bare, 0.4, 0.95) * ramp(blurred(openings, 0.3 * cell), 0.7, 0.1)
    likely_lips = (blurred(lips, 0.6 * cell) + seen_lips) / 2
    lips = matte(canvas.pixels, likely_lips, 0.5 * cell).alpha * ramp(likely_lips, 0.2, 0.6)
    lips = blurred(lips, 0.25 * cell) * uncovered
    inward = cv2.distanceTransform(np.pad(face > 0.5, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    skin = (uncovered - lips) * ramp(np.asarray(inward, np.float32), 0, 3 * cell)
    return _Masks(skin, lips, ramp(_widely_blurred(openings * (1 - mouth), bounds.LIDS, cell), 0, 0.25))


def _shaded(gain: Floats, lit: Floats, masks: _Masks, cell: float) -> Floats:
    """Brows, lashes and folds may deepen or fade, and lids take shadow. Even skin changes little."""
    logs, weights = np.log(lit), masks.skin + np.float32(1e-4)
    sums = _widely_blurred(np.dstack([logs * tripled(weights), weights]), bounds.SURROUNDINGS, cell)
    below = sums[..., :3] / sums[..., 3:] - blurred(logs, 0.4 * cell)
    depth, shading = np.maximum(luma(below), 0), luma(gain)
    room = bounds.EVEN_SKIN + np.where(
        shading > 0, bounds.FADING * depth, bounds.DEEPENING * depth + bounds.EYE_SHADOW * masks.lids
    )
    bounded = room * np.tanh(shading / room)
    fading = (np.maximum(below, 0) + np.float32(bounds.FAINT)) / tripled(depth + np.float32(bounds.FAINT))
    deepening = np.dstack([np.minimum(bounded, 0) * share for share in bounds.SHADE])
    shaded: Floats = deepening + tripled(np.maximum(bounded, 0)) * fading
    return shaded + np.float32(bounds.TINT) * (gain - tripled(shading))


def _added_detail(lit: Floats, amounts: Floats, finest: float, cell: float) -> Floats:
    """The photo's own lines and folds, softened or deepened."""
    logs = np.log(lit)
    blurs = [blurred(logs, finest), *(_widely_blurred(logs, sigma, cell) for sigma in BAND_SIGMAS)]
    added = np.zeros_like(lit)
    for index, (sharper, softer) in enumerate(pairwise(blurs)):
        band, amount = sharper - softer, np.maximum(amounts[..., index], -bounds.MOST_SOFTENING[index])
        # The largest channel counts, as the rim of red lips is an edge mostly in green.
        height = np.maximum.reduce(cv2.split(np.abs(band)))
        added += band * tripled(amount / (1 + (height / bounds.EDGES[index]) ** 2))
    return added


def _on_lips(gain: Floats, lit: Floats, masks: _Masks) -> Floats:
    """Lipstick deepens the lips. Taking it off leads to bare lips and no further, where they turn green."""
    red, green, blue = _mean(gain, masks.lips)
    if red >= green:
        # Blue follows green part of the way, or pale lips would turn fuchsia.
        return gain - np.array([0, 0, 0.5 * max(blue - green, 0)], np.float32) - np.float32(0.6 * max(red, 0))
    bare = np.log(_mean(lit, masks.skin) + 1e-6) + bounds.BARE_LIPS
    to_bare = (bare - np.log(_mean(lit, masks.lips) + 1e-6)).astype(np.float32)
    redness = np.log(lit[..., 0] / lit[..., 1]) - float(bare[0] - bare[1])
    painted = ramp(redness, 0, max(to_bare[1] - to_bare[0], 0.15)) * float(
        np.tanh(bounds.WIPING * (green - red))
    )
    return np.dstack([painted * step for step in to_bare])


def _mean(planes: Floats, weights: Floats) -> Floats:
    return np.array(cv2.sumElems(planes * tripled(weights))[:3], np.float32) / float(weights.sum() + 1e-6)


def _widely_blurred(planes: Floats, sigma: float, cell: float) -> Floats:
    """`sigma` is in cells. A wide blur is quicker on a smaller copy."""
    step = max(sigma * cell / 3, 1)
    return resized(blurred(coarser(planes, step), sigma * cell / step), planes)
