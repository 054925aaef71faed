"""`hiedit evaluate`, with a scorer whose right answers are known: it reads the crop's mean red."""

import hashlib
import importlib.util
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest

from hiedit.cli.main import run
from hiedit.nets.manifest import ModelEntry, manifest_text
from hiedit.nets.models import Models
from hiedit.training.datasets import EXPRESSIONS
from hiedit.training.evaluation.recognition import FILE_NAME, Recognizer
from hiedit.training.evaluation.sample import sample, sample_by_group
from hiedit.training.evaluation.systems import read_portrait

EXAMPLES = Path(__file__).parents[2] / "examples"


def model_folder(folder, kind, labels, graph):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> made {graph}')
    data = model.SerializeToString()
    inputs = {
        one.name: [size.dim_value for size in one.type.tensor_type.shape.dim[1:]] for one in model.graph.input
    }
    folder.mkdir()
    (folder / "made.onnx").write_bytes(data)
    entry = ModelEntry(
        "made.onnx", hashlib.sha256(data).hexdigest(), inputs, "", "", dict.fromkeys(labels, ""), kind
    )
    (folder / "manifest.json").write_text(manifest_text({"made": entry}))


def scorer_folder(folder, biases):
    count = len(biases)
    weights = ",".join(["10"] * count + ["0"] * 2 * count)
    bias = ",".join(map(str, biases.values()))
    graph = f"""(float[1,3,128,128] image) => (float[1,{count}] logits)
        <float[3,{count}] weights = {{{weights}}}, float[{count}] bias = {{{bias}}}>
        {{ pooled = GlobalAveragePool(image)  flat = Flatten(pooled)  logits = Gemm(flat, weights, bias) }}"""
    model_folder(folder, "score", biases, graph)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("evaluation")
    data = home / "data"
    data.mkdir()
    for name, source in (("a", "astronaut"), ("b", "grace_hopper"), ("seen", "astronaut")):
        shutil.copy(EXAMPLES / f"{source}.jpg", data / f"{name}.jpg")
    cv2.imwrite(str(data / "blank.png"), np.zeros((99, 99, 3), np.uint8))
    labels = [
        "file,big_nose,bright,split",
        "a.jpg,1,1,test",
        "b.jpg,0,0,test",
        "blank.png,0,0,test",
        "seen.jpg,0,0,train",
    ]
    (data / "labels.csv").write_text("\n".join(labels))
    groups = [
        "file;Age;id",
        "a.jpg;10-19;1",
        "b.jpg;3-9;2",
        "blank.png;<b>|x;3",
        "seen.jpg;3-9;4",
        "gone.jpg;3-9",
    ]
    (data / "groups.csv").write_text("\r\n".join(groups), "utf-8-sig")
    scorer_folder(home / "judge", {"big_nose": 20, "bright": 0})
    scorer_folder(home / "moods", {name: int(name == "neutral") for name in EXPRESSIONS})
    brighten = """(float[1,3,128,128] image, float[1,1] change) => (float[1,3,128,128] edited)
        { edited = Add(image, change) }"""
    model_folder(home / "lamp", "painter", ["bright"], brighten)
    return home


@pytest.fixture(scope="module")
def dlib_models():
    pytest.importorskip("dlib")
    package = importlib.util.find_spec("face_recognition_models") or pytest.skip("no copy of dlib's models")
    return Path(package.origin).with_name("models")


@pytest.fixture
def evaluate(home, monkeypatch, capfd):
    monkeypatch.chdir(home)

    def call(*arguments, code=0):
        assert run(["evaluate", "data", *map(str, arguments)]) == code
        printed = capfd.readouterr()
        return printed.err if code else printed.out

    return call


def totals(text):
    return {row["strength"]: row for row in json.loads(text)["rows"] if row["edit"] is None}


def test_each_face_is_asked_for_the_opposite_of_its_label(evaluate, tmp_path):
    rows = totals(evaluate("--scorer=judge", "--models=lamp", "--on=crop", "--json", "-o", tmp_path))
    assert [rows[strength]["success"]["value"] for strength in (0, 1, 2)] == [0, 1, 1]
    assert (rows[2]["flip_rate"]["value"], rows[2]["faces"], rows[2]["folded"]) == (1, 2, None)
    assert rows[0]["pixel_change"]["value"] == 0
    assert rows[0]["frechet_scorer_features"] < 1e-9 < rows[1]["frechet_scorer_features"]
    trials = map(json.loads, (tmp_path / "trials.jsonl").read_text().splitlines())
    assert {(Path(trial["file"]).name, trial["direction"]) for trial in trials} == {
        ("a.jpg", -1),
        ("b.jpg", 1),
    }


def test_the_shipped_warp_keeps_the_person_and_every_file_is_written(evaluate, dlib_models, tmp_path):
    asked = ("--scorer=judge", "--strengths=1", "--recognizer", dlib_models, "-o", tmp_path)
    printed = evaluate(*asked)
    assert "Pictures: 3. With a face: 2." in printed
    assert (tmp_path / "results.md").read_text() == printed
    row = totals((tmp_path / "results.json").read_text())[1]
    assert (row["flip_rate"]["value"], row["same_person"]["value"], row["folded"]["value"]) == (0.5, 1, 0)
    assert row["identity_distance"]["value"] > 0.1
    assert 0.9 < row["detail_kept"]["value"] < 1.1
    assert all(
        cv2.imread(str(tmp_path / name)).std() > 9
        for name in ("accuracy-identity.png", "worst-1-shipped.png")
    )
    assert "--overwrite" in evaluate(*asked, code=6)


def test_embeddings_agree_with_dlibs_own_alignment_and_tell_people_apart(dlib_models):
    import dlib

    recognizer, ours = Recognizer(dlib_models), []
    network = dlib.face_recognition_model_v1(str(dlib_models / FILE_NAME))
    predictor = dlib.shape_predictor(str(dlib_models / "shape_predictor_5_face_landmarks.dat"))
    for name in ("astronaut.jpg", "grace_hopper.jpg"):
        portrait = read_portrait(Models(), EXAMPLES / name)
        pixels, box = portrait.photo.to_array(), portrait.subject.face.box
        points = predictor(pixels, dlib.rectangle(box.x, box.y, box.right, box.bottom))
        ours.append(recognizer.embedding(portrait.subject.crop, portrait.points))
        assert np.linalg.norm(ours[-1] - network.compute_face_descriptor(pixels, points)) < 0.25
    assert np.linalg.norm(ours[0] - ours[1]) > 0.6


def test_neutral_faces_are_asked_for_expressions(evaluate):
    rows = json.loads(evaluate("--scorer=moods", "-a", "Sad", "-a", "neutral", "--on=crop", "--json"))["rows"]
    assert {(row["edit"], row["faces"], row["flip_rate"]["value"]) for row in rows} == {
        (None, 2, 0),
        ("sad", 2, 0),
    }


def test_groups_count_missed_faces_and_their_names_stay_text(evaluate):
    printed = evaluate(
        "--scorer=judge",
        "--models=lamp",
        "--on=crop",
        "--strengths=1",
        "--groups=data/groups.csv",
        "--by=age",
    )
    rows = [[cell.strip() for cell in line.split(" | ")[:3]] for line in printed.splitlines()[-3:]]
    assert [(name, count, found.split()[0]) for name, count, found in rows] == [
        ("| age 3-9", "1", "100.0%"),
        ("| age 10-19", "1", "100.0%"),
        (r"| age \<b\>\|x", "1", "0.0%"),
    ]


def test_training_pictures_are_sampled_only_on_request(home):
    data = home / "data"
    for split, count in ((None, 3), ("test", 3), ("all", 4)):
        for pictures in (sample(data, split, 9), sample_by_group(data, data / "groups.csv", [], split, 9)):
            assert len(pictures) == count
            assert (data / "seen.jpg" in [picture.path for picture in pictures]) == (split == "all")
    assert sample(data, None, 2) == sample(data, None, 3)[:2]
    assert len(sample_by_group(data, data / "groups.csv", ["age"], "all", 1)) == 3


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("--scorer=lamp", 5, "holds no scorer"),
        ("--scorer=nowhere", 5, "cannot read"),
        ("--scorer=judge --models=lamp", 2, "--on crop"),
        ("--scorer=judge --models=judge", 2, "it has none"),
        ("--scorer=moods --models=lamp --on=crop", 2, "no edit of lamp (bright)"),
        ("--scorer=judge -a smiling", 2, "does not know smiling"),
        ("--scorer=judge -a big_noze", 2, "did you mean big_nose"),
        ("--scorer=judge --strengths=-1", 2, "above 0"),
        ("--scorer=judge --strengths=nan", 2, "above 0"),
        ("--scorer=judge --strengths=1;2", 2, "numbers such as"),
        ("--scorer=judge --split=validation", 3, "no validation pictures"),
        ("--scorer=judge --recognizer=data", 5, FILE_NAME),
        ("--scorer=judge --groups=data/groups.csv --by=aeg", 2, "did you mean age"),
        ("--scorer=judge --groups=data/a.jpg", 3, "cannot read the groups"),
        ("--scorer=judge --by=age", 2, "--groups"),
        ("--scorer=judge -o data/a.jpg", 6, "cannot write"),
    ],
)
def test_a_bad_request_gets_one_line(evaluate, arguments, code, cause):
    (line,) = evaluate(*arguments.split(), code=code).splitlines()
    assert cause in line
