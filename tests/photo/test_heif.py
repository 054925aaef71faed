import io
from dataclasses import replace

import numpy as np
import pillow_heif
import pytest
from photo.pictures import (
    astronaut,
    by_libheif,
    by_pillow,
    edited,
    error,
    exif_with,
    opened,
    portrait,
    warped,
    with_alpha,
)
from photo.variants import VARIANTS
from PIL import Image

from hiedit.errors import InputError
from hiedit.photo import Format, Photo, encode_photo, read_photo
from hiedit.photo.colour import Alpha
from hiedit.photo.heif.container import Container, Item, Property


def by_heif_reader(data):
    return pillow_heif.open_heif(io.BytesIO(data))


def grey(pixels):
    return np.asarray(Image.fromarray(np.asarray(pixels)).convert("L").reduce(2))


def with_map(**fields):
    """No library writes a map, so one file's picture becomes an item of another."""
    main = Container.parse(by_libheif(astronaut(), quality=60))
    donor = Container.parse(by_libheif(grey(astronaut()), "L", quality=60))
    item = donor.items[donor.primary]
    return main, replace(item, **{**fields, "properties": item.properties + fields.get("properties", ())})


def with_auxiliary(role):
    main, item = with_map(properties=(Property(b"auxC", bytes(4) + role + b"\0", True),), hidden=True)
    return main.with_items({50: replace(item, references={b"auxl": (main.primary,)})}).to_bytes()


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.endswith((".heic", ".avif"))])
def test_another_reader_shows_the_edit(name):
    photo = warped(bytes(VARIANTS[name](portrait())))
    data = encode_photo(photo).data
    image = by_heif_reader(data) if name.endswith(".heic") else opened(data)
    shown = np.rot90(image, -1) if name == "sideways.avif" else np.asarray(image)
    assert error(shown, photo.to_array() / (257 if photo.bits > 8 else 1)) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heics_turns_are_read_as_libheif_applies_them(orientation):
    data = by_libheif(with_alpha(portrait()), "RGBA", quality=50, exif=exif_with({274: orientation}))
    assert error(read_photo(data).to_array(), by_heif_reader(data)) < 1.5
    assert error(by_heif_reader(edited(data).data), warped(data).to_array()) < 3


def test_apples_gain_map_moves_with_the_picture():
    role = "urn:com:apple:photo:2020:aux:hdrgainmap"
    result = by_heif_reader(edited(with_auxiliary(role.encode())).data)
    gain_map = result.get_aux_image(result.info["aux"][role][0])
    assert error(gain_map, grey(result)) < error(grey(astronaut()), grey(result)) / 3


def test_a_depth_map_moves_with_the_picture_and_is_stripped():
    data = with_auxiliary(b"urn:mpeg:hevc:2015:auxid:2")
    result = by_heif_reader(edited(data).data)
    assert error(result.info["depth_images"][0], grey(result)) < error(grey(astronaut()), grey(result)) / 3
    assert by_heif_reader(edited(data, strip=True).data).info["depth_images"] == []


def test_an_iso_gain_map_moves_with_the_picture():
    main, item = with_map(hidden=True)
    size = tuple(p for p in main.items[main.primary].properties if p.kind == b"ispe")
    rendition = Item(b"tmap", b"\0gain map metadata", size, {b"dimg": (main.primary, 50)})
    source = replace(main.with_items({50: item, 51: rendition}), alternatives=((51, main.primary),))
    encoded = edited(source.to_bytes())
    result, container = read_photo(encoded.data), Container.parse(encoded.data)
    assert error(result.layers[0].photo.to_array(), grey(result.to_array())) < 3
    assert (container.items[51], container.alternatives) == (rendition, source.alternatives)
    assert len(encoded.notes) == 1


def test_an_unknown_auxiliary_picture_is_dropped():
    encoded = edited(with_auxiliary(b"tag:apple.com,2023:photo:aux:linearthumbnail"))
    assert by_heif_reader(encoded.data).info["aux"] == {}
    assert "auxiliary" in encoded.notes[0]


def test_thumbnails_other_views_and_video_are_dropped():
    heif, file = pillow_heif.from_pillow(Image.fromarray(portrait())), io.BytesIO()
    heif.add_from_pillow(Image.fromarray(portrait()[::-1]))
    heif.save(file, thumbnails=[64], enc_params={"preset": "ultrafast"})
    encoded = edited(file.getvalue() + b"\0\0\0\x10mpvd a video")
    result = by_heif_reader(encoded.data)
    assert (len(result), result.info["thumbnails"], b"a video" in encoded.data) == (1, [], False)
    assert "video" in encoded.notes[0]
    assert "other views" in encoded.notes[1]


@pytest.mark.parametrize(
    "spoil", [lambda data: bytes(20), lambda data: b"\xff" * 20, lambda data: data[:100] + bytes(600)]
)
def test_a_grid_with_a_spoilt_tile_is_refused(spoil):
    container = Container.parse(VARIANTS["grid.heic"](portrait()))
    key = container.items[container.primary].targets(b"dimg")[1]
    spoilt = replace(container.items[key], data=spoil(bytes(container.items[key].data)))
    with pytest.raises(InputError, match="damaged"):
        read_photo(container.with_items({key: spoilt}).to_bytes())


@pytest.mark.parametrize("format", [Format.HEIC, Format.AVIF])
@pytest.mark.parametrize("level", [0, 255])
def test_a_flat_picture_is_not_taken_for_a_damaged_one(format, level):
    pixels = np.full((700, 1100, 3), level, np.uint8)
    np.testing.assert_array_equal(
        read_photo(encode_photo(Photo.from_array(pixels), format).data).to_array(), pixels
    )


@pytest.mark.parametrize(
    ("size", "alpha", "quality"), [((70, 2300), False, 90), ((71, 2301), True, 90), ((70, 2300), True, None)]
)
def test_a_large_avif_is_written_as_a_grid(monkeypatch, size, alpha, quality):
    monkeypatch.setattr("hiedit.photo.heif.pixels._LARGEST_AV1_FRAME", 1000)
    pixels = np.asarray(Image.fromarray(portrait()).resize(size[::-1]))
    pixels = with_alpha(pixels) if alpha else pixels
    # A second edit replaces the grid that the first one wrote.
    photo = warped(encode_photo(Photo.from_array(pixels), Format.AVIF, quality).data)
    data = encode_photo(photo).data
    assert b"grid" in data
    assert error(photo.to_array(), pixels) < 6
    assert error(opened(data), photo.to_array()) <= (2 if quality else 0)


def test_premultiplied_alpha_stays_premultiplied():
    data = by_pillow(with_alpha(portrait()), "AVIF", quality=90, speed=10, alpha_premultiplied=True)
    assert read_photo(edited(data).data).space.alpha is Alpha.PREMULTIPLIED
    assert error(opened(edited(data).data), opened(edited(data, Format.PNG).data)) < 3
