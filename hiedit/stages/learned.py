"""Edits that a warp network makes, and the labels that it estimates on the way."""

from collections.abc import Sequence

import numpy as np

from hiedit.edit import Edit, EditInfo
from hiedit.imaging.geometry import Floats
from hiedit.imaging.planes import as_planes
from hiedit.nets.models import Models
from hiedit.stages.grid import FEATURE_MARGIN, scaled
from hiedit.stages.subject import Subject

KIND = "warp"


def learned_edits(models: Models) -> list[EditInfo]:
    return models.offered(KIND)


def learned_vectors(subject: Subject, edits: Sequence[Edit]) -> Floats:
    """The sum of the learned edits among `edits`, on the subject's grid."""
    total, makers = subject.grid.zeros(), subject.models.makers(KIND)
    for edit in edits:
        if edit.name in makers and edit.strength:
            direction = 1 if edit.strength > 0 else -1
            total += abs(edit.strength) * subject.remember(_unit_vectors, edit.name, direction)
    return total


def label_scores(subject: Subject) -> dict[str, float]:
    """From 0 to 1, how far the unedited face already shows what each learned edit is named for."""
    return {edit: subject.remember(_labels, name)[edit] for edit, name in subject.models.makers(KIND).items()}


def _labels(subject: Subject, name: str) -> dict[str, float]:
    edits = subject.models.entries[name].edits
    _, labels = _run(subject, name, np.zeros(len(edits)))
    return dict(zip(edits, labels.tolist(), strict=True))


def _unit_vectors(subject: Subject, edit: str, direction: int) -> Floats:
    name, grid = subject.models.makers(KIND)[edit], subject.grid
    change = np.array([direction * (edit == other) for other in subject.models.entries[name].edits], float)
    planes, _ = _run(subject, name, change)
    vectors = np.dstack([grid.resampled(plane, subject.crop_from_photo) for plane in planes])
    return scaled(vectors, grid.zoom * grid.fade(FEATURE_MARGIN))


def _run(subject: Subject, name: str, change: Floats) -> tuple[Floats, Floats]:
    field, labels = subject.models.network(name).run(
        image=as_planes(subject.crop),
        landmarks=subject.crop_from_photo(subject.face.points)[None],
        change=change[None],
    )
    return field[0], labels[0]
