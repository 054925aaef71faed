import shutil
from dataclasses import replace

import pytest

from hiedit.errors import ModelError
from hiedit.nets.manifest import manifest_text, read_manifest
from hiedit.nets.models import Models, shipped_folder


def own_folder(folder, name, **changes):
    entry = replace(read_manifest(shipped_folder())[name], **changes)
    shutil.copy(shipped_folder() / entry.file, folder)
    (folder / "manifest.json").write_text(manifest_text({name: entry}))
    return folder


def test_the_manifest_lists_every_shipped_file_with_its_hash():
    models = Models()
    assert {entry.file for entry in models.entries.values()} == {
        p.name for p in shipped_folder().glob("*.onnx")
    }
    assert {models.network(name).provider for name in models.entries} == {"CPUExecutionProvider"}


def test_the_models_stay_under_40_mb_and_hold_no_paths():
    files = [path.read_bytes() for path in shipped_folder().iterdir()]
    assert sum(map(len, files)) < 40e6
    assert not any(b"site-packages" in data for data in files)


def test_a_changed_byte_is_noticed(tmp_path):
    path = own_folder(tmp_path, "face_detector") / "face_detector.onnx"
    path.write_bytes(path.read_bytes() + b"\0")
    with pytest.raises(ModelError, match="damaged"):
        Models(tmp_path).network("face_detector")


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 2, "models": {}}', "[" * 100_000])
def test_a_bad_manifest_is_a_model_error(tmp_path, text):
    (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(ModelError, match="manifest"):
        Models(tmp_path)


def test_an_own_namesake_replaces_only_its_own_edits(tmp_path):
    makers = Models(own_folder(tmp_path, "celeba_warp", edits={"smiling": "", "chubby": ""})).makers("warp")
    assert makers["smiling"] == makers["chubby"] != makers["big_nose"] == "celeba_warp"


def test_a_scorer_in_a_model_folder_hides_no_edit(tmp_path):
    models = Models(own_folder(tmp_path, "celeba_warp", edits={"smiling": ""}, edit_kind="score"))
    assert models.makers("warp")["smiling"] == "celeba_warp"
