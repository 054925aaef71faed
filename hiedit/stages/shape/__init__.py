"""Shape controls: edits declared as movements of the mesh."""

from collections.abc import Sequence

from hiedit.edit import Edit, EditInfo
from hiedit.imaging.geometry import Floats
from hiedit.stages.subject import Subject


def shape_edits() -> list[EditInfo]:
    return []


def shape_vectors(subject: Subject, edits: Sequence[Edit]) -> Floats:
    """The sum of the shape controls among `edits`, on the subject's grid."""
    return subject.grid.zeros()
