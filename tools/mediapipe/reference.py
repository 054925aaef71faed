"""Writes MediaPipe's own landmarks for the first face of each photo: reference.py OUT.json PHOTO..."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh

_PASSES = 17


def landmarks(photo: Path) -> list[list[float]]:
    """In pixels, with centres on integers."""
    pixels = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
    height, width = pixels.shape[:2]
    # Tracking crops each pass by the last one's landmarks. The first pass depends on the detector, and the
    # later ones jitter by up to 1% of the distance between the eyes, so the reference is their mean.
    with FaceMesh(static_image_mode=False, refine_landmarks=True) as mesh:
        passes = [mesh.process(pixels).multi_face_landmarks[0].landmark for _ in range(_PASSES)]
    points = np.mean([[(point.x, point.y) for point in found] for found in passes[1:]], axis=0)
    return (points * (width, height) - 0.5).round(2).tolist()


if __name__ == "__main__":
    output, *photos = map(Path, sys.argv[1:])
    output.write_text(json.dumps({photo.name: landmarks(photo) for photo in photos}) + "\n")
