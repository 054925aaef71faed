"""PNG, in every colour type and depth."""

from hiedit.photo.png.files import CAPACITY, decode, encode, size

__all__ = ["CAPACITY", "decode", "encode", "size"]
