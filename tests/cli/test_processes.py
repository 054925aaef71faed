"""What only a real process shows: pipes, terminals, signals, and the commands in the docs."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from api.scenes import ROOT

pty = pytest.importorskip("pty", reason="needs a Unix terminal")

HIEDIT = [sys.executable, "-m", "hiedit"]
APPLY = [*HIEDIT, "apply", "-a", "nose_width"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def on_terminal(command, stream):
    ours, theirs = pty.openpty()
    code = subprocess.run(command, **PIPES | {stream: theirs}).returncode
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return code, shown


def test_a_pipe_gives_the_bytes_of_a_file(hiedit):
    hiedit("apply photo.jpg -a nose_width")
    piped = subprocess.run([*APPLY, "-"], input=Path("photo.jpg").read_bytes(), **PIPES)
    assert (piped.returncode, piped.stderr) == (0, b"")
    assert piped.stdout == Path("photo_edited.jpg").read_bytes()


def test_a_reader_that_closes_ends_it_quietly():
    with subprocess.Popen([*APPLY, "photo.jpg", "-o", "-", "--format", "png"], **PIPES) as process:
        assert process.stdout.read(4) == b"\x89PNG"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_picture_never_goes_to_a_terminal():
    assert on_terminal([*APPLY, "photo.jpg", "-o", "-"], "stdout") == (2, b"")


def test_a_terminal_shows_progress():
    code, shown = on_terminal([*APPLY, "shoot", "-r"], "stderr")
    assert code == 0
    assert re.search(rb"\] 1/2, 0:\d\d:\d\d left", shown)
    assert shown.endswith(b"\rhiedit: 2 edited\r\n")


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupt_leaves_only_whole_files(files, sent, code):
    Path("many").mkdir()
    for number in range(500):
        os.link("photo.jpg", f"many/{number}.jpg")

    def hear_interrupts():
        # A shell's background jobs inherit a deaf ear.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([*APPLY, "many", "-o", "out"], preexec_fn=hear_interrupts, **PIPES) as process:
        process.stdout.readline()
        process.send_signal(sent)
        _, told = process.communicate()
    assert process.returncode == code
    assert b"Traceback" not in told
    assert len(files("out")) < 500
    assert len({Path("out", name).read_bytes() for name in files("out")}) == 1


def test_edits_are_completed():
    words = {
        "_HIEDIT_COMPLETE": "bash_complete",
        "COMP_WORDS": "hiedit apply --attr big_n",
        "COMP_CWORD": "3",
    }
    assert subprocess.run(HIEDIT, env=os.environ | words, **PIPES).stdout == b"plain,big_nose\n"


@pytest.mark.parametrize("page", ["editing", "folders", "recipes", "cli", "python"])
def test_the_examples_in_the_docs_run(page, files):
    shutil.copytree(ROOT / "examples", "examples")
    before = files()
    language, runner = (
        ("python", [sys.executable]) if page == "python" else ("sh", ["bash", "-eo", "pipefail"])
    )
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run([*runner, "-c", "".join(blocks)], env=os.environ | {"PATH": path}, **PIPES)
    assert ran.returncode == 0, ran.stderr.decode()
    assert files() != before
