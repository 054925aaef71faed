"""What the appearance edits keep, what they hide and what they cost. Flip rates come from flip_rate.py."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from flip_rate import portraits

import hiedit
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Affine, Box, Floats, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo
from hiedit.training.datasets import Split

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


def timed(path: Path, edits: list[str], options: list[str]) -> None:
    print("| Edit | Seconds, median of 5 | CPU seconds |")
    for edit in edits:
        runs = []
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "hiedit", "apply", str(path), "--attr", edit, *options]
            for number in range(5):
                began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                subprocess.run([*command, "-o", f"{folder}/{number}.jpg"], check=True, capture_output=True)
                runs.append(
                    (
                        time.perf_counter() - began,
                        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used,
                    )
                )
        seconds, cpu = np.median(runs, axis=0)
        print(f"| {edit} | {seconds:.2f} | {cpu:.2f} |", flush=True)


def crop_of(pixels: Pixels, crop_from_photo: Affine) -> Floats:
    photo = Photo.from_array(pixels)
    return Pyramid(photo.frame, photo.srgb).view(crop_from_photo, CROP_SIZE) / 255


def hidden(editor: hiedit.Editor, scorer: Models, data: Path, count: int, edits: list[str]) -> None:
    """Section 3.1 of the paper: a generator that hides its input in its output ignores a second edit."""

    def edited(pixels: Pixels, edit: str, strength: float) -> Pixels:
        try:
            return editor.apply(pixels, {edit: strength}).to_array()
        except hiedit.NoFaceError:
            return pixels

    def shows(pixels: Pixels, crop_from_photo: Affine, label: str) -> bool:
        name, crop = scorer.makers("score")[label], crop_of(pixels, crop_from_photo)
        logits = scorer.network(name).run(image=crop.transpose(2, 0, 1)[None] * 2 - 1)[0][0]
        return bool(logits[list(scorer.entries[name].edits).index(label)] > 0)

    cycles, unchanged, flips = [], [], []
    for number, face in enumerate(portraits(scorer, data, Split.TEST, count, neutral=False)):
        pixels = np.ascontiguousarray(cv2.imread(str(face.path))[..., ::-1])
        edit, (first, second) = edits[number % len(edits)], PAIRS[number % len(PAIRS)]
        sign = {name: 1 - 2 * float(face.labels[name]) for name in (edit, first, second)}
        back = edited(edited(pixels, edit, sign[edit]), edit, -sign[edit])
        cycles.append(
            np.abs(crop_of(back, face.crop_from_photo) - crop_of(pixels, face.crop_from_photo)).mean()
        )
        unchanged.append(np.abs(edited(pixels, edit, 0) / 255 - pixels / 255).mean())
        sources = (pixels, edited(pixels, first, sign[first]))
        results = (edited(source, second, sign[second]) for source in sources)
        flips.append(
            [shows(result, face.crop_from_photo, second) == (sign[second] > 0) for result in results]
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
    parser.add_argument("--time", type=Path, help="an 18 MP JPEG")
    parser.add_argument("--cycle", nargs=2, type=Path, metavar=("CELEBA_HQ", "SCORER"))
    parser.add_argument("--faces", type=int, default=120)
    parser.add_argument("--models", help="a model folder of your own")
    arguments = parser.parse_args()
    editor = hiedit.Editor(arguments.models)
    edits = [name for name, info in editor.edits.items() if info.kind == "appearance"]
    if arguments.portraits:
        kept(editor, arguments.portraits, edits)
    if arguments.time:
        timed(arguments.time, edits, ["--models", arguments.models] if arguments.models else [])
    if arguments.cycle:
        hidden(editor, Models(arguments.cycle[1]), arguments.cycle[0], arguments.faces, edits)


if __name__ == "__main__":
    main()
