"""Processor time and peak memory to read a photo, warp a face-sized part and write it, in each format.

python benchmarks/formats.py MEGAPIXELS [KIND...]
"""

import io
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Pixels
from hiedit.photo import Format, Photo, encode_photo, read_photo

PORTRAIT = Path(__file__).parents[1] / "examples" / "astronaut.jpg"
FACE_SIDE = 1000


def by_pillow(format: str, **options: object) -> Callable[[Pixels], bytes]:
    def encode(pixels: Pixels) -> bytes:
        Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
        return file.getvalue()

    return encode


def by_hiedit(format: Format, quality: int | None = None) -> Callable[[Pixels], bytes]:
    def encode(pixels: Pixels) -> bytes:
        photo = read_photo(by_pillow("JPEG", quality=95)(pixels)) if quality else Photo.from_array(pixels)
        return encode_photo(photo, format, quality).data

    return encode


KINDS = {
    "jpeg": by_pillow("JPEG", quality=92),
    "jpeg-progressive": by_pillow("JPEG", quality=92, progressive=True),
    "png": by_hiedit(Format.PNG),
    "tiff": by_pillow("TIFF"),
    "tiff-lzw": by_pillow("TIFF", compression="tiff_lzw"),
    "webp": by_hiedit(Format.WEBP, 85),
    "heic": by_hiedit(Format.HEIC, 50),
    "avif": by_hiedit(Format.AVIF, 70),
}


def make(path: Path, kind: str, megapixels: float) -> None:
    """The portrait enlarged, with a sensor's grain."""
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    pixels = cv2.resize(np.asarray(Image.open(PORTRAIT)), (height * 3 // 2, height))
    grain = np.random.default_rng(0).integers(6, size=(*pixels.shape[:2], 1), dtype=np.uint8)
    path.write_bytes(KINDS[kind](np.minimum(pixels, 250) + grain))


def measure(path: Path) -> str:
    start = time.process_time()
    photo = read_photo(path)
    reading = time.process_time() - start
    hump = np.outer(np.hanning(33), np.hanning(33)).astype(np.float32) * 20
    edited = photo.warped([WarpField(np.dstack([hump, hump]), Affine.similarity(FACE_SIDE / 32, 0))])
    start = time.process_time()
    size = len(encode_photo(edited).data) / path.stat().st_size
    writing = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{reading:.2f} s | {writing:.2f} s | {peak / 1e6:,.0f} MB | {size:.2f}"


def main() -> None:
    print("| Kind | Read | Write | Peak memory | Size ratio |\n|---|---|---|---|---|")
    # A fresh process for each step keeps one step's memory out of the next one's peak.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for kind in sys.argv[2:] or KINDS:
            pool.submit(make, path := Path(folder, kind), kind, float(sys.argv[1])).result()
            print(f"| {kind} | {pool.submit(measure, path).result()} |", flush=True)


if __name__ == "__main__":
    main()
