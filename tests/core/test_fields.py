from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.imaging.field import WarpField, carry_points, jacobian_determinant, sample_sum
from hiedit.imaging.geometry import Affine, Box, pixel_centres
from hiedit.imaging.pyramid import Pyramid, shrink
from hiedit.imaging.resample import resampled, warp_patches

FRAME = Box(0, 0, 600, 400)


def bump(x, y):
    """Moves the middle of a 33×33 grid by (x, y), and its rim not at all."""
    window = np.hanning(33)
    return WarpField((np.outer(window, window)[..., None] * [x, y]).astype(np.float32), Affine.shift(0, 0))


def warped(pixels, fields):
    result = pixels.copy()
    for patch in warp_patches(lambda box: pixels[box.slices], FRAME, fields):
        result[patch.box.slices] = patch.pixels
    return result


def noise(dtype=np.uint8):
    return np.random.default_rng(0).integers(0, 256, (FRAME.height, FRAME.width, 3)).astype(dtype)


def test_lifting_turns_and_scales_the_vectors():
    lifted = bump(2, 0).carried(Affine.shift(200, 0) @ Affine.similarity(5, np.pi / 2))
    np.testing.assert_allclose(lifted.at(np.array([[120.0, 80.0]])), [[0, 10]], atol=1e-4)


def test_a_field_is_backward():
    field = WarpField(np.full((50, 50, 2), (3, -2), np.float32), Affine.shift(240, 240))
    pixels = noise()
    assert (warped(pixels, [field])[250:280, 250:280] == pixels[248:278, 253:283]).all()


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    st.floats(1, 9), st.floats(-3, 3), st.floats(0, 600), st.sampled_from([np.uint8, np.uint16, np.float32])
)
def test_tiles_give_the_whole_frame_warp_and_touch_nothing_else(scale, radians, x, dtype):
    fields = [bump(2, -1).carried(Affine.shift(x, 200) @ Affine.similarity(scale, radians)), bump(1, 1)]
    pixels, vectors = cv2.blur(noise(dtype), (9, 9)), sample_sum(fields, FRAME)
    whole = resampled(pixels, *cv2.split(vectors + pixel_centres(FRAME)))
    result, still = warped(pixels, fields), ~vectors.any(axis=2)
    assert (result[still] == pixels[still]).all()
    assert np.abs(result.astype(float) - whole).max() <= 2


def test_strength_zero_makes_no_patch():
    assert warp_patches(lambda box: noise()[box.slices], FRAME, [bump(2, 2) * 0]) == []


def test_carried_points_land_where_the_field_fetches_them():
    field, points = bump(4, 2), np.array([[16.0, 16.0], [10, 20], [100, 100]])
    landed = carry_points([field], points)
    np.testing.assert_allclose(landed + field.at(landed), points, atol=1e-3)


@pytest.mark.parametrize(("slope", "determinant"), [(0, 1), (-0.5, 0.25), (1, 4)])
def test_the_determinant_of_a_zoom(slope, determinant):
    np.testing.assert_allclose(jacobian_determinant(pixel_centres(Box(0, 0, 4, 4)) * slope), determinant)


@pytest.mark.parametrize("scale", [0.05, 0.3, 1, 2])
def test_a_view_shows_the_place_that_its_transform_names(scale):
    pixels = np.zeros((2400, 3000, 3), np.uint8)
    radius = round(20 / scale)
    cv2.circle(pixels, (1701, 903), radius, (255, 255, 255), -1)
    pyramid = Pyramid(Box(0, 0, 3000, 2400), lambda box, factor: shrink(pixels[box.slices], factor))
    view_from_frame = Affine.shift(30, 34) @ Affine.similarity(scale, 0.4) @ Affine.shift(-1701, -903)
    moments = cv2.moments(pyramid.view(view_from_frame, 64)[..., 0].copy())
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx(
        (30, 34), abs=0.05
    )


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.integers(2, 7), st.integers(1, 5), st.sampled_from([np.uint8, np.uint16, np.float32]))
def test_shrinking_gives_the_mean_of_each_whole_block(factor, channels, dtype):
    pixels = np.tile(noise(dtype)[:, :101], 2)[..., :channels].copy()
    height, width = FRAME.height // factor, 101 // factor
    blocks = pixels[: height * factor, : width * factor].reshape(height, factor, width, factor, channels)
    np.testing.assert_allclose(shrink(pixels, factor), blocks.mean(axis=(1, 3)), atol=0.5)


@pytest.mark.parametrize("name", ["astronaut", "grace_hopper"])
def test_resampling_keeps_as_much_detail_as_lanczos(name):
    grey = cv2.imread(Path(__file__).parents[2] / f"examples/{name}.jpg", cv2.IMREAD_GRAYSCALE)
    xs, ys = cv2.split(pixel_centres(Box(0, 0, 400, 400)) * 1.01 + 9)
    ours, lanczos = resampled(grey, xs, ys), cv2.remap(grey, xs, ys, cv2.INTER_LANCZOS4)
    assert 0.98 < cv2.Laplacian(ours, cv2.CV_32F).std() / cv2.Laplacian(lanczos, cv2.CV_32F).std() < 1.04
