"""Time and peak memory of whole processes: start-up, and folders of growing length beside the floor."""

import argparse
import itertools
import tempfile
from pathlib import Path

from processes import FLOOR, HIEDIT, interleaved, linked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--counts", default="24", help="such as 24,100,1000")
    parser.add_argument("--attr", default="nose_width")
    parser.add_argument("--quality")
    arguments = parser.parse_args()
    apply = [*HIEDIT, "apply", "--overwrite", "--attr", arguments.attr]
    apply += ["--quality", arguments.quality] if arguments.quality else []
    print(f"--help: {interleaved([[*HIEDIT, '--help']], 9)[0].seconds:.3f} s")
    for count in map(int, arguments.counts.split(",")):
        with tempfile.TemporaryDirectory() as output:
            folder = Path(output, "in")
            photos = linked(itertools.islice(itertools.cycle(arguments.photos), count), folder)
            costs = interleaved([[*apply, folder, "-o", output], [*FLOOR, output, *photos]], 1)
        for name, cost in zip(("hiedit", "the floor"), costs, strict=True):
            each = f"{cost.seconds / count:.3f} s a file, {cost.cpu_seconds / count:.3f} s of CPU"
            print(f"{count} photos, {name}: {each}, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
