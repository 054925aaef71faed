"""`hiedit train`. Torch is imported only once a command runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from hiedit.cli.options import FILE
from hiedit.cli.streams import print_message, print_result
from hiedit.errors import ModelError, OutputError
from hiedit.training.kinds import NetworkKind, kind_named

if TYPE_CHECKING:
    from rich.progress import Progress

    from hiedit.training.prepare import Track
    from hiedit.training.run import Run

T = TypeVar("T")

_network = click.option(
    "--network",
    type=click.Choice([kind.value for kind in NetworkKind]),
    default=NetworkKind.WARP.value,
    show_default=True,
)
_device = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", help="auto takes CUDA if it can."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files that exist.")


@click.group("train")
def app() -> None:
    """Train a network of your own. Needs the `train` extra.

    \b
    Examples:
      hiedit train prepare portraits/ -o faces.npz
      hiedit train start faces.npz -o runs/dimples --attr dimples
      hiedit train export runs/dimples -o my_models
      hiedit apply photo.jpg --models my_models --attr dimples
    """


@app.command()
@click.argument("folder", type=FILE)
@click.option("--output", "-o", type=FILE, required=True, help="The file to write, such as faces.npz.")
@_network
@overwrite_option
def prepare(folder: Path, output: Path, network: str, overwrite: bool) -> None:
    """Align the faces of a dataset, once.

    FOLDER holds pictures and a labels.csv, or CelebA, CelebAMask-HQ, FER+ or RafD.
    """
    refuse_to_replace(output, overwrite)
    with with_train_extra() as progress:
        output.parent.mkdir(parents=True, exist_ok=True)
        faces = kind_named(network).prepare(folder, tracking(progress, "Aligning"))
        faces.save(output)
    print_message(f"faces kept: {len(faces.crops)}")
    print_result(str(output))


@app.command()
@click.argument("data", type=FILE, nargs=-1, required=True)
@click.option("--output", "-o", type=FILE, required=True, help="A folder for the run.")
@_network
@click.option("--preset", metavar="NAME", help="cpu, the default; paper; or a baseline or ablation.")
@click.option("--attr", multiple=True, metavar="NAME", help="A label to learn. Repeats.")
@click.option("--set", "changes", multiple=True, metavar="SETTING=VALUE", help="Such as steps=500. Repeats.")
@click.option("--minutes", type=float, help="Fit the schedule into this time.")
@_device
def start(
    data: tuple[Path, ...],
    output: Path,
    network: str,
    preset: str | None,
    attr: tuple[str, ...],
    changes: tuple[str, ...],
    minutes: float | None,
    device: str,
) -> None:
    """Start a run on files made by `hiedit train prepare`."""
    with with_train_extra() as progress:
        from hiedit.training.run import Run, configure

        config = configure(network, data, preset, attr, changes, minutes)
        _train(Run.create(output, config), device, progress)
    print_result(str(output))


@app.command()
@click.argument("run", type=FILE)
@_device
def resume(run: Path, device: str) -> None:
    """Continue a run from its last checkpoint."""
    with with_train_extra() as progress:
        from hiedit.training.run import Run

        _train(Run.open(run), device, progress)
    print_result(str(run))


@app.command()
@click.argument("run", type=FILE)
@click.option("--output", "-o", type=FILE, required=True, help="The model folder, for `apply --models`.")
@click.option("--data", default="not stated", help="What it was trained on, for the manifest.")
@click.option("--licence", default="not stated", help="Its terms, for the manifest.")
@overwrite_option
def export(run: Path, output: Path, data: str, licence: str, overwrite: bool) -> None:
    """Write a run's networks as ONNX files."""
    with with_train_extra():
        from hiedit.training.export import export_run
        from hiedit.training.run import Run

        paths = export_run(Run.open(run), output, data, licence, overwrite)
    for path in paths:
        print_result(str(path))


def _train(run: "Run", device: str, progress: "Progress") -> None:
    from hiedit.training.loop import torch_device, train

    task = progress.add_task("Training", total=1)
    train(run, torch_device(device), lambda done: progress.update(task, completed=done))


def refuse_to_replace(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise OutputError(f"{path} exists; --overwrite replaces it")


def tracking(progress: "Progress", description: str) -> "Track":
    def track(items: Iterable[T], total: int) -> Iterable[T]:
        return progress.track(items, total, description=description)

    return track


@contextmanager
def with_train_extra() -> Iterator["Progress"]:
    try:
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(console=console, disable=not console.is_terminal) as progress:
            yield progress
    except ModuleNotFoundError as error:
        raise ModelError("this needs more packages: install hiedit with its `train` extra") from error
    except OSError as error:
        raise OutputError(f"cannot write {error.filename or 'the result'}: {error.strerror}") from error
