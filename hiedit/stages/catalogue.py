"""The one namespace of edits, whatever makes them."""

from hiedit.edit import EditInfo
from hiedit.nets.models import Models
from hiedit.stages.appearance import appearance_edits
from hiedit.stages.learned import learned_edits
from hiedit.stages.mouth import mouth_edits
from hiedit.stages.shape import shape_edits


def catalogue(models: Models) -> dict[str, EditInfo]:
    offered = [*learned_edits(models), *mouth_edits(), *shape_edits(), *appearance_edits(models)]
    return {edit.name: edit for edit in offered}
