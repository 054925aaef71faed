import json
import shutil
from pathlib import Path

import pytest

from hiedit.cli.main import run
from hiedit.nets.models import shipped_folder

ASTRONAUT = Path(__file__).parents[2] / "examples/astronaut.jpg"


def findings(capfd, *options):
    exit_code = run(["doctor", "--json", *map(str, options)])
    return exit_code, {found["part"]: found for found in map(json.loads, capfd.readouterr().out.splitlines())}


def test_a_sound_install_names_the_provider_that_ran(capfd):
    exit_code, found = findings(capfd)
    assert exit_code == 0
    assert "ran on CPUExecutionProvider" in found["celeba_warp"]["detail"]
    assert {"runtime", "jpeg", "heic"} < found.keys()


def test_two_runtimes_and_a_missing_model_each_get_a_fix(capfd, tmp_path, monkeypatch):
    for name in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
        (tmp_path / f"{name}-1.0.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(shipped_folder() / "manifest.json", tmp_path)
    exit_code, found = findings(capfd, "--models", tmp_path)
    assert exit_code == 5
    assert "pip uninstall" in found["runtime"]["fix"]
    assert "cannot read the model" in found["face_detector"]["detail"]


@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="CUDA may work here")
def test_cuda_that_cannot_run_is_one_line_and_no_file(capfd, tmp_path):
    assert (
        run(["apply", str(ASTRONAUT), "--attr=big_nose", "--device=cuda", "-o", str(tmp_path / "a.jpg")]) == 5
    )
    out, err = capfd.readouterr()
    assert (out, err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
    assert "CUDA" in err
