"""Grace Hopper's mouth is closed, and the astronaut shows her teeth."""

import math
from dataclasses import replace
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
from hiedit.face.face import Face
from hiedit.imaging.field import carry_points, sample_sum
from hiedit.imaging.geometry import Affine
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.stages.mouth import plan_mouth
from hiedit.stages.mouth.lips import traced_lips

ROOT = Path(__file__).parents[2]
MODELS = Models()
CLOSED, TOOTHY = "grace_hopper", "astronaut"
OPEN = "mouth_slightly_open"


@cache
def pixels_of(name, zoom=2):
    pixels = read_photo(ROOT / "examples" / f"{name}.jpg").to_array()[:400]
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)


def scene_of(photo):
    return photo, max(find_subjects(MODELS, photo), key=lambda subject: subject.face.width)


@cache
def scene(name, zoom=2):
    return scene_of(Photo.from_array(pixels_of(name, zoom)))


def planned(photo, subject, **strengths):
    """The mouth stage alone, with no smooth field."""
    return plan_mouth(photo, subject, [Edit(*item) for item in strengths.items()], subject.grid.zeros())


def mouthed(photo, subject, **strengths):
    plan = planned(photo, subject, **strengths)
    return plan.filled(photo.warped(plan.fields)).to_array()


def gap_and_thickness(fields, points):
    """In mouth widths, down the middle of a mouth that was closed."""
    top, bottom, *corners = carry_points(fields, points[[0, 17, *mesh.MOUTH_CORNERS]])
    line = np.linspace(top, bottom, 400)
    steps = np.linalg.norm(np.diff(line + sum(field.at(line) for field in fields), axis=0), axis=1)
    height = math.dist(top, bottom)
    gap = height * np.mean(steps < height / 399 / 3)
    return gap / math.dist(*corners), height - gap


def across_mouth(pixels, fields, points):
    """The colours on lines from the top of the upper lip to the bottom of the lower one."""
    tops, bottoms = (
        carry_points(fields, points[list(lip[3:8])]) for lip in (mesh.UPPER_LIP_OUTER, mesh.LOWER_LIP_OUTER)
    )
    places = np.linspace(tops, bottoms, 60)[10:-20].astype(np.float32)
    return cv2.remap(pixels, places, None, cv2.INTER_LINEAR).astype(float)


@pytest.mark.parametrize("zoom", [0.5, 2, 5])
def test_a_strong_smile_parts_the_lips_and_keeps_their_thickness(zoom):
    photo, subject = scene(CLOSED, zoom)
    edited, points = edit_photo(photo, {subject: [Edit("smiling", 1.5)]}), subject.face.points
    gap, thickness = gap_and_thickness(edited.fields, points)
    assert not edited.warnings[subject]
    assert gap > 0.08
    assert 0.7 < thickness / math.dist(points[0], points[17]) < 1.1


def test_the_gap_shows_teeth():
    photo, subject = scene(CLOSED)
    plan = planned(photo, subject, smiling=1.5)
    warped = photo.warped(plan.fields)
    empty, filled = (
        across_mouth(one.to_array(), plan.fields, subject.face.points)
        for one in (warped, plan.filled(warped))
    )
    assert (filled - empty)[..., 1].max(axis=0).min() > 40


def test_a_gentle_smile_stays_closed_and_a_growing_one_opens_without_a_jump():
    photo, subject = scene(CLOSED)
    assert np.array_equal(mouthed(photo, subject, smiling=0.5), photo.to_array())
    plans = [planned(photo, subject, smiling=strength) for strength in np.arange(0.5, 1.6, 0.1)]
    assert not any(plan.warnings for plan in plans)
    growth = np.diff([gap_and_thickness(plan.fields, subject.face.points)[0] for plan in plans])
    assert growth.min() >= 0
    assert growth.max() < 0.05


@pytest.mark.parametrize("strengths", [{"smiling": -1}, {"neutral": 1}, {"sad": 2}, {OPEN: -1}])
def test_closing_leaves_no_teeth(strengths):
    photo, subject = scene(TOOTHY)
    points = subject.face.points
    before = across_mouth(photo.to_array(), [subject.grid.lift(subject.grid.zeros())], points)
    after = across_mouth(
        mouthed(photo, subject, **strengths), planned(photo, subject, **strengths).fields, points
    )
    pale_before, pale_after = (one[..., 1] / one[..., 0] > 0.88 for one in (before, after))
    assert pale_before.mean() > 0.25
    assert not pale_after.any()


def test_closing_a_closed_mouth_and_other_edits_change_nothing():
    photo, subject = scene(CLOSED)
    for strengths in ({OPEN: -2}, {"big_nose": 2}, {"smiling": 0}):
        assert np.array_equal(mouthed(photo, subject, **strengths), photo.to_array())


def test_a_toothy_smile_keeps_its_own_teeth():
    photo, subject = scene(TOOTHY)
    plan = planned(photo, subject, smiling=1.5)
    warped = photo.warped(plan.fields)
    assert warped.is_edited
    assert plan.filled(warped) is warped


def test_the_jaw_follows_a_gape_but_not_the_nose():
    photo, subject = scene(CLOSED)
    points = subject.face.points[[mesh.CHIN, mesh.NOSE_TIP]]
    chin, nose = (carry_points(planned(photo, subject, surprised=1.5).fields, points) - points)[:, 1]
    assert chin > 0.05 * subject.face.width
    assert abs(nose) < 0.002 * subject.face.width


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.sampled_from([CLOSED, TOOTHY]),
    st.dictionaries(
        st.sampled_from([OPEN, "smiling", "surprised", "disgusted", "sad"]),
        st.floats(-3, 3),
        min_size=1,
        max_size=3,
    ),
)
def test_any_edit_keeps_to_its_margin_and_does_not_fold(name, strengths):
    photo, subject = scene(name)
    plan = planned(photo, subject, **strengths)
    changed = (plan.filled(photo.warped(plan.fields)).to_array() != photo.to_array()).any(axis=2)
    outside = np.ones(changed.shape, np.uint8)
    cv2.fillConvexPoly(outside, cv2.convexHull(np.rint(subject.face.points).astype(np.int32)), (0,))
    margin = 0.1 if set(strengths) == {"smiling"} else 0.25
    assert (
        cv2.distanceTransform(outside, cv2.DIST_L2, 5)[changed].max(initial=0) <= margin * subject.face.width
    )
    # The cut moves pixels only down the face, so it folds if they change their order that way.
    photo_from_grid = subject.grid.grid_from_photo.inverse
    for x in np.linspace(*subject.grid.points[list(mesh.CHEEKS), 0], 25):
        line = photo_from_grid(np.linspace((x, 0), (x, subject.grid.box.height), 1500))
        sources = subject.grid.grid_from_photo(line + sum(field.at(line) for field in plan.fields))
        assert np.diff(sources[:, 1]).min() > -1e-3


def test_a_neighbour_under_the_chin_stays_still():
    photo, subject = scene(CLOSED)
    below = subject.face.mesh + np.array([0, subject.face.box.height * 1.02, 0])
    crowded = replace(subject, neighbours=[Face(below, 1.0)], _remembered={})
    alone, held = (planned(photo, one, surprised=2).fields for one in (subject, crowded))
    forehead = below[[mesh.FOREHEAD], :2]
    assert np.abs(sum(field.at(forehead) for field in alone)).max() > 1
    assert not np.any(sum(field.at(forehead) for field in held))
    assert sample_sum(held, subject.face.box).any()


def test_the_seam_is_found_where_the_mesh_misses_it():
    _, subject = scene(CLOSED)
    off = subject.face.mesh.copy()
    off[[*mesh.INNER_MOUTH], 1] += 0.03 * math.dist(*subject.face.points[list(mesh.MOUTH_CORNERS)])
    true, found = (
        traced_lips(one) for one in (subject, replace(subject, face=Face(off, 1.0), _remembered={}))
    )
    assert np.abs(found.upper - true.upper)[20:-20].mean() < 0.006 * true.width


def test_a_grey_photo_gets_grey_teeth():
    grey = np.dstack([cv2.cvtColor(pixels_of(CLOSED), cv2.COLOR_RGB2GRAY)] * 3)
    edited = mouthed(*scene_of(Photo.from_array(grey)), smiling=1.5)
    assert not np.array_equal(edited, grey)
    assert np.ptp(edited, axis=2).max() <= 1


def test_teeth_are_painted_at_sixteen_bits():
    photo, subject = scene_of(Photo.from_array(pixels_of(CLOSED).astype(np.uint16) * 257))
    plan = planned(photo, subject, smiling=1.5)
    warped = photo.warped(plan.fields)
    filled = plan.filled(warped).to_array()
    assert len(np.unique(filled[filled != warped.to_array()])) > 1000


def test_a_turned_photo_gets_the_same_mouth():
    photo, subject = scene(CLOSED)
    turned_from_photo = Affine(np.array([[0.0, 1, 0], [-1, 0, photo.frame.width - 1]]))
    turned, other = scene_of(Photo.from_array(np.rot90(pixels_of(CLOSED))))
    face = Face(np.column_stack([turned_from_photo(subject.face.points), subject.face.mesh[:, 2]]), 1.0)
    edited = np.rot90(mouthed(turned, replace(other, face=face, _remembered={}), smiling=1.5), -1)
    upright = mouthed(photo, subject, smiling=1.5)
    assert np.abs(edited.astype(int) - upright)[upright != photo.to_array()].mean() < 1


def test_a_mouth_at_the_edge_of_the_photo_is_left_alone():
    _, subject = scene(CLOSED)
    photo, cut = scene_of(Photo.from_array(pixels_of(CLOSED)[: int(subject.face.points[14, 1])]))
    plan = planned(photo, replace(cut, face=subject.face, _remembered={}), smiling=1.5)
    assert "edge" in plan.warnings[0]
    assert not plan.filled(photo.warped(plan.fields)).is_edited


def test_a_fill_that_the_discriminator_dislikes_is_dropped():
    class Contrary(Models):
        def network(self, name):
            return self if name == "mouth_discriminator" else MODELS.network(name)

        def run(self, **inputs):
            return [-score for score in MODELS.network("mouth_discriminator").run(**inputs)]

    photo, subject = scene(CLOSED)
    plan = planned(photo, replace(subject, models=Contrary(), _remembered={}), smiling=1.5)
    assert "would not look real" in plan.warnings[0]
    assert not plan.filled(photo.warped(plan.fields)).is_edited


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("man_hand_over_mouth", "covered"),
        ("woman_surgical_mask", "covered"),
        ("man_43mp_looking_down", "profile"),
    ],
)
def test_a_hidden_mouth_is_not_cut(name, reason):
    path = ROOT.parent / "shared" / "photos" / f"{name}.jpg"
    if not path.exists():
        pytest.skip("needs ../shared/photos")
    photo, subject = scene_of(read_photo(path))
    plan = planned(photo, subject, surprised=1.5)
    assert reason in plan.warnings[0]
    assert not plan.filled(photo.warped(plan.fields)).is_edited


def test_a_mouth_behind_a_microphone_is_not_cut():
    _, subject = scene(CLOSED)
    pixels, width = pixels_of(CLOSED).copy(), subject.face.width
    cv2.circle(
        pixels, np.rint(subject.face.points[14] + 0.08 * width).astype(int), int(0.17 * width), (60,) * 3, -1
    )
    plan = planned(*scene_of(Photo.from_array(pixels)), smiling=1.5)
    assert "covered" in plan.warnings[0]
