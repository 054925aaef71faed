"""JPEG, without generation loss: blocks that no edit touches keep their coefficients."""

from hiedit.photo.jpeg.files import CAPACITY, decode, encode, size

__all__ = ["CAPACITY", "decode", "encode", "size"]
