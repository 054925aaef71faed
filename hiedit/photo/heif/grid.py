"""A large picture coded as a grid of tiles, one at a time."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import replace

from hiedit.imaging.geometry import Box
from hiedit.photo.heif.container import AUXILIARY_OF, PARTS, Container, Item, Property
from hiedit.photo.heif.picture import Picture

_LONGEST_SIDE = 2048
_SIDE_STEP = 64


def encode_grid(frame: Box, encode_tile: Callable[[Box], Container]) -> Container:
    """Tiles are all of one size, so those at the right and bottom reach past the frame."""
    width, height = _tile_side(frame.width), _tile_side(frame.height)
    xs, ys = range(0, frame.width, width), range(0, frame.height, height)
    tiles = [encode_tile(Box(x, y, width, height)) for y in ys for x in xs]
    recipe = struct.pack(">BBBBII", 0, 1, len(ys) - 1, len(xs) - 1, frame.width, frame.height)
    colours = [Picture(tile, tile.primary) for tile in tiles]
    items = _plane(1, recipe, [picture.item for picture in colours])
    if alphas := [alpha.item for picture in colours for alpha in picture.auxiliaries]:
        key = len(items) + 1
        items |= _plane(key, recipe, alphas)
        items[key] = replace(items[key], references={**items[key].references, AUXILIARY_OF: (1,)})
    return Container(tiles[0].brands, 1, items)


def _tile_side(length: int) -> int:
    count = -(-length // _LONGEST_SIDE)
    return -(-length // (count * _SIDE_STEP)) * _SIDE_STEP


def _plane(key: int, recipe: bytes, tiles: Sequence[Item]) -> dict[int, Item]:
    """The grid under `key`, and its tiles after it."""
    parts = {n: replace(tile, references={}, hidden=True) for n, tile in enumerate(tiles, key + 1)}
    shared = (p for p in tiles[0].properties if p.kind in (b"pixi", b"colr", b"auxC"))
    size = Property(b"ispe", bytes(4) + recipe[4:])
    return {key: Item(b"grid", recipe, (size, *shared), {PARTS: tuple(parts)}), **parts}
