import cv2
import numpy as np
import pytest
from shape import scenes
from shape.scenes import CLEARANCE, Portrait, bend, example, farthest_move, growth, shared, unprotected

from hiedit.face import mesh
from hiedit.face.face import Face
from hiedit.face.parts import Part
from hiedit.imaging.geometry import Affine

needs_photos = pytest.mark.skipif(not scenes.SHARED_PHOTOS.is_dir(), reason="the shared photos are missing")


@pytest.mark.parametrize(
    "edit", [{"eye_size": 1}, {"brow_height": -2}, {"narrow_eyes": -2}, {"face_width": -1}]
)
def test_glasses_stay_in_place(edit):
    worn, frame = scenes.with_glasses(example("astronaut"))
    free, held = (
        farthest_move(field, frame, 500) for field in (unprotected(worn, **edit), worn.field(**edit))
    )
    assert held < min(0.002, free / 4)


def test_eyes_grow_behind_glasses():
    worn, _ = scenes.with_glasses(example("astronaut"))
    assert min(growth(worn, pair, eye_size=1) for pair in [(33, 133), (159, 145)]) > 0.08
    assert growth(example("grace_hopper"), (159, 145), eye_size=1) > 0.05


@pytest.mark.parametrize("name", ["astronaut", "grace_hopper"])
@pytest.mark.parametrize("edit", [{"eye_size": 1}, {"eye_height": -1}, {"eye_width": 2}, {"narrow_eyes": 1}])
def test_irises_stay_round(name, edit):
    assert scenes.iris_roundness(example(name), **edit) > 0.96


def test_a_card_before_the_mouth_is_not_dragged_and_the_user_is_told():
    original = example("astronaut")
    x, y = np.rint(original.face.points[13]).astype(int)
    card = np.zeros(original.pixels.shape[:2], bool)
    card[y - 45 : y + 110, x - 170 : x + 170] = True
    covered = Portrait.of(np.where(card[..., None], np.uint8([40, 90, 160]), original.pixels), original.face)
    assert farthest_move(covered.field(mouth_width=2, nose_height=2), card, 500) < 0.003
    assert "covered" in covered.reshaped(mouth_width=1).warnings[0]
    assert original.reshaped(mouth_width=1).warnings == ()


@pytest.mark.parametrize("face_width", [50, 300])
@pytest.mark.parametrize("gap", [0.8, 1.05])
def test_a_neighbours_face_keeps_every_pixel(face_width, gap):
    alone = example("astronaut", face_width)
    other = Face(alone.face.mesh + np.array([gap * face_width, 0, 0]), 1.0)
    theirs = Portrait.of(alone.pixels, other).hull()
    edits = {"face_width": 3, "jawline": -2, "eye_size": 2, "arched_eyebrows": 2, "smiling": 2}
    assert alone.changed(**edits)[theirs].any()
    changed = Portrait.of(alone.pixels, alone.face, [other]).changed(**edits)
    assert changed.any()
    assert not changed[theirs].any()


@pytest.mark.parametrize("name", ["astronaut", "grace_hopper"])
def test_a_grid_beside_a_narrowed_face_stays_straight(name):
    original = example(name)
    drawn, columns, rows = scenes.on_grid(original)
    beside = original.widths_from(original.head()) > CLEARANCE
    fields = drawn.field(face_width=-1), unprotected(drawn, face_width=-1)
    held, free = (bend(field, columns & beside, rows & beside, 500) for field in fields)
    assert held < 0.003 < free
    assert growth(drawn, mesh.CHEEKS, face_width=-1) < -0.02


def test_level_lines_bend_far_less_right_up_to_a_tilted_head():
    tilted = example("astronaut").centred(500, radians=0.3)
    head, pixels = tilted.head(), tilted.pixels
    rows = (np.indices(head.shape)[0] % 45 < 4) & ~head
    pixels[~head], pixels[rows] = 220, 30
    drawn = Portrait.of(pixels, tilted.face)
    fields = drawn.field(face_width=-1), unprotected(drawn, face_width=-1)
    held, free = (bend(field, np.zeros_like(rows), rows, 500) for field in fields)
    assert held < 0.6 * free


def test_a_face_cut_by_the_photos_edge_is_edited():
    original = example("astronaut", 300)
    cut = original.transformed(Affine.shift(-380, -330), 400)
    assert growth(cut, mesh.NOSE_WINGS, nose_width=1, face_width=-1) > 0.1


@needs_photos
@pytest.mark.parametrize("name", scenes.BRICK_WALLS)
def test_a_brick_wall_stays_straight(name):
    wall = shared(name).centred(400)
    beside = wall.widths_from(wall.head()) > CLEARANCE
    assert farthest_move(wall.field(face_width=-1), beside, 400) < 0.003


@needs_photos
def test_a_hand_is_not_dragged():
    original = shared("man_hand_over_mouth").centred(400)
    fingers = np.zeros(original.pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(fingers, np.rint(original.face.points[[17, 152, 378, 422]]).astype(np.int32), 1)
    edits = {"mouth_width": 1.5, "chin_height": 1}
    assert farthest_move(unprotected(original, **edits), fingers > 0, 400) > 0.02
    assert np.mean(original.changed(**edits)[fingers > 0]) < 0.05


@needs_photos
def test_hair_over_a_cheek_is_not_dragged():
    original = shared("woman_hair_over_face").centred(400)
    lock = original.showing(Part.HAIR) & original.hull()
    lock[: int(original.face.points[mesh.NOSE_TIP, 1])] = lock[:, : int(original.face.points[291, 0])] = False
    assert farthest_move(unprotected(original, face_width=-1), lock, 400) > 0.02
    assert farthest_move(original.field(face_width=-1), lock, 400) < 0.003


@needs_photos
@pytest.mark.parametrize("name", scenes.FRONTAL)
def test_protection_leaves_learned_edits_their_effect(name):
    changes = {
        edit: growth(shared(name), pair, **{edit: 1.5}) for edit, pair in scenes.LEARNED_MEASURES.items()
    }
    assert {edit: change for edit, change in changes.items() if abs(change) <= 0.03} == {}
