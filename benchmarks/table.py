"""Time and peak memory of every kind of edit, format and interface, beside the floor.

PORTRAIT has one face, with closed lips, and GROUP has 29. They are resized into the folder INPUTS, where
later runs find them.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from processes import FLOOR, HERE, HIEDIT, Command, interleaved, linked

SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif", "WebP": ".webp", "HEIC": ".heic", "AVIF": ".avif"}
FOLDER_LENGTH = 8
FROM_PYTHON = "import hiedit, sys; hiedit.apply(*sys.argv[1:3]).save(sys.argv[3], overwrite=True)"


@dataclass(frozen=True)
class Row:
    edit: str = "big_nose"
    coding: str = "JPEG"
    interface: str = "file"
    megapixels: float = 12
    faces: int = 1


SIZES = (0.3, 12, 100)
# A learned warp, one that parts the lips, two shape controls, and the appearance of hair and of skin.
EDITS = ("big_nose", "smiling", "nose_width", "face_width", "blond_hair", "heavy_makeup")
CODINGS = ("progressive JPEG", "JPEG with restarts", "PNG", "TIFF", "LZW TIFF", "WebP", "HEIC", "AVIF")
ROWS = [
    *(Row(edit, megapixels=size) for edit in EDITS for size in SIZES),
    *(Row(edit, faces=29) for edit in EDITS),
    Row(megapixels=100, faces=29),
    *(Row(coding=coding, megapixels=size) for coding in CODINGS for size in SIZES),
    *(Row(interface=way, megapixels=size) for way in ("folder", "pipe", "Python") for size in SIZES),
]


def made(row: Row, photo: Path, folder: Path) -> Path:
    suffix = next(suffix for format, suffix in SUFFIXES.items() if format in row.coding)
    path = folder / f"{photo.stem} {row.megapixels} {row.coding}{suffix}"
    if not path.exists():
        make = [sys.executable, HERE / "inputs.py", photo, str(row.megapixels), row.coding, path]
        subprocess.run(make, check=True)
    return path


def command(row: Row, photos: list[Path], output: Path) -> Command:
    apply, target = [*HIEDIT, "apply", "--attr", row.edit], output / photos[0].name
    return {
        "file": [*apply, photos[0], "-o", target, "--overwrite"],
        "folder": [*apply, photos[0].parent, "-o", output, "--overwrite"],
        "pipe": ["sh", "-c", 'to=$1; shift; cat "$0" | "$@" - | cat > "$to"', photos[0], target, *apply],
        "Python": [sys.executable, "-c", FROM_PYTHON, photos[0], row.edit, target],
    }[row.interface]


def measured(row: Row, photo: Path, repeats: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder)
        photos = linked([photo] * (FOLDER_LENGTH if row.interface == "folder" else 1), output / "in")
        floor, ours = interleaved([[*FLOOR, output, *photos], command(row, photos, output)], repeats)
        growth = (output / photos[0].name).stat().st_size / photo.stat().st_size
    return (
        f"| `{row.edit}` | {row.coding} | {row.interface} | {row.megapixels} | {row.faces} "
        f"| {ours.seconds:.2f} | {floor.seconds:.2f} | {ours.seconds / floor.seconds:.1f} "
        f"| {ours.megabytes:,.0f} | {growth:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("portrait", "group", "inputs"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="text that a row must hold, such as PNG or faces=29")
    arguments = parser.parse_args()
    arguments.inputs.mkdir(parents=True, exist_ok=True)
    print("| Edit | Format | Interface | MP | Faces | Seconds | Floor | Ratio | Peak MB | File size |")
    print("|---" * 10 + "|")
    for row in (row for row in ROWS if arguments.only in repr(row)):
        photo = made(row, arguments.portrait if row.faces == 1 else arguments.group, arguments.inputs)
        print(measured(row, photo, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
