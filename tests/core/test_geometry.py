import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.imaging.geometry import Affine, Box, pixel_centres


def test_boxes_meet_and_join():
    first, second = Box(0, 0, 4, 4), Box(2, 3, 5, 5)
    assert first & second == Box(2, 3, 2, 1)
    assert first | second == Box(0, 0, 7, 8)
    assert (first & Box(9, 9, 1, 1)).area == 0


def test_a_box_around_points_holds_the_pixels_on_both_sides():
    assert Box.around(np.array([[1.5, 2.0], [3.2, 4.0]])) == Box(1, 2, 4, 3)


def test_zoom_scales_the_outer_edges():
    np.testing.assert_allclose(Affine.zoom(2, 2)([[-0.5, -0.5], [9.5, 0]]), [[-0.5, -0.5], [19.5, 0.5]])


def test_pixel_centres_are_x_then_y():
    assert pixel_centres(Box(5, 7, 3, 2))[1, 2].tolist() == [7, 8]


@settings(derandomize=True, max_examples=30)
@given(st.floats(0.05, 20), st.floats(-3, 3), st.floats(-5000, 5000))
def test_a_similarity_is_recovered_and_inverted(scale, radians, shift):
    transform = Affine.shift(shift, -shift) @ Affine.similarity(scale, radians)
    points = np.random.default_rng(0).uniform(0, 100, (6, 2))
    fitted = Affine.fit_similarity(points, transform(points))
    np.testing.assert_allclose(fitted.matrix, transform.matrix, atol=1e-6)
    np.testing.assert_allclose(fitted.inverse(transform(points)), points, atol=1e-6)
