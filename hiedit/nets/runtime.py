"""Sessions of onnxruntime, on the CPU or on CUDA."""

import ctypes
import io
import os
import sys
from contextlib import redirect_stdout
from functools import cache

from hiedit.errors import ModelError

# onnxruntime reads this once, on import, and uploads usage data without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_FATAL_ONLY = 4
# TF32 would move fields by enough to show, and a search for the best kernels costs more than it saves.
_CUDA_OPTIONS = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}


def open_session(model: bytes, cuda: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # These networks are too small to gain from threads of their own; callers run several at once instead.
    options.intra_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    if cuda:
        _load_cuda()
    providers = [(CUDA, _CUDA_OPTIONS), CPU] if cuda else [CPU]
    session = onnxruntime.InferenceSession(model, options, providers=providers, enable_fallback=False)
    if cuda and session.get_providers()[0] != CUDA:
        raise ModelError("CUDA cannot run: onnxruntime did not start its CUDA provider")
    return session


@cache
def _load_cuda() -> None:
    if CUDA not in onnxruntime.get_available_providers():
        raise ModelError("CUDA cannot run: the installed onnxruntime is not onnxruntime-gpu")
    _start_driver()
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    # It reports each missing library by printing, and stdout may be carrying a picture.
    with redirect_stdout(io.StringIO()) as printed:
        onnxruntime.preload_dlls()
    for line in printed.getvalue().splitlines():
        if line.startswith("Failed to load "):
            library = line.removeprefix("Failed to load ").partition(": ")[0]
            raise ModelError(f"CUDA cannot run: {library} is missing; install hiedit with its `cuda` extra")


def _start_driver() -> None:
    """First, since it is quick, and CUDA's libraries take long to load."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        raise ModelError("CUDA cannot run: no NVIDIA driver is installed") from None
    if status := driver.cuInit(0):
        raise ModelError(f"CUDA cannot run: the NVIDIA driver finds no GPU that it can use (error {status})")
