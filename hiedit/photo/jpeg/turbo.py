"""libjpeg-turbo's TurboJPEG 3 interface: it reports damage, prints nothing and can rewrite single blocks.

The `turbojpeg` wheel supplies the library. Its Python module cannot reach the coefficients, so this calls C.
"""

import ctypes
import importlib.util
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_short, c_size_t, c_void_p
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from hiedit.errors import ModelError
from hiedit.imaging.geometry import Pixels

_PIXEL_FORMATS = {1: 6, 3: 0, 4: 11}
_FOR_EVERYTHING = 2
_PROGRESSIVE, _COPY_NO_MARKERS, _ARITHMETIC, _OPTIMISED = 32, 64, 128, 256
# Thousands of tiny scans would take minutes to decode.
_MOST_SCANS = 500
# The part of a 64-bit `jpeg_compress_struct` that follows its tables.
_SETTINGS_OFFSETS = range(248, 360, 4)


class _Parameter(IntEnum):
    QUALITY = 3
    SUBSAMPLING = 4
    COLOUR_MODEL = 8
    SCAN_LIMIT = 13
    RESTART_BLOCKS = 18


class Subsampling(IntEnum):
    UNUSUAL = -1
    NONE = 0
    S422 = 1
    S420 = 2
    GREY = 3
    S440 = 4
    S411 = 5
    S441 = 6


@dataclass(frozen=True)
class Header:
    subsampling: Subsampling
    has_luma: bool
    """YCbCr or YCCK, as against RGB, CMYK or grey stored as they are."""


@dataclass(frozen=True)
class Coding:
    progressive: bool
    arithmetic: bool
    optimised: bool
    restart_interval: int


class _Region(ctypes.Structure):
    _fields_ = (("x", c_int), ("y", c_int), ("width", c_int), ("height", c_int))


_Filter = ctypes.CFUNCTYPE(c_int, c_void_p, _Region, _Region, c_int, c_int, c_void_p)


class _Transform(ctypes.Structure):
    _fields_ = (
        ("crop", _Region),
        ("turn", c_int),
        ("options", c_int),
        ("data", c_void_p),
        ("filter", _Filter),
    )


def read_header(data: bytes) -> Header:
    with _instance() as handle:
        _check(handle, _library().tj3DecompressHeader(handle, data, c_size_t(len(data))))
        subsampling, model = (
            _library().tj3Get(handle, p) for p in (_Parameter.SUBSAMPLING, _Parameter.COLOUR_MODEL)
        )
    return Header(Subsampling(subsampling), model in (1, 4))


def decompress(data: bytes, pixels: Pixels) -> str | None:
    """Fills `pixels`, which must have the picture's shape. Gives libjpeg's first warning."""
    with _instance() as handle:
        target, layout = c_void_p(pixels.ctypes.data), _PIXEL_FORMATS[pixels.shape[2]]
        return _check(handle, _library().tj3Decompress8(handle, data, c_size_t(len(data)), target, 0, layout))


def compress(pixels: Pixels, quality: int, subsampling: Subsampling) -> bytes:
    with _instance() as handle:
        return _compress(handle, np.ascontiguousarray(pixels), quality, subsampling)


def transcode(data: bytes, coding: Coding, edit_row: Callable[[int, int, Pixels], None]) -> bytes:
    """`edit_row(component, row, blocks)` may write to that row of blocks, 64 quantised coefficients each."""
    failures: list[BaseException] = []
    with _instance() as handle:
        restart_interval = _restart_interval_field(handle) if coding.restart_interval else c_int()

        def visit(start: int, row: _Region, _: _Region, component: int, *__: object) -> int:
            try:
                restart_interval.value = coding.restart_interval
                blocks = np.frombuffer((c_short * (8 * row.width)).from_address(start), np.int16)
                edit_row(component, row.y // 8, blocks.reshape(-1, 64))
            except BaseException as failure:
                # ctypes would print it and go on, and Ctrl-C would leave a row unedited.
                failures.append(failure)
                return -1
            return 0

        options = _COPY_NO_MARKERS | coding.progressive * _PROGRESSIVE | coding.arithmetic * _ARITHMETIC
        transform = _Transform(options=options | coding.optimised * _OPTIMISED, filter=_Filter(visit))
        with _output() as (address, length):
            source = data, c_size_t(len(data))
            status = _library().tj3Transform(
                handle, *source, 1, byref(address), byref(length), byref(transform)
            )
            if failures:
                raise failures[0]
            _check(handle, status)
            return ctypes.string_at(address, length.value)


def _restart_interval_field(handle: c_void_p) -> c_int:
    """This release ignores the restart parameters in a transform, so the value goes into libjpeg's own field.

    A handle begins with libjpeg's compressor, whose layout differs between platforms. Compressing one
    pixel with a telltale interval shows where the field is.
    """
    telltale = c_int(0xC0DE)
    _library().tj3Set(handle, _Parameter.RESTART_BLOCKS, telltale)
    _compress(handle, np.zeros((1, 1, 1), np.uint8), 50, Subsampling.GREY)
    _library().tj3Set(handle, _Parameter.RESTART_BLOCKS, 0)
    fields = (c_int.from_address((handle.value or 0) + offset) for offset in _SETTINGS_OFFSETS)
    return next((field for field in fields if field.value == telltale.value), c_int())


def _compress(handle: c_void_p, pixels: Pixels, quality: int, subsampling: Subsampling) -> bytes:
    height, width, channels = pixels.shape
    _library().tj3Set(handle, _Parameter.QUALITY, quality)
    _library().tj3Set(handle, _Parameter.SUBSAMPLING, subsampling)
    with _output() as (address, length):
        source = c_void_p(pixels.ctypes.data), width, 0, height, _PIXEL_FORMATS[channels]
        _check(handle, _library().tj3Compress8(handle, *source, byref(address), byref(length)))
        return ctypes.string_at(address, length.value)


def _check(handle: c_void_p, status: int) -> str | None:
    if status == 0:
        return None
    message: str = _library().tj3GetErrorStr(handle).decode(errors="replace")
    if _library().tj3GetErrorCode(handle):
        raise ValueError(message)
    return message


@contextmanager
def _instance() -> Iterator[c_void_p]:
    handle = c_void_p(_library().tj3Init(_FOR_EVERYTHING))
    if not handle:
        raise MemoryError
    try:
        _library().tj3Set(handle, _Parameter.SCAN_LIMIT, _MOST_SCANS)
        yield handle
    finally:
        _library().tj3Destroy(handle)


@contextmanager
def _output() -> Iterator[tuple[c_void_p, c_size_t]]:
    address = c_void_p()
    try:
        yield address, c_size_t()
    finally:
        _library().tj3Free(address)


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(_library_path())
    if not hasattr(library, "tj3Init"):
        raise ModelError("JPEG needs libjpeg-turbo 3 or later, and the system's is older")
    library.tj3Init.restype = c_void_p
    library.tj3GetErrorStr.restype = c_char_p
    return library


def _library_path() -> str:
    wheel = importlib.util.find_spec("turbojpeg")
    if wheel and wheel.origin:
        for pattern in ("turbojpeg.*libs/libturbojpeg*", "turbojpeg-*.dll"):
            for path in Path(wheel.origin).parent.glob(pattern):
                return str(path)
    # The wheel is not built for every platform.
    from ctypes.util import find_library

    if system := find_library("turbojpeg"):
        return system
    raise ModelError(
        "JPEG needs the `turbojpeg` package or, where it has no wheel, the system's libjpeg-turbo 3"
    )
