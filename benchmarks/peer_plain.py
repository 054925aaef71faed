"""The plain way to use hiedit's network for a bigger nose: peer_plain.py OUT_FOLDER PHOTO...

MediaPipe, the warp network, a full-frame cubic `cv2.remap` and `cv2.imwrite`. It protects nothing.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh

sys.path.append(str(Path(__file__).parents[1]))
from hiedit.face.alignment import CROP_SIZE, align
from hiedit.face.face import Face
from hiedit.nets.models import Models

folder, *photos = sys.argv[1:]
models = Models()
change = np.array([[edit == "big_nose" for edit in models.entries["celeba_warp"].edits]])
with FaceMesh(static_image_mode=True, max_num_faces=5, refine_landmarks=True) as mesh:
    for photo in photos:
        image = cv2.imread(photo)
        rgb, size = cv2.cvtColor(image, cv2.COLOR_BGR2RGB), image.shape[1::-1]
        for face in mesh.process(rgb).multi_face_landmarks:
            points = np.array([(point.x, point.y) for point in face.landmark]) * size
            crop_from_photo = align(Face(points, 1))
            crop = cv2.warpAffine(rgb, crop_from_photo.matrix, (CROP_SIZE, CROP_SIZE))
            (planes,), _ = models.network("celeba_warp").run(
                image=crop.transpose(2, 0, 1)[None] / 127.5 - 1,
                landmarks=crop_from_photo(points)[None],
                change=change,
            )
            vectors = cv2.transform(cv2.merge(list(planes)), crop_from_photo.inverse.linear)
            field = cv2.warpAffine(vectors, crop_from_photo.inverse.matrix, size)
            image = cv2.remap(image, field, None, cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP)
        cv2.imwrite(str(Path(folder, Path(photo).name)), image, [cv2.IMWRITE_JPEG_QUALITY, 95])
