"""Runs the appearance networks on a face's aligned crop."""

from collections.abc import Sequence

import numpy as np

from hiedit.edit import Edit
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Floats
from hiedit.imaging.planes import as_planes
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


def run_on_crop(models: Models, name: str, subject: Subject, edit: str, amount: float) -> list[Floats]:
    """The outputs of a network that changes one label. It is fed the inputs that its entry lists."""
    entry, points = models.entries[name], subject.crop_from_photo(subject.face.points)
    dyes = "hair" in entry.inputs and not colours_face(edit)
    known = {
        "image": as_planes(subject.crop),
        "regions": regions(points, CROP_SIZE).transpose(2, 0, 1)[None] / np.float32(255),
        "landmarks": points[None],
        "change": np.array([[amount * (edit == other) for other in entry.edits]]),
        "hair": (subject.remember(hair_in_crop) if dyes else np.zeros((CROP_SIZE, CROP_SIZE)))[None, None],
    }
    return models.network(name).run(**{key: value for key, value in known.items() if key in entry.inputs})


def _predicted(subject: Subject, edit: str, direction: int) -> Floats:
    ((recipe,),) = run_on_crop(subject.models, _maker(subject.models, edit), subject, edit, direction)
    return np.ascontiguousarray(recipe.transpose(1, 2, 0))
