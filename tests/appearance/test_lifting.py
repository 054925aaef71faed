"""The arithmetic that carries a change from a small copy to the picture."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.imaging.geometry import Box
from hiedit.imaging.matting import blurred, matte, spread
from hiedit.imaging.pyramid import shrink
from hiedit.imaging.toning import Toning, fitted_slope, luma, tripled
from hiedit.photo import Photo
from hiedit.stages.appearance.canvas import Canvas

quick = settings(max_examples=25, deadline=None, derandomize=True)


def noise(seed, *shape):
    return np.random.default_rng(seed).random(shape, np.float32)


@quick
@given(st.integers(1, 5), st.integers(6, 40), st.integers(6, 40), st.integers(0, 5), st.integers(0, 5))
def test_a_toning_gives_a_tile_what_it_gives_the_whole(factor, width, height, x, y):
    pixels = noise(0, height, width, 3)
    cells = (height // factor, width // factor, 3)
    toning = Toning(noise(1, *cells), noise(2, *cells), factor)
    whole = toning.applied(pixels, Box(0, 0, width, height))
    for tile in (Box.between(x, y, width, height), Box(0, 0, x + 1, y + 1), Box(width - 1, height - 1, 1, 1)):
        np.testing.assert_allclose(toning.applied(pixels[tile.slices], tile), whole[tile.slices], atol=1e-5)


def test_a_change_found_small_follows_an_edge_finer_than_its_cells():
    pixels = np.full((32, 32, 3), 0.9, np.float32)
    pixels[:, :14] = 0.1
    wanted = (0.9 - pixels) * np.float32([0.6, 0.4, 0.2]) + 1e-6
    small, change = shrink(pixels, 4), shrink(wanted, 4)
    toning = Toning.making(small, change, fitted_slope(small, change, np.zeros_like(change)), 4)
    assert np.abs(toning.applied(pixels, Box(0, 0, 32, 32)) - pixels - wanted).max() < 0.01


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_lifting_keeps_every_pixel_away_from_the_change(dtype):
    pixels = (noise(0, 301, 530, 3) * 0.8 * np.iinfo(dtype).max).astype(dtype)
    photo = Photo.from_array(pixels)
    canvas = Canvas.over(photo, Box(7, 5, 520, 296), 100 * 100)
    change = np.zeros_like(canvas.pixels)
    change[10:20, 60:70] = 0.1
    differs = (canvas.lifted(photo, change, change).to_array() != pixels).any(axis=2)
    assert canvas.factor == 4
    assert Box(*cv2.boundingRect(differs.view(np.uint8))) == Box(7 + 240, 5 + 40, 40, 40).grown(2)


def test_spread_reaches_far_and_prefers_what_is_near():
    values, weights = np.zeros((64, 64, 3), np.float32), np.zeros((64, 64), np.float32)
    values[:, -4:], weights[:, :4], weights[:, -4:] = 1, 1, 1
    across = spread(values, weights)[16, :, 0]
    assert across[0] < 0.02
    assert across[-1] > 0.98
    assert (np.diff(across) > -1e-3).all()


@quick
@given(st.integers(-4, 4), st.sampled_from([(0.1, 0.8), (0.8, 0.15), (0.3, 0.55)]))
def test_a_matte_finds_the_edge_that_its_mask_misses(error, levels):
    truth = np.zeros((96, 96), np.float32)
    truth[:, :48] = 1
    pixels = tripled(levels[1] + truth * (levels[0] - levels[1])) + 0.02 * noise(0, 96, 96, 3)
    mask = blurred(np.tile(np.arange(96) < 48 + error, (96, 1)).astype(np.float32), 3)
    found = matte(pixels, mask, 4)
    assert found.alpha[:, :48].min() > 0.8
    assert found.alpha[:, 48:].max() < 0.05
    assert np.abs(luma(found.foreground)[:, :48] - levels[0]).max() < 0.05


def test_without_an_edge_a_matte_stays_inside_its_mask():
    mask = blurred(np.tile(np.arange(96) < 48, (96, 1)).astype(np.float32), 3)
    alpha = matte(0.3 + 0.05 * noise(0, 96, 96, 3), mask, 4).alpha
    assert alpha[:, :36].min() > 0.95
    assert alpha[:, 50:].max() < 0.05
