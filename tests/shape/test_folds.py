import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shape.scenes import MODELS, example

from hiedit.imaging.field import jacobian_determinant
from hiedit.stages.flow import flowed, least_determinant
from hiedit.stages.learned import learned_edits
from hiedit.stages.shape.controls import CONTROLS

LEARNED = [edit.name for edit in learned_edits(MODELS)]
BOTH_SIDES = [name for name in CONTROLS if not name.endswith(("_left", "_right"))]
PORTRAITS = [("astronaut", 60), ("grace_hopper", 260)]


def folds(field):
    return jacobian_determinant(field.sample(field.box.grown(2))).min() <= 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(PORTRAITS),
    st.dictionaries(st.sampled_from([*CONTROLS, *LEARNED]), st.floats(-3, 3), min_size=1, max_size=30),
)
def test_no_mix_folds_at_the_photos_resolution(which, strengths):
    assert not folds(example(*which).field(**strengths))


def test_everything_at_once_is_eased_with_a_warning():
    original = example("grace_hopper", 260)
    reshaped = original.reshaped(**dict.fromkeys(CONTROLS, 3))
    assert any("eased" in warning for warning in reshaped.warnings)
    assert reshaped.vectors.any()
    assert not folds(original.subject.grid.lift(reshaped.vectors))


@pytest.mark.parametrize(("names", "strength"), [(BOTH_SIDES, 3), (LEARNED, 2)])
def test_one_edit_needs_no_easing(names, strength):
    original = example("astronaut", 130)
    asked = [{name: sign * strength} for name in names for sign in (-1, 1)]
    assert [edit for edit in asked if "eased" in "".join(original.reshaped(**edit).warnings)] == []


def test_flow_of_a_linear_field_is_exponential():
    vectors = np.zeros((9, 41, 2), np.float32)
    vectors[..., 0] = -1.2 * (np.arange(41) - 20)
    assert least_determinant(vectors) < 0
    assert least_determinant(flowed(vectors)) == pytest.approx(np.exp(-1.2), rel=0.03)


def test_a_fold_at_a_cells_corner_is_found():
    vectors = np.zeros((5, 5, 2), np.float32)
    vectors[2, 2] = 0.6
    assert jacobian_determinant(vectors).min() > 0 > least_determinant(vectors)
