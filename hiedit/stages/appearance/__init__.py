"""Edits of colour and texture, lifted to the photo's own pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hiedit.edit import Edit, EditInfo
from hiedit.imaging.field import WarpField, carry_points
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo
from hiedit.stages.appearance.age import AGE
from hiedit.stages.appearance.hair import dye_hair, has_hair
from hiedit.stages.appearance.prediction import KIND, summed_recipe
from hiedit.stages.appearance.regions import colours_face
from hiedit.stages.appearance.skin import retouch_skin
from hiedit.stages.subject import Subject


@dataclass(frozen=True, eq=False)
class Restyled:
    photo: Photo
    warnings: tuple[str, ...] = ()


def appearance_edits(models: Models) -> list[EditInfo]:
    return models.offered(KIND)


def restyle(warped: Photo, subject: Subject, edits: Sequence[Edit], fields: Sequence[WarpField]) -> Restyled:
    """Makes the appearance edits among `edits`. `fields` moved the face since `subject` saw it."""
    makers = subject.models.makers(KIND)
    asked = [edit for edit in edits if edit.name in makers and edit.strength]
    if not asked:
        return Restyled(warped)
    photo, subject = warped, _as_it_now_is(warped, subject, fields)
    if of_face := [edit for edit in asked if colours_face(edit.name)]:
        photo = retouch_skin(photo, subject, summed_recipe(subject, of_face))
    # A colour that is asked for by name wins over what age does to the hair.
    colours = [edit for edit in asked if not colours_face(edit.name)]
    of_hair = colours or [edit for edit in asked if edit.name == AGE]
    if of_hair and has_hair(subject):
        return Restyled(dye_hair(photo, subject, of_hair))
    return Restyled(photo, tuple(f"no hair is visible, so {edit.name} changes nothing" for edit in colours))


def _as_it_now_is(warped: Photo, subject: Subject, fields: Sequence[WarpField]) -> Subject:
    """A warp can bring out what was not there, such as teeth, so the face is looked at again."""
    if not any(field.box.area for field in fields):
        return subject
    mesh = np.column_stack([carry_points(fields, subject.face.points), subject.face.mesh[:, 2]])
    face = replace(subject.face, mesh=mesh)
    return Subject(subject.models, Pyramid(warped.frame, warped.srgb), face, subject.neighbours)
