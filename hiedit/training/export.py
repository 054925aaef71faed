"""Turns a run's networks into ONNX files in a model folder."""

import hashlib
import logging
import warnings
from pathlib import Path

import numpy as np
import torch

from hiedit.errors import ModelError
from hiedit.nets.manifest import FILE_NAME, ModelEntry, manifest_text, read_manifest
from hiedit.nets.network import Network
from hiedit.photo import OutputExistsError, write_atomically
from hiedit.training.run import Run
from hiedit.training.trainer import Export

_TOLERANCE = 2e-3


def export_run(run: Run, folder: Path, data: str, licence: str, overwrite: bool = False) -> list[Path]:
    """Adds the networks to the folder's manifest, which records `data` and `licence`."""
    trainer = run.trainer(torch.device("cpu"))
    run.restore(trainer)
    exports = trainer.exports(run.folder.resolve().name)
    paths = {name: folder / f"{name}.onnx" for name in exports}
    if not overwrite and (taken := [path for path in paths.values() if path.exists()]):
        raise OutputExistsError(f"{taken[0]} exists; --overwrite replaces it")
    models = {name: _checked_onnx(name, export) for name, export in exports.items()}
    # Read after the slow conversion, so that another export to this folder in the meantime is kept.
    entries = read_manifest(folder) if (folder / FILE_NAME).exists() else {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, export in exports.items():
        write_atomically(paths[name], models[name], overwrite=True)
        shapes = {key: list(example.shape[1:]) for key, example in export.inputs.items()}
        sha256 = hashlib.sha256(models[name]).hexdigest()
        entries[name] = ModelEntry(
            paths[name].name, sha256, shapes, data, licence, export.edits, export.edit_kind
        )
    write_atomically(folder / FILE_NAME, manifest_text(entries).encode(), overwrite=True)
    return list(paths.values())


def _checked_onnx(name: str, export: Export) -> bytes:
    model = to_onnx(export)
    with torch.no_grad():
        expected = export.network(*export.inputs.values())
    found = Network(name, model).run(**{key: example.numpy() for key, example in export.inputs.items()})
    for ours, theirs in zip(expected if isinstance(expected, tuple) else [expected], found, strict=True):
        if not np.allclose(ours.numpy(), theirs, rtol=_TOLERANCE, atol=_TOLERANCE):
            raise ModelError(f"the ONNX form of {name} does not agree with torch")
    return model


def to_onnx(export: Export) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            export.network.eval(),
            tuple(export.inputs.values()),
            input_names=list(export.inputs),
            output_names=list(export.outputs),
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's stack trace, which would publish the paths of whoever trained it.
    graph = model.graph
    for part in (
        model,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")  # type: ignore[attr-defined]
    data: bytes = model.SerializeToString()
    return data
