import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo.pictures import (
    bump,
    by_pillow,
    by_tifffile,
    deep,
    edited,
    error,
    exif_with,
    in_profile,
    opened,
    portrait,
)
from PIL import PngImagePlugin

from hiedit.imaging.geometry import Box
from hiedit.photo import Format, Photo, encode_photo, read_photo
from hiedit.photo.samples import narrowed, widened

ADOBE_RGB = imagecodecs.cms_profile("adobergb")


def seen(data):
    photo = read_photo(bytes(data))
    return photo.srgb(photo.frame)


def linear(pixels):
    unit = pixels / 255
    return np.where(unit <= 0.04045, unit / 12.92, ((unit + 0.055) / 1.055) ** 2.4)


def test_linear_floats_are_seen_through_their_profile():
    profile = imagecodecs.cms_profile(
        "rgb", whitepoint=[0.3127, 0.329], primaries=[0.64, 0.33, 0.3, 0.6, 0.15, 0.06], gamma=1.0
    )
    data = by_tifffile(linear(portrait()).astype(np.float32), iccprofile=profile)
    assert error(seen(data), portrait()) < 1
    assert error(seen(encode_photo(read_photo(data), Format.JPEG, 100).data), portrait()) < 1.5


def test_a_pngs_gamma_is_honoured():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    grey = np.rint(linear(portrait()[..., 1]) * 65535).astype(np.uint16)
    assert error(seen(by_pillow(grey, "PNG", pnginfo=chunks))[..., 1], portrait()[..., 1]) < 1


def test_a_cameras_adobe_rgb_flag_is_honoured_and_survives_stripping():
    exif = exif_with({34665: {40961: 65535, 40965: {1: "R03"}}})
    data = by_pillow(in_profile(portrait(), ADOBE_RGB), "JPEG", quality=100, subsampling=0, exif=exif)
    for file in (
        data,
        encode_photo(read_photo(data), strip=True).data,
        encode_photo(read_photo(data), Format.PNG).data,
    ):
        assert error(seen(file), portrait()) < 1.5


def test_pq_is_seen_at_its_ordinary_brightness_and_stays_pq():
    light = (linear(portrait() // 2) * 203 / 10_000) ** (1305 / 8192)
    signal = ((107 / 128 + 2413 / 128 * light) / (1 + 2392 / 128 * light)) ** (2523 / 32)
    samples = np.rint(signal * 1023).astype(np.uint16)
    data = bytes(
        imagecodecs.avif_encode(samples, 100, speed=10, bitspersample=10, primaries=1, transfer=16, matrix=0)
    )
    assert error(seen(data), portrait() // 2) < 1
    for format in (Format.AVIF, Format.HEIC, Format.PNG):
        assert read_photo(edited(data, format).data).space.is_hdr
    assert any("HDR" in note for note in edited(data, Format.JPEG).notes)


def test_a_broken_profile_is_kept_and_read_as_srgb():
    data = by_pillow(portrait(), "TIFF", icc_profile=b"no profile" * 20)
    np.testing.assert_array_equal(seen(data), portrait())
    assert read_photo(edited(data).data).space.icc == b"no profile" * 20


def test_depth_comes_from_the_type_and_not_the_values():
    dark = read_photo(by_tifffile(portrait().astype(np.uint16)))
    assert dark.bits == 16
    assert dark.srgb(dark.frame).max() <= 1


def test_a_light_retouch_keeps_colours_that_srgb_lacks():
    vivid = np.full((8, 8, 3), (20, 230, 40), np.uint8)
    photo = read_photo(by_pillow(vivid, "PNG", icc_profile=ADOBE_RGB))
    result = photo.retouched(photo.frame, lambda pixels: pixels * 0.99).to_array()
    assert 0 < np.abs(result.astype(int) - vivid).max() < 8


def test_floats_brighter_than_white_outlast_a_warp_and_a_light_retouch():
    photo = Photo.from_array(portrait().astype(np.float32) / 64)
    result = photo.warped([bump(photo.frame)]).retouched(photo.frame, lambda pixels: pixels * 0.99)
    assert result.crop(bump(photo.frame).box).max() > 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", [Format.TIFF, Format.JPEG])
def test_floats_that_are_no_numbers_stay_where_they_are(format):
    pixels = np.full((64, 64, 4), 0.5, np.float32)
    pixels[32, 32], pixels[0, 0], pixels[30, 30] = np.inf, np.nan, (np.inf, 0, 0, 0)
    photo = Photo.from_array(pixels)
    result = photo.warped([bump(photo.frame)]).retouched(photo.frame, lambda pixels: pixels * 0.9)
    assert np.abs(seen(encode_photo(result, format).data)[48:].astype(int) - 185).max() <= 1


def test_sixteen_bits_outlast_a_warp_and_a_retouch():
    photo = read_photo(by_tifffile(deep(portrait())))
    box = bump(photo.frame).box.grown(-15)
    result = photo.warped([bump(photo.frame)]).retouched(box, lambda pixels: pixels * 0.9)
    samples = imagecodecs.tiff_decode(encode_photo(result).data)[box.slices]
    assert len(np.unique(samples)) > 1000


def test_the_colour_of_clear_pixels_does_not_bleed():
    pixels = np.full((64, 64, 4), (255, 0, 0, 0), np.uint8)
    pixels[:, :32] = 0, 0, 200, 255
    photo = Photo.from_array(pixels)
    result = photo.warped([bump(photo.frame, 0.9)]).to_array()
    assert result[32, 33, 3] > 200
    assert (result[result[..., 3] > 0][:, :3] == (0, 0, 200)).all()


def test_a_pngs_transparent_colour_moves_with_the_picture():
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[:, :32] = 0, 0, 200
    result = opened(edited(by_pillow(pixels, "PNG", transparency=(0, 0, 0))).data)
    assert (result.mode, result.info["transparency"]) == ("RGB", (0, 0, 0))
    assert result.convert("RGBA").getpixel((32, 32)) == (0, 0, 200, 255)


def test_block_means_start_at_the_displayed_corner():
    photo = read_photo(by_pillow(np.rot90(portrait()), "PNG", exif=exif_with({274: 6})))
    means = portrait()[7:37, 5:44].reshape(10, 3, 13, 3, 3).mean(axis=(1, 3))
    assert np.abs(photo.srgb(Box(5, 7, 41, 32), 3) - means).max() <= 0.5


@settings(deadline=None, derandomize=True)
@given(st.integers(1, 16))
def test_every_depth_comes_back_exactly(bits):
    levels = np.arange(1 << bits).astype(np.uint8 if bits <= 8 else np.uint16)
    np.testing.assert_array_equal(narrowed(widened(levels, bits), bits), levels)


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4)])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float64"])
def test_an_array_comes_back_as_a_copy(shape, dtype):
    pixels = np.ones(shape, dtype)
    photo = Photo.from_array(pixels)
    pixels[:] = photo.to_array()[:] = 0
    np.testing.assert_array_equal(photo.to_array(), np.ones(shape, dtype), strict=True)
