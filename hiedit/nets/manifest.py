"""`manifest.json`: which networks a model folder holds, and where each came from."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hiedit.errors import ModelError

FILE_NAME = "manifest.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelEntry:
    file: str
    sha256: str
    inputs: dict[str, list[int]]
    """The shape of each input, without its batch axis."""
    data: str
    licence: str
    edits: dict[str, str] = field(default_factory=dict)
    """The edits that it makes and their meanings, in the order of its label axis."""
    edit_kind: str = ""


def read_manifest(folder: Path) -> dict[str, ModelEntry]:
    path = folder / FILE_NAME
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT_VERSION:
            raise ModelError(f"{path} has format {content['format']}, which needs a newer hiedit")
        entries = {name: ModelEntry(**entry) for name, entry in content["models"].items()}
        for entry in entries.values():
            if not (isinstance(entry.file, str) and isinstance(entry.edits, dict)):
                raise TypeError("`file` must be text and `edits` an object")
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged: {error}") from error
    return entries


def manifest_text(entries: Mapping[str, ModelEntry]) -> str:
    models = {name: asdict(entry) for name, entry in entries.items()}
    return json.dumps({"format": FORMAT_VERSION, "models": models}, indent=2) + "\n"
