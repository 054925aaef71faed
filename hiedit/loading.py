"""Opening the models. It imports little, so that they can load while the rest of hiedit does."""

import contextlib
import os
import threading
from collections.abc import Iterable
from pathlib import Path

from hiedit.errors import ModelError, UsageError
from hiedit.nets.models import Models

FACE_NETWORKS = ("face_detector", "face_landmarks")


def open_models(own_folder: str | os.PathLike[str] | None, device: str = "cpu") -> Models:
    if device not in ("cpu", "cuda"):
        raise UsageError(f"the device must be cpu or cuda, not {device!r}")
    return Models(None if own_folder is None else Path(own_folder), cuda=device == "cuda")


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
