"""Whether a mouth is in plain enough view to be cut."""

from hiedit.stages.subject import Subject

_STEEPEST_YAW = 38


def obstacle(subject: Subject) -> str | None:
    if abs(subject.face.pose.yaw) > _STEEPEST_YAW:
        return "the face is in steep profile"
    return None
