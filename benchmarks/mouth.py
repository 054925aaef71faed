"""The mouth stage's lips, margin and time on portraits, and its distance to real smiles on London pairs."""

import argparse
import math
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from hiedit.edit import Edit
from hiedit.editor import edit_photo, find_subjects
from hiedit.face import mesh
from hiedit.imaging.field import carry_points
from hiedit.imaging.geometry import Affine
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.stages.mouth import plan_mouth
from hiedit.stages.mouth.lips import is_open
from hiedit.stages.reshape import reshape

SMILE = [Edit("smiling", 1.5)]
STRENGTHS = (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2)
STILL_POINTS = [*mesh.OUTER_EYE_CORNERS, *mesh.INNER_EYE_CORNERS, *mesh.NOSE_RIDGE[:4]]
OUTER, LIPS = list(mesh.OUTER_MOUTH), [*mesh.OUTER_MOUTH, *mesh.INNER_MOUTH]


def largest(models, photo):
    return max(find_subjects(models, photo), key=lambda subject: subject.face.width, default=None)


def lips_through(fields, points):
    """The gap as a share of the new mouth's width, and the change in the two lips' thickness together."""
    top, bottom, left, right = carry_points(fields, points[[0, 17, *mesh.MOUTH_CORNERS]])
    line = np.linspace(top, bottom, 400)
    sources = line + sum(field.at(line) for field in fields)
    # The gap is where the picture is drawn out more than three times.
    step = math.dist(top, bottom) / 399
    gap = step * (np.linalg.norm(np.diff(sources, axis=0), axis=1) < step / 3).sum()
    before = math.dist(points[0], points[17]) - math.dist(points[13], points[14])
    return gap / math.dist(left, right), (math.dist(top, bottom) - gap) / before - 1


def reach(photo, edited, face):
    """How far from the face the farthest changed pixel lies, in face widths."""
    outside = np.ones((photo.frame.height, photo.frame.width), np.uint8)
    cv2.fillConvexPoly(outside, cv2.convexHull(np.rint(face.points).astype(np.int32)), (0,))
    changed = (photo.crop(photo.frame) != edited.crop(photo.frame)).any(axis=2)
    return cv2.distanceTransform(outside, cv2.DIST_L2, 5)[changed].max(initial=0) / face.width


def added_milliseconds(photo, face_of):
    """CPU time with the mouth step, loading of its networks included, less that of the smooth warp alone."""
    spent = []
    for _ in range(5):
        subject = replace(face_of, models=Models(), _remembered={})
        smooth = reshape(subject, SMILE).vectors
        began = time.process_time()
        photo.warped([subject.grid.lift(smooth)])
        between = time.process_time()
        plan = plan_mouth(photo, subject, SMILE, smooth)
        plan.filled(photo.warped(plan.fields))
        spent.append(time.process_time() - between - (between - began))
    return 1000 * np.median(spent)


def portraits(models, paths):
    print("   gap thickness  reach surprised    ms     MP  face")
    for path in paths:
        photo = read_photo(path)
        subject = largest(models, photo)
        if subject is None or is_open(subject):
            continue
        edited, gaping = (edit_photo(photo, {subject: edits}) for edits in (SMILE, [Edit("surprised", 3)]))
        gap, thicker = lips_through(edited.fields, subject.face.points)
        print(
            f"{gap:6.1%} {thicker:+9.1%} {reach(photo, edited.photo, subject.face):6.3f}",
            f"{reach(photo, gaping.photo, subject.face):9.3f} {added_milliseconds(photo, subject):5.0f}",
            f"{photo.frame.area / 1e6:6.1f} {subject.face.width:5.0f} {path.name}",
            *edited.warnings[subject],
            flush=True,
        )


def london(models, folder, split):
    from hiedit.training.mouth.prepare import london_split

    distances, lips, toothy = [], [], []
    for path in sorted((folder / "neutral_front").glob("*_03.jpg")):
        if london_split(path).name.lower() != split:
            continue
        photo = read_photo(path)
        subject = largest(models, photo)
        smiling = largest(models, read_photo(folder / "smiling_front" / f"{path.name[:3]}_08.jpg"))
        before = subject.face.points
        smile, row = laid_over(smiling.face.points, before), []
        for strength in STRENGTHS:
            edited = edit_photo(photo, {subject: [Edit("smiling", strength)]})
            found = laid_over(largest(models, edited.photo).face.points, before)
            carried = carry_points(edited.fields, before)
            row.append([distance(carried[OUTER], smile[OUTER]), distance(found[LIPS], smile[LIPS])])
            if strength == SMILE[0].strength and not is_open(subject):
                lips.append([*lips_through(edited.fields, before), bool(edited.warnings[subject])])
        distances.append(row)
        toothy.append(is_open(smiling))
    distances, (gaps, thicker, warned) = np.array(distances), np.transpose(lips)
    print("How much closer to the real smile: outer lip points carried through the field, all found afresh")
    for name, people in (("everyone", distances), ("real smile is open", distances[toothy])):
        closer = 1 - np.vstack([people.mean(axis=0), people.min(axis=1).mean(axis=0)]) / people[:, 0].mean(
            axis=0
        )
        print(f"{name} ({len(people)})")
        for label, (carried, found) in zip([*STRENGTHS, "each one's best"], closer, strict=True):
            print(f"  {label:>15} {carried:6.1%} {found:6.1%}")
    print(
        f"At 1.5: gap {gaps.min():.1%} to {gaps.max():.1%},",
        f"thickness {thicker.min():+.1%} to {thicker.max():+.1%}",
    )
    print(f"{warned.sum():.0f} of {len(warned)} closed mouths had a warning")


def laid_over(points, reference):
    return Affine.fit_similarity(points[STILL_POINTS], reference[STILL_POINTS])(points)


def distance(points, others):
    return np.linalg.norm(points - others, axis=1).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="*", help="those with an open mouth are passed over")
    parser.add_argument("--london", type=Path, help="the folder of neutral_front and smiling_front")
    parser.add_argument("--split", choices=["train", "test"], default="test")
    arguments = parser.parse_args()
    if arguments.photos:
        portraits(Models(), arguments.photos)
    if arguments.london:
        london(Models(), arguments.london, arguments.split)


if __name__ == "__main__":
    main()
