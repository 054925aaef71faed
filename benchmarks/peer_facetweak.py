"""facetweak's own reading, effects and writing: peer_facetweak.py EFFECT,EFFECT OUT_FOLDER PHOTO...

Its detector needs a download, so the landmarks come from the mesh inside MediaPipe 0.10.21.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from facetweak import core, effects, landmarks
from mediapipe.python.solutions.face_mesh import FaceMesh

names, folder, *photos = sys.argv[1:]
adjustments = effects.Adjustments.from_dict(dict.fromkeys(names.split(","), 0.5))
with FaceMesh(static_image_mode=True, max_num_faces=5, refine_landmarks=True) as mesh:
    for photo in photos:
        image = core.read_image(photo)
        faces = mesh.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        if not faces:
            sys.exit(f"no face in {photo}")
        for face in faces:
            points = np.array([(point.x, point.y) for point in face.landmark]) * image.shape[1::-1]
            image = effects.apply(image, points[landmarks.MESH_68], adjustments)
        core.write_image(Path(folder, Path(photo).name), image)
