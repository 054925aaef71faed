"""The quick ways to write a JPEG give the picture that the plain ways do."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo.pictures import astronaut, by_pillow, opened, portrait, warped
from photo.variants import JPEGS
from PIL import Image

from hiedit.imaging.geometry import Box
from hiedit.photo import encode_photo, raster, read_photo
from hiedit.photo.jpeg import turbo
from hiedit.threads import spread_over


@pytest.mark.parametrize("name", JPEGS)
def test_strips_decode_like_one_whole_picture(name, monkeypatch):
    photo = warped(JPEGS[name](np.tile(portrait(), (2, 1, 1))))
    whole = encode_photo(photo, quality=90).data
    monkeypatch.setattr(raster, "_BAND_PIXELS", 1)
    in_strips = encode_photo(photo, quality=90).data
    assert in_strips.count(b"\xff\xd0") == 2
    np.testing.assert_array_equal(read_photo(in_strips).to_array(), opened(whole))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(1, 70),
    st.integers(1, 512),
    st.sampled_from(["L", "RGB", "CMYK"]),
    st.sampled_from([0, 1, 2]),
    st.integers(1, 9),
    st.booleans(),
    st.data(),
)
def test_restart_markers_never_change_the_edited_picture(width, height, mode, sampling, blocks, fitted, data):
    image = Image.fromarray(astronaut()[:height, 200 : 200 + width]).convert(mode)
    box = Box(0, data.draw(st.integers(0, height - 1)), width, data.draw(st.integers(1, 40)))

    def painted(**options):
        photo = read_photo(by_pillow(image, "JPEG", subsampling=sampling, optimize=fitted, **options))
        return encode_photo(photo.retouched(box & photo.frame, lambda pixels: 1 - pixels)).data

    # Our reader refuses a marker that is out of turn, where others pass over it.
    np.testing.assert_array_equal(
        read_photo(painted(restart_marker_blocks=blocks)).to_array(), opened(painted())
    )


def test_only_the_rows_between_the_nearest_markers_are_coded_again(monkeypatch):
    data, heights, transcode = by_pillow(astronaut(), "JPEG", restart_marker_rows=1), [], turbo.transcode
    monkeypatch.setattr(
        turbo, "transcode", lambda part, *rest: heights.append(opened(part).height) or transcode(part, *rest)
    )
    encode_photo(read_photo(data).retouched(Box(9, 140, 50, 50), lambda pixels: 1 - pixels))
    assert heights == [128]


@pytest.mark.parametrize("quality", [None, 90])
def test_threads_never_change_the_bytes(quality):
    photo = warped(by_pillow(np.tile(astronaut(), (4, 4, 1)), "JPEG"))
    with spread_over(3) as spread:
        assert encode_photo(photo, quality=quality, spread=spread) == encode_photo(photo, quality=quality)


def test_the_pixels_are_freed_without_waiting_for_the_garbage_collector():
    photo = warped(by_pillow(astronaut(), "JPEG"))
    pixels = weakref.ref(photo.raster.original)
    gc.disable()
    try:
        encode_photo(photo)
        del photo
        assert pixels() is None
    finally:
        gc.enable()
