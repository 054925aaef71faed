import cv2
import numpy as np
import pytest
import torch

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box
from hiedit.imaging.resample import warp_patches
from hiedit.training.labels import log_odds
from hiedit.training.warp.losses import Measures, field_terms, inverse_consistency
from hiedit.training.warp.teacher import fit_teacher
from hiedit.training.warping import carry_points, pixel_centres, warp


def test_the_torch_warp_agrees_with_the_one_that_edits():
    rng = np.random.default_rng(0)
    image, field = (
        cv2.GaussianBlur(rng.normal(size=(64, 96, n)).astype(np.float32), (0, 0), 3) for n in (3, 2)
    )
    field *= 20
    (patch,) = warp_patches(
        lambda box: image[box.slices], Box(0, 0, 96, 64), [WarpField(field, Affine.shift(0, 0))]
    )
    ours = warp(*(torch.from_numpy(array).permute(2, 0, 1)[None] for array in (image, field)), "bicubic")
    difference = (ours[0].permute(1, 2, 0).numpy() - patch.pixels)[10:-10, 10:-10]
    assert np.abs(difference).max() < 0.03 * np.abs(patch.pixels - image).max()


def zoom(slope):
    return slope * (pixel_centres(torch.zeros(1, 2, 128, 128)) - 63.5)


def test_points_land_where_a_zoom_puts_them():
    landed = carry_points(zoom(-0.2), torch.tensor([[[71.5, 63.5]]]))
    assert landed[0, 0].tolist() == pytest.approx([73.5, 63.5], abs=0.05)


def test_only_the_inverse_field_closes_the_cycle():
    assert (
        inverse_consistency(zoom(0.25), zoom(-0.2)) < 1e-6 < 1 < inverse_consistency(zoom(0.25), zoom(-0.25))
    )


def test_a_zoom_is_rough_but_not_bent_and_folds_once_it_is_strong():
    points = torch.zeros(1, 478, 2)
    gentle, strong = field_terms(zoom(-0.1), points), field_terms(zoom(-0.5), points)
    assert gentle["smoothness"] == pytest.approx(0.02)
    assert gentle["bending"] + gentle["strain"] + gentle["folds"] == pytest.approx(0, abs=1e-9)
    assert strong["folds"] > 0.1


def test_a_measure_is_met_only_in_the_asked_direction():
    points = torch.rand(1, 478, 2, generator=torch.Generator().manual_seed(0)) * 100
    measures, wider = Measures(["big_nose", "unknown"]), points * 1.12
    assert measures(points, wider, torch.tensor([[1.0, 0]])) == 0
    assert measures(points, wider, torch.tensor([[-1.0, 0]])) > 1
    assert measures(points, wider, torch.tensor([[0, -1.0]])) == 0


def test_the_teacher_tells_correlated_labels_apart():
    torch.manual_seed(0)
    first = (torch.rand(2000) < 0.5).float()
    second = torch.where(torch.rand(2000) < 0.8, first, 1 - first)
    points = torch.rand(478, 2) * 100 + torch.randn(2000, 478, 2) * 0.05
    points[:, 105, 1] -= 2 * first
    points[:, 64, 0] += second
    teacher = fit_teacher(points, torch.stack([first, second], dim=1), ["first", "second"])
    np.testing.assert_allclose(teacher[:, [105, 64]], [[[0, -2], [0, 0]], [[0, 0], [1, 0]]], atol=0.03)


def test_exclusive_log_odds_are_those_of_the_softmax():
    logits = torch.tensor([[1.0, -2.0, 0.5]])
    np.testing.assert_allclose(log_odds(logits, exclusive=True).sigmoid(), logits.softmax(dim=1), atol=1e-6)
