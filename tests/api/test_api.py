import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import cv2
import numpy as np
import PIL.Image
import pytest
from api.scenes import ASTRONAUT, changed_faces, group, head, portrait, scene, scenery

import hiedit
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, pixel_centres
from hiedit.imaging.resample import resampled
from hiedit.photo import Photo
from hiedit.stages.stretch import stretch_map

EDITOR = hiedit.Editor()


@pytest.fixture(scope="module")
def loaded():
    return EDITOR.load(group())


def test_every_kind_of_source_gives_the_same_pixels():
    expected = hiedit.apply(ASTRONAUT, "big_nose=1.5").to_array()
    assert (expected != portrait()).any()
    with PIL.Image.open(ASTRONAUT) as image:
        for source in (str(ASTRONAUT), ASTRONAUT.read_bytes(), portrait(), image):
            assert np.array_equal(EDITOR.apply(source, {"Big-Nose": 1}, alpha=1.5).to_pillow(), expected)


def test_an_array_keeps_its_type_and_is_not_written_to():
    deep = portrait().astype(np.uint16) * 257
    result = EDITOR.apply(deep, "nose_width").to_array()
    assert result.dtype == np.uint16
    assert (result != deep).any()
    assert np.array_equal(deep // 257, portrait())


def test_strength_zero_changes_nothing(loaded):
    assert np.array_equal(loaded.apply(["smiling", "face_width"], alpha=0).to_array(), group())


def test_each_edit_starts_from_the_original(loaded):
    first = loaded.apply("big_nose").to_array()
    loaded.apply("big_nose=2")
    assert np.array_equal(loaded.apply("big_nose").to_array(), first)


def test_threads_share_an_editor():
    def edit(strength):
        return shared.apply(ASTRONAUT, {"big_nose": strength}).to_bytes()

    shared, strengths = hiedit.Editor(), [0.5, 1, 1.5, -1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(edit, strengths)) == list(map(edit, strengths))


def test_the_field_is_the_warp():
    result = EDITOR.apply(portrait(), "nose_width=2")
    sources = result.field() + pixel_centres(Box(0, 0, 512, 512))
    warped = resampled(portrait(), *cv2.split(sources))
    assert np.abs(result.field()).max() > 1
    assert np.abs(warped.astype(int) - result.to_array()).max() <= 3


@pytest.mark.parametrize(
    ("faces", "edited"),
    [
        (None, [1, 2]),
        ("main", [1, 2]),
        ("all", [1, 2, 3]),
        ("largest", [2]),
        (3, [3]),
        ("1,3", [1, 3]),
        ([2, 4], [2]),
    ],
)
def test_only_the_chosen_faces_change(loaded, faces, edited):
    result = loaded.apply("nose_width=2", faces=faces)
    assert [face.index for face in result.faces if face.edited] == edited
    assert changed_faces(group(), result.to_array(), [astuple(face.box) for face in result.faces]) == edited
    assert "too small" in result.faces[3].warnings[0]


@pytest.mark.parametrize(("faces", "reason"), [(4, "face 4 is too small"), ([1, 5], "no face 5")])
def test_a_choice_that_cannot_be_met_is_refused(loaded, faces, reason):
    with pytest.raises(hiedit.NoFaceError, match=reason):
        loaded.apply("smiling", faces=faces)


@pytest.mark.parametrize("neighbour_width", [110, 44], ids=["large", "too small to edit"])
def test_a_neighbour_stays_still(neighbour_width):
    neighbour = head(neighbour_width)
    trim = round(0.47 * neighbour_width)
    pixels = scene(480, 300, (head(130), 0, 10), (neighbour[:, trim:], 200, 155 - len(neighbour) // 2))
    loaded = EDITOR.load(pixels)
    first, second = loaded.faces
    assert second.box.x - first.box.right < 0.1 * first.width
    result = loaded.apply({"face_width": 2, "jawline": 1}, faces=1)
    hull = cv2.convexHull(second.landmarks.round().astype(np.int32))
    on_neighbour = cv2.fillConvexPoly(np.zeros(pixels.shape[:2], np.uint8), hull, 1) > 0
    differs = (result.to_array() != pixels).any(axis=2)
    assert differs.any()
    assert not differs[on_neighbour].any()


def test_a_box_chooses_a_face_that_the_search_passed_over():
    pixels = scene(3000, 2000, (head(54), 100, 100), (head(950), 1000, 30))
    assert len(EDITOR.load(pixels).faces) == 1
    result = EDITOR.apply(pixels, "nose_width", boxes=[(120, 115, 70, 85)])
    assert [(face.box.x < 200, face.edited) for face in result.faces] == [(False, False), (True, True)]


def test_a_box_around_a_known_face_is_that_face(loaded):
    for box in (loaded.faces[2].box, loaded.faces[2].box.grown(30)):
        result = EDITOR.apply(group(), "nose_width", boxes=[box])
        assert [face.edited for face in result.faces] == [False, False, True, False]


def test_failures_have_their_types(tmp_path):
    with pytest.raises(hiedit.NoFaceError, match="no face found"):
        EDITOR.apply(scenery(64, 64), "smiling")
    with pytest.raises(hiedit.NoFaceError, match="no face in the box"):
        EDITOR.apply(ASTRONAUT, "smiling", boxes=[(20, 350, 100, 100)])
    with pytest.raises(hiedit.InputError):
        EDITOR.apply(b"words", "smiling")
    with pytest.raises(hiedit.UsageError, match="no edit"):
        EDITOR.apply(ASTRONAUT, {})
    with pytest.raises(TypeError, match="not int"):
        EDITOR.apply(7, "smiling")
    result = EDITOR.apply(ASTRONAUT, "nose_width")
    result.save(tmp_path / "out.png")
    with pytest.raises(hiedit.OutputError):
        result.save(tmp_path / "out.png")


def test_a_preview_has_a_cell_for_each_edit_and_strength(loaded):
    one = loaded.preview({"nose": "nose_width"}, strengths=[0]).to_array()
    sheet = loaded.preview({"nose": "nose_width", "eyes": "eye_size"}, strengths=[0, 1, 2]).to_array()
    height, width, _ = one.shape
    cells = sheet.reshape(2, height, 3, width, 3).swapaxes(1, 2)[:, :, :width]
    assert np.array_equal(cells[0, 0], cells[1, 0])
    assert len({cell.tobytes() for row in cells for cell in row}) == 5


def test_a_stretch_is_blue_and_a_squash_red():
    vectors = np.zeros((40, 80, 2), np.float32)
    vectors[..., 0] = np.interp(np.arange(80), [10, 30, 50], [0, -6, 0])
    grey = Photo.from_array(np.full((40, 80, 3), 128, np.uint8))
    row = stretch_map(grey, [WarpField(vectors, Affine.shift(0, 0))])[20].astype(int)
    assert row[20, 2] - row[20, 0] > 100
    assert row[40, 0] - row[40, 2] > 100
    assert (row[70] == 128).all()


def test_imports_wait_until_they_are_needed():
    script = f"""
import sys, hiedit, hiedit.cli.main
assert not {{"numpy", "cv2", "onnxruntime", "rich", "typer"}} & sys.modules.keys()
hiedit.apply({str(ASTRONAUT)!r}, "smiling")
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
