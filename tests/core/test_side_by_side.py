"""Faces are retouched side by side, and their changes merged."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.imaging.geometry import Box
from hiedit.photo import Photo

FRAME = Box(0, 0, 40, 30)
BOXES = st.builds(Box, st.integers(0, 39), st.integers(0, 29), st.integers(1, 30), st.integers(1, 30))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(BOXES, min_size=1, max_size=4), st.sampled_from([np.uint8, np.uint16]), st.integers(0, 99))
def test_each_pixel_gets_the_largest_of_its_changes(boxes, dtype, seed):
    random = np.random.default_rng(seed)
    black = Photo.from_array(np.zeros((FRAME.height, FRAME.width, 3), dtype))
    base = black.retouched(Box(5, 5, 20, 20), lambda pixels: pixels + 0.1)

    def lighter(pixels):
        return pixels + random.choice([0, 0, 0.1, 0.3], (*pixels.shape[:2], 1))

    branches = [base.retouched(box & FRAME, lighter).retouched(box & FRAME, lighter) for box in boxes]
    expected = np.max([branch.to_array() for branch in branches], axis=0)
    np.testing.assert_array_equal(base.merged(branches).to_array(), expected)
