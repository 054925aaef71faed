"""The floor: decoding and encoding alone, one file after another. floor.py OUT_FOLDER PHOTO...

OpenCV does JPEG at quality 95, and PNG. The others go through hiedit's libraries, at hiedit's effort.
"""

import os
import sys
from pathlib import Path

# As in hiedit: idle BLAS threads would spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"


def recode(source: Path, target: Path) -> None:
    if source.suffix == ".tif":
        import tifffile

        with tifffile.TiffFile(source) as file:
            page = file.pages[0]
            tifffile.imwrite(target, page.asarray(maxworkers=1), compression=page.compression, maxworkers=1)
    elif source.suffix == ".heic":
        import pillow_heif

        image, effort = pillow_heif.open_heif(source), {"preset": "ultrafast"}
        image.save(target, quality=70, enc_params=effort, tile_size=512)
    elif source.suffix == ".webp":
        from imagecodecs import webp_decode, webp_encode

        target.write_bytes(webp_encode(webp_decode(source.read_bytes()), 95, lossless=False, method=2))
    elif source.suffix == ".avif":
        from imagecodecs import avif_decode, avif_encode

        pixels = avif_decode(source.read_bytes(), numthreads=4)
        target.write_bytes(avif_encode(pixels, 90, speed=9, pixelformat="yuv420", numthreads=4))
    else:
        import cv2

        quality = [] if source.suffix == ".png" else [cv2.IMWRITE_JPEG_QUALITY, 95]
        cv2.imwrite(target, cv2.imread(source), quality)


folder, *photos = map(Path, sys.argv[1:])
for photo in photos:
    recode(photo, folder / photo.name)
