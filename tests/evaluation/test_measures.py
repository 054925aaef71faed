from pathlib import Path

import cv2
import numpy as np
import pytest

from hiedit.edit import Edit
from hiedit.face import mesh
from hiedit.imaging.field import WarpField, carry_points
from hiedit.imaging.geometry import Affine, pixel_centres
from hiedit.nets.models import Models
from hiedit.training.evaluation.crops import on_crop, painted, warped
from hiedit.training.evaluation.estimates import mean_of, rate_of
from hiedit.training.evaluation.measures import detail, distortion, frechet_distance
from hiedit.training.evaluation.systems import CROP, read_portrait
from hiedit.training.thin_plate import thin_plate_field

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def portrait():
    return read_portrait(Models(), EXAMPLES / "grace_hopper.jpg")


@pytest.mark.parametrize(("count", "width"), [(200, 6), (8, 30)])
def test_frechet_distance_is_the_textbook_formula(count, width):
    random = np.random.default_rng(count)
    first, second = (random.normal(size=(count, width)) @ random.normal(size=(width, width)) for _ in "12")
    one, other = np.cov(first.T), np.cov(second.T)
    root = np.sqrt(np.linalg.eigvals(one @ other).real.clip(0)).sum()
    expected = np.square(first.mean(0) - second.mean(0)).sum() + np.trace(one + other) - 2 * root
    assert frechet_distance(first, second) == pytest.approx(expected, rel=1e-5)
    assert frechet_distance(first, first[::-1]) == pytest.approx(0, abs=1e-6)


def test_a_rate_has_wilsons_interval_and_a_face_counts_once():
    once = rate_of([[1]] * 81 + [[0]] * 182)
    assert (once.low, once.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert vars(rate_of([[1] * 5] * 81 + [[0] * 5] * 182)) == pytest.approx(vars(once))
    assert rate_of([[1, 1]] * 20).low == pytest.approx(0.8389, abs=1e-4)
    assert rate_of([]) is mean_of([]) is None


def test_intervals_hold_the_truth_about_95_times_in_100():
    random, held = np.random.default_rng(0), []
    for _ in range(400):
        flips = (random.random((60, 5)) < random.beta(3, 1, (60, 1))).tolist()
        held.append([found.low < 0.75 < found.high for found in (rate_of(flips), mean_of(flips))])
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


def test_distortion_of_known_fields(portrait):
    across = (pixel_centres(CROP) - 63.5) * np.float32([1, 0])
    stretched = distortion(-0.5 * across, portrait.points)
    assert (stretched.folded, stretched.stretch, stretched.eye_stretch) == pytest.approx((False, 2, 2))
    assert stretched.movement == pytest.approx(16)
    assert distortion(-2 * across, portrait.points).folded


def test_parted_lips_are_no_fold_but_a_tear_elsewhere_is(portrait):
    def torn_at(point):
        x, y = np.moveaxis(pixel_centres(CROP) - portrait.points[point].astype(np.float32), 2, 0)
        apart = -np.sign(y) * 2 * np.exp(-(x**2) / 30 - y**2 / 200)
        return distortion(np.dstack([0 * apart, apart]), portrait.points).folded

    assert (torn_at(13), torn_at(mesh.NOSE_RIDGE[1])) == (False, True)


def test_a_field_keeps_detail_and_a_painted_crop_loses_it(portrait):
    face, vectors = portrait.subject.face, np.full((128, 128, 2), 0.3)
    before = detail(portrait.photo, face)
    assert detail(warped(portrait, vectors).photo, face) / before > 0.85
    repainted = painted(portrait, portrait.subject.crop).photo
    assert detail(repainted, face) / before < 0.6
    greys = (np.float32(photo.srgb(face.box).mean(axis=2)) for photo in (repainted, portrait.photo))
    assert cv2.phaseCorrelate(*greys)[0] == pytest.approx((0, 0), abs=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_the_thin_plate_takes_each_point_where_it_is_sent(portrait, seed):
    points = portrait.points[[33, 133, 362, 263, 4, 61, 291, 17, 105, 334]]
    landed = points + np.random.default_rng(seed).uniform(-2, 2, points.shape)
    field = WarpField(thin_plate_field(points, landed), Affine.shift(0, 0))
    np.testing.assert_allclose(carry_points([field], points), landed, atol=0.1)


@pytest.mark.parametrize("name", ["black_hair", "heavy_makeup"])
def test_the_shipped_appearance_network_runs_on_the_crop(portrait, name):
    editing = on_crop("shipped", Models()).start(portrait)
    np.testing.assert_array_equal(editing(Edit(name, 0)).crop, portrait.subject.crop)
    assert (editing(Edit(name, 1)).crop != portrait.subject.crop).any()
