"""A system is anything that edits a face. The one that users get is the editing pipeline."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from hiedit.choice import obstacle
from hiedit.edit import Edit
from hiedit.editor import edit_photo, find_subjects
from hiedit.errors import InputError
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.field import sample_sum
from hiedit.imaging.geometry import Box, Floats, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.stages.catalogue import catalogue
from hiedit.stages.subject import Subject

CROP = Box(0, 0, CROP_SIZE, CROP_SIZE)


@dataclass(frozen=True, eq=False)
class Portrait:
    """A photo and its largest face."""

    path: Path
    photo: Photo
    subject: Subject

    @property
    def points(self) -> Floats:
        """On the crop."""
        return self.subject.crop_from_photo(self.subject.face.points)

    @property
    def is_editable(self) -> bool:
        return obstacle(self.subject.face) is None


@dataclass(frozen=True, eq=False)
class Outcome:
    photo: Photo
    crop: Pixels
    """Aligned as the input was."""
    vectors: Floats | None
    """The field on the crop, unless the system paints."""


Editing = Callable[[Edit], Outcome]


@dataclass(frozen=True)
class System:
    name: str
    edits: Collection[str]
    start: Callable[[Portrait], Editing]
    """What it gives is called for each edit and strength of one portrait, so it may remember."""


def read_portrait(models: Models, path: Path) -> Portrait | None:
    try:
        photo = read_photo(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    subjects = find_subjects(models, photo)
    return Portrait(path, photo, max(subjects, key=lambda one: one.face.width)) if subjects else None


def unedited(portrait: Portrait) -> Outcome:
    return Outcome(portrait.photo, portrait.subject.crop, np.zeros((CROP_SIZE, CROP_SIZE, 2), np.float32))


def pipeline(name: str, models: Models) -> System:
    """Edits as `hiedit apply` does, and so leaves alone a face that it would."""

    def start(portrait: Portrait) -> Editing:
        found = portrait.subject
        subject = Subject(models, found.pyramid, found.face, found.neighbours)
        return partial(applied, replace(portrait, subject=subject))

    return System(name, tuple(catalogue(models)), start)


def applied(portrait: Portrait, *edits: Edit) -> Outcome:
    if not portrait.is_editable:
        return unedited(portrait)
    edited = edit_photo(portrait.photo, {portrait.subject: edits})
    photo, crop_from_photo = edited.photo, portrait.subject.crop_from_photo
    crop = Pyramid(photo.frame, photo.srgb).view(crop_from_photo, CROP_SIZE)
    return Outcome(photo, crop, sample_sum([field.carried(crop_from_photo) for field in edited.fields], CROP))
