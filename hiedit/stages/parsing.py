"""Runs the parser, which tells skin, hair, glasses and the rest apart."""

import numpy as np

from hiedit.face.parts import VIEW_SIZE, Parts, head_view
from hiedit.stages.subject import Subject


def parts(subject: Subject, widen: float = 1.0) -> Parts:
    """Of the unedited photo. With `widen`, up to `MOST_WIDENING`, the view holds long hair too."""
    return subject.remember(_parsed, widen)


def _parsed(subject: Subject, widen: float) -> Parts:
    view_from_photo = head_view(subject.face, widen)
    image = subject.pyramid.view(view_from_photo, VIEW_SIZE).transpose(2, 0, 1)[None] / np.float32(127.5) - 1
    ((planes,),) = subject.models.network("parser").run(image=image)
    return Parts(planes, view_from_photo)
