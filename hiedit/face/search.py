"""Finding the faces of a photo."""

from hiedit.face.detection import Square, detect
from hiedit.face.face import Face
from hiedit.face.landmarks import locate
from hiedit.imaging.geometry import Box
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.threads import Spread


def find_faces(models: Models, pyramid: Pyramid, spread: Spread = map) -> list[Face]:
    """Every face that the landmark network confirms, from left to right."""
    frame = pyramid.frame
    whole = Square((frame.width - 1) / 2, (frame.height - 1) / 2, max(frame.width, frame.height))
    faces = (locate(models, pyramid, found.square) for found in detect(models, pyramid, whole))
    return sorted(filter(None, faces), key=lambda face: face.points[:, 0].mean())


def with_face_in(models: Models, pyramid: Pyramid, box: Box, faces: list[Face]) -> tuple[list[Face], Face]:
    face = locate(models, pyramid, Square(box.x + box.width / 2, box.y + box.height / 2, box.height))
    assert face
    return [*faces, face], face
