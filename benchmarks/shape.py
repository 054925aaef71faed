"""The figures of docs/protection.md: `python -m benchmarks.shape FOLDER`, with the folder of test photos."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hiedit
from hiedit.stages.shape.controls import CONTROLS
from tests.shape import scenes
from tests.shape.measures import carried, effect

TEN = (
    *("nose_width", "nose_tip", "eye_size", "eye_tilt", "brow_height"),
    *("mouth_width", "upper_lip", "face_width", "jawline", "chin_height"),
)
CLEARANCES = (0, 0.01, 0.02, scenes.CLEARANCE)
REPEATS = 5


def controls(portraits):
    print("Controls at ±1 (least change of its own measure, largest share of another part):")
    for name, portrait in portraits.items():
        missed, subject = [], portrait.subject
        for control in CONTROLS:
            for strength in (-1, 1):
                after = carried(subject, portrait.reshaped(**{control: strength}).vectors)
                changes, others = effect(control, subject.grid.points, after)
                if (least := min(strength * change for change in changes)) <= 0.02 or others >= 0.25:
                    missed.append(f"{control}={strength} ({least:.1%}, {others:.2f})")
        print(f"  {name}: {2 * len(CONTROLS) - len(missed)} of {2 * len(CONTROLS)} pass", *missed, sep="; ")


def lines(walls):
    print(f"Bend with face_width=-1 in % of the face's width, from {CLEARANCES} widths off the head:")
    cases = {f"{name} on a grid": scenes.example(name) for name in ("astronaut", "grace_hopper")}
    for name, original in (cases | walls).items():
        # On a wall, each point of a fine lattice counts as lying on both an upright and a level line.
        lattice = (np.indices(original.pixels.shape[:2]) % 5 == 0).all(axis=0)
        edited, columns, rows = scenes.on_grid(original) if name in cases else (original, lattice, lattice)
        away = original.widths_from(original.head())
        fields = {"with": edited.field(face_width=-1), "without": scenes.unprotected(edited, face_width=-1)}
        for label, field in fields.items():
            bends = [
                scenes.bend(field, columns & (away > gap), rows & (away > gap), edited.face.width)
                for gap in CLEARANCES
            ]
            print(f"  {name}, {label} protection:", *(f"{100 * bend:.2f}" for bend in bends))


def glasses():
    worn, frame = scenes.with_glasses(scenes.example("astronaut"))
    for edit in ({"eye_size": 1}, {"brow_height": -1}, {"face_width": -1}):
        fields = worn.field(**edit), scenes.unprotected(worn, **edit)
        held, free = (scenes.farthest_move(field, frame, worn.face.width) for field in fields)
        print(f"A drawn frame under {edit} moves {held:.2%} of the face's width, and {free:.2%} unprotected")
    for edit in ({"eye_size": 1}, {"eye_height": -1}, {"narrow_eyes": 1}):
        print(f"Iris roundness under {edit}: {scenes.iris_roundness(worn, **edit):.3f}")


def learned(portraits):
    for edit, pair in scenes.LEARNED_MEASURES.items():
        changes = [abs(scenes.growth(portrait, pair, **{edit: 1.5})) for portrait in portraits.values()]
        print(f"{edit}=1.5 changes {pair} by {min(changes):.1%} at least, median {np.median(changes):.1%}")


def speed(photo):
    editor = hiedit.Editor()

    def process(names):
        with tempfile.TemporaryDirectory() as folder:
            command = [Path(sys.executable).with_name("hiedit"), "apply", photo, "-o", f"{folder}/edited.jpg"]
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([*command, *(f"--attr={name}" for name in names)], check=True, capture_output=True)
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    def call(names):
        before = time.process_time()
        editor.apply(photo, dict.fromkeys(names, 1))
        return time.process_time() - before

    for run in (process, call):
        times = np.min(
            [[run(names) for names in (TEN[:1], ["face_width"], TEN)] for _ in range(REPEATS)], axis=0
        )
        print(f"CPU seconds of a {run.__name__} for nose_width, face_width and ten controls:", times.round(3))


def main(folder):
    portraits = {name: scenes.portrait(folder / f"{name}.jpg") for name in scenes.FRONTAL}
    controls(portraits)
    lines({name: portraits[name].centred(500) for name in scenes.BRICK_WALLS})
    glasses()
    learned(portraits)
    speed(folder / "woman_laughing.jpg")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
