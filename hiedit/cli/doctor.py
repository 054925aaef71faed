"""`hiedit doctor`: tries each part that editing needs, and says how to mend those that fail."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

from hiedit.cli.streams import print_result
from hiedit.errors import ModelError, first_line
from hiedit.nets.models import Models

_REINSTALL = "install hiedit again"
_GET_CUDA = "install hiedit's `cuda` extra and an NVIDIA driver for CUDA 13"
_RUNTIMES = ("onnxruntime", "onnxruntime-gpu")


@dataclass(frozen=True)
class Finding:
    part: str
    ok: bool
    detail: str
    fix: str = ""


def doctor(own_folder: Path | None, device: str, as_json: bool) -> int:
    findings = list(_findings(own_folder, device))
    width = max(len(finding.part) for finding in findings)
    for finding in findings:
        state = "ok   " if finding.ok else "FAULT"
        line = f"{state} {finding.part:{width}}  {finding.detail}" + f". Fix: {finding.fix}" * (
            not finding.ok
        )
        print_result(json.dumps(asdict(finding)) if as_json else line)
    return 0 if all(finding.ok for finding in findings) else ModelError.exit_code


def _findings(own_folder: Path | None, device: str) -> Iterator[Finding]:
    from hiedit.loading import open_models
    from hiedit.photo import Format

    mend_runtime = f"pip uninstall {' '.join(_RUNTIMES)}, then {_REINSTALL}"
    yield _tried("runtime", _runtime, mend_runtime)
    mend_model = f"{_REINSTALL}, or export your own model again"
    try:
        models = open_models(own_folder, device)
    except ModelError as error:
        yield Finding("models", False, str(error), mend_model)
    else:
        if device == "cuda":
            mend_model = f"{_GET_CUDA}, or leave out --device"
        elif device == "auto":
            yield _tried("device", partial(_best_device, models), mend_runtime)
        for name in models.entries:
            yield _tried(name, partial(models.self_test, name), mend_model)
    for format in Format:
        yield _tried(format, partial(_round_trip, format), _REINSTALL)


def _tried(part: str, attempt: Callable[[], str], fix: str) -> Finding:
    try:
        return Finding(part, True, attempt())
    except Exception as error:  # a broken install can raise anything
        return Finding(part, False, first_line(error), fix)


def _runtime() -> str:
    installed = {f"{name} {found.version}" for name in _RUNTIMES for found in distributions(name=name)}
    if not installed:
        raise ModelError("onnxruntime is not installed")
    if len(installed) > 1:
        raise ModelError(f"{' and '.join(sorted(installed))} share a folder, and break each other")
    return installed.pop()


def _best_device(models: Models) -> str:
    """Having no GPU is no fault."""
    try:
        models.move_to_cuda()
    except ModelError as error:
        return f"the CPU, since {error}"
    return "CUDA for many photos, and the CPU for few"


def _round_trip(format: str) -> str:
    import numpy as np

    from hiedit.photo import Format, Photo, encode_photo, read_photo

    read_photo(encode_photo(Photo.from_array(np.zeros((64, 64, 3), np.uint8)), Format(format)).data)
    return "writes and reads"
