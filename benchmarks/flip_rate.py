"""Flip rate through the real command: how often a separate classifier gives an edited face the asked label.

Attributes: each test face is asked for the opposite of its label.
Expressions: test faces that the classifier calls neutral are asked for each expression.
"""

import argparse
import math
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hiedit.face.alignment import CROP_SIZE, align
from hiedit.imaging.geometry import Affine
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.training.datasets import EXPRESSIONS, Split, read_dataset
from hiedit.training.prepare import main_face
from hiedit.training.warp.edits import PAPER_ATTRIBUTES


@dataclass(frozen=True)
class Portrait:
    path: Path
    crop_from_photo: Affine
    labels: dict[str, float]


def pyramid_of(path: Path) -> Pyramid:
    photo = read_photo(path)
    return Pyramid(photo.frame, photo.srgb)


def says(models: Models, label: str, path: Path, crop_from_photo: Affine) -> bool:
    name = models.makers("score")[label]
    crop = pyramid_of(path).view(crop_from_photo, CROP_SIZE)
    logits = models.network(name).run(image=crop.transpose(2, 0, 1)[None] / 127.5 - 1)[0][0]
    logit = logits[list(models.entries[name].edits).index(label)]
    return bool(logit == logits.max() if label in EXPRESSIONS else logit > 0)


def portraits(models: Models, data: Path, split: Split, count: int, neutral: bool) -> list[Portrait]:
    dataset, found = read_dataset(data), []
    for row in np.random.default_rng(0).permutation(np.flatnonzero(np.array(dataset.splits) == split)):
        path = dataset.paths[row]
        face = main_face(models, pyramid_of(path))
        if face and (not neutral or says(models, "neutral", path, align(face))):
            found.append(
                Portrait(path, align(face), dict(zip(dataset.names, dataset.labels[row], strict=True)))
            )
        if len(found) == count:
            break
    return found


def flip_rates(
    scorers: list[Models], faces: list[Portrait], edit: str, strength: float, options: list[str]
) -> np.ndarray:
    """One for each scorer. A face that the command leaves alone is scored as it is."""
    totals = np.zeros(len(scorers))
    for wanted in (True, False):
        group = [face for face in faces if (face.labels.get(edit, 0) < 0.5) == wanted]
        with tempfile.TemporaryDirectory() as folder:
            if group and strength:
                ask = f"--attr={edit}={strength if wanted else -strength}"
                paths = [str(face.path) for face in group]
                command = [sys.executable, "-m", "hiedit", "apply", *paths, ask, "-o", f"{folder}/", *options]
                done = subprocess.run(command, capture_output=True, text=True)
                if done.returncode not in (0, 4, 7):
                    sys.exit(done.stderr)
            for face in group:
                edited = Path(folder, face.path.name)
                if not edited.exists():
                    shutil.copy(face.path, edited)
                totals += [says(models, edit, edited, face.crop_from_photo) == wanted for models in scorers]
    return totals / len(faces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="CelebAMask-HQ, or another labelled folder")
    parser.add_argument("scorers", type=Path, nargs="+", help="model folders exported from scorer runs")
    parser.add_argument("--edits", nargs="+", default=PAPER_ATTRIBUTES)
    parser.add_argument("--strengths", nargs="+", type=float, default=[0, 1, 2])
    parser.add_argument("--faces", type=int, default=300)
    parser.add_argument("--split", choices=["test", "validation"], default="test")
    parser.add_argument("--models", help="passed to hiedit apply")
    arguments = parser.parse_args()
    scorers = [Models(folder) for folder in arguments.scorers]
    options = ["--models", arguments.models] if arguments.models else []
    neutral = set(arguments.edits) <= set(EXPRESSIONS)
    faces = portraits(scorers[0], arguments.data, Split[arguments.split.upper()], arguments.faces, neutral)
    print(f"{len(faces)} faces\n| Scorer | Strength | {' | '.join(arguments.edits)} | Mean |")
    for strength in arguments.strengths:
        by_edit = [flip_rates(scorers, faces, edit, strength, options) for edit in arguments.edits]
        for folder, rates in zip(arguments.scorers, np.transpose(by_edit), strict=True):
            error = 1.96 * math.sqrt((rates * (1 - rates)).sum() / len(faces)) / len(rates)
            cells = " | ".join(f"{rate:.0%}" for rate in rates)
            mean = f"{rates.mean():.1%} ± {100 * error:.1f}"
            print(f"| {folder.name} | {strength:g} | {cells} | {mean} |", flush=True)


if __name__ == "__main__":
    main()
