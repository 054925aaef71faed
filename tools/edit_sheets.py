"""Redraws the sheets of docs/edits.md, and the tables under its last heading."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from hiedit.edit import Edit, EditInfo
from hiedit.editor import edit_photo, find_subjects
from hiedit.imaging.geometry import Affine, Box, Pixels
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.stages.catalogue import catalogue
from hiedit.stages.subject import Subject

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "edits.md"
HEADING = "## Every edit\n"
STRENGTHS = (-1, 0, 1)
TILE, CAPTION, GAP, EDITS_PER_ROW, QUALITY = 160, 22, 12, 2, 64
ENLARGEMENT = 3
TITLES = {"warp": "Learned edits", "shape": "Shape controls", "sided": "Shape controls for one side"}


def main() -> None:
    models = Models()
    small = read_photo(ROOT / "examples" / "astronaut.jpg").to_array()[:300, 80:380]
    photo = Photo.from_array(
        cv2.resize(small, None, fx=ENLARGEMENT, fy=ENLARGEMENT, interpolation=cv2.INTER_CUBIC)
    )
    (subject,) = find_subjects(models, photo)
    edits = list(catalogue(models).values())
    order = list(dict.fromkeys(map(group_of, edits)))
    (PAGE.parent / "edits").mkdir(exist_ok=True)
    text = PAGE.read_text("utf-8").partition(HEADING)[0] + HEADING
    for group, members in groupby(sorted(edits, key=lambda edit: order.index(group_of(edit))), group_of):
        listed, title = list(members), TITLES.get(group, f"{group.capitalize()} edits")
        picture = cv2.cvtColor(sheet(photo, subject, listed), cv2.COLOR_RGB2BGR)
        options = [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        cv2.imencode(".jpg", picture, options)[1].tofile(PAGE.parent / "edits" / f"{group}.jpg")
        text += f"\n### {title}\n\n"
        if group != "sided":
            rows = "".join(f"| `{edit.name}` | {edit.meaning} |\n" for edit in listed)
            text += f"| Edit | At a positive strength |\n|---|---|\n{rows}\n"
        text += f"![{title} at −1, 0 and +1](edits/{group}.jpg)\n"
    PAGE.write_text(text, "utf-8")


def group_of(edit: EditInfo) -> str:
    return "sided" if edit.name.endswith(("_left", "_right")) else edit.kind


def sheet(photo: Photo, subject: Subject, edits: Sequence[EditInfo]) -> Pixels:
    strips = [strip(photo, subject, edit) for edit in edits]
    strips += [np.full_like(strips[0], 255)] * (-len(strips) % EDITS_PER_ROW)
    return np.vstack(
        [np.hstack(strips[at : at + EDITS_PER_ROW]) for at in range(0, len(strips), EDITS_PER_ROW)]
    )


def strip(photo: Photo, subject: Subject, edit: EditInfo) -> Pixels:
    half = subject.face.width * (1.1 if edit.kind == "appearance" else 0.72)
    x, y = subject.face.points.mean(axis=0) - (0, half - 0.7 * subject.face.width)
    box = Box.around(Affine.shift(x, y)([[-half, -half], [half, half]])) & photo.frame
    canvas = np.full((CAPTION + TILE, len(STRENGTHS) * TILE + GAP, 3), 255, np.uint8)
    for column, strength in enumerate(STRENGTHS):
        edited = edit_photo(photo, {subject: [Edit(edit.name, strength)]}).photo.to_array()[box.slices]
        canvas[CAPTION:, column * TILE : (column + 1) * TILE] = cv2.resize(
            edited, (TILE, TILE), interpolation=cv2.INTER_AREA
        )
    cv2.putText(
        canvas, f"{edit.name}   -1, 0, +1", (2, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0, 0, 0), 1, cv2.LINE_AA
    )
    return canvas


if __name__ == "__main__":
    main()
