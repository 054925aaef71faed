"""Draws the README's picture, docs/before-after.jpg, with the product itself."""

from pathlib import Path

import cv2
import numpy as np

import hiedit

ROOT = Path(__file__).parents[1]
EDITS = ["big_nose=0", "big_nose=1.5", "smiling=1", "arched_eyebrows=1"]

photo = hiedit.Editor().load(ROOT / "examples/grace_hopper.jpg")
box = photo.faces[0].box.grown(40)
panels = []
for edit in EDITS:
    panel = cv2.copyMakeBorder(photo.apply(edit).to_array()[box.slices], 0, 28, 2, 2, cv2.BORDER_CONSTANT)
    caption = "original" if edit.endswith("=0") else edit
    cv2.putText(
        panel, caption, (8, box.height + 19), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255,) * 3, 1, cv2.LINE_AA
    )
    panels.append(panel)
cv2.imwrite(str(ROOT / "docs/before-after.jpg"), cv2.cvtColor(np.hstack(panels), cv2.COLOR_RGB2BGR))
