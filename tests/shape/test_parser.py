from functools import partial

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from shape.scenes import Portrait, example

from hiedit.face import mesh
from hiedit.face.parts import MOST_WIDENING, Part
from hiedit.stages.parsing import fine_parts, parts
from hiedit.training.faces import Faces
from hiedit.training.mobilenet import MobileNetV3
from hiedit.training.parser import KIND
from hiedit.training.parser.trainer import ParserSettings

LIGHTS = {
    "plain": lambda pixels: pixels,
    "grey": lambda pixels: pixels[..., [1, 1, 1]],
    "dark": lambda pixels: ((pixels / 255) ** 1.6 * 120).astype(np.uint8),
    "blue": lambda pixels: (pixels * (0.6, 0.8, 1)).astype(np.uint8),
}


def part_at(parsed, point):
    x, y = np.rint(parsed.view_from_photo(point)).astype(int)
    return Part(parsed.planes[:, y, x].argmax())


@pytest.mark.parametrize("parse", [parts, fine_parts, partial(fine_parts, widen=MOST_WIDENING)])
@pytest.mark.parametrize("light", LIGHTS)
def test_parts_are_where_the_landmarks_say(light, parse):
    original = example("astronaut", 300)
    parsed = parse(Portrait.of(LIGHTS[light](original.pixels), original.face).subject)
    points = original.face.points
    above = points[mesh.FOREHEAD] - (0, 0.25 * original.face.width)
    found = [
        part_at(parsed, point) for point in (points[50], points[5], points[[14, 17]].mean(axis=0), above)
    ]
    assert found == [Part.SKIN, Part.NOSE, Part.LIPS, Part.HAIR]
    np.testing.assert_allclose(parsed.planes.sum(axis=0), 1, atol=1e-4)


def test_glasses_are_found_only_where_they_are_worn():
    worn, bare = (example(name, 300).showing(Part.GLASSES).sum() for name in ("grace_hopper", "astronaut"))
    assert worn > 0.08 * 300**2
    assert bare == 0


def test_parser_runs_once_for_a_subject():
    subject = example("astronaut", 300).subject
    assert parts(subject) is parts(subject)


@pytest.mark.parametrize("layout", ["published", "merged"])
def test_prepare_reads_both_layouts_and_a_step_trains(tmp_path, layout):
    original = example("astronaut", 300)
    nose = np.zeros((450, 450), np.uint8)
    cv2.circle(nose, np.rint(original.face.points[mesh.NOSE_TIP] / 2).astype(int), 12, 1, -1)
    if layout == "merged":
        files = {"train_img/7.jpg": original.pixels[..., ::-1], "train_label/7.png": nose + 1}
    else:
        files = {
            "CelebA-HQ-img/7.jpg": original.pixels[..., ::-1],
            "CelebAMask-HQ-mask-anno/0/00007_skin.png": np.full_like(nose, 255),
            "CelebAMask-HQ-mask-anno/0/00007_nose.png": nose * 255,
        }
        (tmp_path / "CelebAMask-HQ-attribute-anno.txt").write_text("1\nBald Male\n7.jpg -1 -1\n")
        (tmp_path / "CelebA-HQ-to-CelebA-mapping.txt").write_text("idx orig_idx orig_file\n7 0 000001.jpg\n")
        (tmp_path / "list_eval_partition.txt").write_text("000001.jpg 0\n")
    for name, pixels in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(tmp_path / name), pixels)

    faces = KIND.prepare(tmp_path, lambda items, total: items)

    rows, columns = np.nonzero(faces.masks[0] == Part.NOSE)
    np.testing.assert_allclose([columns.mean(), rows.mean()], faces.meshes[0, mesh.NOSE_TIP, :2], atol=2)
    assert set(np.unique(faces.masks)) == {Part.SKIN, Part.NOSE}
    torch.manual_seed(0)
    trainer = KIND.trainer(ParserSettings(batch=2), faces, torch.device("cpu"))
    losses = [trainer.step(number, 0.1)["cross_entropy"].item() for number in range(4)]
    assert losses[-1] < losses[0]


def test_the_hair_parser_starts_from_published_weights_and_keeps_the_first_of_them(tmp_path):
    published = MobileNetV3().state_dict()
    save_file(published, tmp_path / "weights")
    random = np.random.default_rng(0)
    crops, masks = random.integers(0, 255, (2, 224, 224, 3), "u1"), np.full((2, 224, 224), Part.HAIR, "u1")
    faces = Faces(crops, np.full((2, 478, 3), 99, "f"), (), np.zeros((2, 0), "f"), np.zeros(2, "u1"), masks)
    settings = ParserSettings(batch=2, pretrained=str(tmp_path / "weights"))
    trainer = KIND.trainer(settings, faces, torch.device("cpu"))
    trainer.step(0, 0.5)
    trunk = trainer.exports("any")["hair_parser"].network.trunk.state_dict()
    moved = {name.split(".")[1] for name in published if not torch.equal(published[name], trunk[name])}
    assert moved == {"2", "3", "4", "5"}
