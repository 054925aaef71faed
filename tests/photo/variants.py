"""One picture as every kind of file."""

import cv2
import imagecodecs
import numpy as np
from photo.pictures import by_libheif, by_pillow, by_tifffile, deep, exif_with, in_profile, with_alpha
from PIL import Image


def _mode(pixels, mode):
    return Image.fromarray(pixels).convert(mode)


def _sampled(pixels, sampling):
    options = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling, cv2.IMWRITE_JPEG_QUALITY, 90]
    return cv2.imencode(".jpg", pixels[..., ::-1], options)[1].tobytes()


def _premultiplied(pixels):
    rgba = with_alpha(pixels)
    return np.dstack([(pixels * (rgba[..., 3:] / 65535)).astype(np.uint16), rgba[..., 3]])


def _in_adobe_rgb(pixels, format):
    profile = imagecodecs.cms_profile("adobergb")
    return by_pillow(in_profile(pixels, profile), format, icc_profile=profile, quality=92)


def _sideways(pixels, format):
    return by_pillow(np.rot90(pixels), format, exif=exif_with({274: 6}))


def _grey(pixels):
    return np.asarray(_mode(pixels, "L"))


JPEGS = {
    "420.jpg": lambda p: by_pillow(p, "JPEG", quality=90),
    "422.jpg": lambda p: by_pillow(p, "JPEG", quality=90, subsampling=1),
    "444.jpg": lambda p: by_pillow(p, "JPEG", quality=90, subsampling=0),
    "440.jpg": lambda p: _sampled(p, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_440),
    "411.jpg": lambda p: _sampled(p, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_411),
    "grey.jpg": lambda p: by_pillow(_mode(p, "L"), "JPEG", quality=90),
    "grey_2x2.jpg": lambda p: by_pillow(_mode(p, "L"), "JPEG", quality=90, subsampling=2),
    "cmyk.jpg": lambda p: by_pillow(_mode(p, "CMYK"), "JPEG", quality=90),
    "rgb.jpg": lambda p: by_pillow(p, "JPEG", quality=90, keep_rgb=True),
    "progressive.jpg": lambda p: by_pillow(p, "JPEG", quality=90, progressive=True),
    "progressive_restart.jpg": lambda p: by_pillow(
        p, "JPEG", quality=90, progressive=True, restart_marker_blocks=5
    ),
    "restart.jpg": lambda p: by_pillow(p, "JPEG", quality=90, restart_marker_rows=1),
    "optimised.jpg": lambda p: by_pillow(p, "JPEG", quality=90, optimize=True),
    "adobe_rgb.jpg": lambda p: _in_adobe_rgb(p, "JPEG"),
}

LOSSLESS = {
    "rgb.png": lambda p: by_pillow(p, "PNG"),
    "grey.png": lambda p: by_pillow(_mode(p, "L"), "PNG"),
    "grey_alpha.png": lambda p: by_pillow(with_alpha(_grey(p)), "PNG"),
    "rgba.png": lambda p: by_pillow(with_alpha(p), "PNG"),
    "grey16.png": lambda p: imagecodecs.png_encode(deep(_grey(p))),
    "rgba16.png": lambda p: imagecodecs.png_encode(with_alpha(deep(p))),
    "sideways.png": lambda p: _sideways(p, "PNG"),
    "lzw.tif": lambda p: by_tifffile(p, compression="lzw", predictor=True, rowsperstrip=16),
    "packbits.tif": lambda p: by_pillow(p, "TIFF", compression="packbits"),
    "zstd.tif": lambda p: by_tifffile(p, compression="zstd"),
    "tiled_planar.tif": lambda p: by_tifffile(
        np.moveaxis(p, 2, 0), planarconfig="separate", tile=(48, 48), compression="zlib"
    ),
    "rgb16.tif": lambda p: by_tifffile(deep(p)),
    "big_endian16.tif": lambda p: by_tifffile(deep(p), byteorder=">", compression="lzw", predictor=True),
    "bigtiff.tif": lambda p: by_tifffile(p, bigtiff=True),
    "float16.tif": lambda p: by_tifffile((p / 255).astype(np.float16), compression="zlib", predictor=True),
    "float32.tif": lambda p: by_tifffile((p / 255).astype(np.float32), compression="zlib", predictor=True),
    "float32_big_endian.tif": lambda p: by_tifffile((p / 255).astype(np.float32), byteorder=">"),
    "float64.tif": lambda p: by_tifffile(p / 255),
    "cmyk.tif": lambda p: by_pillow(_mode(p, "CMYK"), "TIFF", compression="tiff_lzw"),
    "cmyk_alpha.tif": lambda p: by_tifffile(
        with_alpha(np.asarray(_mode(p, "CMYK"))), photometric="separated", extrasamples=[2]
    ),
    "premultiplied16.tif": lambda p: by_tifffile(_premultiplied(deep(p)), extrasamples=[1]),
    "spare_channels.tif": lambda p: by_tifffile(np.dstack([p, p]), extrasamples=[0, 0, 0]),
    "white_is_zero.tif": lambda p: by_tifffile(~_grey(p), photometric="miniswhite"),
    "sideways.tif": lambda p: by_tifffile(np.rot90(p), extratags=[(274, "H", 1, 6, True)]),
    "lossless.webp": lambda p: by_pillow(with_alpha(p), "WEBP", lossless=True, method=0),
    "lossless.heic": lambda p: by_libheif(p, quality=-1, chroma=444, matrix_coefficients=0),
    "lossless.avif": lambda p: imagecodecs.avif_encode(p, 100, speed=10, matrix=0),
}

COARSE = {
    "palette.png": lambda p: by_pillow(Image.fromarray(p).quantize(), "PNG"),
    "palette.tif": lambda p: by_pillow(Image.fromarray(p).quantize(), "TIFF"),
    "jpeg.tif": lambda p: by_pillow(p, "TIFF", compression="jpeg", quality=90),
    "jpeg_ycbcr_tiled.tif": lambda p: by_tifffile(p, compression="jpeg", tile=(64, 64)),
    "sideways.jpg": lambda p: _sideways(p, "JPEG"),
}

LOSSY = {
    "lossy.webp": lambda p: _in_adobe_rgb(p, "WEBP"),
    "lossy_alpha.webp": lambda p: by_pillow(with_alpha(p), "WEBP", quality=85),
    "420.heic": lambda p: by_libheif(p, quality=50),
    "grid.heic": lambda p: by_libheif(p, quality=50, tile_size=128),
    "grey.heic": lambda p: by_libheif(_grey(p), "L", quality=35),
    "rgba10.heic": lambda p: by_libheif(with_alpha(deep(p)), "RGBA;16", quality=50),
    "sideways.heic": lambda p: by_libheif(np.rot90(p), quality=50, exif=exif_with({274: 6})),
    "420.avif": lambda p: by_pillow(p, "AVIF", speed=10),
    "sideways.avif": lambda p: _sideways(p, "AVIF"),
    "rgba10.avif": lambda p: imagecodecs.avif_encode(
        with_alpha(deep(p)) >> 6, 80, speed=10, bitspersample=10
    ),
}

VARIANTS = JPEGS | LOSSLESS | COARSE | LOSSY
