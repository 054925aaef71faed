import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.edit import Edit
from hiedit.stages.mouth.crop import mask_between
from hiedit.stages.mouth.finish import Finish
from hiedit.stages.mouth.parting import parting_for
from hiedit.stages.mouth.poisson import membrane

NAMES = ["smiling", "happy", "neutral", "sad", "surprised", "disgusted", "mouth_slightly_open", "big_nose"]


@settings(derandomize=True)
@given(st.dictionaries(st.sampled_from(NAMES), st.floats(-3, 3), min_size=1))
def test_parting_is_continuous_and_goes_one_way(strengths):
    one, other = (
        parting_for([Edit(name, value * k) for name, value in strengths.items()]) for k in (1, 0.999)
    )
    assert one.gap == 0 or one.closing == 0
    assert 0 <= one.closing <= 1
    assert abs(one.gap - other.gap) < 0.01
    assert abs(one.closing - other.closing) < 0.04


def test_a_mask_has_the_area_between_its_curves():
    upper, lower = np.array([[10, 20.25], [19, 20.25]]), np.array([[10, 23.0], [19, 23.0]])
    assert mask_between(upper, lower).sum() == pytest.approx(27.5)


def test_a_correction_spreads_over_the_lip_but_not_into_the_teeth():
    painted = np.full((20, 30, 3), (0.6, 0.3, 0.3), np.float32)
    painted[8:] = 0.85
    trust = np.zeros((20, 30), np.float32)
    trust[:3] = 1
    correction = membrane(painted, np.full_like(painted, (0.2, -0.1, -0.1)), trust)
    assert correction[7, 15] == pytest.approx((0.2, -0.1, -0.1), abs=0.02)
    assert np.abs(correction[8:]).max() < 0.01


@pytest.mark.parametrize("blur", [1.0, 2.0, 3.0])
def test_sharpness_is_read_from_edges(blur):
    stripes = np.repeat(np.tile([60, 200], 3), 40)[:, None, None] * np.ones((1, 90, 3))
    photo = np.rint(cv2.GaussianBlur(stripes, (0, 0), blur)).astype(np.uint8)
    assert Finish.of(photo).blur == pytest.approx(blur, rel=0.3)


@pytest.mark.parametrize("noise", [0, 3, 10])
def test_grain_is_about_as_strong_as_the_photo_has_it(noise):
    photo = np.random.default_rng(0).normal(128, noise, (100, 400, 1)).round().astype(np.uint8).repeat(3, 2)
    assert Finish.of(photo).grain(300, 400).std() * 255 == pytest.approx(noise, rel=0.3, abs=0.01)
