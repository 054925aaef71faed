"""The real command, on a portrait in every kind of file."""

import subprocess
import sys

import numpy as np
import pytest
from photo.pictures import astronaut, error, outside
from photo.variants import LOSSY, VARIANTS

from hiedit.imaging.geometry import Box
from hiedit.photo import read_photo

NOSE, FACE_AND_BLOCKS = Box(110, 105, 30, 30), Box(50, 45, 150, 150)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    (folder / "in").mkdir()
    for name, make in VARIANTS.items():
        (folder / "in" / name).write_bytes(make(astronaut()[:250, 100:350].copy()))
    program = [sys.executable, "-c", "from hiedit.cli.main import main; main()"]
    subprocess.run([*program, "apply", "in", "-o", "out", "--attr", "big_nose=2"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", VARIANTS)
def test_the_nose_changes_and_the_rest_does_not(folder, name):
    before, after = read_photo(folder / "in" / name), read_photo(folder / "out" / name)
    assert (after.bits, after.space.model, after.space.alpha) == (
        before.bits,
        before.space.model,
        before.space.alpha,
    )
    assert error(after.srgb(NOSE), before.srgb(NOSE)) > 3
    if name not in LOSSY:
        old, new = (outside(photo.to_array(), FACE_AND_BLOCKS) for photo in (before, after))
        np.testing.assert_array_equal(new, old)
