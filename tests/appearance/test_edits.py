"""The shipped edits on a real portrait."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hiedit
from hiedit.face import mesh
from hiedit.face.parts import Part
from hiedit.imaging.geometry import Box
from hiedit.photo import read_photo
from hiedit.stages.appearance import headwear, ownership
from hiedit.stages.appearance.dye import Dye, Shade
from hiedit.stages.parsing import fine_parts

EXAMPLES = Path(__file__).parents[2] / "examples"
TURBAN = EXAMPLES.parents[1] / "shared/photos/man_turban_moustache.jpg"
HAIR_COLOURS = ["black_hair", "blond_hair", "brown_hair", "gray_hair"]
EDITS = [*HAIR_COLOURS, "heavy_makeup", "young"]
# Of the astronaut's head, cut out and enlarged twice.
HEAD, HAIR, CHEEK = Box(40, 10, 320, 400), Box(170, 55, 60, 30), Box(135, 240, 24, 24)


@pytest.fixture(scope="module")
def editor():
    return hiedit.Editor()


@pytest.fixture(scope="module")
def pixels():
    whole = read_photo(EXAMPLES / "astronaut.jpg").to_array()
    return cv2.resize(whole[:256, 125:345], None, fx=2, fy=2, interpolation=cv2.INTER_LANCZOS4)


@pytest.fixture(scope="module")
def portrait(editor, pixels):
    return editor.load(pixels)


def edited(portrait, **edits):
    return portrait.apply(edits).to_array()


def colour(pixels, box):
    return pixels[box.slices].mean(axis=(0, 1))


def inside(points, shape):
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.rint(points).astype(np.int32)], (1,)) > 0


def test_just_the_believable_edits_are_offered(editor):
    assert [name for name, info in editor.edits.items() if info.kind == "appearance"] == EDITS


def test_strength_zero_changes_nothing(portrait, pixels):
    np.testing.assert_array_equal(edited(portrait, **dict.fromkeys(EDITS, 0)), pixels)


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("sign", [1, -1])
def test_an_edit_grows_with_its_strength_and_stays_on_the_head(portrait, pixels, name, sign):
    sizes = []
    for strength in (0.3, 1, 2):
        change = np.abs(edited(portrait, **{name: sign * strength}).astype(int) - pixels)
        assert change[HEAD.slices].sum() == change.sum()
        sizes.append(change.sum())
    assert 0 < sizes[0] < sizes[1] < sizes[2]


def test_each_hair_colour_is_what_its_name_says(portrait, pixels):
    black, blond, brown, gray = (colour(edited(portrait, **{name: 1}), HAIR) for name in HAIR_COLOURS)
    assert black.mean() < brown.mean() < blond.mean()
    assert max(np.ptp(black), np.ptp(gray)) < 20
    assert min(blond[0] - blond[2], brown[0] - brown[2]) > 30
    assert colour(edited(portrait, black_hair=-1), HAIR).mean() > colour(pixels, HAIR).mean() + 10
    assert colour(edited(portrait, blond_hair=-1), HAIR).mean() < colour(pixels, HAIR).mean() - 10


@pytest.mark.parametrize("name", HAIR_COLOURS)
def test_dye_stays_off_the_face(portrait, pixels, name):
    middle = inside(portrait.faces[0].landmarks[[105, 334, 425, mesh.CHIN, 205]], pixels.shape)
    np.testing.assert_array_equal(edited(portrait, **{name: 2})[middle], pixels[middle])


def test_make_up_reddens_the_lips_but_not_the_teeth_and_keeps_the_skin(portrait, pixels):
    after, points = edited(portrait, heavy_makeup=1).astype(float), portrait.faces[0].landmarks
    opening = inside(points[list(mesh.INNER_MOUTH)], pixels.shape)
    lips = inside(points[list(mesh.OUTER_MOUTH)], pixels.shape) & ~opening
    teeth = cv2.erode(opening.view(np.uint8), np.ones((5, 5))) > 0
    change = after - pixels
    assert (change[lips, 0] - change[lips, 1]).mean() > 8
    assert np.abs(change[teeth]).max() <= 1
    face = inside(points[list(mesh.OUTLINE)], pixels.shape) & ~lips
    assert np.abs(change[face].mean(axis=0)).max() < 2.5


def test_sixteen_bits_keep_their_depth(editor, portrait, pixels):
    low_bits = np.random.default_rng(0).integers(0, 100, pixels.shape, np.uint16)
    deep = np.minimum(pixels.astype(np.uint16), 254) * 257 + low_bits
    after = editor.apply(deep, {"gray_hair": 1, "heavy_makeup": 1}).to_array()
    assert after.dtype == np.uint16
    assert len(np.unique(after[HAIR.slices])) > 1000
    np.testing.assert_array_equal(after[HEAD.bottom :], deep[HEAD.bottom :])
    assert np.abs(after / 257 - edited(portrait, gray_hair=1, heavy_makeup=1)).mean() < 1


def test_a_black_and_white_photo_gets_no_colour(editor, pixels):
    grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    after = editor.apply(grey, {"brown_hair": 1, "heavy_makeup": 1}).to_array()
    assert (after != grey).any()
    assert np.ptp(after, axis=2).max() == 0


def test_a_neighbour_whose_hair_touches_is_left_alone(editor, pixels):
    half = pixels[:, :320]
    pair = np.hstack([half, half[:, ::-1]])
    after = editor.apply(pair, {"black_hair": 1}, faces=[1]).to_array()
    assert colour(after, HAIR).mean() < colour(pair, HAIR).mean() - 30
    np.testing.assert_array_equal(after[:, 326:], pair[:, 326:])


def test_make_up_follows_a_warp(portrait):
    def middle_of_lipstick(**shape):
        change = edited(portrait, heavy_makeup=1, **shape).astype(float) - edited(
            portrait, heavy_makeup=0, **shape
        )
        rows, _ = np.nonzero((change[..., 0] - change[..., 1])[265:] > 10)
        return rows.mean()

    assert middle_of_lipstick(mouth_position=-2) != pytest.approx(middle_of_lipstick(mouth_position=2), abs=3)


def test_where_the_parser_sees_no_hair_there_is_a_warning_and_no_change(editor, pixels, monkeypatch):
    def bald(subject, widen=1.0):
        seen = fine_parts(subject, widen)
        return replace(seen, planes=seen.planes * (np.arange(len(Part)) != Part.HAIR)[:, None, None])

    for module in (ownership, headwear):
        monkeypatch.setattr(module, "fine_parts", bald)
    result = editor.apply(pixels, {"blond_hair": 1})
    assert result.faces[0].warnings == ("no hair is visible, so blond_hair changes nothing",)
    np.testing.assert_array_equal(result.to_array(), pixels)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.floats(0.03, 0.8), st.floats(0.1, 3), st.floats(0.3, 3), st.sampled_from([1, -1]))
def test_a_dye_moves_toward_its_shade_and_keeps_the_order_of_tones(brightness, strength, step, sign):
    hair = np.float32(np.linspace(0.7, 1.2, 32)[None, :, None] * brightness * np.array([1, 0.9, 0.8]))
    everywhere = np.ones((1, 32), np.float32)
    before = Shade.of(hair, everywhere)
    dye = Dye(before, replace(before, level=before.level + sign * step, contrast=0.6), strength)
    tones = cv2.cvtColor(dye.applied(hair, everywhere), cv2.COLOR_RGB2GRAY)[0]
    assert (tones.mean() > cv2.cvtColor(hair, cv2.COLOR_RGB2GRAY).mean()) == (sign > 0)
    assert (np.diff(tones) > -1e-3).all()


def test_a_light_dye_leaves_no_dark_rim_at_the_hairline(editor, portrait):
    dark = edited(portrait, black_hair=1)
    blond = editor.apply(dark, {"blond_hair": 1.5}).to_array()
    x, y = np.rint(portrait.faces[0].landmarks[mesh.FOREHEAD]).astype(int)
    down = cv2.cvtColor(blond, cv2.COLOR_RGB2GRAY)[y - 60 : y + 10, x - 30 : x + 30].mean(axis=1)
    assert down.min() > min(down[:15].mean(), down[-15:].mean()) - 20


@pytest.mark.skipif(not TURBAN.exists(), reason="needs ../shared/photos")
def test_a_dark_turban_is_not_dyed(editor):
    photo = editor.load(cv2.imread(str(TURBAN), cv2.IMREAD_REDUCED_COLOR_4)[..., ::-1])
    above = np.s_[: int(photo.faces[0].landmarks[mesh.FOREHEAD, 1])]
    np.testing.assert_array_equal(edited(photo, blond_hair=1)[above], edited(photo, blond_hair=0)[above])


def test_brown_is_no_copper_and_darkened_hair_keeps_some_colour(portrait):
    for edit in ({"brown_hair": 1}, {"blond_hair": -1}, {"gray_hair": -1}):
        red, _, blue = colour(edited(portrait, **edit), HAIR)
        assert 1.25 < red / blue < 2.4


@pytest.mark.parametrize("top", [50, 70, 90])
def test_hair_that_the_frame_cuts_is_dyed_up_to_the_edge(editor, portrait, top):
    tight = edited(portrait, black_hair=1.5)[top:370, 90:320]
    after = editor.apply(tight, {"blond_hair": 1}).to_array()
    assert after[0, 150:200].mean() > tight[0, 150:200].mean() + 40
