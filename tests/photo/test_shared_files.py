"""Files from real cameras, phones and format suites."""

import re

import numpy as np
import pytest
from photo.pictures import SHARED_FORMATS, bump, error, exiftool, needs_exiftool, needs_shared, outside

from hiedit.photo import Format, encode_photo, read_photo

pytestmark = needs_shared
PATHS = sorted(SHARED_FORMATS.glob("*_*"))
# Groups that describe the file's layout or the parts that must go, and tags that an edit changes.
EXPECTED_TO_DIFFER = re.compile(
    r"(SourceFile|System|ExifTool|Composite|IFD1|MPF|MPImage|QuickTime|Meta|RIFF|Samsung|ICC.*2)\w*:?.*"
    r"|XMP-(x|xmpNote|Container|GCamera):.*|File:(FileType.*|MIMEType)"
    r"|.*:(Software|.*Thumbnail.*|Preview.*|Strip.*|Tile(Offsets|ByteCounts)|JPEGTables|ImageSourceData)"
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Each file is edited once, when a test first asks for it."""
    folder = tmp_path_factory.mktemp("edited")

    def result(path):
        if not (folder / path.name).exists():
            photo = read_photo(path)
            (folder / path.name).write_bytes(encode_photo(photo.warped([bump(photo.frame, 0.2)])).data)
        return folder / path.name

    return result


def kind(photo):
    space = photo.space
    layers = [(layer.is_gain_map, layer.photo.frame) for layer in photo.layers]
    return (
        photo.frame,
        photo.bits,
        space.model,
        space.alpha,
        space.icc,
        space.is_hdr,
        layers,
        photo.other_pages,
    )


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_a_file_survives_a_warp(path, results, capfd):
    before, after = read_photo(path), read_photo(results(path))
    assert kind(after) == kind(before)
    box = bump(before.frame, 0.2).box.grown(32 if not before.lossless else 0)
    old, new = outside(before.to_array(), box), outside(after.to_array(), box)
    if before.lossless or before.format in (Format.JPEG, Format.TIFF):
        assert np.array_equal(new, old)
    else:
        assert error(new[::7], old[::7]) < np.iinfo(old.dtype).max / 100
    if before.format is Format.JPEG and not before.losses:
        assert 0.7 < results(path).stat().st_size / path.stat().st_size < 1.3
    assert capfd.readouterr() == ("", "")


@needs_exiftool
def test_exiftool_finds_every_tag_again(results):
    before, after = exiftool(*PATHS), exiftool(*map(results, PATHS))
    lost = [
        (name, tag)
        for name, tags in before.items()
        for tag, value in tags.items()
        if not EXPECTED_TO_DIFFER.fullmatch(tag) and after[name].get(tag) != value
    ]
    assert lost == []


@needs_exiftool
@pytest.mark.parametrize("name", ["jpeg_canon_makernote_faces.jpg", "tiff_camera_exif.tif"])
def test_a_maker_note_with_absolute_offsets_is_readable_in_every_format(name, tmp_path):
    photo = read_photo(SHARED_FORMATS / name)
    for format in Format:
        (tmp_path / f"photo.{format}").write_bytes(
            encode_photo(photo.warped([bump(photo.frame)]), format).data
        )
    files = exiftool(SHARED_FORMATS / name, *tmp_path.iterdir())
    notes = [
        {tag: value for tag, value in tags.items() if re.match(r"(Canon|Olympus):(?!Thumbnail)", tag)}
        for tags in files.values()
    ]
    assert len(notes[0]) > 5
    assert all(note == notes[0] for note in notes)
