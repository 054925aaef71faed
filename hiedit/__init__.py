"""Believable face edits on full-size photos.

import hiedit

hiedit.apply("photo.jpg", {"smiling": 0.8}).save("smiling.jpg")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hiedit.errors import HieditError, InputError, ModelError, NoFaceError, OutputError, UsageError

# These bring in NumPy and OpenCV, which `hiedit --help` should not wait for.
if TYPE_CHECKING:
    from hiedit.api import Editor, LoadedPhoto, apply
    from hiedit.result import FoundFace, Picture, Result
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'hiedit' has no attribute {name!r}")
        return getattr(import_module("hiedit.api"), name)

    def __dir__():
        return __all__


__all__ = [
    "Editor",
    "FoundFace",
    "HieditError",
    "InputError",
    "LoadedPhoto",
    "ModelError",
    "NoFaceError",
    "OutputError",
    "Picture",
    "Result",
    "UsageError",
    "apply",
]
