import shutil
from pathlib import Path

import numpy as np
import pytest

from hiedit.edit import Edit
from hiedit.editor import find_subjects
from hiedit.errors import InputError
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.stages.mouth import plan_mouth

torch = pytest.importorskip("torch")

from hiedit.training.datasets import Split  # noqa: E402
from hiedit.training.export import export_run  # noqa: E402
from hiedit.training.loop import train  # noqa: E402
from hiedit.training.mouth import KIND  # noqa: E402
from hiedit.training.run import Run, configure  # noqa: E402

EXAMPLES = Path(__file__).parents[2] / "examples"


def prepared(folder, **files):
    for name, example in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(EXAMPLES / f"{example}.jpg", folder / f"{name}.jpg")
    return KIND.prepare(folder, lambda items, total: items)


def test_a_plain_folder_gives_its_open_mouths(tmp_path):
    faces = prepared(tmp_path, a="astronaut", b="grace_hopper")
    assert faces.crops.shape == (1, 128, 128, 3)
    assert faces.meshes[0, 13, :2] == pytest.approx((63.5, 40), abs=1e-3)
    assert np.isnan(faces.labels).all()


def test_happy_counts_as_smiling(tmp_path):
    (tmp_path / "labels.csv").write_text("file,happy\na.jpg,1\n")
    assert prepared(tmp_path, a="astronaut").labels.tolist() == [[1]]


def test_every_third_person_of_london_is_kept_out(tmp_path):
    faces = prepared(tmp_path, **{f"smiling_front/00{number}_08": "astronaut" for number in (2, 3)})
    assert faces.splits.tolist() == [Split.TRAIN, Split.TEST]


def test_closed_mouths_alone_are_refused(tmp_path):
    with pytest.raises(InputError, match="open mouth"):
        prepared(tmp_path, b="grace_hopper")


def test_a_run_exports_networks_that_editing_uses(tmp_path):
    data = tmp_path / "mouths.npz"
    prepared(tmp_path, a="astronaut", b="astronaut").save(data)
    run = Run.create(tmp_path / "run", configure("mouth", [data], changes=["steps=2", "batch=4"]))
    train(run, torch.device("cpu"), lambda done: None)
    export_run(run, tmp_path / "models", "a test", "none")
    photo, results = read_photo(EXAMPLES / "grace_hopper.jpg"), []
    for models in (Models(), Models(tmp_path / "models")):
        (subject,) = find_subjects(models, photo)
        plan = plan_mouth(photo, subject, [Edit("smiling", 1.5)], subject.grid.zeros())
        results.append(plan.filled(photo.warped(plan.fields)).to_array())
    assert not np.array_equal(*results)
