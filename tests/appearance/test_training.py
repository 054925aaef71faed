"""HifaFace's parts, and a whole run on faces that the test makes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")

import hiedit  # noqa: E402
from hiedit.editor import find_subjects  # noqa: E402
from hiedit.errors import UsageError  # noqa: E402
from hiedit.nets.models import Models  # noqa: E402
from hiedit.photo import read_photo  # noqa: E402
from hiedit.training.appearance import KIND, losses, wavelets  # noqa: E402
from hiedit.training.appearance.fairface import write_labels  # noqa: E402
from hiedit.training.appearance.tasks import Tasks  # noqa: E402
from hiedit.training.batches import Batches  # noqa: E402
from hiedit.training.datasets import read_dataset  # noqa: E402
from hiedit.training.export import export_run  # noqa: E402
from hiedit.training.faces import Faces  # noqa: E402
from hiedit.training.loop import train  # noqa: E402
from hiedit.training.run import Run, configure  # noqa: E402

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
    return KIND.trainer(replace(KIND.presets[preset], width=4, blocks=1, batch=2, **changes), faces, CPU)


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


@pytest.mark.parametrize("preset", KIND.presets)
def test_the_classifier_learns_first_and_is_then_frozen(faces, preset):
    trainer = trainer_of(faces, preset)

    def moved_by(progress):
        before = {name: value.clone() for name, value in trainer.networks.state_dict().items()}
        assert all(term.isfinite() for term in trainer.step(0, progress).values())
        after = trainer.networks.state_dict()
        return {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}

    assert moved_by(0) == {"classifier"}
    assert moved_by(0.9) == {"generator", "average", "critics"}


def test_withholding_everything_is_refused(faces):
    with pytest.raises(UsageError, match="every label is withheld"):
        trainer_of(faces, withheld=",".join(NAMES))


def test_a_users_own_labels_become_edits(faces, tmp_path):
    faces.save(tmp_path / "faces.npz")
    changes = ["steps=3", "batch=2", "width=4", "blocks=1"]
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
