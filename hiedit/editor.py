"""The one pipeline: find faces, predict fields, resample once, fill mouths, change appearance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hiedit.edit import Edit
from hiedit.face.face import Face
from hiedit.face.search import find_faces
from hiedit.imaging.field import WarpField
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo
from hiedit.stages.appearance import Restyled, restyle
from hiedit.stages.mouth import plan_mouth
from hiedit.stages.mouth.plan import MouthPlan
from hiedit.stages.reshape import prepare, reshape
from hiedit.stages.subject import Subject
from hiedit.threads import Spread


@dataclass(frozen=True, eq=False)
class Edited:
    photo: Photo
    fields: tuple[WarpField, ...]
    warnings: dict[Subject, tuple[str, ...]]


def find_subjects(models: Models, photo: Photo) -> list[Subject]:
    pyramid = Pyramid(photo.frame, photo.srgb)
    return subjects_of(models, pyramid, find_faces(models, pyramid))


def subjects_of(models: Models, pyramid: Pyramid, faces: Sequence[Face]) -> list[Subject]:
    """Each with all the other faces as neighbours, whether or not those can be edited."""
    return [Subject(models, pyramid, face, [other for other in faces if other is not face]) for face in faces]


def edit_photo(photo: Photo, asked: Mapping[Subject, Sequence[Edit]], spread: Spread = map) -> Edited:
    def plan(subject: Subject) -> tuple[MouthPlan, tuple[str, ...]]:
        reshaped = reshape(subject, asked[subject])
        mouth = plan_mouth(photo, subject, asked[subject], reshaped.vectors)
        return mouth, reshaped.warnings + mouth.warnings

    # Nothing waits for this, and without threads it never runs.
    _ahead = spread(lambda subject: prepare(subject, asked[subject]), asked)
    warnings, mouths = {}, {}
    for subject, planned in zip(asked, spread(plan, asked), strict=True):
        mouths[subject], warnings[subject] = planned
    fields = tuple(field for mouth in mouths.values() for field in mouth.fields)
    warped = photo.warped(fields, spread)

    def finish(subject: Subject) -> Restyled:
        return restyle(mouths[subject].filled(warped), subject, asked[subject], mouths[subject].fields)

    finished = dict(zip(asked, spread(finish, asked), strict=True))
    for subject, restyled in finished.items():
        warnings[subject] += restyled.warnings
    return Edited(warped.merged(one.photo for one in finished.values()), fields, warnings)
