import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo.pictures import (
    astronaut,
    bump,
    by_pillow,
    edited,
    error,
    opened,
    outside,
    portrait,
    segment,
    warped,
    xmp_with,
)
from photo.variants import JPEGS
from PIL import Image

from hiedit.errors import InputError
from hiedit.imaging.geometry import Box
from hiedit.photo import Format, Photo, encode_photo, read_photo

GAIN_MAP_XMP = xmp_with("", 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"')


def restart_header(data):
    return data.partition(b"\xff\xdd\0\4")[2][:2]


@pytest.mark.parametrize("name", JPEGS)
def test_ten_edits_leave_the_rest_bit_exact_for_another_decoder(name):
    original = data = JPEGS[name](portrait())
    field = bump(read_photo(data).frame)
    for turn in range(10):
        data = encode_photo(read_photo(data).warped([field * (-1) ** turn])).data
    before, after = opened(original), opened(data)
    np.testing.assert_array_equal(outside(after, field.box.grown(32)), outside(before, field.box.grown(32)))
    assert error(after, before) > 0
    assert (after.mode, after.quantization) == (before.mode, before.quantization)
    assert after.mode == "L" or after.layer == before.layer
    assert after.info.get("progressive") == before.info.get("progressive")
    assert restart_header(data) == restart_header(original)
    assert 0.7 < len(data) / len(original) < 1.3


@pytest.mark.parametrize("name", JPEGS)
def test_decoding_matches_libjpeg_turbos_default(name):
    data = JPEGS[name](portrait())
    np.testing.assert_array_equal(read_photo(data).to_array(), opened(data))


def test_colour_detail_outlasts_many_edits_of_the_same_place():
    original = data = by_pillow(astronaut(), "JPEG", quality=97, subsampling=2)
    for turn in range(10):
        photo = read_photo(data)
        data = encode_photo(photo.retouched(photo.frame, lambda p, turn=turn: p + (-1) ** turn / 255)).data
    chroma = [np.asarray(opened(file).convert("YCbCr"))[..., 1:] for file in (original, data)]
    assert error(*chroma) < 0.8


def test_no_block_edge_shows_around_an_edit():
    data = by_pillow(astronaut(), "JPEG", quality=85)
    photo = warped(data)
    box = bump(photo.frame).box.grown(16)

    def blockiness(pixels):
        steps = np.abs(np.diff(np.asarray(pixels, float)[box.slices], axis=1)).mean(axis=(0, 2))
        on_edge = (np.arange(len(steps)) + box.x) % 8 == 7
        return steps[on_edge].mean() / steps[~on_edge].mean()

    assert blockiness(opened(encode_photo(photo).data)) < blockiness(opened(data)) * 1.1


def test_a_file_with_fitted_huffman_tables_does_not_grow():
    smooth = np.asarray(Image.fromarray(portrait()).resize((1600, 1400)))
    data = by_pillow(smooth, "JPEG", quality=20, optimize=True)
    assert len(edited(data).data) < 1.15 * len(data)


def test_a_quality_compresses_everything_afresh_with_the_same_subsampling():
    data = JPEGS["422.jpg"](portrait())
    result = opened(edited(data, quality=50).data)
    assert result.quantization == opened(by_pillow(portrait(), "JPEG", quality=50)).quantization
    assert result.layer == opened(data).layer


@pytest.mark.parametrize("name", JPEGS)
def test_a_quality_keeps_the_colours(name):
    photo = warped(JPEGS[name](portrait()))
    assert error(opened(encode_photo(photo, quality=95).data), photo.to_array()) < 3


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([0, 1, 2]), st.data())
def test_a_patch_anywhere_lands_where_it_was_put(width, height, subsampling, data):
    photo = read_photo(
        by_pillow(np.full((height, width, 3), 60, np.uint8), "JPEG", quality=95, subsampling=subsampling)
    )
    x, y = data.draw(st.integers(0, width - 1)), data.draw(st.integers(0, height - 1))
    painted = photo.retouched(Box(x, y, 20, 20) & photo.frame, lambda pixels: pixels + 0.5)
    assert np.abs(np.asarray(opened(encode_photo(painted).data), int) - painted.to_array()).max() < 16


def test_a_panorama_wider_than_32767_pixels_is_edited_at_its_far_end():
    photo = read_photo(by_pillow(np.tile(portrait()[:64, :200], (1, 200, 1)), "JPEG", quality=90))
    moved = photo.warped([bump(photo.frame, 0.8, centre=(0.99, 0.5))])
    result = np.asarray(opened(encode_photo(moved).data))
    changed = np.flatnonzero((result != photo.to_array()).any(axis=(0, 2)))
    assert 39_500 < changed.min() < changed.max() < 39_700
    assert moved.srgb(moved.frame, 4).shape == (16, 10_000, 3)


@pytest.mark.parametrize(
    "damage", [lambda scan: scan[: len(scan) // 2], lambda scan: scan[:900] + scan[400:]]
)
def test_a_damaged_scan_is_refused_though_the_file_ends_properly(damage, capfd):
    head, marker, scan = JPEGS["420.jpg"](portrait())[:-2].partition(b"\xff\xda")
    with pytest.raises(InputError, match="damaged"):
        read_photo(head + marker + damage(scan) + b"\xff\xd9")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "oddity",
    [
        lambda data: data[:-2] + bytes(40) + data[-2:],
        lambda data: data.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1),
        lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
        lambda data: data.replace(b"\3\x11\0\x3f\0", b"\3\x11\0\0\0", 1),
        lambda data: data + bytes(100),
    ],
)
def test_the_harmless_oddities_of_cameras_are_accepted(oddity):
    data = JPEGS["420.jpg"](portrait())
    assert oddity(data) != data
    result = edited(oddity(data))
    np.testing.assert_array_equal(opened(result.data), opened(edited(data).data))
    assert result.notes == ()


def test_twelve_bits_are_refused_by_name():
    with pytest.raises(InputError, match="8-bit"):
        read_photo(bytes(imagecodecs.jpeg8_encode(portrait().astype(np.uint16) * 16, bitspersample=12)))


def test_a_gain_map_moves_with_the_picture():
    half = Image.fromarray(astronaut()).convert("L").reduce(2)
    exif = Image.Exif()
    exif[274] = 6
    data = by_pillow(astronaut(), "JPEG", quality=95, xmp=GAIN_MAP_XMP, exif=exif)
    encoded = edited(data + by_pillow(half, "JPEG", quality=95, xmp=GAIN_MAP_XMP))
    result = opened(encoded.data)
    entry = result._getmp()[0xB002][1]
    assert f'Item:Length="{entry["Size"]}"'.encode() in result.info["xmp"]
    gain_map = opened(encoded.data[result.info["mpoffset"] + entry["DataOffset"] :])
    expected = result.convert("L").reduce(2)
    assert error(gain_map, expected) < error(half, expected) / 3
    assert (gain_map.info["xmp"], encoded.notes) == (GAIN_MAP_XMP, ())
    assert "gain map" in edited(encoded.data, Format.PNG).notes[0]
    assert len(read_photo(edited(encoded.data, strip=True).data).layers) == 1


def test_a_file_cut_short_in_its_gain_map_is_refused():
    picture = by_pillow(portrait(), "JPEG", xmp=GAIN_MAP_XMP)
    with pytest.raises(InputError, match="ends early"):
        read_photo(picture + picture[:2000])


def test_the_other_views_of_an_mpo_are_dropped():
    image = Image.fromarray(portrait())
    encoded = edited(by_pillow(image, "MPO", save_all=True, append_images=[image]))
    assert encoded.data.count(b"\xff\xd8\xff") == 1
    assert "other views" in encoded.notes[0]


def test_a_motion_photos_video_is_dropped():
    xmp = xmp_with("", 'xmlns:Camera="http://ns.google.com/photos/1.0/camera/" Camera:MotionPhoto="1"')
    encoded = edited(by_pillow(portrait(), "JPEG", xmp=xmp) + b"\0\0\0\x18ftypmp42 frames")
    assert b"ftyp" not in encoded.data
    assert b"MotionPhoto" not in encoded.data
    assert "video" in encoded.notes[0]


def test_content_credentials_are_dropped():
    encoded = edited(by_pillow(portrait(), "JPEG", extra=segment(0xEB, b"JP\0\1\0\0\0\1jumbc2pa")))
    assert b"c2pa" not in encoded.data
    assert "content credentials" in encoded.notes[0]


def test_a_makers_segment_is_kept_unless_it_holds_a_preview():
    preview = by_pillow(portrait()[::4, ::4], "JPEG")
    extra = segment(0xE5, b"lens data") + segment(0xE4, preview[:700]) + segment(0xE4, preview[700:])
    data = edited(by_pillow(portrait(), "JPEG", extra=extra)).data
    assert b"lens data" in data
    assert preview[-100:] not in data


def test_an_array_becomes_a_jpeg_of_full_chroma():
    result = opened(encode_photo(Photo.from_array(portrait()), Format.JPEG).data)
    assert [component[1:3] for component in result.layer] == [(1, 1)] * 3
