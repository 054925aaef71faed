"""What holds for every kind of file."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from photo.pictures import bump, edited, error, outside, portrait, warped
from photo.variants import COARSE, JPEGS, LOSSLESS, LOSSY, VARIANTS

from hiedit.errors import InputError
from hiedit.imaging.geometry import Box
from hiedit.photo import Format, encode_photo, format_for_suffix, pixel_count, read_photo
from hiedit.photo.colour import Alpha, Model

every_variant = pytest.mark.parametrize("name", VARIANTS)


@cache
def file(name):
    return bytes(VARIANTS[name](portrait()))


def seen(photo):
    return photo.srgb(photo.frame)


def kind(photo):
    return photo.format, photo.frame, photo.bits, photo.space.model, photo.space.alpha, photo.space.icc


@every_variant
def test_the_networks_see_the_upright_portrait_in_srgb(name):
    photo = read_photo(file(name))
    expected = portrait().astype(float)
    if photo.space.model is Model.GREY:
        expected = (expected @ [0.299, 0.587, 0.114])[..., None]
    if photo.space.alpha is not Alpha.NONE:
        expected = 255 - (255 - expected) * np.linspace(0.5, 1, expected.shape[1])[:, None]
    assert photo.format is format_for_suffix(name[name.index(".") :])
    assert pixel_count(file(name)) >= photo.frame.area == 183 * 205
    assert error(seen(photo), expected) < (1 if name in LOSSLESS else 6)


@every_variant
def test_an_edit_comes_back_in_the_same_kind_of_file_and_prints_nothing(name, capfd):
    photo = warped(file(name))
    encoded = encode_photo(photo)
    result = read_photo(encoded.data)
    assert kind(result) == kind(photo)
    assert error(seen(result), seen(photo)) < min(3, error(seen(read_photo(file(name))), seen(photo)) / 2)
    assert bool(encoded.notes) == (name in LOSSY and not photo.lossless)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", [name for name in LOSSLESS if name != "float16.tif"])
def test_a_lossless_file_holds_the_edit_exactly(name):
    photo = warped(file(name))
    np.testing.assert_array_equal(read_photo(encode_photo(photo).data).to_array(), photo.to_array())


@pytest.mark.parametrize("name", JPEGS | LOSSLESS | COARSE)
def test_pixels_away_from_the_edit_are_exact(name):
    before, after = read_photo(file(name)), read_photo(edited(file(name)).data)
    box = bump(before.frame).box.grown(0 if before.lossless else 32)
    np.testing.assert_array_equal(outside(after.to_array(), box), outside(before.to_array(), box))


@every_variant
def test_an_edit_of_no_strength_changes_no_pixel_even_when_stripping(name):
    photo = read_photo(file(name))
    untouched = photo.warped([bump(photo.frame) * 0]).retouched(photo.frame, lambda pixels: pixels)
    assert encode_photo(untouched).data == file(name)
    np.testing.assert_array_equal(
        read_photo(encode_photo(untouched, strip=True).data).to_array(), photo.to_array()
    )


@every_variant
def test_a_retouch_paints_the_asked_colour_on_only_its_pixels(name):
    photo, paint = read_photo(file(name)), np.float32([0.9, 0.85, 0.8])

    def dab(pixels):
        pixels[5:15, 10:30] = paint
        return pixels

    result, place = photo.retouched(Box(50, 60, 40, 30), dab), Box(60, 65, 20, 10)
    np.testing.assert_array_equal(outside(result.to_array(), place), outside(photo.to_array(), place))
    model = photo.space.model
    np.testing.assert_array_equal(result.crop(place)[..., model:], photo.crop(place)[..., model:])
    shown = []
    result.retouched(place, lambda pixels: shown.append(pixels) or pixels)
    assert np.abs(shown[0] - (0.859 if model is Model.GREY else paint)).max() < 0.02


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize(
    "name",
    [
        *(
            "cmyk.jpg",
            "grey.jpg",
            "adobe_rgb.jpg",
            "sideways.jpg",
            "grey_alpha.png",
            "grey16.png",
            "rgba16.png",
        ),
        *("float32.tif", "premultiplied16.tif", "cmyk_alpha.tif", "spare_channels.tif", "rgba10.heic"),
    ],
)
def test_a_conversion_displays_the_same(name, format):
    photo = warped(file(name))
    result = read_photo(encode_photo(photo, format).data)
    assert result.format is format
    assert error(seen(result), seen(photo)) < 3


@pytest.mark.parametrize("format", [f for f in Format if f is not Format.JPEG])
def test_a_lossless_photo_stays_lossless_in_another_format(format):
    photo = warped(file("rgba.png"))
    encoded = encode_photo(photo, format)
    np.testing.assert_array_equal(read_photo(encoded.data).to_array(), photo.to_array())
    assert encoded.notes == ()


@pytest.mark.parametrize(
    ("name", "format", "loss"),
    [
        ("rgb16.tif", Format.JPEG, "cut to 8"),
        ("rgb16.tif", Format.AVIF, "cut to 12"),
        ("float32.tif", Format.PNG, "floating-point"),
        ("rgba.png", Format.JPEG, "transparency"),
        ("cmyk.jpg", Format.PNG, "CMYK"),
        ("grey.png", Format.WEBP, "grey"),
        ("spare_channels.tif", Format.PNG, "spare channels"),
        ("rgb.png", Format.JPEG, "JPEG is lossy"),
    ],
)
def test_a_conversion_says_what_it_loses(name, format, loss):
    assert any(loss in note for note in edited(file(name), format).notes)


@pytest.mark.parametrize("name", ["420.jpg", "rgb.png", "lzw.tif", "lossy.webp", "grid.heic", "420.avif"])
def test_the_bytes_are_the_same_from_every_thread(name):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda data: edited(data).data, [file(name)] * 4))) == 1


@every_variant
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_truncated_file_is_refused(name, share, capfd):
    with pytest.raises(InputError):
        read_photo(file(name)[: int(len(file(name)) * share)])
    assert capfd.readouterr() == ("", "")
