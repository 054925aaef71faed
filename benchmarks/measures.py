"""How far each learned edit moves its own measure on frontal portraits, and how near it comes to folding."""

import argparse
import math
from pathlib import Path

import numpy as np

from hiedit.edit import Edit
from hiedit.editor import edit_photo, find_subjects
from hiedit.imaging.field import carry_points, jacobian_determinant
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.stages.reshape import reshape

CASES = [
    (Edit("smiling", 1.5), (61, 291)),
    (Edit("big_nose", 1.5), (64, 294)),
    (Edit("big_nose", -1), (64, 294)),
    (Edit("arched_eyebrows", 1.5), (105, 33)),
    (Edit("narrow_eyes", 1.5), (159, 145)),
    (Edit("pointy_nose", 1.5), (45, 275)),
]
FRONTAL_DEGREES = 25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--models", type=Path)
    arguments = parser.parse_args()
    models, rows = Models(arguments.models), []
    print(*(f"{edit.name}={edit.strength:g}" for edit, _ in CASES), "least determinant at ±2")
    for path in arguments.photos:
        photo = read_photo(path)
        subjects = find_subjects(models, photo)
        if len(subjects) != 1 or abs(subjects[0].face.pose.yaw) > FRONTAL_DEGREES:
            continue
        (subject,), changes = subjects, []
        for edit, pair in CASES:
            before = subject.face.points[list(pair)]
            after = carry_points(edit_photo(photo, {subject: [edit]}).fields, before)
            changes.append(math.dist(*after) / math.dist(*before) - 1)
        doubled = [reshape(subject, [Edit(edit.name, strength)]) for edit, _ in CASES for strength in (2, -2)]
        least = min(jacobian_determinant(reshaped.vectors).min() for reshaped in doubled)
        warnings = {warning for reshaped in doubled for warning in reshaped.warnings}
        print(*(f"{change:+7.1%}" for change in changes), f"{least:5.2f}", path.name, *warnings, flush=True)
        rows.append(changes)
    for name, summary in (("lowest", np.min), ("median", np.median), ("highest", np.max)):
        print(*(f"{change:+7.1%}" for change in summary(rows, axis=0)), f"{name} of {len(rows)}")


if __name__ == "__main__":
    main()
