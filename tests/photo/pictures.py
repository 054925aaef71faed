"""Pictures, edits and readers for the tests. Files are made by other libraries' writers, not by hiedit's."""

import io
import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine
from hiedit.photo import encode_photo, read_photo

ROOT = Path(__file__).parents[2]
SHARED_FORMATS = ROOT.parent / "shared" / "formats"
needs_shared = pytest.mark.skipif(not SHARED_FORMATS.is_dir(), reason="../shared/formats is missing")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")


@cache
def astronaut():
    return np.asarray(Image.open(ROOT / "examples" / "astronaut.jpg"))


def portrait():
    """Small, and of a size that is no multiple of any block."""
    return astronaut()[20:203, 130:335].copy()


def deep(pixels):
    """16 bits whose low byte is not a copy of the high one."""
    return (pixels.astype(np.uint16) << 8) | np.random.default_rng(0).integers(
        256, size=pixels.shape, dtype="u2"
    )


def with_alpha(pixels):
    ramp = np.linspace(0.5, 1, pixels.shape[1]) * np.iinfo(pixels.dtype).max
    return np.dstack([pixels, np.broadcast_to(ramp, pixels.shape[:2]).astype(pixels.dtype)])


def bump(frame, share=0.3, centre=(0.5, 0.5)):
    """A smooth push, to the right and down, in a disc whose width is that share of the shorter side."""
    ys, xs = np.mgrid[-1:1:33j, -1:1:33j]
    weight = np.clip(1 - (xs**2 + ys**2) / 0.8, 0, 1) ** 2
    side = max(min(frame.width, frame.height) * share, 8)
    vectors = (np.dstack([weight, weight / 2]) * side * -0.08).astype(np.float32)
    corner = Affine.shift(frame.width * centre[0] - side / 2, frame.height * centre[1] - side / 2)
    return WarpField(vectors, corner @ Affine.similarity(side / 32, 0))


def warped(data):
    photo = read_photo(data)
    return photo.warped([bump(photo.frame)])


def edited(data, *arguments, **options):
    return encode_photo(warped(data), *arguments, **options)


def outside(pixels, box):
    pixels = np.array(pixels)
    pixels[max(box.y, 0) : box.bottom, max(box.x, 0) : box.right] = 0
    return pixels


def error(first, second):
    """Root mean square, in the arrays' own levels."""
    return float(np.sqrt(np.mean((np.asarray(first, float) - np.asarray(second, float)) ** 2)))


def by_pillow(image, format, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, format, **options)
    return file.getvalue()


def by_tifffile(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **{"photometric": "rgb", "metadata": None, **options})
    return file.getvalue()


def by_libheif(pixels, mode="RGB", **options):
    file = io.BytesIO()
    size = pixels.shape[1], pixels.shape[0]
    pillow_heif.encode(mode, size, pixels.tobytes(), file, enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def exif_with(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif.tobytes()


def xmp_with(body, declarations=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" {declarations}>{body}'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def segment(marker, payload):
    return bytes([0xFF, marker]) + (len(payload) + 2).to_bytes(2) + payload


def in_profile(pixels, profile):
    """sRGB pixels as the same colours in another RGB profile."""
    srgb = imagecodecs.cms_profile("srgb")
    return imagecodecs.cms_transform(pixels, srgb, profile, colorspace="rgb", outcolorspace="rgb", intent=1)


def exiftool(*paths):
    """The tags of each file, by its name."""
    command = ["exiftool", "-json", "-G1", "-unknown", "-n", *map(str, paths)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return {Path(tags["SourceFile"]).name: tags for tags in json.loads(output)}
