"""`hiedit train`. Torch is imported only once a command runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from hiedit.errors import ModelError, OutputError
from hiedit.training.kinds import NetworkKind, kind_named

if TYPE_CHECKING:
    from rich.progress import Progress

    from hiedit.training.run import Run

T = TypeVar("T")

app = typer.Typer(no_args_is_help=True, help="Train a network of your own. Needs the `train` extra.")


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


NetworkOption = Annotated[NetworkKind, typer.Option("--network", help="The kind of network.")]
DeviceOption = Annotated[Device, typer.Option(help="Where to train.")]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what exists.")]


@app.command()
def prepare(
    folder: Annotated[
        Path, typer.Argument(help="Pictures with a labels.csv, CelebA, CelebAMask-HQ, FER+ or RafD.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write, such as faces.npz.")],
    network: NetworkOption = NetworkKind.WARP,
    overwrite: Overwrite = False,
) -> None:
    """Align the faces of a dataset, once."""
    if output.exists() and not overwrite:
        raise OutputError(f"{output} exists; --overwrite replaces it")
    with _training() as progress:

        def track(items: Iterable[T], total: int) -> Iterable[T]:
            return progress.track(items, total, description="Aligning")

        output.parent.mkdir(parents=True, exist_ok=True)
        faces = kind_named(network).prepare(folder, track)
        faces.save(output)
    typer.echo(f"faces kept: {len(faces.crops)}", err=True)
    typer.echo(output)


@app.command()
def start(
    data: Annotated[list[Path], typer.Argument(help="Files made by `hiedit train prepare`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the run.")],
    network: NetworkOption = NetworkKind.WARP,
    preset: Annotated[str | None, typer.Option(help="cpu, the default, or paper.")] = None,
    attr: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A label to learn. Repeats.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="SETTING=VALUE", help="Such as steps=500. Repeats.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Fit the schedule into this time.")] = None,
    device: DeviceOption = Device.AUTO,
) -> None:
    """Start a run."""
    with _training() as progress:
        from hiedit.training.run import Run, configure

        config = configure(network, data, preset, attr or [], changes or [], minutes)
        _train(Run.create(output, config), device, progress)
    typer.echo(output)


@app.command()
def resume(folder: RunArgument, device: DeviceOption = Device.AUTO) -> None:
    """Continue a run from its last checkpoint."""
    with _training() as progress:
        from hiedit.training.run import Run

        _train(Run.open(folder), device, progress)
    typer.echo(folder)


@app.command()
def export(
    folder: RunArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder, for `apply --models`.")],
    data: Annotated[str, typer.Option(help="What it was trained on, for the manifest.")] = "not stated",
    licence: Annotated[str, typer.Option(help="Its terms, for the manifest.")] = "not stated",
    overwrite: Overwrite = False,
) -> None:
    """Write a run's networks as ONNX files."""
    with _training():
        from hiedit.training.export import export_run
        from hiedit.training.run import Run

        paths = export_run(Run.open(folder), output, data, licence, overwrite)
    for path in paths:
        typer.echo(path)


def _train(run: "Run", device: Device, progress: "Progress") -> None:
    from hiedit.training.loop import torch_device, train

    task = progress.add_task("Training", total=1)
    train(run, torch_device(device), lambda done: progress.update(task, completed=done))


@contextmanager
def _training() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    try:
        with Progress(console=console, disable=not console.is_terminal) as progress:
            yield progress
    except ModuleNotFoundError as error:
        raise ModelError(f"training needs {error.name}: install hiedit with its `train` extra") from error
    except OSError as error:
        raise OutputError(f"cannot write {error.filename or 'the result'}: {error.strerror}") from error
