"""Lips that part or close, and the inside of a mouth that has opened."""

from collections.abc import Sequence

from hiedit.edit import Edit, EditInfo
from hiedit.imaging.geometry import Floats
from hiedit.photo import Photo
from hiedit.stages.learned import KIND
from hiedit.stages.mouth.parting import SLIGHTLY_OPEN, parting_for
from hiedit.stages.mouth.plan import MouthPlan
from hiedit.stages.subject import Subject


def plan_mouth(photo: Photo, subject: Subject, edits: Sequence[Edit], smooth: Floats) -> MouthPlan:
    """`smooth` is the face's field on the subject's grid, and `photo` is unedited."""
    parting = parting_for(edits)
    if not (parting.gap or parting.closing):
        return MouthPlan.uncut(subject, smooth)
    # Most edits leave the lips alone, and need not wait for a dozen modules.
    from hiedit.stages.mouth.planning import plan_cut

    return plan_cut(photo, subject, parting, smooth)


def mouth_edits() -> list[EditInfo]:
    """Edits that only part or close the lips."""
    return [EditInfo(SLIGHTLY_OPEN, KIND, "parts the lips; negative closes them")]
