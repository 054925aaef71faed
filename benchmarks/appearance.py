"""What the appearance edits keep, and what they hide. Flip rates come from `hiedit evaluate`."""

import argparse
from pathlib import Path

import cv2
import numpy as np

import hiedit
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Affine, Box, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo
from hiedit.training.evaluation.sample import sample
from hiedit.training.evaluation.scorer import Scorer
from hiedit.training.evaluation.systems import read_portrait

CHEEK_CENTRES = (205, 425)
PAIRS = [
    ("heavy_makeup", "blond_hair"),
    ("black_hair", "heavy_makeup"),
    ("gray_hair", "brown_hair"),
    ("young", "gray_hair"),
]


def fine_detail(pixels: Pixels) -> float:
    """The energy of what a Gaussian blur of 2 px takes away."""
    grey = cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2GRAY)
    return float(np.square(grey - cv2.GaussianBlur(grey, (0, 0), 2)).mean())


def kept(editor: hiedit.Editor, paths: list[Path], edits: list[str]) -> None:
    print("| Edit | Cheek detail, least | Cheek detail, mean | Skin tone drift, most (of 255) |")
    figures: dict[str, list[tuple[float, float]]] = {edit: [] for edit in edits}
    for path in paths:
        photo = editor.load(path)
        face, before = max(photo.faces, key=lambda one: one.width), photo.apply({edits[0]: 0}).to_array()
        cheeks = [
            Box.around(face.landmarks[[point]]).grown(round(0.05 * face.width)) for point in CHEEK_CENTRES
        ]
        # The smoother cheek, as hair may lie over the other.
        cheek = min(cheeks, key=lambda box: fine_detail(before[box.slices]))
        middle = Box.around(face.landmarks[[*CHEEK_CENTRES, 197, 2]]).slices
        for edit in edits:
            after = photo.apply({edit: 1}).to_array()
            old, new = (fine_detail(pixels[cheek.slices]) for pixels in (before, after))
            drift = np.abs(after[middle].mean(axis=(0, 1)) - before[middle].mean(axis=(0, 1))).max()
            figures[edit].append((new / old, drift))
    for edit, rows in figures.items():
        shares, drifts = np.array(rows).T
        print(f"| {edit} | {shares.min():.1%} | {shares.mean():.1%} | {drifts.max():.1f} |")


def crop_of(pixels: Pixels, crop_from_photo: Affine) -> Pixels:
    photo = Photo.from_array(pixels)
    return Pyramid(photo.frame, photo.srgb).view(crop_from_photo, CROP_SIZE)


def hidden(editor: hiedit.Editor, scorer: Scorer, data: Path, count: int, edits: list[str]) -> None:
    """Section 3.1 of the paper: a generator that hides its input in its output ignores a second edit."""

    def edited(pixels: Pixels, edit: str, strength: float) -> Pixels:
        try:
            return editor.apply(pixels, {edit: strength}).to_array()
        except hiedit.NoFaceError:
            return pixels

    models, cycles, unchanged, flips = Models(), [], [], []
    for number, picture in enumerate(sample(data, "test", count)):
        if not (portrait := read_portrait(models, picture.path)):
            continue
        pixels, aligned = portrait.photo.to_array(), portrait.subject.crop_from_photo
        edit, (first, second) = edits[number % len(edits)], PAIRS[number % len(PAIRS)]
        sign = {name: 1 - 2 * picture.labels[name] for name in (edit, first, second)}
        back = edited(edited(pixels, edit, sign[edit]), edit, -sign[edit])
        cycles.append(cv2.absdiff(crop_of(back, aligned), crop_of(pixels, aligned)).mean() / 255)
        unchanged.append(cv2.absdiff(edited(pixels, edit, 0), pixels).mean() / 255)
        sources = (pixels, edited(pixels, first, sign[first]))
        crops = (crop_of(edited(source, second, sign[second]), aligned) for source in sources)
        flips.append(
            [scorer.by_label[second].read(crop).log_odds[second] * sign[second] > 0 for crop in crops]
        )
    direct, second_hand = np.mean(flips, axis=0)
    print(f"{len(flips)} faces; errors are mean absolute differences on a scale of 0 to 1")
    print(f"cycle error {np.mean(cycles):.4f}, self-reconstruction error {np.mean(unchanged):.4f}")
    print(f"flip rate on originals {direct:.1%}, on faces that were edited before {second_hand:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--portraits", nargs="+", type=Path, help="large 8-bit portraits, for detail and drift"
    )
    parser.add_argument("--cycle", nargs=2, type=Path, metavar=("CELEBA_HQ", "SCORER"))
    parser.add_argument("--faces", type=int, default=120)
    parser.add_argument("--models", help="a model folder of your own")
    arguments = parser.parse_args()
    editor = hiedit.Editor(arguments.models)
    edits = [name for name, info in editor.edits.items() if info.kind == "appearance"]
    if arguments.portraits:
        kept(editor, arguments.portraits, edits)
    if arguments.cycle:
        hidden(editor, Scorer.load("scorer", arguments.cycle[1]), arguments.cycle[0], arguments.faces, edits)


if __name__ == "__main__":
    main()
