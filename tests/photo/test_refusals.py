import struct
import tracemalloc
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from photo.pictures import by_pillow, by_tifffile, edited, portrait
from photo.variants import VARIANTS
from PIL import Image

from hiedit.errors import HieditError, InputError, OutputError, UsageError
from hiedit.photo import MAX_PIXELS, Format, Photo, encode_photo, pixel_count, read_photo

TINY = portrait()[:40, :48]


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_is_refused_by_name(format):
    data = by_pillow(TINY, format, save_all=True, append_images=[Image.fromarray(~TINY)])
    with pytest.raises(InputError, match=r"animations.*export one frame"):
        read_photo(data)


def raw_beneath_a_preview(tmp_path):
    with tifffile.TiffWriter(tmp_path / "raw") as tiff:
        tiff.write(TINY, subifds=1)
        tiff.write(TINY[..., 0].astype(np.uint16), photometric="cfa")
    return (tmp_path / "raw").read_bytes()


@pytest.mark.parametrize(
    "make",
    [
        raw_beneath_a_preview,
        lambda _: by_tifffile(TINY, extratags=[(50706, "B", 4, (1, 4, 0, 0), True)]),
        lambda _: b"II*\0\x10\0\0\0CR\2\0" + bytes(100),
        lambda _: b"\0\0\0\x18ftypcrx \0\0\0\1crx isom",
        lambda _: b"FUJIFILMCCD-RAW 0201" + by_pillow(TINY, "JPEG"),
    ],
)
def test_a_raw_file_is_refused_by_name_and_never_read_through_its_preview(make, tmp_path):
    with pytest.raises(InputError, match=r"RAW.*develop"):
        read_photo(make(tmp_path))


def test_the_content_decides_the_format_but_a_tiff_named_as_raw_is_raw(tmp_path):
    (png := tmp_path / "photo.jpg").write_bytes(by_pillow(TINY, "PNG"))
    (raw := tmp_path / "photo.NEF").write_bytes(by_tifffile(TINY))
    assert read_photo(png).format is Format.PNG
    with pytest.raises(InputError, match="RAW"):
        read_photo(raw)


def claiming(name, side):
    """A small file whose header claims a square of that side."""
    data = bytes(VARIANTS[name](TINY))
    if name.endswith(".jpg"):
        return data.replace(struct.pack(">BHH", 8, 40, 48), struct.pack(">BHH", 8, side, side), 1)
    if name.endswith(".png"):
        header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
        return data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:]
    if name.endswith(".tif"):
        for tag, length in ((256, 48), (257, 40)):
            data = data.replace(
                struct.pack("<HHII", tag, 4, 1, length), struct.pack("<HHII", tag, 4, 1, side)
            )
        return data
    start = data.index(b"ispe") + 8
    return data[:start] + struct.pack(">II", side, side) + data[start + 8 :]


@pytest.mark.parametrize("name", ["420.jpg", "rgb.png", "lzw.tif", "420.heic", "420.avif"])
def test_a_header_past_the_limit_is_refused_before_any_allocation(name):
    assert pixel_count(claiming(name, 16_000)) == 256_000_000 < MAX_PIXELS
    data = claiming(name, 20_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="20000 × 20000 pixels is past the limit of 300 megapixels"):
            read_photo(data)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["420.jpg", "rgb.png", "lzw.tif", "420.heic"])
def test_a_header_that_claims_more_than_the_file_holds_is_refused(name):
    with pytest.raises(InputError, match="damaged"):
        read_photo(claiming(name, 500))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not a JPEG"),
        (by_tifffile(TINY, photometric="cielab"), "Lab"),
        (by_tifffile(TINY.astype(np.int32)), "unsigned"),
    ],
)
def test_other_content_is_refused_with_its_cause(data, cause, tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_photo(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path, tmp_path / "missing.jpg"):
        with pytest.raises(InputError, match="cannot read"):
            read_photo(path)


@pytest.mark.parametrize(
    "pixels", [np.zeros(5), np.zeros((4, 4, 5)), np.zeros((4, 4), int), np.zeros((0, 4))]
)
def test_an_array_that_is_no_picture_is_refused(pixels):
    with pytest.raises(InputError):
        Photo.from_array(pixels)


@pytest.mark.parametrize(
    ("format", "limit"), [(Format.WEBP, "16,383"), (Format.AVIF, "32,768"), (Format.JPEG, "65,500")]
)
def test_a_side_too_long_for_the_format_is_refused(format, limit):
    with pytest.raises(OutputError, match=limit):
        encode_photo(
            Photo.from_array(np.zeros((1, 70_000 if format is Format.JPEG else 40_000, 3), np.uint8)), format
        )


@pytest.mark.parametrize("quality", [0, 101])
def test_a_quality_out_of_range_is_refused(quality):
    with pytest.raises(UsageError):
        encode_photo(Photo.from_array(TINY), Format.JPEG, quality)


@pytest.mark.parametrize(
    "name", ["adobe_rgb.jpg", "sideways.jpg", "sideways.tif", "jpeg.tif", "lossy.webp", "sideways.heic"]
)
def test_a_changed_byte_gives_a_picture_or_an_error_of_one_line(name, capfd):
    original = bytes(VARIANTS[name](TINY))

    @settings(max_examples=40, deadline=None, derandomize=True)
    @given(st.integers(0, min(len(original), 1000) - 1), st.integers(1, 255))
    def check(place, change):
        data = bytearray(original)
        data[place] ^= change
        try:
            result = edited(bytes(data)).data
        except HieditError as error:
            result = None if "\n" in str(error) else str(error)
        assert result

    check()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_a_file_whose_end_was_never_written_is_refused(format):
    with pytest.raises(InputError, match="damaged"):
        read_photo(by_pillow(portrait(), format)[:-1000] + bytes(1000))
