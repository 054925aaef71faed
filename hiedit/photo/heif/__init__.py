"""HEIC and AVIF, which are one container around two video codecs."""

from hiedit.photo.heif.files import CAPACITY, decode, encode, size

__all__ = ["CAPACITY", "decode", "encode", "size"]
