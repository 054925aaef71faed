"""HifaFace's parts, and a whole run on faces that the test makes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import hiedit
from hiedit.edit import Edit
from hiedit.editor import find_subjects
from hiedit.errors import UsageError
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.stages.appearance.prediction import recipe_for
from hiedit.stages.appearance.regions import regions
from hiedit.stages.appearance.skin import retouch_skin
from hiedit.training.appearance import KIND, losses, wavelets
from hiedit.training.appearance.crops import HairMasks, crops_of
from hiedit.training.appearance.fairface import write_labels
from hiedit.training.appearance.prototypes import by_sign
from hiedit.training.appearance.recipes import bounded_gain, gained, luma, weighted_mean
from hiedit.training.appearance.shades import Shades
from hiedit.training.appearance.tasks import Tasks
from hiedit.training.batches import Batches
from hiedit.training.datasets import read_dataset
from hiedit.training.export import export_run
from hiedit.training.faces import Faces
from hiedit.training.loop import train
from hiedit.training.resnet import ResNet18
from hiedit.training.run import Position, Run, configure

ASTRONAUT = Path(__file__).parents[2] / "examples" / "astronaut.jpg"
CPU = torch.device("cpu")
NAMES = ("red_hair", "black_hair", "freckles", "smiling")


@pytest.fixture(scope="module")
def faces():
    (subject,) = find_subjects(Models(), read_photo(ASTRONAUT))
    mesh = np.column_stack([subject.crop_from_photo(subject.face.points), np.zeros(478)]).astype(np.float32)
    labels = np.float32([[1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1], [np.nan] * 4])
    crops = np.stack([subject.crop // divisor for divisor in (1, 2, 3, 4)])
    return Faces(
        crops, np.stack([mesh] * 4), NAMES, labels, np.zeros(4, np.uint8), np.zeros((4, 0, 0), np.uint8)
    )


def trainer_of(faces, preset="cpu", **changes):
    torch.manual_seed(0)
    small = {"width": 4, "blocks": 1, "batch": 2, "pretrained": ""}
    return KIND.trainer(replace(KIND.presets[preset], **small | changes), faces, CPU)


def test_the_skip_carries_just_the_three_high_haar_bands():
    features = torch.randn(2, 3, 8, 8, generator=torch.Generator().manual_seed(0))
    low, high = wavelets.split(features)
    bands = wavelets.high_bands(features)
    torch.testing.assert_close(wavelets.high_bands(high), bands)
    assert wavelets.split(high)[0].abs().max() < 1e-6
    torch.testing.assert_close((2 * low).square().sum() + bands.square().sum(), features.square().sum())


def test_regression_is_zero_on_a_steady_path_and_positive_on_both_sides():
    start, end, alpha = torch.zeros(1, 2), torch.tensor([[1.0, 0.0]]), torch.tensor([1.5])
    assert losses.regression(start, end, 1.5 * end, alpha) == pytest.approx(0, abs=1e-4)
    for reached in (1.0, 2.0):
        assert losses.regression(start, end, reached * end, alpha) == pytest.approx(0.5, abs=1e-4)


def test_classification_sees_only_the_changed_label():
    after = torch.zeros(1, 3, requires_grad=True)
    losses.classification(torch.zeros(1, 3), after, torch.tensor([[0.0, -1.0, 0.0]]), 0).backward()
    assert after.grad.sign().tolist() == [[0, 1, 0]]


def test_a_hair_colour_replaces_the_others_and_the_cycle_returns_to_the_first(faces):
    torch.manual_seed(0)
    batches = Batches(faces.take(np.arange(3)), CPU)
    task = Tasks(batches, batches.labels, NAMES, [1, 0, 0, 0]).draw(64)
    dyed = (task.change[:, 0] > 0) & (task.source.labels[:, 1] > 0)
    assert dyed.any()
    assert (task.replaced[dyed] == torch.tensor([0, 1, 0, 0])).all()
    assert (task.way_back[dyed] == torch.tensor([0, 1, 0, 0])).all()
    assert (task.example.labels[:, 0] == (task.change[:, 0] > 0)).all()


@pytest.mark.parametrize("preset", ["cpu", "paper", "plain_skips", "no_wavelet_skips"])
def test_the_classifier_learns_first_and_is_then_frozen(faces, preset):
    trainer = trainer_of(faces, preset)

    def moved_by(progress):
        before = {name: value.clone() for name, value in trainer.networks.state_dict().items()}
        assert all(term.isfinite() for term in trainer.step(0, progress).values())
        after = trainer.networks.state_dict()
        return {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}

    assert moved_by(0) == {"classifier"}
    assert moved_by(0.9) == {"generator", "average", "critics"}


def test_a_run_takes_the_published_weights_or_the_classifier_of_another(faces, tmp_path):
    published = ResNet18(1000).state_dict()
    save_file({name: value for name, value in published.items() if "head" not in name}, tmp_path / "weights")
    faces.save(tmp_path / "faces.npz")
    run = Run.create(tmp_path / "run", configure("appearance", [tmp_path / "faces.npz"]))
    first = trainer_of(faces, "slim", pretrained=str(tmp_path / "weights"))
    first.step(0, 0)
    torch.testing.assert_close(
        first.classifier.resnet.conv1.weight, published["conv1.weight"], atol=2e-4, rtol=0
    )
    run.save(first, Position(1))
    second = trainer_of(faces, "slim", pretrained="unused", classifier_from=str(run.folder))
    assert list(second.step(0, 0)) == ["copying"]
    torch.testing.assert_close(second.classifier.state_dict(), first.classifier.state_dict())


def test_without_pseudo_labels_a_face_that_lacks_labels_is_never_drawn(faces):
    torch.manual_seed(0)
    batches = Batches(faces, CPU)
    task = Tasks(batches, batches.labels, NAMES, [1, 1, 1, 1]).draw(200)
    assert torch.cat([task.source.labels, task.example.labels]).isfinite().all()


@pytest.mark.parametrize("name", ["black_hair", "red_hair"])
@pytest.mark.parametrize("sign", [1, -1])
def test_whatever_the_network_chooses_a_dye_moves_the_way_its_data_says(faces, name, sign):
    shades, parsed, batches = Shades(len(NAMES)), HairMasks(), Batches(faces, CPU)
    shades.measure(batches, NAMES, parsed)
    column = NAMES.index(name)
    # The made-up redhead is the lightest face, and the one with black hair is darker.
    shades.usual[column, 0] = shades.usual[len(NAMES) + column, 0] + (1 if name == "red_hair" else -1)
    batch = batches.at(torch.tensor([0, 1] * 8))
    crops = crops_of(batch, parsed(batch.images[:1]).expand(16, -1, -1, -1))
    choices = 5 * torch.randn(16, 7, 1, 1, generator=torch.Generator().manual_seed(0))
    gain = shades(crops, by_sign(sign * torch.eye(len(NAMES))[[column] * 16]), choices)
    lightens = weighted_mean(luma(gain), crops.hair) > 0
    assert (lightens == ((name == "red_hair") == (sign > 0))).all()


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", ["heavy_makeup", "young"])
def test_training_draws_a_recipe_as_editing_does(name, sign):
    photo = read_photo(ASTRONAUT)
    (subject,) = find_subjects(Models(), photo)
    recipe, points = recipe_for(subject, Edit(name, sign)), subject.crop_from_photo(subject.face.points)
    edited = retouch_skin(photo, subject, recipe)
    theirs = Pyramid(edited.frame, edited.srgb).view(subject.crop_from_photo, 128) / 255 - subject.crop / 255
    image, masks, planes = (
        torch.from_numpy(array).permute(2, 0, 1)[None].float()
        for array in (subject.crop / 127.5 - 1, regions(points, 128) / 255, recipe)
    )
    ours = ((gained(image, bounded_gain(image, masks, planes)) - image) / 2)[0].permute(1, 2, 0).numpy()
    below_fringe = np.s_[35:]
    assert np.corrcoef(ours[below_fringe].ravel(), theirs[below_fringe].ravel())[0, 1] > 0.8
    assert ours[below_fringe].std() == pytest.approx(theirs[below_fringe].std(), rel=0.4)


@pytest.mark.parametrize("varies", [False, True])
def test_the_weights_change_a_hair_colour_only_in_a_run_that_varies_shades(faces, varies):
    generator = trainer_of(faces, varies_shades=varies).average
    batch = Batches(faces, CPU).held_out(1)
    crops, change = crops_of(batch, HairMasks()(batch.images)), torch.eye(len(NAMES))[:1]
    before = generator.edited(crops, change)
    generator.overall.bias += 3
    assert torch.equal(generator.edited(crops, change), before) != varies


def test_withholding_everything_is_refused(faces):
    with pytest.raises(UsageError, match="every label is withheld"):
        trainer_of(faces, withheld=",".join(NAMES))


def test_a_users_own_labels_become_edits(faces, tmp_path):
    faces.save(tmp_path / "faces.npz")
    changes = ["steps=3", "batch=2", "width=4", "blocks=1", "pretrained="]
    run = Run.create(tmp_path / "run", configure("appearance", [tmp_path / "faces.npz"], changes=changes))
    train(run, CPU, lambda done: None)
    export_run(run, tmp_path / "models", "made up", "none")
    makers = Models(tmp_path / "models").makers("appearance")
    assert makers["red_hair"] == makers["freckles"] == makers["black_hair"]
    assert "smiling" not in makers
    before = read_photo(ASTRONAUT).to_array()
    after = hiedit.Editor(tmp_path / "models").apply(before, {"red_hair": 3, "freckles": 3}).to_array()
    assert (after[:250] != before[:250]).any()
    np.testing.assert_array_equal(after[250:], before[250:])


def test_a_network_with_no_hair_input_as_0_1_0_exported_them_keeps_its_own_edits(faces, tmp_path):
    faces.save(tmp_path / "faces.npz")
    changes = ["steps=2", "batch=2", "width=4", "blocks=1", "pretrained="]
    run = Run.create(tmp_path / "run", configure("appearance", [tmp_path / "faces.npz"], "slim", (), changes))
    train(run, CPU, lambda done: None)
    export_run(run, tmp_path / "models", "made up", "none")
    own, shipped = (hiedit.Editor(folder).load(ASTRONAUT) for folder in (tmp_path / "models", None))
    for edit in ("red_hair", "freckles"):
        assert (own.apply({edit: 1}).to_array() != own.apply({edit: 0}).to_array()).any()
    np.testing.assert_array_equal(*(photo.apply({"black_hair": 1}).to_array() for photo in (own, shipped)))


def test_fairface_keeps_only_a_clear_age(tmp_path):
    ages = ["3-9", "20-29", "40-49", "more than 70"]
    rows = [f"{number}.jpg,{age}" for number, age in enumerate(ages)]
    (tmp_path / "fairface_label_train.csv").write_text("\n".join(["file,age", *rows, "missing.jpg,20-29"]))
    for number in range(len(ages)):
        (tmp_path / f"{number}.jpg").touch()
    write_labels(tmp_path)
    dataset = read_dataset(tmp_path)
    assert [path.stem for path in dataset.paths] == ["1", "2", "3"]
    np.testing.assert_array_equal(dataset.labels[:, 0], [1, np.nan, 0])
