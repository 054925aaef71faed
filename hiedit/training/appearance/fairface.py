"""`python -m hiedit.training.appearance.fairface FOLDER` writes a labels.csv for a part of FairFace.

Only age is kept, as `young`. Every other label is left for the classifier to guess.
"""

import csv
import sys
from pathlib import Path

# For each value of `young`: its age groups, and how many faces to take. CelebA has few old faces.
_GROUPS = {
    "1": (("20-29",), 3000),
    "": (("30-39", "40-49"), 2000),
    "0": (("50-59", "60-69", "more than 70"), 3000),
}


def write_labels(folder: Path) -> None:
    rows = list(csv.DictReader((folder / "fairface_label_train.csv").read_text("utf-8").splitlines()))
    present = [row for row in rows if (folder / row["file"]).exists()]
    lines = ["file,young"]
    for young, (ages, count) in _GROUPS.items():
        lines += [f"{row['file']},{young}" for row in present if row["age"] in ages][:count]
    (folder / "labels.csv").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    write_labels(Path(sys.argv[1]))
