"""Writes a photo at another size and in another coding: inputs.py PHOTO MEGAPIXELS CODING FILE"""

import sys

import cv2
import numpy as np
import pillow_heif
from PIL import Image

CODINGS = {
    "JPEG": {"quality": 92},
    "progressive JPEG": {"quality": 92, "progressive": True},
    "JPEG with restarts": {"quality": 92, "restart_marker_rows": 1},
    "PNG": {"compress_level": 1},
    "TIFF": {},
    "LZW TIFF": {"compression": "tiff_lzw"},
    "WebP": {"quality": 85, "method": 2},
    "HEIC": {"quality": 50, "enc_params": {"preset": "ultrafast"}, "tile_size": 512},
    "AVIF": {"quality": 70, "speed": 10},
}

photo, megapixels, coding, file = sys.argv[1:]
pixels = cv2.imread(photo, cv2.IMREAD_COLOR_RGB)
scale = (float(megapixels) * 1e6 / pixels[..., 0].size) ** 0.5
size = [round(side * scale / 2) * 2 for side in pixels.shape[1::-1]]
pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)
# Without a sensor's grain, an enlarged photo would be too easy to compress.
grain = np.random.default_rng(0).integers(6, size=(*pixels.shape[:2], 1), dtype=np.uint8)
pillow_heif.register_heif_opener()
Image.fromarray(np.minimum(pixels, 250) + grain).save(file, **CODINGS[coding])
