"""Time and peak memory of whole processes: start-up, one photo, and folders of growing length.

python benchmarks/batch.py PHOTO... [--counts 24,100,1000] [--attr nose_width] [--quality 95]

The floor is OpenCV decoding and encoding the same files one after another. Needs Linux.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HIEDIT = [sys.executable, "-m", "hiedit"]
FLOOR = """
import cv2, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    cv2.imwrite(f"{sys.argv[2]}/floor.jpg", cv2.imread(path), [cv2.IMWRITE_JPEG_QUALITY, 95])
"""


def measure(label: str, command: list[str], files: int = 1, repeats: int = 1) -> None:
    seconds, cpu, megabytes = sorted(once(command) for _ in range(repeats))[repeats // 2]
    each = f"{seconds / files:.3f} s a file, and {cpu / files:.3f} s of CPU"
    print(f"{label:20} {seconds:8.3f} s {megabytes:5.0f} MB  {each}")


def once(command: list[str]) -> tuple[float, float, float]:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"exit code {os.waitstatus_to_exitcode(status)} from {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--counts", default="24")
    parser.add_argument("--attr", default="nose_width")
    parser.add_argument("--quality")
    arguments = parser.parse_args()
    apply = [*HIEDIT, "apply", "--overwrite", "--attr", arguments.attr]
    apply += ["--quality", arguments.quality] if arguments.quality else []
    measure("--help", [*HIEDIT, "--help"], repeats=9)
    with tempfile.TemporaryDirectory() as output:
        measure("one photo", [*apply, str(arguments.photos[0]), "-o", output], repeats=5)
    for count in map(int, arguments.counts.split(",")):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as output:
            for number, photo in zip(range(count), itertools.cycle(arguments.photos)):
                Path(folder, f"{number}{photo.suffix}").symlink_to(photo.resolve())
            measure(f"{count} photos", [*apply, folder, "-o", output], count)
            measure(f"{count} photos, floor", [sys.executable, "-c", FLOOR, folder, output], count)


if __name__ == "__main__":
    main()
