import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hiedit.errors import OutputError
from hiedit.photo import OutputExistsError, write_atomically


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("name", ["a photo.JPG", "-dash.jpg", "写真.png", "x" * 250 + ".tif"])
def test_any_name_works(tmp_path, name):
    write_atomically(tmp_path / name, b"new", overwrite=False)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, b"new")]


@pytest.mark.parametrize("has_links", [True, False])
def test_of_many_writers_to_one_name_exactly_one_wins(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", failing(PermissionError()))

    def wins(number):
        try:
            write_atomically(tmp_path / "out", bytes([number]), overwrite=False)
        except OutputExistsError:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(wins, range(8)))
    assert sum(outcomes) == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [bytes([outcomes.index(True)])]


@pytest.mark.parametrize(
    ("cause", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_only_the_old_file(tmp_path, monkeypatch, cause, raised):
    (tmp_path / "out").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", failing(cause))
    with pytest.raises(raised):
        write_atomically(tmp_path / "out", b"new", overwrite=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_process_that_dies_while_writing_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    script = (
        "import os, pathlib, sys; from hiedit.photo import write_atomically;"
        "os.fsync = lambda _: os._exit(9);"
        "write_atomically(pathlib.Path(sys.argv[1]), b'new', True)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "out"], check=False).returncode == 9
    assert (tmp_path / "out").read_bytes() == b"old"


def test_overwriting_keeps_permissions_and_follows_a_link(tmp_path):
    target, link = tmp_path / "private", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_atomically(link, b"new", overwrite=True)
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_missing_folder_is_an_output_error(tmp_path):
    with pytest.raises(OutputError, match="cannot write"):
        write_atomically(tmp_path / "missing" / "out", b"new", overwrite=False)
