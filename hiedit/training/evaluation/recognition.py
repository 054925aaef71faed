"""dlib's face-recognition network, from a folder that the user names."""

import threading
from pathlib import Path

import numpy as np

from hiedit.errors import ModelError, first_line
from hiedit.imaging.geometry import Floats, Pixels

FILE_NAME = "dlib_face_recognition_resnet_model_v1.dat"
SAME_PERSON = 0.6
"""dlib's own limit on the distance between two embeddings of one person."""

# dlib's five: the outer and inner corner of each eye, the viewer's right one first, and under the nose.
_FIVE_POINTS = [263, 362, 33, 133, 2]


class Recognizer:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        if not path.is_file():
            raise ModelError(
                f"{folder} holds no {FILE_NAME}: unpack it from github.com/davisking/dlib-models"
            )
        try:
            import dlib
        except ImportError as error:
            raise ModelError("measuring identity needs dlib: pip install dlib") from error
        try:
            self._network = dlib.face_recognition_model_v1(str(path))
        except (RuntimeError, UnicodeError, MemoryError) as error:
            raise ModelError(f"the model {path} is damaged: {first_line(error)}") from error
        self._lock = threading.Lock()

    def embedding(self, crop: Pixels, points: Floats) -> Floats:
        import dlib

        five = [dlib.point(round(x), round(y)) for x, y in points[_FIVE_POINTS].tolist()]
        face = dlib.full_object_detection(dlib.rectangle(0, 0, *crop.shape[1::-1]), five)
        with self._lock:
            return np.array(self._network.compute_face_descriptor(np.ascontiguousarray(crop), face))
