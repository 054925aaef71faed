"""Runs the parsers, which tell skin, hair, glasses and the rest apart."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hiedit.face.parts import VIEW_SIZE, Part, Parts, head_view
from hiedit.imaging.geometry import Affine, Box, Floats, Pixels, pixel_centres
from hiedit.imaging.planes import as_planes
from hiedit.stages.subject import Subject

HAIR_PARSER = "hair_parser"


def parts(subject: Subject) -> Parts:
    """Of the unedited photo, by the quick parser."""
    return subject.remember(_quickly_parsed)


def fine_parts(subject: Subject, widen: float = 1.0) -> Parts:
    """By the parser that knows hair. With `widen`, up to `MOST_WIDENING`, the view holds long hair too."""
    return subject.remember(_finely_parsed, widen)


def beyond_photo(subject: Subject, view_from_photo: Affine) -> NDArray[np.bool_]:
    """The pixels of a parser's view that the photo does not reach."""
    x, y = cv2.split(
        cv2.transform(pixel_centres(Box(0, 0, VIEW_SIZE, VIEW_SIZE)), view_from_photo.inverse.matrix)
    )
    frame = subject.pyramid.frame
    # One pixel of the view further, so that a mask is whole up to the photo's edge.
    margin = 1 / view_from_photo.scale
    return (np.minimum(x, y) < -margin) | (x > frame.width + margin) | (y > frame.height + margin)


def _quickly_parsed(subject: Subject) -> Parts:
    view_from_photo = head_view(subject.face)
    return Parts(
        _planes(subject, "parser", subject.pyramid.view(view_from_photo, VIEW_SIZE)), view_from_photo
    )


def _finely_parsed(subject: Subject, widen: float) -> Parts:
    view_from_photo = head_view(subject.face, widen)
    view, beyond = subject.pyramid.view(view_from_photo, VIEW_SIZE), beyond_photo(subject, view_from_photo)
    # Hair that is smeared past the edge of a tight crop looks like a hat.
    view[beyond] = 128
    planes = _planes(subject, HAIR_PARSER, view) * ~beyond
    planes[Part.BACKGROUND] += beyond
    return Parts(planes, view_from_photo)


def _planes(subject: Subject, network: str, view: Pixels) -> Floats:
    (planes,) = subject.models.network(network).run(image=as_planes(view))
    first: Floats = planes[0]
    return first
