"""The one pipeline: find faces, predict fields, resample once, fill mouths, change appearance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hiedit.edit import Edit
from hiedit.face.search import find_faces
from hiedit.imaging.field import WarpField
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo
from hiedit.stages.appearance import restyle
from hiedit.stages.mouth import plan_mouth
from hiedit.stages.reshape import reshape
from hiedit.stages.subject import Subject


@dataclass(frozen=True, eq=False)
class Edited:
    photo: Photo
    fields: tuple[WarpField, ...]
    warnings: dict[Subject, tuple[str, ...]]


def find_subjects(models: Models, photo: Photo) -> list[Subject]:
    pyramid = Pyramid(photo.frame, photo.srgb)
    faces = find_faces(models, pyramid)
    return [Subject(models, pyramid, face, [other for other in faces if other is not face]) for face in faces]


def edit_photo(photo: Photo, asked: Mapping[Subject, Sequence[Edit]]) -> Edited:
    warnings, mouths = {}, {}
    for subject, edits in asked.items():
        reshaped = reshape(subject, edits)
        mouths[subject] = plan_mouth(photo, subject, edits, reshaped.vectors)
        warnings[subject] = reshaped.warnings + mouths[subject].warnings
    fields = tuple(field for mouth in mouths.values() for field in mouth.fields)
    photo = photo.warped(fields)
    for mouth in mouths.values():
        photo = mouth.filled(photo)
    for subject, edits in asked.items():
        restyled = restyle(photo, subject, edits, mouths[subject].fields)
        photo = restyled.photo
        warnings[subject] += restyled.warnings
    return Edited(photo, fields, warnings)
