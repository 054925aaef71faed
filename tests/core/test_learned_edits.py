from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.edit import Edit
from hiedit.editor import edit_photo, find_subjects
from hiedit.face import mesh
from hiedit.imaging.field import carry_points, jacobian_determinant, sample_sum
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.stages.learned import label_scores
from hiedit.stages.reshape import reshape

EXAMPLES = Path(__file__).parents[2] / "examples"
PORTRAITS = pytest.mark.parametrize("name", ["astronaut.jpg", "grace_hopper.jpg"])
MEASURES = {
    "smiling": ((61, 291), 1),
    "big_nose": ((64, 294), 1),
    "arched_eyebrows": ((105, 33), 1),
    "narrow_eyes": ((159, 145), -1),
    "pointy_nose": ((45, 275), -1),
}
EXPRESSIONS = ("happy", "sad", "angry", "surprised", "fearful", "disgusted", "contemptuous", "neutral")


@cache
def portrait(name):
    photo = Photo.from_array(cv2.resize(read_photo(EXAMPLES / name).to_array(), None, fx=2, fy=2))
    return photo, find_subjects(Models(), photo)[0]


def edited(name, **strengths):
    photo, subject = portrait(name)
    return edit_photo(photo, {subject: [Edit(*item) for item in strengths.items()]})


def growth(name, pair, **strengths):
    before = portrait(name)[1].face.points[list(pair)]
    after = carry_points(edited(name, **strengths).fields, before)
    return np.linalg.norm(after[0] - after[1]) / np.linalg.norm(before[0] - before[1]) - 1


@PORTRAITS
@pytest.mark.parametrize("edit", MEASURES)
@pytest.mark.parametrize("strength", [1.5, -1.5])
def test_each_edit_moves_its_measure_the_way_that_it_says(name, edit, strength):
    pair, sign = MEASURES[edit]
    assert growth(name, pair, **{edit: strength}) * sign * np.sign(strength) > 0.03


@PORTRAITS
def test_the_reverse_of_big_nose_narrows_it(name):
    assert growth(name, mesh.NOSE_WINGS, big_nose=-1) < -0.03


@PORTRAITS
@pytest.mark.parametrize("edit", ["big_nose", "pointy_nose"])
def test_a_nose_edit_leaves_the_eyes_and_the_mouth_corners(name, edit):
    face = portrait(name)[1].face
    held = face.points[list(mesh.EYES[0] + mesh.EYES[1] + mesh.MOUTH_CORNERS)]
    assert np.abs(carry_points(edited(name, **{edit: 2}).fields, held) - held).max() < 0.001 * face.width


@PORTRAITS
@pytest.mark.parametrize("edit", [*MEASURES, *EXPRESSIONS])
@pytest.mark.parametrize("strength", [2, -2])
def test_one_edit_needs_no_easing_up_to_strength_two(name, edit, strength):
    subject = portrait(name)[1]
    reshaped = reshape(subject, [Edit(edit, strength)])
    field = subject.grid.lift(reshaped.vectors)
    assert not [warning for warning in reshaped.warnings if "eased" in warning]
    assert jacobian_determinant(sample_sum([field], field.box)).min() > 0


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.fixed_dictionaries({edit: st.floats(-3, 3) for edit in MEASURES if edit != "smiling"}))
def test_pixels_past_the_margin_are_bit_exact(strengths):
    photo, subject = portrait("grace_hopper.jpg")
    hull = cv2.convexHull(subject.face.points.astype(np.float32))
    changed = (edited("grace_hopper.jpg", **strengths).photo.to_array() != photo.to_array()).any(axis=2)
    outermost = (
        cv2.convexHull(cv2.findNonZero(changed.astype(np.uint8)))[:, 0].tolist() if changed.any() else []
    )
    assert all(cv2.pointPolygonTest(hull, point, True) > -0.1 * subject.face.width for point in outermost)


@PORTRAITS
def test_strength_zero_returns_identical_pixels(name):
    result = edited(name, **dict.fromkeys([*MEASURES, *EXPRESSIONS], 0))
    assert (result.photo.to_array() == portrait(name)[0].to_array()).all()


def test_labels_tell_a_smile_from_none():
    smiling, serious = (label_scores(portrait(name)[1]) for name in ("astronaut.jpg", "grace_hopper.jpg"))
    assert smiling["smiling"] > 0.5 > serious["smiling"]
    assert max(EXPRESSIONS, key=smiling.get) == "happy"


def test_neutral_relaxes_a_smile_and_leaves_a_calm_face_nearly_alone():
    smiling, calm = (
        growth(name, mesh.MOUTH_CORNERS, neutral=1) for name in ("astronaut.jpg", "grace_hopper.jpg")
    )
    assert smiling < -0.05
    assert abs(calm) < abs(smiling) / 2
