"""Recipes and file lists, as text."""

import codecs


def decoded(data: bytes) -> str:
    """UTF-8, or the UTF-16 of Notepad and PowerShell. Other bytes stay as a file name would hold them."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "surrogateescape")
