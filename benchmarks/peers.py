"""hiedit beside facetweak and the floor: whole processes, interleaved, on the same photos and cores.

PEER_PYTHON is an environment with `mediapipe==0.10.21`, and `facetweak==0.2.0` installed with --no-deps.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

from batch import FLOOR, HIEDIT, once

FIVE = {
    "nose_size": "nose_size",
    "eye_size": "eye_size",
    "brow_height": "brow_lift",
    "mouth_width": "lip_width",
    "face_width": "face_slim",
}


def commands(peer_python: str, folder: Path, output: str) -> dict[str, list[str]]:
    photos = sorted(map(str, folder.iterdir()))
    apply = [*HIEDIT, "apply", *photos, "--overwrite", "-o", output]
    peer = [peer_python, str(Path(__file__).with_name("peer_facetweak.py"))]
    return {
        "floor": [sys.executable, "-c", FLOOR, str(folder), output],
        "facetweak, nose": [*peer, "nose_size", output, *photos],
        "hiedit, nose, --quality 95": [*apply, "--attr=big_nose", "--quality=95"],
        "hiedit, nose": [*apply, "--attr=big_nose"],
        "facetweak, five": [*peer, ",".join(FIVE.values()), output, *photos],
        "hiedit, five, --quality 95": [*apply, *(f"--attr={name}=0.5" for name in FIVE), "--quality=95"],
    }


def compare(peer_python: str, photos: list[Path], repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as output:
        for number, photo in enumerate(photos):
            Path(folder, f"{number}{photo.suffix}").symlink_to(photo.resolve())
        contenders = commands(peer_python, Path(folder), output)
        rounds = [[once(command) for command in contenders.values()] for _ in range(repeats)]
    for name, runs in zip(contenders, zip(*rounds, strict=True), strict=True):
        seconds, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f"  {name:28} {seconds:6.2f} s {cpu:6.2f} s of CPU {megabytes:5.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python")
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for photo in arguments.photos:
        print(photo.name)
        compare(arguments.peer_python, [photo], arguments.repeats)
    print("a folder of 24")
    compare(arguments.peer_python, list(itertools.islice(itertools.cycle(arguments.photos), 24)), 1)


if __name__ == "__main__":
    main()
