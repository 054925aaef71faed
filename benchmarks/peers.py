"""hiedit beside facetweak, the plain pipeline and the floor: whole processes, on the same photos and cores.

ENVIRONMENT is the folder that `benchmarks/peer-environment` made. Each photo is timed alone, and then a
folder of 24 that holds them in turn.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

from processes import FLOOR, HERE, HIEDIT, Command, Cost, interleaved, linked

# Ours, and facetweak's nearest.
FIVE = {
    "nose_size": "nose_size",
    "eye_size": "eye_size",
    "brow_height": "brow_lift",
    "mouth_width": "lip_width",
    "face_width": "face_slim",
}
FOLDER_LENGTH = 24


def contenders(python: Path, photos: list[Path], output: Path) -> dict[str, Command]:
    apply = [*HIEDIT, "apply", *photos, "--overwrite", "-o", output]
    five = [*apply, *(f"--attr={name}=0.5" for name in FIVE)]
    return {
        "The floor": [*FLOOR, output, *photos],
        "The plain pipeline, nose": [python, HERE / "peer_plain.py", output, *photos],
        "facetweak, nose": [python, HERE / "peer_facetweak.py", "nose_size", output, *photos],
        "hiedit, nose, `--quality 95`": [*apply, "--attr=big_nose", "--quality=95"],
        "hiedit, nose": [*apply, "--attr=big_nose"],
        "facetweak, five": [python, HERE / "peer_facetweak.py", ",".join(FIVE.values()), output, *photos],
        "hiedit, five, `--quality 95`": [*five, "--quality=95"],
        "hiedit, five": five,
    }


def compare(python: Path, photos: list[Path], repeats: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        commands = contenders(python, linked(photos, Path(folder, "in")), Path(folder))
        return dict(zip(commands, interleaved(list(commands.values()), repeats), strict=True))


def cell(name: str, costs: dict[str, Cost]) -> str:
    """The seconds, and for hiedit how many times as fast as facetweak that is."""
    seconds = costs[name].seconds
    if not name.startswith("hiedit"):
        return f"{seconds:.2f}"
    return f"{seconds:.2f} ({costs['facetweak, ' + name.split(', ')[1]].seconds / seconds:.1f}×)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path)
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder-repeats", type=int, default=3)
    arguments = parser.parse_args()
    python, photos = arguments.environment / "bin/python", arguments.photos
    columns = {photo.stem: compare(python, [photo], arguments.repeats) for photo in photos}
    if arguments.folder_repeats:
        folder = list(itertools.islice(itertools.cycle(photos), FOLDER_LENGTH))
        columns[f"Folder of {FOLDER_LENGTH}"] = compare(python, folder, arguments.folder_repeats)
    print("| Seconds |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name in columns[photos[0].stem]:
        print(f"| {name} |", " | ".join(cell(name, costs) for costs in columns.values()), "|")


if __name__ == "__main__":
    main()
