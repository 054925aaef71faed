"""Lifts a recipe to the skin and lips of the photo."""

import cv2
import numpy as np

from hiedit.face.parts import Part
from hiedit.imaging.geometry import Box, Floats
from hiedit.imaging.matting import blurred, matte, ramp
from hiedit.imaging.toning import tripled
from hiedit.photo import Photo
from hiedit.stages.appearance.canvas import Canvas
from hiedit.stages.appearance.recipe import BAND_SIGMAS, DETAIL, FLOOR, GAIN, LIP_GAIN
from hiedit.stages.appearance.regions import face_outline, regions
from hiedit.stages.parsing import parts
from hiedit.stages.subject import Subject

_CANVAS_PIXELS = 560 * 560
# In pixels of the aligned crop, and of the photo: detail finer than both is pores and grain, and is kept.
_PORES, _GRAIN = 0.2, 2.0
# As a logarithm: a band stronger than this is an edge, and changing it would draw a halo.
_EDGE = 0.2
# Darkening by up to this share leaves the finest detail as strong as it was.
_KEPT_CONTRAST = 0.15


def retouch_skin(photo: Photo, subject: Subject, recipe: Floats) -> Photo:
    box = Box.around(face_outline(subject.face.points)) & photo.frame
    if not box.area:
        return photo
    canvas = Canvas.over(photo, box, _CANVAS_PIXELS)
    skin, lips = _masks(canvas, subject)
    gain, detail, lip_gain = (
        canvas.drawn(np.ascontiguousarray(recipe[..., part]), subject.crop_from_photo, cv2.INTER_CUBIC)
        for part in (GAIN, DETAIL, LIP_GAIN)
    )
    lit = canvas.pixels + np.float32(FLOOR)
    gain += tripled(_added_detail(canvas, subject, lit, detail))
    gain -= _drift(gain, lit, skin)
    growth = np.expm1(gain * tripled(skin) + lip_gain * tripled(lips))
    # Like a screen blend near white, so that no highlight clips into a flat patch.
    growth *= np.where(growth > 0, ramp(canvas.pixels, 1, 0.75), np.float32(1))
    slope = growth - np.clip(growth, -_KEPT_CONTRAST, 0) * tripled(1 - lips)
    return canvas.lifted(photo, lit * growth, slope)


def _masks(canvas: Canvas, subject: Subject) -> tuple[Floats, Floats]:
    height, width = canvas.pixels.shape[:2]
    drawn = regions(canvas.canvas_from_photo(subject.face.points), max(height, width))[:height, :width]
    face, lips, openings = (np.asarray(plane * np.float32(1 / 255)) for plane in cv2.split(drawn))
    parsed, cell = parts(subject), canvas.cell(subject.crop_from_photo)
    bare = parsed.of(Part.SKIN, Part.NOSE, Part.BROWS, Part.EYES, Part.LIPS)
    bare, seen_lips = (canvas.drawn(plane, parsed.view_from_photo) for plane in (bare, parsed.of(Part.LIPS)))
    uncovered = ramp(bare, 0.4, 0.95) * ramp(blurred(openings, 0.3 * cell), 0.7, 0.1)
    likely_lips = (blurred(lips, 0.6 * cell) + seen_lips) / 2
    lips = matte(canvas.pixels, likely_lips, 0.5 * cell).alpha * ramp(likely_lips, 0.2, 0.6)
    lips = blurred(lips, 0.3 * cell) * uncovered
    inward = cv2.distanceTransform(np.pad(face > 0.5, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    return (uncovered - lips) * ramp(np.asarray(inward, np.float32), 0, 3 * cell), lips


def _added_detail(canvas: Canvas, subject: Subject, lit: Floats, amounts: Floats) -> Floats:
    """The photo's own lines and folds, softened or deepened."""
    cell = canvas.cell(subject.crop_from_photo)
    tone = np.asarray(cv2.transform(np.log(lit), np.full((1, 3), 1 / 3)), np.float32)
    sigmas = (
        max(_PORES * cell, min(_GRAIN / canvas.factor, 0.5 * cell)),
        *(sigma * cell for sigma in BAND_SIGMAS),
    )
    sharp, fine, coarse = (blurred(tone, sigma) for sigma in sigmas)
    bands = _EDGE * np.tanh(np.dstack([sharp - fine, fine - coarse]) / _EDGE)
    # Past −1 a wrinkle would turn into a ridge.
    added = bands * np.maximum(amounts, -0.9)
    return np.asarray(added[..., 0] + added[..., 1], np.float32)


def _drift(gain: Floats, lit: Floats, skin: Floats) -> Floats:
    """How far the gain would move the mean colour of the skin."""
    weights = lit * tripled(skin)
    return np.divide(
        cv2.sumElems(gain * weights)[:3], np.add(cv2.sumElems(weights)[:3], 1e-6), dtype=np.float32
    )
