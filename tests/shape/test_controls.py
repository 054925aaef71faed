import numpy as np
import pytest
from shape.measures import MEASURES, OUTLINE, carried, effect
from shape.scenes import Portrait, example

from hiedit.face import mesh
from hiedit.face.face import Face
from hiedit.stages.grid import FEATURE_MARGIN, OUTLINE_MARGIN
from hiedit.stages.shape import shape_edits
from hiedit.stages.shape.controls import CONTROLS
from hiedit.stages.shape.handles import MIRROR


@pytest.fixture
def astronaut():
    return example("astronaut", 300)


def test_at_least_thirty_controls_besides_the_one_sided_ones():
    names = [edit.name for edit in shape_edits() if not edit.name.endswith(("_left", "_right"))]
    assert len(names) >= 30
    assert {edit.kind for edit in shape_edits()} == {"shape"}


@pytest.mark.parametrize("strength", [-1, 1])
@pytest.mark.parametrize("name", CONTROLS)
def test_control_moves_its_own_measure_and_little_else(astronaut, name, strength):
    subject = astronaut.subject
    after = carried(subject, astronaut.reshaped(**{name: strength}).vectors)
    changes, others = effect(name, subject.grid.points, after)
    assert min(change * strength for change in changes) > 0.02
    assert others < 0.25


def test_mirror_pairs_lie_opposite_each_other(astronaut):
    head = astronaut.face.mesh @ astronaut.face.axes.T / astronaut.face.width
    head -= head[list(mesh.CHEEKS)].mean(axis=0)
    assert np.abs(head[list(MIRROR)] - head[list(MIRROR.values())] * (-1, 1, 1)).max() < 0.05


def test_left_is_the_viewers_left(astronaut):
    _, columns = np.nonzero(astronaut.changed(brow_height_left=1))
    assert np.median(columns) < astronaut.face.points[mesh.NOSE_TIP, 0] - 0.1 * astronaut.face.width


def test_two_sides_add_up_to_the_pair(astronaut):
    both = astronaut.reshaped(eye_size_left=1, eye_size_right=1).vectors
    np.testing.assert_allclose(both, astronaut.reshaped(eye_size=1).vectors, atol=1e-3)


def test_strength_zero_changes_nothing(astronaut):
    assert not astronaut.changed(**dict.fromkeys(CONTROLS, 0)).any()


@pytest.mark.parametrize(("face_width", "radians"), [(48, 0), (130, 0.7), (900, np.pi)])
def test_size_and_roll_do_not_change_the_edit(astronaut, face_width, radians):
    def change(original):
        landed, points = original.landed(nose_width=1, mouth_position=1), original.face.points
        return [
            np.linalg.norm(landed[a] - landed[b]) / np.linalg.norm(points[a] - points[b]) - 1
            for a, b in (mesh.NOSE_WINGS, (13, mesh.CHIN))
        ]

    np.testing.assert_allclose(change(astronaut.centred(face_width, radians)), change(astronaut), rtol=0.15)


def test_a_turned_head_moves_along_its_own_axes(astronaut):
    cos, sin = np.cos(0.35), np.sin(0.35)
    centre = astronaut.face.mesh.mean(axis=0)
    turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    turned = Portrait.of(astronaut.pixels, Face((astronaut.face.mesh - centre) @ turn.T + centre, 1.0))
    steps = [(one.landed(eye_distance=1) - one.face.points)[468, 0] for one in (astronaut, turned)]
    assert steps[1] / steps[0] == pytest.approx(cos, abs=0.03)


@pytest.mark.parametrize("face_width", [48, 300])
@pytest.mark.parametrize("strength", [-3, 3])
@pytest.mark.parametrize(("on_outline", "margin"), [(False, FEATURE_MARGIN), (True, OUTLINE_MARGIN)])
def test_no_pixel_changes_past_the_margin(on_outline, margin, strength, face_width):
    original = example("astronaut", face_width)
    names = [name for name, measure in MEASURES.items() if (measure.part is OUTLINE) == on_outline]
    changed = original.changed(**dict.fromkeys(names, strength))
    assert changed.any()
    assert original.widths_from(original.hull())[changed].max() <= margin
