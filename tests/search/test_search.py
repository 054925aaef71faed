import csv
import json
import math

import cv2
import numpy as np
import pytest
from api.scenes import ASTRONAUT, HOPPER, ROOT, group, head, portrait, scene, scenery
from hypothesis import given, settings
from hypothesis import strategies as st

from hiedit.editor import find_subjects
from hiedit.face.search import _windows, find_faces
from hiedit.imaging.geometry import Box
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.threads import spread_over

MODELS = Models()
PHOTOS = ROOT.parent / "shared/photos"


def faces_in(pixels, spread=map):
    photo = Photo.from_array(np.ascontiguousarray(pixels))
    return find_faces(MODELS, Pyramid(photo.frame, photo.srgb), spread)


@pytest.mark.parametrize("path", [ASTRONAUT, HOPPER], ids=lambda path: path.name)
def test_landmarks_agree_with_mediapipe(path):
    reference = np.array(json.loads((ROOT / "tests/data/mediapipe_landmarks.json").read_text())[path.name])
    (face,) = faces_in(portrait(path))
    between_eyes = math.dist(reference[468], reference[473])
    assert np.linalg.norm(face.points - reference, axis=1).mean() < 0.01 * between_eyes


@pytest.mark.parametrize("degrees", [40, 90, 135, 180, 225, 270])
def test_a_face_is_found_the_right_way_up_at_any_angle(degrees):
    turn = cv2.getRotationMatrix2D((256, 256), -degrees, 1)
    (upright,) = faces_in(portrait())
    (face,) = faces_in(cv2.warpAffine(portrait(), turn, (512, 512)))
    assert np.linalg.norm(face.points - cv2.transform(upright.points[None], turn)[0], axis=1).mean() < 2


def test_a_face_that_fills_the_frame_is_one_face():
    (face,) = faces_in(cv2.resize(portrait()[70:178, 178:272], None, fx=12, fy=12))
    assert face.width > 1000


def test_a_face_cut_by_the_edge_is_found():
    (face,) = faces_in(portrait()[:, :250])
    assert face.box.right > 250


def test_a_lone_small_face_is_found():
    (face,) = faces_in(scene(4000, 3000, (head(52), 3100, 700)))
    assert face.width == pytest.approx(52, abs=4)


def test_every_face_of_a_crowd_is_found_once():
    crowd = [(head(54), 40 + 290 * column, 300 + 250 * row) for row in range(2) for column in range(10)]
    faces = faces_in(scene(3000, 1200, *crowd))
    assert len(faces) == len(crowd)
    assert [face.box.x // 290 for face in faces] == sorted(2 * list(range(10)))


def test_an_eye_or_a_pattern_is_no_face():
    eye = cv2.resize(portrait()[90:112, 190:218], None, fx=20, fy=20)
    doodle = scenery(400, 400)
    for centre, radius, grey in [((200, 200), 120, 230), ((160, 170), 14, 0), ((240, 170), 14, 0)]:
        cv2.circle(doodle, centre, radius, (grey, grey, grey), -1)
    assert faces_in(eye) == faces_in(doodle) == []


def test_threads_do_not_change_the_result():
    with spread_over(3) as spread:
        together = faces_in(group(), spread)
    assert np.array_equal([face.mesh for face in together], [face.mesh for face in faces_in(group())])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 40_000),
    st.integers(1, 40_000),
    st.sampled_from([1, 2, 4, 8]),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_windows_cover_the_frame(width, height, across, x, y):
    point = x * (width - 1), y * (height - 1)
    windows = _windows(Box(0, 0, width, height), across)
    assert any(max(abs(point[0] - one.x), abs(point[1] - one.y)) <= one.side / 2 + 1e-6 for one in windows)


@pytest.mark.skipif(not PHOTOS.is_dir(), reason="needs the photos in ../shared")
def test_real_photos():
    with (PHOTOS / "index.tsv").open(newline="") as index:
        listed = {row["file"]: int(row["faces"]) for row in csv.DictReader(index, delimiter="\t")}
    found = {name: len(find_subjects(MODELS, read_photo(PHOTOS / name))) for name in listed}
    assert sum(min(found[name], listed[name]) for name in listed) >= 0.92 * sum(listed.values())
    assert sum(max(found[name] - listed[name], 0) for name in listed) <= 1
