import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from hiedit.editor import find_subjects
from hiedit.face import mesh
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo

ROOT = Path(__file__).parents[2]
MEDIAPIPE = json.loads((ROOT / "tests/data/mediapipe_landmarks.json").read_text())
MODELS = Models()


def eye_centres(points):
    return np.array([points[list(eye)].mean(axis=0) for eye in mesh.EYES])


@pytest.mark.parametrize("name", MEDIAPIPE)
def test_landmarks_agree_with_mediapipe_within_a_hundredth_of_the_eye_distance(name):
    (subject,) = find_subjects(MODELS, read_photo(ROOT / "examples" / name))
    reference = np.array(MEDIAPIPE[name])
    error = np.linalg.norm(subject.face.points - reference, axis=1).mean()
    assert error < 0.01 * np.linalg.norm(np.diff(eye_centres(reference), axis=0))


@pytest.mark.parametrize(("degrees", "scale"), [(0, 1), (30, 2), (-20, 4)])
def test_alignment_puts_the_eyes_where_training_had_them(degrees, scale):
    pixels = read_photo(ROOT / "examples/astronaut.jpg").to_array()
    matrix = cv2.getRotationMatrix2D((224, 120), degrees, scale) + np.array([[0, 0, 176], [0, 0, 280]])
    (subject,) = find_subjects(MODELS, Photo.from_array(cv2.warpAffine(pixels, matrix, (800, 800))))
    eyes = eye_centres(subject.crop_from_photo(subject.face.points))
    np.testing.assert_allclose(eyes, [[44.75, 48], [82.25, 48]], atol=2)
