"""Counts the faces found in a folder against its index.tsv, which has the columns `file` and `faces`.

python benchmarks/faces.py FOLDER

It compares counts, so a false face can hide a missed one: look at `hiedit inspect FOLDER -o numbered/` too.
"""

import csv
import sys
import time
from pathlib import Path

from hiedit.face.search import find_faces
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import read_photo


def main(folder: Path) -> None:
    with (folder / "index.tsv").open(newline="", encoding="utf-8") as index:
        listed = {row["file"]: int(row["faces"]) for row in csv.DictReader(index, delimiter="\t")}
    models = Models()
    for network in ("face_detector", "face_landmarks"):
        models.network(network)
    found = false = 0
    for name, expected in listed.items():
        photo = read_photo(folder / name)
        pyramid = Pyramid(photo.frame, photo.srgb)
        start = time.process_time()
        count = len(find_faces(models, pyramid))
        print(f"{name:36} {count:3} of {expected:3} {1000 * (time.process_time() - start):6.0f} ms of CPU")
        found += min(count, expected)
        false += max(count - expected, 0)
    total = sum(listed.values())
    print(f"found {found} of {total} ({found / total:.1%}), and {false} too many")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
