"""TIFF. Strips and tiles that no edit touches are copied as they are, and so are the other pages."""

from hiedit.photo.tiff.files import CAPACITY, decode, encode, size

__all__ = ["CAPACITY", "decode", "encode", "size"]
