"""Pictures for the tests of the search, the API and the command line, made from the two example portraits."""

from pathlib import Path

import cv2
import numpy as np

ROOT = Path(__file__).parents[2]
ASTRONAUT, HOPPER = ROOT / "examples/astronaut.jpg", ROOT / "examples/grace_hopper.jpg"
_FACE_WIDTH = 93


def portrait(path=ASTRONAUT):
    return cv2.imread(path, cv2.IMREAD_COLOR_RGB)


def head(face_width):
    """A square about twice as wide as the face in its middle."""
    side = round(190 * face_width / _FACE_WIDTH)
    return cv2.resize(portrait()[27:217, 129:319], (side, side), interpolation=cv2.INTER_AREA)


def scenery(width, height):
    noise = np.random.default_rng(0).integers(90, 160, (height // 8, width // 8, 3), np.uint8)
    return cv2.resize(noise, (width, height))


def scene(width, height, *placed):
    """Each of `placed` is a picture and its corner."""
    canvas = scenery(width, height)
    for picture, x, y in placed:
        canvas[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return canvas


def group():
    """From the left: a main face, the largest, a bystander, and one too small to edit."""
    return scene(
        1000, 500, (head(100), 0, 150), (head(200), 220, 40), (head(56), 660, 60), (head(42), 850, 300)
    )


def write(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), pixels[..., ::-1])[1].tobytes())
    return path


def changed_faces(before, after, boxes):
    """The numbers of the boxes in which a pixel differs."""
    differs = (before != after).any(axis=2)
    return [number for number, (x, y, w, h) in enumerate(boxes, 1) if differs[y : y + h, x : x + w].any()]
