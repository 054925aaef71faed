import shutil
import threading
from pathlib import Path

import pytest

from hiedit.cli import batch
from hiedit.cli.batch import Outcome, run_jobs
from hiedit.cli.plan import Destination, Job
from hiedit.cli.report import Report, Reporter, Status

APPLY = "apply -a nose_width --json"


def test_one_bad_file_never_stops_the_rest(hiedit, files):
    Path("shoot/broken.JPEG").write_bytes(Path("photo.jpg").read_bytes()[:9000])
    Path("shoot/gone.jpg").symlink_to("nowhere")
    for name in ("notes.txt", "raw.CR3", "._a.jpg"):
        Path("shoot", name).write_text("words")
    shutil.copy("landscape.jpg", "shoot")
    ran = hiedit(f"{APPLY} shoot -r -o out")
    assert ran.code == 7
    assert ran.statuses == {
        "shoot/._a.jpg": "skipped",
        "shoot/a.jpg": "edited",
        "shoot/broken.JPEG": "error",
        "shoot/day 2/B.JPG": "edited",
        "shoot/gone.jpg": "error",
        "shoot/landscape.jpg": "no_face",
        "shoot/notes.txt": "skipped",
        "shoot/raw.CR3": "skipped",
    }
    assert files("out") == ["a.jpg", "day 2/B.JPG"]
    assert ran.err.splitlines()[-1] == "hiedit: 2 edited, 3 skipped, 1 with no face to edit, 2 failed"
    assert "\r" not in ran.err


def test_a_photo_with_no_face_fails_only_a_batch_with_nothing_else(hiedit):
    shutil.copy("landscape.jpg", "other.jpg")
    assert hiedit(f"{APPLY} landscape.jpg photo.jpg").code == 0
    assert hiedit(f"{APPLY} landscape.jpg other.jpg").code == 4


def test_subfolders_need_recursive(hiedit):
    ran = hiedit(f"{APPLY} shoot -o out")
    assert ran.statuses == {"shoot/a.jpg": "edited"}
    assert "--recursive" in ran.err


@pytest.mark.parametrize("output", ["", "-o shoot/edited", "-o out"])
def test_a_rerun_never_takes_its_own_outputs(hiedit, files, output):
    hiedit(f"{APPLY} shoot -r {output}")
    after_first = files()
    again = hiedit(f"{APPLY} shoot -r {output}")
    assert (again.code, set(again.statuses.values())) == (0, {"skipped"})
    assert "--overwrite" in again.rows[0]["message"]
    redone = hiedit(f"{APPLY} shoot -r --overwrite {output}")
    assert list(redone.statuses.values()).count("edited") == 2
    everything = [f"shoot/{name}" for name in files("shoot")]
    listed = hiedit(f"{APPLY} --overwrite --root shoot {output}", *everything)
    assert list(listed.statuses.values()).count("edited") == 2
    assert files() == after_first


@pytest.mark.parametrize(
    "inputs", ["shoot/a.jpg other/a.jpg", "shoot other", "shoot/a.jpg a.jpeg --format png"]
)
def test_two_inputs_for_one_output_stop_the_run_first(hiedit, inputs):
    Path("other").mkdir()
    shutil.copy("photo.jpg", "other/a.jpg")
    shutil.copy("photo.jpg", "a.jpeg")
    ran = hiedit(f"{APPLY} photo.jpg {inputs} -o out")
    assert (ran.code, ran.out) == (2, b"")
    assert "would both be written" in ran.err
    assert not Path("out").exists()


def test_named_files_are_judged_by_content_and_done_once(hiedit):
    shutil.copy("photo.jpg", "download")
    Path("photo.xmp").write_text("words")
    ran = hiedit(f"{APPLY} photo.jpg ./photo.jpg download photo.xmp missing.txt -o out --format png")
    assert [row["status"] for row in ran.rows] == ["edited", "skipped", "edited", "skipped", "error"]


def test_jobs_change_neither_bytes_nor_order(hiedit, files):
    one = hiedit(f"{APPLY} -a smiling group.jpg shoot -r -o one --jobs 1")
    many = hiedit(f"{APPLY} -a smiling group.jpg shoot -r -o many --jobs 3")
    assert one.out.replace(b'"one/', b'"many/') == many.out
    assert len(files("one")) == 3
    assert all(Path("one", name).read_bytes() == Path("many", name).read_bytes() for name in files("one"))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("shoot/a.jpg\nZoë 1.jpg\n".encode(), ""),
        ("shoot/a.jpg \r\n\r\nZoë 1.jpg".encode("utf-8-sig"), ""),
        ('"shoot/a.jpg"\r\n"Zoë 1.jpg"\r\n'.encode("utf-16"), ""),
        ("shoot/a.jpg\0Zoë 1.jpg\0".encode(), "-0"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(hiedit, content, options):
    shutil.copy("photo.jpg", "Zoë 1.jpg")
    Path("list.txt").write_bytes(content)
    ran = hiedit(f"inspect --json --files-from list.txt {options}")
    assert ran.statuses == {"shoot/a.jpg": "inspected", "Zoë 1.jpg": "inspected"}


def run_fake_jobs(work, count, workers):
    jobs = [Job(str(number), Path("photo.jpg"), Path(f"{number}.jpg"), None) for number in range(count)]
    return run_jobs(jobs, work, Destination(folder=Path()), workers, Reporter(count, True, False))


def test_a_file_that_another_process_wrote_meanwhile_is_kept():
    def work(job):
        job.output.write_bytes(b"theirs")
        return Outcome(Report(job.name, Status.EDITED, job.output), {job.output: b"ours"})

    assert run_fake_jobs(work, count=2, workers=2) == 0
    assert Path("1.jpg").read_bytes() == b"theirs"


def test_huge_photos_take_turns_until_written(monkeypatch):
    def work(job):
        number = int(job.name)
        assert number == 0 or Path(f"{number - 1}.jpg").exists()
        return Outcome(Report(job.name, Status.EDITED, job.output), {job.output: b""})

    monkeypatch.setattr(batch, "declared_pixels", lambda _: 100_000_000)
    assert run_fake_jobs(work, count=6, workers=2) == 0


def test_ordinary_photos_are_worked_on_together():
    def work(job):
        both.wait(timeout=30)
        return Outcome(Report(job.name, Status.EDITED))

    both = threading.Barrier(2)
    assert run_fake_jobs(work, count=4, workers=2) == 0
