"""Runs the parsers, which tell skin, hair, glasses and the rest apart."""

import numpy as np

from hiedit.face.parts import VIEW_SIZE, Parts, head_view
from hiedit.stages.subject import Subject

HAIR_PARSER = "hair_parser"


def parts(subject: Subject) -> Parts:
    """Of the unedited photo, by the quick parser."""
    return subject.remember(_parsed, "parser", 1.0)


def fine_parts(subject: Subject, widen: float = 1.0) -> Parts:
    """By the parser that knows hair. With `widen`, up to `MOST_WIDENING`, the view holds long hair too."""
    return subject.remember(_parsed, HAIR_PARSER, widen)


def _parsed(subject: Subject, network: str, widen: float) -> Parts:
    view_from_photo = head_view(subject.face, widen)
    image = subject.pyramid.view(view_from_photo, VIEW_SIZE).transpose(2, 0, 1)[None] / np.float32(127.5) - 1
    ((planes,),) = subject.models.network(network).run(image=image)
    return Parts(planes, view_from_photo)
