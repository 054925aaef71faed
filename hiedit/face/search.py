"""Finding the faces of a photo."""

from hiedit.face.detection import Square, detect
from hiedit.face.face import Face
from hiedit.face.landmarks import locate
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models


def find_faces(models: Models, pyramid: Pyramid) -> list[Face]:
    """Every face that the landmark network confirms, from left to right."""
    frame = pyramid.frame
    whole = Square((frame.width - 1) / 2, (frame.height - 1) / 2, max(frame.width, frame.height))
    faces = (locate(models, pyramid, found.square) for found in detect(models, pyramid, whole))
    return sorted(filter(None, faces), key=lambda face: face.points[:, 0].mean())
