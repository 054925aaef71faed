"""Networks run bare on the aligned crop, as the papers measure them: no protection, easing or mouth."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from hiedit.edit import Edit
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, Floats, Pixels, pixel_centres
from hiedit.imaging.planes import as_planes
from hiedit.nets.models import Models
from hiedit.stages.appearance.prediction import KIND as APPEARANCE
from hiedit.stages.appearance.prediction import run_on_crop
from hiedit.stages.learned import KIND as WARP
from hiedit.training.evaluation.systems import CROP, Editing, Outcome, Portrait, System
from hiedit.training.exported import LANDMARK_MOVER, PAINTER
from hiedit.training.thin_plate import thin_plate_field

CROP_ONLY = (PAINTER, LANDMARK_MOVER)
EDITING_KINDS = (WARP, APPEARANCE, *CROP_ONLY)


def on_crop(name: str, models: Models) -> System:
    editors = {
        network: entry for network, entry in models.entries.items() if entry.edit_kind in EDITING_KINDS
    }
    makers = {edit: network for network, entry in editors.items() for edit in entry.edits}

    def start(portrait: Portrait) -> Editing:
        image = as_planes(portrait.subject.crop)

        @cache
        def outputs(edit: str, amount: float) -> list[Floats]:
            return run_on_crop(models, makers[edit], portrait.subject, edit, amount)

        def editing(edit: Edit) -> Outcome:
            kind = models.entries[makers[edit.name]].edit_kind
            direction, amount = float(np.sign(edit.strength)), np.float32(abs(edit.strength))
            if kind == PAINTER:
                # It learned only whole changes, so its difference is scaled as a field is.
                change = outputs(edit.name, direction)[0] - image
                return painted(portrait, _pixels(image + (amount or 1) * change))
            if kind == APPEARANCE:
                (recipe,) = outputs(edit.name, edit.strength)
                return painted(portrait, _pixels(_with_recipe(image, portrait.points, recipe)))
            first, second = (output[0] for output in outputs(edit.name, direction))
            field = first.transpose(1, 2, 0) if kind == WARP else thin_plate_field(first, second)
            return warped(portrait, field * amount)

        return editing

    return System(name, tuple(makers), start)


def warped(portrait: Portrait, vectors: Floats) -> Outcome:
    """The same field moves the crop and the photo."""
    vectors, subject = np.ascontiguousarray(vectors, np.float32), portrait.subject
    places = pixel_centres(CROP) + vectors
    crop = cv2.remap(subject.crop, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    lifted = WarpField(vectors, Affine.shift(0, 0)).carried(subject.crop_from_photo.inverse)
    return Outcome(portrait.photo.warped([lifted]), crop, vectors)


def painted(portrait: Portrait, crop: Pixels) -> Outcome:
    """The crop is enlarged and pasted over the photo."""
    photo_from_crop = portrait.subject.crop_from_photo.inverse
    box = Box.around(photo_from_crop(CROP.corners)) & portrait.photo.frame
    return Outcome(
        portrait.photo.retouched(box, _pasting(crop, Affine.shift(-box.x, -box.y) @ photo_from_crop)),
        crop,
        None,
    )


def _pasting(crop: Pixels, box_from_crop: Affine) -> Callable[[Floats], Floats]:
    def paste(under: Floats) -> Floats:
        source, size = crop.astype(np.float32) / 255, under.shape[1::-1]
        over = cv2.warpAffine(
            source, box_from_crop.matrix, size, under, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT
        )
        return np.asarray(over, np.float32)

    return paste


def _with_recipe(image: Floats, points: Floats, recipe: Floats) -> Floats:
    import torch

    from hiedit.training.appearance.crops import regions_of
    from hiedit.training.appearance.recipes import gained, log_gain

    images, meshes, recipes = map(torch.from_numpy, (image, points[None], recipe))
    edited: Floats = gained(images, log_gain(images, regions_of(meshes), recipes)).numpy()
    return edited


def _pixels(image: Floats) -> Pixels:
    return np.ascontiguousarray(np.rint((image[0].transpose(1, 2, 0) + 1) * 127.5).clip(0, 255), np.uint8)
