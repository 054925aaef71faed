"""Decoding, encoding and metadata. A codec library is imported only when a file needs it."""

from hiedit.photo.atomic import OutputExistsError, write_atomically
from hiedit.photo.codec import Encoded
from hiedit.photo.files import encode_photo, pixel_count, read_photo
from hiedit.photo.formats import MAX_PIXELS, Format, format_for_suffix, refusal_for_suffix
from hiedit.photo.photo import Photo

__all__ = [
    "MAX_PIXELS",
    "Encoded",
    "Format",
    "OutputExistsError",
    "Photo",
    "encode_photo",
    "format_for_suffix",
    "pixel_count",
    "read_photo",
    "refusal_for_suffix",
    "write_atomically",
]
