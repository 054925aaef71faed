"""CUDA's logic, with CPU sessions standing in for a GPU's."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import hiedit
from hiedit.cli.main import run
from hiedit.errors import ModelError
from hiedit.nets import network, runtime
from hiedit.nets.batching import Batcher
from hiedit.nets.models import Models

ASTRONAUT = Path(__file__).parents[2] / "examples/astronaut.jpg"


class Gpu:
    """Notes the size of each batch that it runs, and fails once `runs_left` are used up."""

    def __init__(self):
        self.batches, self.runs_left = [], np.inf

    def open_session(self, model, cuda):
        session = runtime.open_session(model, False)
        if cuda:
            on_cpu = session.run
            session.run = lambda names, feed: self._note(feed) or on_cpu(names, feed)
            session.get_providers = lambda: [runtime.CUDA, runtime.CPU]
        return session

    def _note(self, feed):
        if len(self.batches) >= self.runs_left:
            raise RuntimeError("out of memory")
        self.batches.append(len(feed["image"]))


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(network, "open_session", (stand_in := Gpu()).open_session)
    return stand_in


def gathered(run_batch, count, size):
    """Futures of `count` calls, of which all but the first arrive while the first one runs."""
    running, all_waiting = threading.Event(), threading.Event()

    def held(feed):
        running.set()
        assert all_waiting.wait(30)
        return run_batch(feed)

    batcher = Batcher(held, size)
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(batcher, {"x": np.zeros((1, 2))})]
        assert running.wait(30)
        futures += [pool.submit(batcher, {"x": np.full((1, 2), number)}) for number in range(1, count)]
        while len(batcher._waiting) < count - 1:
            all_waiting.wait(0.001)
        all_waiting.set()
    return futures


def test_waiting_calls_share_batches_of_one_size_and_each_gets_its_own_result():
    shapes = []
    futures = gathered(lambda feed: shapes.append(feed["x"].shape) or [feed["x"] * 2], count=8, size=4)
    assert shapes == [(4, 2)] * 3
    assert [future.result()[0].tolist() for future in futures] == [[[2 * n, 2 * n]] for n in range(8)]


def test_a_failed_batch_fails_all_of_its_calls_and_no_other():
    def run_batch(feed):
        if feed["x"].any():
            raise RuntimeError("out of memory")
        return [feed["x"]]

    first, *others = gathered(run_batch, count=4, size=4)
    assert first.exception() is None
    assert [type(future.exception()) for future in others] == [RuntimeError] * 3


def test_batches_give_the_picture_that_single_runs_do(gpu):
    on_cpu, batched = (hiedit.Editor(device=one).apply(ASTRONAUT, "big_nose") for one in ("cpu", "cuda"))
    assert set(gpu.batches) == {1, 8}
    assert np.abs(on_cpu.to_array().astype(int) - batched.to_array()).max() <= 1


@pytest.mark.parametrize(
    ("options", "photos", "takes_cuda"), [([], 1, False), ([], 2, True), (["--device=cpu"], 2, False)]
)
def test_auto_takes_cuda_only_where_it_pays(gpu, tmp_path, monkeypatch, options, photos, takes_cuda):
    monkeypatch.setattr("hiedit.loading._PHOTOS_PER_CORE_FOR_CUDA", 2)
    names = [str(shutil.copy(ASTRONAUT, tmp_path / f"{number}.jpg")) for number in range(photos)]
    assert run(["apply", *names, "--attr=nose_width", "--jobs=1", *options]) == 0
    assert (len(gpu.batches) > len(Models().entries)) == takes_cuda


def test_auto_stays_wholly_on_the_cpu_if_one_network_fails_on_cuda(gpu):
    gpu.runs_left = 2
    result = hiedit.Editor(device="auto").apply(ASTRONAUT, "nose_width")
    assert result.to_bytes() == hiedit.apply(ASTRONAUT, "nose_width").to_bytes()


def test_cuda_that_fails_while_running_is_an_error(gpu):
    gpu.runs_left = 0
    with pytest.raises(ModelError, match="out of memory"):
        hiedit.Editor(device="cuda").apply(ASTRONAUT, "nose_width")


def test_the_doctor_names_cuda_where_auto_would_take_it(gpu, capfd):
    assert run(["doctor"]) == 0
    assert capfd.readouterr().out.count(f"ran on {runtime.CUDA}") == len(Models().entries)
