"""Sample depths. In memory, integer samples fill their type: 10-bit white is 65,535."""

import numpy as np
from numpy.typing import DTypeLike

from hiedit.imaging.geometry import Floats, Pixels

# A float file may hold NaN or infinity, and NumPy would complain of them on stderr.
ignoring_float_warnings = np.errstate(invalid="ignore", over="ignore")


def peak(dtype: DTypeLike) -> int:
    """The value of white."""
    return 1 if np.dtype(dtype).kind == "f" else int(np.iinfo(np.dtype(dtype).name).max)


def integer_type(bits: int) -> type[np.uint8 | np.uint16]:
    return np.uint8 if bits <= 8 else np.uint16


def to_unit(pixels: Pixels) -> Floats:
    """A float32 copy in which white is 1."""
    unit: Floats = np.divide(pixels, peak(pixels.dtype), dtype=np.float32)
    return unit


def from_unit(unit: Floats, dtype: DTypeLike) -> Pixels:
    """Integers are clipped to their range. Floats may be brighter than white."""
    if np.dtype(dtype).kind == "f":
        return unit.astype(dtype)
    return np.rint(displayable(unit) * peak(dtype)).astype(dtype)


def displayable(unit: Floats) -> Floats:
    """Between black and white. Unlike `clip`, this also turns NaN into black."""
    clipped: Floats = unit.clip(0, 1)
    clipped[np.isnan(clipped)] = 0
    return clipped


def widened(samples: Pixels, bits: int) -> Pixels:
    """Samples of `bits` bits, stretched to fill their type."""
    if bits in (8, 16):
        return samples
    stretched: Pixels = from_unit(np.linspace(0, 1, 1 << bits), integer_type(bits))[samples]
    return stretched


def narrowed(pixels: Pixels, bits: int) -> Pixels:
    """Integer pixels as samples of `bits` bits: the exact inverse of `widened`."""
    if bits == pixels.dtype.itemsize * 8:
        return pixels
    levels = np.rint(np.linspace(0, (1 << bits) - 1, peak(pixels.dtype) + 1)).astype(integer_type(bits))
    samples: Pixels = levels[pixels]
    return samples


def packed_rows(samples: Pixels, bits: int, order: str) -> Pixels:
    """Rows × bytes, as PNG and TIFF store them. `order` is `<` or `>`."""
    rows = samples.reshape(len(samples), -1)
    if bits == rows.dtype.itemsize * 8:
        return np.ascontiguousarray(rows, rows.dtype.newbyteorder("<" if order == "<" else ">")).view(
            np.uint8
        )
    digits = (rows[..., None] >> np.arange(bits - 1, -1, -1, dtype=np.uint8)) & 1
    return np.packbits(digits.reshape(len(rows), -1), axis=1)


def nearest_entries(pixels: Pixels, palette: Pixels) -> Pixels:
    """Height × width × 1: the palette entry closest to each 8-bit pixel."""
    padded = np.zeros((*pixels.shape[:2], 4), np.uint8)
    padded[..., : pixels.shape[2]] = pixels
    distinct, places = np.unique(padded.view(np.uint32), return_inverse=True)
    colours = distinct.view(np.uint8).reshape(-1, 4)[:, : pixels.shape[2]].astype(np.int32)
    entries = palette.astype(np.int32)
    distances = (entries**2).sum(axis=1) - 2 * colours @ entries.T
    nearest: Pixels = distances.argmin(axis=1).astype(np.uint8)[places].reshape(*pixels.shape[:2], 1)
    return nearest
