"""Decoding, encoding and metadata. A codec library is imported only when a file needs it."""

from hiedit.photo.atomic import OutputExistsError, write_atomically
from hiedit.photo.files import Encoded, encode_photo, read_photo
from hiedit.photo.formats import Format, format_for_suffix, refusal_for_suffix
from hiedit.photo.photo import Photo

__all__ = [
    "Encoded",
    "Format",
    "OutputExistsError",
    "Photo",
    "encode_photo",
    "format_for_suffix",
    "read_photo",
    "refusal_for_suffix",
    "write_atomically",
]
