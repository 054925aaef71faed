import base64
import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo.pictures import (
    by_pillow,
    edited,
    error,
    exif_with,
    exiftool,
    needs_exiftool,
    opened,
    portrait,
    segment,
    warped,
    xmp_with,
)
from PIL import Image, ImageOps, IptcImagePlugin, PngImagePlugin

from hiedit.photo import Format, Photo, encode_photo, read_photo
from hiedit.photo.metadata.directory import EXIF, MAKER_NOTE, Directory, Kind, Value, read_pages, write_pages
from hiedit.photo.metadata.xmp import Property, Xmp

PROFILE = imagecodecs.cms_profile("adobergb")
CAPTION = b"\x1c\x02\x78\x00\x09A caption"
NOTE = b"the maker's own note"


def resource(key, data):
    return b"8BIM" + struct.pack(">HHI", key, 0, len(data)) + data + bytes(len(data) % 2)


def preview():
    return by_pillow(portrait()[::4, ::4], "JPEG")


def described(orientation=1):
    """A JPEG with every kind of metadata, and a preview wherever one can be."""
    exif = {271: "Maker", 274: orientation, 34853: {1: "N"}, 34665: {37500: NOTE + preview() + b"end"}}
    thumbnails = f"<xmp:Thumbnails>{base64.b64encode(preview()).decode()}</xmp:Thumbnails>"
    xmp = xmp_with(f"<dc:source>Zoë</dc:source>{thumbnails}", 'xmlns:xmp="http://ns.adobe.com/xap/1.0/"')
    photoshop = segment(0xED, b"Photoshop 3.0\0" + resource(0x404, CAPTION) + resource(0x40C, preview()))
    options = {"icc_profile": PROFILE, "dpi": (300, 300), "comment": "A comment", "extra": photoshop}
    return by_pillow(portrait(), "JPEG", quality=95, exif=exif_with(exif), xmp=xmp, **options)


def shown(data):
    """As another library displays the file."""
    if read_photo(data).format is Format.HEIC:
        return pillow_heif.open_heif(io.BytesIO(data)).to_pillow()
    return ImageOps.exif_transpose(opened(data))


@pytest.mark.parametrize("format", Format)
def test_metadata_reaches_every_format(format):
    encoded = edited(described(), format)
    image = shown(encoded.data) if format is Format.HEIC else opened(encoded.data)
    exif = image.getexif()
    assert (exif[271], exif[305], exif.get_ifd(34853)[1]) == ("Maker", "hiedit", "N")
    assert exif.get_ifd(34665)[37500] == NOTE + bytes(len(preview())) + b"end"
    assert image.info["icc_profile"] == PROFILE
    assert "<dc:source>Zoë</dc:source>".encode() in image.info["xmp"]
    assert b"digitalsourcetype/compositeWithTrainedAlgorithmicMedia" in image.info["xmp"]
    assert b"A comment" in encoded.data
    result = read_photo(encoded.data).metadata
    assert result.dpi == (300, 300)
    assert result.iptc.startswith(CAPTION) != any("IPTC" in note for note in encoded.notes)


@pytest.mark.parametrize("format", [Format.JPEG, Format.TIFF])
def test_another_reader_finds_the_iptc_record(format):
    assert IptcImagePlugin.getiptcinfo(opened(edited(described(), format).data))[2, 120] == b"A caption"


@needs_exiftool
def test_exiftool_finds_the_same_metadata_in_every_format(tmp_path):
    for format in Format:
        (tmp_path / f"photo.{format}").write_bytes(edited(described(), format).data)
    for name, tags in exiftool(*tmp_path.iterdir()).items():
        assert (tags["IFD0:Make"], tags["XMP-dc:Source"], tags["GPS:GPSLatitudeRef"]) == ("Maker", "Zoë", "N")
        assert ("IPTC:Caption-Abstract" in tags) == name.endswith(("jpeg", "png", "tiff"))


@pytest.mark.parametrize("format", Format)
def test_no_preview_of_the_unedited_picture_remains(format):
    data = edited(described(), format).data
    assert preview()[-200:-2] not in data
    assert b"/9j/" not in data


@pytest.mark.parametrize("format", Format)
def test_the_maker_note_stays_at_its_offset(format):
    def offset(data):
        return read_photo(data).metadata.exif.child(EXIF).entries[MAKER_NOTE].offset

    assert offset(edited(described(), format).data) == offset(described())


def test_the_exif_thumbnail_shows_the_edited_picture():
    thumbnail = Directory().with_numbers(259, Kind.SHORT, 6)
    exif = write_pages([Directory().with_numbers(274, Kind.SHORT, 1), thumbnail])
    photo = read_photo(by_pillow(portrait(), "JPEG", exif=b"Exif\0\0" + exif))
    result = opened(encode_photo(photo.retouched(photo.frame, lambda pixels: 1 - pixels)).data)
    block = result.info["exif"]
    small = opened(block[block.index(b"\xff\xd8\xff") :])
    assert small.size == (160, 143)
    assert error(small, result.resize(small.size)) < 10


@pytest.mark.parametrize("format", Format)
def test_stripping_keeps_only_what_display_needs(format):
    source = edited(described(orientation=6), format).data
    data = edited(source, strip=True).data
    for trace in (b"Maker", NOTE, b"Zo\xc3\xab", b"A caption", b"A comment", b"hiedit", b"Raw profile"):
        assert trace not in data
    assert shown(data).info["icc_profile"] == PROFILE
    assert error(shown(data), warped(source).to_array()) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("source", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_every_orientation_is_edited_as_displayed(source, orientation):
    data = by_pillow(
        portrait(),
        source,
        exif=exif_with({274: orientation}),
        **{"JPEG": {"quality": 95}, "AVIF": {"speed": 10}}.get(source, {}),
    )
    photo = read_photo(data)
    assert error(photo.to_array(), shown(data)) < 1
    upright = warped(by_pillow(photo.to_array(), "PNG")).to_array()
    assert error(warped(data).to_array(), upright) < 0.2
    for format in (photo.format, Format.PNG):
        assert error(shown(edited(data, format).data), upright) < 3


def test_long_xmp_is_extended_and_read_back():
    text = "".join(map(str, range(40_000)))
    png = edited(by_pillow(portrait(), "WEBP", xmp=xmp_with(f"<dc:source>{text}</dc:source>")), Format.PNG)
    jpeg = edited(png.data, Format.JPEG).data
    assert b"HasExtendedXMP" in opened(jpeg).info["xmp"]
    assert text.encode() in opened(edited(jpeg, Format.PNG).data).info["xmp"]


def test_a_depth_map_and_an_original_in_xmp_are_dropped():
    declarations = 'xmlns:GImage="http://ns.google.com/photos/1.0/image/" GImage:Data="abcd"'
    encoded = edited(by_pillow(portrait(), "JPEG", xmp=xmp_with("", declarations)))
    assert b"GImage" not in encoded.data
    assert "original picture" in encoded.notes[0]


def test_a_generated_picture_stays_marked_as_generated():
    declarations = (
        'xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
        'ext:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"'
    )
    assert b"composite" not in edited(by_pillow(portrait(), "JPEG", xmp=xmp_with("", declarations))).data


@pytest.mark.parametrize(
    ("options", "loss"), [({"xmp": b"<x:broken"}, "XMP"), ({"exif": b"Exif\0\0junk"}, "EXIF")]
)
def test_damaged_metadata_is_dropped_with_a_note(options, loss):
    assert loss in edited(by_pillow(portrait(), "JPEG", **options)).notes[0]


def test_exif_too_long_for_a_jpeg_loses_its_maker_note():
    exif = exif_with({271: "Maker", 34665: {37500: b"note" * 20_000}})
    encoded = edited(by_pillow(portrait(), "PNG", exif=exif), Format.JPEG, quality=90)
    assert opened(encoded.data).getexif()[271] == "Maker"
    assert "maker note" in encoded.notes[0]


def test_png_text_and_colour_chunks_are_kept():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Title", "A title", zip=True)
    chunks.add_itxt("Place", "東京")
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    data = by_pillow(portrait(), "PNG", pnginfo=chunks, dpi=(240, 240))
    assert opened(data).info.items() <= opened(edited(data).data).info.items()
    converted = edited(data, Format.TIFF)
    assert b"A title" in converted.data
    assert "free text" in converted.notes[0]
    assert read_photo(converted.data).space.icc


def test_imagemagicks_exif_in_png_text_loses_its_preview_too():
    block = exif_with({271: "Maker", 34665: {37500: NOTE + preview()}})
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Raw profile type exif", f"\nexif\n{len(block):8}\n{block.hex()}\n")
    data = edited(by_pillow(portrait(), "PNG", pnginfo=chunks)).data
    assert opened(data).getexif()[271] == "Maker"
    assert preview()[-100:].hex().encode() not in data


values = st.builds(Value, st.sampled_from([Kind.BYTE, Kind.ASCII, Kind.UNDEFINED]), st.binary(max_size=40))
entries = st.dictionaries(st.integers(1, 30_000), values, max_size=8)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from("<>"), st.booleans(), entries, entries, st.integers(16, 70_000))
def test_directories_are_read_as_written(order, big, main, camera, note_offset):
    camera = Directory(order, {**camera, MAKER_NOTE: Value(Kind.UNDEFINED, NOTE, note_offset)})
    (page,) = read_pages(write_pages([Directory(order, {**main, EXIF: camera})], big))
    assert page.without([EXIF]).entries == main
    assert page.child(EXIF).only(camera.entries).entries == camera.entries
    assert page.child(EXIF).entries[MAKER_NOTE].offset - page.child(EXIF).number(59933, 0) == note_offset


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text(st.characters(exclude_categories=["Cs", "Cn"])))
def test_any_text_makes_xmp_that_reads_back(text):
    xmp = Xmp((Property.simple("dc:source", text), Property.array("dc:title", "Alt", text)))
    again = Xmp.parse(xmp.packet())
    assert [p.name for p in again.properties] == ["source", "title"]
    assert again.find("dc:source").xml == xmp.find("dc:source").xml


def test_pillow_images_keep_their_profile_and_come_back_upright():
    result = Photo.from_pillow(opened(described(orientation=6))).to_pillow()
    np.testing.assert_array_equal(result, shown(described(orientation=6)))
    assert result.info["icc_profile"] == PROFILE
    assert (result.getexif()[274], result.getexif()[271]) == (1, "Maker")


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "RGBa", "CMYK", "I;16", "F"])
def test_pillow_images_keep_their_mode(mode):
    image = Image.fromarray(portrait()).convert("L" if mode == "I;16" else "RGBA").convert(mode)
    result = Photo.from_pillow(image).to_pillow()
    assert (result.mode, result.tobytes()) == (mode, image.tobytes())
