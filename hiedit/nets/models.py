"""The shipped networks, with a user's own laid over them. Each is checked and loaded on first use."""

from __future__ import annotations

import hashlib
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from hiedit.edit import EditInfo
from hiedit.errors import ModelError
from hiedit.nets.manifest import ModelEntry, read_manifest

if TYPE_CHECKING:
    from hiedit.nets.network import Network

# A scorer or a baseline lists labels too, but makes no edit of that name.
_APPLIED_KINDS = ("warp", "appearance")


def shipped_folder() -> Path:
    """`models/` is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


class Models:
    """Safe to share between threads."""

    def __init__(self, own_folder: Path | None = None, cuda: bool = False) -> None:
        self._cuda = cuda
        self.entries: dict[str, ModelEntry] = {}
        self._paths: dict[str, Path] = {}
        for folder in [shipped_folder(), *([own_folder] if own_folder else [])]:
            for name, entry in read_manifest(folder).items():
                # A user's network replaces edits one by one, so the rest of a shipped namesake's remain.
                key = f"own {name}" if entry.edits and name in self.entries else name
                self.entries[key], self._paths[key] = entry, folder / entry.file
        self._networks: dict[str, Network] = {}
        self._locks = {name: threading.Lock() for name in self.entries}

    def makers(self, edit_kind: str) -> dict[str, str]:
        """For each edit of this kind, the name of the network that makes it. The user's own win."""
        kinds = {edit_kind, *_APPLIED_KINDS}
        rivals = {name: entry for name, entry in self.entries.items() if entry.edit_kind in kinds}
        makers = {edit: name for name, entry in rivals.items() for edit in entry.edits}
        return {edit: name for edit, name in makers.items() if self.entries[name].edit_kind == edit_kind}

    def offered(self, edit_kind: str) -> list[EditInfo]:
        makers = self.makers(edit_kind)
        return [EditInfo(edit, edit_kind, self.entries[name].edits[edit]) for edit, name in makers.items()]

    def network(self, name: str) -> Network:
        if name not in self.entries:
            raise ModelError(f"the manifest lists no model named {name}; install hiedit again")
        with self._locks[name]:
            if name not in self._networks:
                self._networks[name] = self._load(name, self._cuda)
        return self._networks[name]

    def self_test(self, name: str) -> str:
        """Runs a network, and describes it."""
        return f"ran on {self._tried(name, self.network(name)).provider}, sha256 {self.entries[name].sha256}"

    def move_to_cuda(self) -> None:
        """Every network or, with an error that says why, none."""
        moved = {name: self._tried(name, self._load(name, cuda=True)) for name in self.entries}
        for name, network in moved.items():
            with self._locks[name]:
                self._networks[name] = network

    def _tried(self, name: str, network: Network) -> Network:
        """Only a run shows whether a provider works."""
        import numpy as np

        network.run(**{key: np.zeros([1, *shape]) for key, shape in self.entries[name].inputs.items()})
        return network

    def _load(self, name: str, cuda: bool) -> Network:
        from hiedit.nets.network import Network

        path = self._paths[name]
        try:
            model = path.read_bytes()
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        if hashlib.sha256(model).hexdigest() != self.entries[name].sha256:
            raise ModelError(f"the model {path} is damaged: its hash is not the one in the manifest")
        return Network(name, model, cuda)
