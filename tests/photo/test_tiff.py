import io

import numpy as np
import pytest
import tifffile
from photo.pictures import by_pillow, by_tifffile, edited, error, opened, portrait, warped
from photo.variants import VARIANTS
from PIL import Image

from hiedit.photo import Format, encode_photo


def pages(data):
    return tifffile.TiffFile(io.BytesIO(data)).pages


def storage(page):
    names = (
        "dtype shape compression predictor photometric planarconfig tile rowsperstrip extrasamples resolution"
    )
    return [getattr(page, name) for name in names.split()], page.parent.byteorder, page.parent.is_bigtiff


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.endswith(".tif")])
def test_a_page_is_stored_as_it_was(name):
    data = VARIANTS[name](portrait())
    assert storage(pages(edited(data).data)[0]) == storage(pages(data)[0])


@pytest.mark.parametrize("name", ["lzw.tif", "packbits.tif", "cmyk.tif", "jpeg.tif", "jpeg_ycbcr_tiled.tif"])
def test_libtiff_reads_the_edit(name):
    photo = warped(VARIANTS[name](portrait()))
    assert error(opened(encode_photo(photo).data), photo.to_array()) < 1.5


def test_other_pages_are_kept_and_previews_are_dropped():
    file, other, small = io.BytesIO(), portrait()[::-1], portrait()[::2, ::2]
    with tifffile.TiffWriter(file) as tiff:
        tiff.write(portrait(), subifds=1, metadata=None)
        tiff.write(small, subfiletype=1, metadata=None)
        tiff.write(small, subfiletype=1, metadata=None)
        tiff.write(other, compression="lzw", description="The back", metadata=None)
    data = edited(file.getvalue()).data
    _, second = pages(data)
    np.testing.assert_array_equal(second.asarray(), other)
    assert second.description == "The back"
    assert small[45].tobytes() not in data
    assert b"The back" not in edited(file.getvalue(), strip=True).data
    assert "more than one page" in edited(file.getvalue(), Format.PNG).notes[0]


def test_a_huge_strip_is_cut_up(monkeypatch):
    monkeypatch.setattr("hiedit.photo.tiff.pixels._LONGEST_STRIP", 1000)
    photo = warped(by_tifffile(np.tile(portrait(), (3, 3, 1))))
    (page,) = pages(encode_photo(photo).data)
    assert len(page.dataoffsets) > 1
    np.testing.assert_array_equal(page.asarray(), photo.to_array())


def test_photoshop_layers_are_dropped():
    layers = b"Adobe Photoshop Document Data Block\0"
    encoded = edited(by_tifffile(portrait(), extratags=[(37724, 7, len(layers), layers, True)]))
    assert layers not in encoded.data
    assert "layers" in encoded.notes[0]


def test_a_compression_with_no_writer_becomes_deflate():
    photo = warped(by_pillow(Image.fromarray(portrait()).convert("1"), "TIFF", compression="group4"))
    encoded = encode_photo(photo)
    np.testing.assert_array_equal(opened(encoded.data), photo.to_array() > 127)
    assert "Deflate" in encoded.notes[0]
