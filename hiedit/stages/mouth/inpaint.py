"""Runs the inpainter and its discriminator on the crop of a mouth that has opened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, Floats, pixel_centres
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth import crop
from hiedit.stages.mouth.arch import Arch, measured_arch, usual_arch
from hiedit.stages.mouth.cut import Cut
from hiedit.stages.mouth.light import LUMA, Light, slant_of
from hiedit.stages.mouth.lips import Lips, mouth_view
from hiedit.stages.mouth.parting import Parting
from hiedit.stages.mouth.poisson import membrane
from hiedit.stages.subject import Subject

# In rows of the crop.
_BEHIND_LIPS = 1.0
"""The network ends the teeth with a rim of lip, which the photo's own lips should hide."""
_OVER_OWN_TEETH = 1.5

_CLARITY = (0.9, 0.7)
"""Of the lines between the teeth, and of their edge: the share of the training data that is less clear."""
_RELIGHTING = 0.8
"""How far the face's light overrules the inpainter's guess at it."""


@dataclass(frozen=True, eq=False)
class Painting:
    colours: Floats
    """The crop, from 0 to 1."""
    arch: Arch
    light: Light
    lips: Lips
    """In the crop."""
    crop_from_grid: Affine
    believable: bool
    """Whether the discriminator prefers it to the unfilled mouth."""


def paint(subject: Subject, cut: Cut, fields: Sequence[WarpField], parting: Parting) -> Painting:
    crop_from_grid, lips = _framed(cut)
    mask, kept = _masks(lips)
    unfilled = _warped_crop(subject, fields, crop_from_grid)
    light, own_teeth = Light.of(subject.crop, unfilled, mask), cut.motion.before.shows_teeth
    size, bite = crop.face_size(crop_from_grid(cut.points)), max(1 - parting.jaw / 0.7, 0)
    arch = usual_arch(lips.points(lips.upper), lips.points(lips.lower), size, bite)
    if own_teeth:
        own = measured_arch(unfilled, kept)
        arch = Arch(own.borders, np.maximum(own.edge, arch.edge))
        light = replace(light, enamel=_colour_of_teeth(unfilled, kept), slant=slant_of(unfilled, kept))

    labels = np.array([[parting.smiling, *_CLARITY]])
    asked = {"mask": mask[None, None], "arch": arch.rows()[None], "labels": labels}
    inpainter = subject.models.network("mouth_inpainter")
    ((planes,),) = inpainter.run(image=_planes(unfilled), kept=kept[None, None], **asked)
    painted = np.ascontiguousarray((planes.transpose(1, 2, 0) + 1) / 2).clip(0, 1)

    def score(colours: Floats) -> float:
        return float(subject.models.network("mouth_discriminator").run(image=_planes(colours), **asked)[0][0])

    # A person's own teeth win the discriminator over with or without a fill, so it has no say on those.
    believable = own_teeth or score(unfilled + (painted - unfilled) * mask[..., None]) >= score(unfilled)
    relit = _relit(painted, mask * (np.arange(crop.SIZE)[:, None] < arch.edge - 1), light)
    painted += (relit - painted) * cv2.dilate(mask, np.ones((3, 3)))[..., None]
    return Painting(_blended(painted, unfilled, mask, kept), arch, light, lips, crop_from_grid, believable)


def _framed(cut: Cut) -> tuple[Affine, Lips]:
    lips, points, middle = cut.motion.after, cut.points.copy(), mesh.UPPER_LIP_INNER[5]
    points[middle, 1] = np.interp(points[middle, 0], lips.xs, lips.upper)
    crop_from_grid = crop.framing(points, lips.outline)
    return crop_from_grid, lips.through(crop_from_grid(lips.all_points))


def _masks(lips: Lips) -> tuple[Floats, Floats]:
    """Of the whole opening, and of the person's own teeth in it."""

    def between(top: Floats, bottom: Floats) -> Floats:
        return crop.mask_between(lips.points(top), lips.points(bottom))

    rim = _BEHIND_LIPS * smoothstep((lips.lower - lips.upper) / 4)
    above, below = lips.tear_top - _OVER_OWN_TEETH, lips.tear_bottom + _OVER_OWN_TEETH
    return between(lips.upper - rim, lips.lower + rim), between(lips.upper, above) + between(
        below, lips.lower
    )


def _colour_of_teeth(colours: Floats, where: Floats) -> Floats:
    weights = where * (colours @ LUMA) ** 6 + 1e-20
    return np.asarray(np.tensordot(weights, colours) / weights.sum())


def _planes(colours: Floats) -> Floats:
    return colours.transpose(2, 0, 1)[None] * 2 - 1


def _warped_crop(subject: Subject, fields: Sequence[WarpField], crop_from_grid: Affine) -> Floats:
    """Straight from the unedited photo, since the verdict on the fill decides how the photo is warped."""
    grid_from_photo, view = subject.grid.grid_from_photo, subject.remember(mouth_view)
    places = (crop_from_grid @ grid_from_photo).inverse(
        pixel_centres(Box(0, 0, crop.SIZE, crop.SIZE)).reshape(-1, 2)
    )
    sources = grid_from_photo(places + sum(field.at(places) for field in fields))
    return view.softened().at(*sources.T.reshape(2, crop.SIZE, crop.SIZE))


def _relit(painted: Floats, teeth: Floats, light: Light) -> Floats:
    found = _colour_of_teeth(painted, teeth)
    # Little light gets through a thin gap.
    wanted = light.enamel * np.interp(teeth.sum(axis=0).max(), (0, 6, 14), (0.6, 0.8, 1))
    slant = (0.6 * light.slant - slant_of(painted, teeth)).clip(-0.6, 0.6)
    slant = (slant + 2 * slant @ LUMA) / 3
    across = np.linspace(-1.3, 1.3, crop.SIZE).clip(-1, 1)[:, None]
    gain = ((wanted + 0.01) / (found + 0.01)) ** _RELIGHTING * np.exp(across * slant)
    relit = painted * gain.astype(np.float32)
    # The inpainter's teeth stray toward green at times. Real ones only stray toward red.
    plain = (relit @ LUMA)[..., None] * (wanted / (wanted @ LUMA + 1e-6)).astype(np.float32)
    warm = smoothstep((relit - plain)[..., :1] / 0.03)
    return np.asarray(plain + (0.2 + 0.8 * warm) * (relit - plain)).clip(0, 0.98)


def _blended(painted: Floats, photo: Floats, mask: Floats, kept: Floats) -> Floats:
    """Meets the photo's lips where the painting shows lip, and the person's own teeth where they are kept."""
    box = Box(*cv2.boundingRect((mask > 0).view(np.uint8))).grown(4) & Box(0, 0, crop.SIZE, crop.SIZE)
    mismatch = (photo - painted)[box.slices]
    alike = 1 - smoothstep(np.abs(mismatch).max(axis=2) / 0.25)
    lip = 1 - cv2.dilate(mask, np.ones((3, 3)))[box.slices]
    trust = (0.05 * lip * alike + kept[box.slices]).astype(np.float32)
    blended = painted.copy()
    blended[box.slices] += membrane(painted[box.slices], mismatch, trust)
    return blended.clip(0, 1)
