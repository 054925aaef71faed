"""Another strength for a loaded photo, resized so that its face is 1,000 px wide: slider.py PHOTO..."""

import statistics
import sys
import time

import cv2
import numpy as np

import hiedit

EDITS = ("big_nose", "nose_width", "eye_size", "mouth_width", "face_width", "smiling", "heavy_makeup")
FACE_WIDTH = 1000


def milliseconds(loaded: hiedit.LoadedPhoto, edit: str, strength: float) -> float:
    start = time.perf_counter()
    loaded.apply({edit: strength})
    return 1000 * (time.perf_counter() - start)


def main(photos: list[str]) -> None:
    editor = hiedit.Editor()
    print(
        "| Milliseconds |", " | ".join(f"`{edit}`" for edit in EDITS), "|\n" + "|---" * (1 + len(EDITS)) + "|"
    )
    for photo in photos:
        scale = FACE_WIDTH / max(face.width for face in editor.load(photo).faces)
        loaded = editor.load(cv2.resize(cv2.imread(photo, cv2.IMREAD_COLOR_RGB), None, fx=scale, fy=scale))
        # The first strength runs the networks.
        times = [[milliseconds(loaded, edit, one) for one in np.linspace(0.6, 1.5, 10)][1:] for edit in EDITS]
        print(f"| {photo} |", " | ".join(f"{statistics.median(each):.0f}" for each in times), "|")


if __name__ == "__main__":
    main(sys.argv[1:])
