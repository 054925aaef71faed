"""EXIF, XMP, IPTC and text, whichever format they came in."""

from hiedit.photo.metadata.metadata import SIGNATURE_LOSS, Metadata, Text

__all__ = ["SIGNATURE_LOSS", "Metadata", "Text"]
