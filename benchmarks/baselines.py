"""The warp paper's baselines beside hiedit, with the systems that `hiedit evaluate` has no folder for.

`celeba` adds StarGAN with a fitted flow, and shape controls. `london` adds each person's real smile, and
the flow toward it. scripts/compare runs both.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from hiedit.edit import Edit
from hiedit.face import mesh
from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Affine
from hiedit.nets.models import Models
from hiedit.training.evaluation.crops import on_crop, painted, warped
from hiedit.training.evaluation.request import plan_of
from hiedit.training.evaluation.results import evaluate
from hiedit.training.evaluation.sample import Picture, sample
from hiedit.training.evaluation.systems import System, applied, read_portrait, unedited
from hiedit.training.evaluation.tables import report

# Chosen by their names, and not tuned on a scorer.
CONTROLS = {
    "smiling": {"mouth_corners": 1, "mouth_width": 1},
    "big_nose": {"nose_size": 1, "nose_width": 1},
    "arched_eyebrows": {"brow_arch": 1, "brow_height": 1},
    "narrow_eyes": {"eye_height": -1.5},
    "pointy_nose": {"nose_tip_width": -1, "nose_width": -1},
}
STEADY = [*mesh.OUTER_EYE_CORNERS, *mesh.INNER_EYE_CORNERS, *mesh.NOSE_RIDGE[:3]]


def flow(source, target):
    """The backward field that makes `source` look like `target`."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setFinestScale(0)
    return finder.calc(*(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in (target, source)), None)


def with_flow(painter):
    """The flow is fitted once, at strength 1, and scaled as any other field is."""

    def start(portrait):
        paint = painter.start(portrait)

        def editing(edit):
            target = paint(Edit(edit.name, np.sign(edit.strength))).crop
            return warped(portrait, abs(edit.strength) * flow(portrait.subject.crop, target))

        return editing

    return System(f"{painter.name}_flow", painter.edits, start)


def shape_controls(portrait):
    def editing(edit):
        controls = CONTROLS[edit.name].items()
        return applied(portrait, *(Edit(name, amount * edit.strength) for name, amount in controls))

    return editing


def real_smiles(folder):
    models = Models()

    def start(portrait):
        smiling = read_portrait(models, folder / portrait.path.name.replace("_03", "_08")).subject
        crop_from_photo = Affine.fit_similarity(smiling.face.points[STEADY], portrait.points[STEADY])
        outcome = painted(portrait, smiling.pyramid.view(crop_from_photo, CROP_SIZE))
        return lambda edit: outcome if edit.strength else unedited(portrait)

    return System("real_smile", ["smiling"], start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["celeba", "london"])
    parser.add_argument("data", type=Path)
    parser.add_argument("compared", type=Path, help="holds stargan and thin_plate")
    parser.add_argument("output", type=Path)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--recognizer", type=Path)
    parser.add_argument("--faces", type=int, default=100)
    parser.add_argument("--strengths", type=float, nargs="+", default=[1])
    asked = parser.parse_args()
    edits = list(CONTROLS) if asked.set == "celeba" else ["smiling"]
    plan = plan_of([None], [asked.scorer], edits, asked.strengths, recognizer=asked.recognizer)
    stargan, thin_plate = (on_crop(name, Models(asked.compared / name)) for name in ("stargan", "thin_plate"))
    systems = [*plan.systems, on_crop("shipped_on_crop", Models()), stargan, with_flow(stargan)]
    systems += [thin_plate, System("shape_controls", edits, shape_controls)]
    if asked.set == "celeba":
        pictures = sample(asked.data, "test", asked.faces)
    else:
        neutral = sorted((asked.data / "neutral_front").glob("*.jpg"))[: asked.faces]
        pictures = [Picture(path, {"smiling": 0}) for path in neutral]
        real = real_smiles(asked.data / "smiling_front")
        systems += [real, with_flow(real)]
    results = evaluate(replace(plan, systems=systems), pictures, 1, lambda visits, total: visits)
    asked.output.mkdir(parents=True, exist_ok=True)
    results.write(asked.output)
    print(*report(results.summary), sep="\n")


if __name__ == "__main__":
    main()
