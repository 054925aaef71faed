import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from hiedit.edit import Edit
from hiedit.errors import InputError, ModelError, OutputError, UsageError
from hiedit.nets.models import Models
from hiedit.training import loop
from hiedit.training.datasets import EXPRESSIONS
from hiedit.training.evaluation.crops import on_crop
from hiedit.training.evaluation.systems import read_portrait
from hiedit.training.export import export_run
from hiedit.training.faces import Faces
from hiedit.training.resnet import ResNet18
from hiedit.training.run import Run, configure

EXAMPLES = Path(__file__).parents[2] / "examples"
CPU = torch.device("cpu")
TINY = ["steps=4", "batch=2", "guides=1", "guide_share=0.5", "pretrained="]


def hiedit(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "hiedit", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    rows = ["file,Cheerful,split"]
    for number in range(6):
        pixels = cv2.imread(str(EXAMPLES / ("astronaut.jpg" if number % 2 else "grace_hopper.jpg")))[:360]
        cv2.imwrite(str(folder / f"{number}.png"), pixels[:, ::-1] if number > 2 else pixels)
        rows.append(f"{number}.png,{number % 2},{'train' if number < 4 else 'validation'}")
    cv2.imwrite(str(folder / "blank.png"), np.zeros((99, 99, 3), np.uint8))
    (folder / "labels.csv").write_text("\n".join([*rows, "blank.png,1,train"]))
    hiedit("train", "prepare", folder, "-o", folder / "faces.npz")
    return folder / "faces.npz"


def trained(folder, data, kind="warp", preset=None, changes=TINY):
    run = Run.create(folder, configure(kind, [data], preset, changes=changes))
    loop.train(run, CPU, lambda done: None)
    return run


def log_of(run):
    return [json.loads(line) for line in (run.folder / "log.jsonl").read_text().splitlines()]


def test_prepare_leaves_out_a_picture_with_no_face(prepared):
    faces = Faces.load(prepared)
    assert (faces.crops.shape, faces.names) == ((6, 128, 128, 3), ("cheerful",))


def test_an_own_attribute_is_trained_exported_and_applied(prepared, tmp_path):
    run, models = tmp_path / "mine", tmp_path / "models"
    hiedit("train", "start", prepared, "-o", run, "--device=cpu", *(f"--set={change}" for change in TINY))
    hiedit("train", "export", run, "-o", models)
    assert list(run.glob("samples-*.jpg"))

    trainer = Run.open(run).trainer(CPU)
    Run.open(run).restore(trainer)
    faces = Faces.load(prepared)
    inputs = {
        "image": (faces.crops[1:2].transpose(0, 3, 1, 2) / 127.5 - 1).astype(np.float32),
        "landmarks": faces.meshes[1:2, :, :2],
        "change": np.float32([[-1]]),
    }
    expected = trainer.exports("mine")["mine_warp"].network.eval()(*map(torch.from_numpy, inputs.values()))
    assert expected[0].abs().max() > 0.01
    for ours, theirs in zip(expected, Models(models).network("mine_warp").run(**inputs), strict=True):
        np.testing.assert_allclose(theirs, ours.detach(), atol=1e-4)

    photo, output = prepared.parent / "0.png", tmp_path / "edited.png"
    hiedit("apply", photo, "--models", models, "--attr=cheerful", "--attr=big_nose=0", "-o", output)
    assert 0 < (cv2.imread(str(photo)) != cv2.imread(str(output))).mean() < 0.5


def test_a_resumed_run_ends_as_an_unbroken_one_does(prepared, tmp_path):
    def stop_before_the_last_step(done):
        if done == 0.75:
            raise KeyboardInterrupt

    broken = Run.create(tmp_path / "broken", configure("warp", [prepared], changes=TINY))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop, "_SECONDS_PER_CHECKPOINT", 0)
        with pytest.raises(KeyboardInterrupt):
            loop.train(broken, CPU, stop_before_the_last_step)
    loop.train(Run.open(broken.folder), CPU, lambda done: None)
    runs = (broken, trained(tmp_path / "whole", prepared))
    torch.testing.assert_close(
        *(load_file(run.folder / "checkpoint.safetensors") for run in runs), rtol=0, atol=0
    )


def test_the_paper_preset_steps_with_its_whole_objective(prepared, tmp_path):
    config = configure("warp", [prepared], "paper", changes=["batch=1", "critic_steps=2"])
    terms = Run.create(tmp_path, config).trainer(CPU).step(0, 0)
    wanted = {"adversarial", "gradient_penalty", "classification", "cycle", "sparsity", "smoothness", "eyes"}
    assert all(terms[name].isfinite() and terms[name] != 0 for name in wanted)


def test_an_ablation_drops_its_term_and_shares_guides(prepared, tmp_path):
    lender = trained(tmp_path / "lender", prepared)
    changes = ["steps=1", "batch=2", f"guides_from={lender.folder}"]
    terms = {"adversarial", "classification", "cycle", "sparsity", "smoothness", "eyes"}
    for dropped in sorted(terms):
        run = Run.create(tmp_path / dropped, configure("warp", [prepared], f"no_{dropped}", changes=changes))
        trainer = run.trainer(CPU)
        assert terms - trainer.step(0, 0).keys() == {dropped}
    lent = load_file(lender.folder / "checkpoint.safetensors")["networks/guides.0.layers.0.weight"]
    assert torch.equal(trainer.networks["guides"][0].layers[0].weight, lent)
    with pytest.raises(InputError, match="no guides like"):
        trained(tmp_path / "more", prepared, preset="plain", changes=[*changes, "guides=2"])


@pytest.mark.parametrize("preset", ["stargan", "thin_plate"])
def test_a_baseline_is_trained_exported_and_run_on_a_crop(prepared, tmp_path, preset):
    run = trained(tmp_path / "run", prepared, preset=preset, changes=["steps=4", "batch=2", "rate=0.01"])
    export_run(run, tmp_path / "models", "", "")
    portrait = read_portrait(Models(), EXAMPLES / "astronaut.jpg")
    editing = on_crop(preset, Models(tmp_path / "models")).start(portrait)
    assert 0 < np.abs(editing(Edit("cheerful", -1)).crop.astype(int) - portrait.subject.crop).mean() < 40


def test_expressions_are_learned_with_unlabelled_faces_among_them(prepared, tmp_path):
    faces = Faces.load(prepared).take(np.arange(12) % 4)
    labels = np.vstack([np.eye(8), np.full((4, 8), np.nan)]).astype(np.float32)
    replace(faces, names=EXPRESSIONS, labels=labels).save(tmp_path / "faces.npz")
    run = trained(
        tmp_path / "run", tmp_path / "faces.npz", changes=[*TINY, "coarse_guides=true", "templates=true"]
    )
    teacher = load_file(run.folder / "checkpoint.safetensors")["networks/average.teacher"]
    assert teacher.flatten(1).any(dim=1).tolist() == [name != "neutral" for name in EXPRESSIONS]


def test_the_scorer_starts_from_the_given_weights(prepared, tmp_path):
    start = {name: value for name, value in ResNet18(1).state_dict().items() if "head" not in name}
    save_file(start, tmp_path / "start.safetensors")
    changes = ["steps=1", "batch=2", f"weights={tmp_path / 'start.safetensors'}"]
    run = trained(tmp_path / "run", prepared, "scorer", changes=changes)
    end = load_file(run.folder / "checkpoint.safetensors")["networks/scorer.resnet.conv1.weight"]
    assert 0 < (end - start["conv1.weight"]).abs().max() < 1e-3
    assert "accuracy/cheerful" in log_of(run)[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"preset": "papre"}, "did you mean paper"),
        ({"labels": ["cheerfull"]}, "did you mean cheerful"),
        ({"changes": ["step=4"]}, "did you mean steps"),
        ({"changes": ["steps=many"]}, "needs a value like"),
        ({"changes": ["batch=0"]}, "above 0"),
    ],
)
def test_a_bad_request_names_its_fault(prepared, options, cause):
    with pytest.raises(UsageError, match=cause):
        configure("warp", [prepared], **options)


def test_a_run_is_never_replaced_and_damage_to_it_is_named(prepared, tmp_path):
    run = trained(tmp_path, prepared, changes=["steps=1", "batch=1", "pretrained="])
    with pytest.raises(OutputError, match="resume"):
        Run.create(tmp_path, run.config)
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="checkpoint"):
        loop.train(run, CPU, lambda done: None)
    (tmp_path / "config.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match="damaged"):
        Run.open(tmp_path)


@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA works here")
def test_cuda_never_falls_back():
    with pytest.raises(ModelError, match="CUDA"):
        loop.torch_device("cuda")
