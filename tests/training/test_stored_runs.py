"""Runs as 0.1.0 stored them. The data file holds each one's config, and the name and shape of each tensor."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from hiedit.editor import find_subjects
from hiedit.face.parts import VIEW_SIZE
from hiedit.nets.models import Models
from hiedit.photo import read_photo
from hiedit.training import loop
from hiedit.training.faces import Faces
from hiedit.training.run import Run

ROOT = Path(__file__).parents[2]
STORED = json.loads((ROOT / "tests/data/runs_0.1.0.json").read_text())


def filled(shape):
    return 0.01 + 0.01 * torch.rand([int(side) for side in shape.split("x") if side])


def faces_for(kind, names):
    (subject,) = find_subjects(Models(), read_photo(ROOT / "examples/astronaut.jpg"))
    mesh = np.column_stack([subject.crop_from_photo(subject.face.points), np.zeros(478)]).astype(np.float32)
    masks = np.ones((2, *[VIEW_SIZE * (kind == "parser")] * 2), np.uint8)
    crops = np.stack([masks] * 3, axis=3) if kind == "parser" else np.stack([subject.crop] * 2)
    return Faces(crops, np.stack([mesh] * 2), tuple(names), np.eye(2, dtype="f"), np.zeros(2, "u1"), masks)


@pytest.mark.parametrize("kind", STORED)
def test_a_stored_run_opens_whole_and_goes_on(kind, tmp_path):
    stored = STORED[kind]
    faces_for(kind, stored["config"]["labels"]).save(tmp_path / "faces.npz")
    (tmp_path / "config.json").write_text(json.dumps(stored["config"] | {"data": [f"{tmp_path}/faces.npz"]}))
    torch.manual_seed(0)
    tensors = {f"networks/{name}": filled(shape) for name, shape in stored["networks"].items()}
    for name, shape in stored["optimizers"].items():
        tensors |= {f"optimizers/{name}/{part}": filled(shape) for part in ("exp_avg", "exp_avg_sq")}
        tensors[f"optimizers/{name}/step"] = torch.tensor(3.0)
    checkpoint = tmp_path / "checkpoint.safetensors"
    save_file(tensors, checkpoint, {"position": '{"step": 3, "seconds": 1}'})

    run = Run.open(tmp_path)
    trainer = run.trainer(torch.device("cpu"))
    run.restore(trainer)
    for optimizer in trainer.optimizers.values():
        assert all(state["exp_avg"].shape == weight.shape for weight, state in optimizer.state.items())
    loop.train(run, torch.device("cpu"), lambda done: None)

    after = load_file(checkpoint)
    assert after.keys() == tensors.keys()
    assert any(value == 4 for name, value in after.items() if name.endswith("/step"))
