"""Codec libraries that log, imported on first use and kept off stderr."""

import importlib
import logging
from functools import cache
from typing import Any, Literal


@cache
def quiet(name: Literal["imagecodecs", "tifffile"]) -> Any:
    # Python prints the warnings of a logger that has no handler. An application's handlers still get them.
    logging.getLogger(name).addHandler(logging.NullHandler())
    return importlib.import_module(name)
