"""Opening the models. It imports little, so that they can load while the rest of hiedit does."""

import contextlib
import math
import os
import threading
from collections.abc import Collection, Iterable
from pathlib import Path

from hiedit.errors import ModelError, UsageError
from hiedit.nets.models import Models

_FACE_NETWORKS = ("face_detector", "face_landmarks")
# Starting CUDA is reckoned at two seconds, and a photo keeps a core in the networks for about 35 ms.
_PHOTOS_PER_CORE_FOR_CUDA = 60


def open_models(own_folder: str | os.PathLike[str] | None, device: str = "cpu") -> Models:
    """For `auto` they start on the CPU, until `choose_device` knows how much work there is."""
    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"the device must be auto, cpu or cuda, not {device!r}")
    return Models(None if own_folder is None else Path(own_folder), cuda=device == "cuda")


def choose_device(models: Models, device: str, photos_per_core: float = math.inf) -> None:
    """For `auto`, takes CUDA if it works and pays for its start."""
    if device == "auto" and photos_per_core >= _PHOTOS_PER_CORE_FOR_CUDA:
        with contextlib.suppress(ModelError):
            models.move_to_cuda()


def networks_for(models: Models, edits: Collection[str]) -> list[str]:
    """In the order of their use. Any other is loaded when a stage asks for it."""
    makers = [name for name, entry in models.entries.items() if entry.edits.keys() & edits]
    looks = models.makers("appearance").keys()
    parsers = {"parser": set(edits) - looks, "hair_parser": looks & edits}
    return [*_FACE_NETWORKS, *makers, *(name for name, users in parsers.items() if users)]


def load_in_background(models: Models, names: Iterable[str]) -> threading.Thread:
    """onnxruntime lets go of the interpreter while it loads, so this keeps a second core busy."""

    def load() -> None:
        # A network that fails here fails again, and is reported, where it is used.
        with contextlib.suppress(ModelError):
            for name in names:
                models.network(name)

    thread = threading.Thread(target=load)
    thread.start()
    return thread
