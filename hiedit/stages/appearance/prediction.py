"""Runs the appearance networks on a face's aligned crop."""

from collections.abc import Sequence

import numpy as np

from hiedit.edit import Edit
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Floats
from hiedit.nets.models import Models
from hiedit.stages.appearance.ownership import hair_in_crop
from hiedit.stages.appearance.regions import colours_face, regions
from hiedit.stages.subject import Subject

KIND = "appearance"


def recipe_for(subject: Subject, edit: Edit) -> Floats:
    """Side × side × 8, for one whole step in the edit's direction."""
    return subject.remember(_predicted, edit.name, 1 if edit.strength > 0 else -1)


def summed_recipe(subject: Subject, edits: Sequence[Edit]) -> Floats:
    total: Floats = np.sum([recipe_for(subject, edit) * abs(edit.strength) for edit in edits], axis=0)
    return total


def _maker(models: Models, edit: str) -> str:
    """A network that is not shown the hair guesses at its shade, so it does not replace a shipped colour."""
    name = models.makers(KIND)[edit]
    guesses = not colours_face(edit) and "hair" not in models.entries[name].inputs
    return KIND if guesses and edit in models.entries[KIND].edits else name


def _predicted(subject: Subject, edit: str, direction: int) -> Floats:
    name = _maker(subject.models, edit)
    points = subject.crop_from_photo(subject.face.points)
    masks = regions(points, CROP_SIZE)
    entry = subject.models.entries[name]
    known = {
        "image": subject.crop.transpose(2, 0, 1) / np.float32(127.5) - 1,
        "regions": masks.transpose(2, 0, 1) / np.float32(255),
        "landmarks": points,
        "change": np.array([direction * (edit == other) for other in entry.edits]),
        "hair": np.zeros((1, CROP_SIZE, CROP_SIZE)) if colours_face(edit) else hair_in_crop(subject)[None],
    }
    inputs = {key: value[None] for key, value in known.items() if key in entry.inputs}
    ((recipe,),) = subject.models.network(name).run(**inputs)
    return np.ascontiguousarray(recipe.transpose(1, 2, 0))
