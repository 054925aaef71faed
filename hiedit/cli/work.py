"""What each command does, once its options are read. Importing this brings in NumPy and OpenCV."""

import gc
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2

from hiedit.api import Editor
from hiedit.choice import FaceChoice, parse_box
from hiedit.cli.batch import Outcome, is_taken, run_jobs
from hiedit.cli.inputs import Sources, real
from hiedit.cli.plan import Destination, Job, plan
from hiedit.cli.report import Report, Reporter, Status
from hiedit.cli.streams import Place, Stream, print_result, read_stdin
from hiedit.edit import STRENGTH_LIMIT, Edit
from hiedit.errors import NoFaceError, OutputError, UsageError
from hiedit.imaging.geometry import Box
from hiedit.loading import choose_device
from hiedit.nets.models import Models
from hiedit.recipe import Recipe, read_recipe
from hiedit.result import format_named
from hiedit.threads import default_threads


@dataclass(frozen=True)
class Run:
    """The options that every command on photos has."""

    sources: Sources
    destination: Destination
    models: Models
    device: str
    editor: Editor
    boxes: Sequence[Box]
    jobs: int | None
    as_json: bool

    @classmethod
    def of(
        cls,
        ending: str,
        *,
        inputs: Sequence[str],
        output: str | None,
        format: str | None,
        overwrite: bool,
        box: Sequence[str],
        models: Models,
        device: str,
        files_from: str | None = None,
        null: bool = False,
        recursive: bool = False,
        root: Path | None = None,
        jobs: int | None = None,
        as_json: bool = False,
    ) -> "Run":
        sources = Sources(inputs, files_from, null, recursive, root)
        destination = Destination.of(sources, output, ending, format, overwrite)
        if as_json and destination.file is Stream.STANDARD:
            raise UsageError("stdout cannot carry both --json and a picture: name a file with -o")
        boxes = [parse_box(one) for one in box]
        return cls(sources, destination, models, device, Editor(models), boxes, jobs, as_json)

    def each(self, work: Callable[[Job], Outcome]) -> int:
        entries = plan(self.sources, self.destination)
        cores = default_threads()
        photos = sum(isinstance(entry, Job) for entry in entries)
        workers = min(self.jobs or cores, max(photos, 1))
        choose_device(self.models, self.device, photos / min(workers, cores))
        # The cores go to whole files first, which never wait for each other.
        self.editor.threads = max(cores // workers, 1)
        cv2.setNumThreads(self.editor.threads)
        if len(entries) > 1:
            # `main` turned it off for the imports, and one photo makes too little garbage to matter.
            gc.enable()
        reporter = Reporter(len(entries), self.sources.is_batch, self.as_json)
        return run_jobs(entries, work, self.destination, workers, reporter)


def apply(
    run: Run,
    attr: Sequence[str],
    recipe_file: Path | None,
    alpha: float,
    face: str | None,
    quality: int | None,
    strip: bool,
    map_file: Path | None,
) -> int:
    _require_edits(attr, recipe_file)
    recipe = read_recipe(recipe_file, run.editor.edits) if recipe_file else Recipe()
    try:
        recipe = run.editor.recipe(recipe.plus(map(Edit.parse, attr)), alpha)
    except UsageError as error:
        raise UsageError(f"{recipe_file}: {error}" if recipe_file and not attr else error) from None
    faces = None if face is None else FaceChoice.parse(face)
    map_format = _check_stretch_map(run, map_file) if map_file else None

    def work(job: Job) -> Outcome:
        if map_file and isinstance(job.output, Path) and real(map_file) == real(job.output):
            raise UsageError("--stretch-map needs a file of its own")
        result = run.editor.apply(_source(job), recipe, faces=faces, boxes=run.boxes)
        encoded = result.encode(job.format, quality=quality, strip=strip)
        files: dict[Place, bytes] = {map_file: result.stretch_map().to_bytes(map_format)} if map_file else {}
        report = Report(job.name, Status.EDITED, job.output, encoded.notes, result.faces)
        return Outcome(report, files | _file(job, encoded.data))

    return run.each(work)


def inspect(run: Run) -> int:
    def work(job: Job) -> Outcome:
        _spare_original(job)
        loaded = run.editor.load(_source(job), boxes=run.boxes)
        if not loaded.faces:
            raise NoFaceError("no face found")
        scores = [loaded.scores(face.index) for face in loaded.faces]
        report = Report(job.name, Status.INSPECTED, job.output, faces=loaded.faces, scores=scores)
        return Outcome(report, _file(job, loaded.numbered().to_bytes(job.format)) if job.output else {})

    return run.each(work)


def preview(
    run: Run,
    attr: Sequence[str],
    recipe_file: Path | None,
    alpha: float,
    strengths: str | None,
    face: str | None,
) -> int:
    _require_edits(attr, recipe_file)
    editor = run.editor
    rows = {recipe_file.name: editor.recipe(recipe_file, alpha)} if recipe_file else {}
    rows |= {text: editor.recipe([text], alpha) for text in attr}
    columns = None if strengths is None else _numbers(strengths)
    faces = None if face is None else FaceChoice.parse(face)

    def work(job: Job) -> Outcome:
        _spare_original(job)
        sheet = editor.load(_source(job), boxes=run.boxes).preview(rows, strengths=columns, faces=faces)
        return Outcome(Report(job.name, Status.EDITED, job.output), _file(job, sheet.to_bytes(job.format)))

    return run.each(work)


def attrs(models: Path | None, as_json: bool) -> None:
    edits = Editor(models).edits.values()
    width = max((len(edit.name) for edit in edits), default=0)
    for edit in edits:
        if as_json:
            print_result(json.dumps(asdict(edit) | {"range": [-STRENGTH_LIMIT, STRENGTH_LIMIT]}))
        else:
            limits = f"-{STRENGTH_LIMIT:g} to {STRENGTH_LIMIT:g}"
            print_result(f"{edit.name:{width}}  {edit.kind:10}  {limits}  {edit.meaning}")


def _source(job: Job) -> Path | bytes:
    return read_stdin() if isinstance(job.source, Stream) else job.source


def _file(job: Job, data: bytes) -> dict[Place, bytes]:
    return {job.output: data} if job.output else {}


def _require_edits(attr: Sequence[str], recipe_file: Path | None) -> None:
    if not attr and recipe_file is None:
        raise UsageError(
            "say what to change with --attr NAME or --recipe FILE; `hiedit attrs` lists the names"
        )


def _spare_original(job: Job) -> None:
    if isinstance(job.source, Path) and isinstance(job.output, Path) and real(job.source) == real(job.output):
        raise UsageError("-o names the photo itself: choose another file")


def _check_stretch_map(run: Run, path: Path) -> str:
    """Returns its format."""
    if run.sources.is_batch:
        raise UsageError("--stretch-map draws one photo, not several")
    if real(path) == real(Path(run.sources.names[0])):
        raise UsageError("--stretch-map needs a file of its own")
    if is_taken(path) and not run.destination.overwrite:
        raise OutputError(f"{path} exists; --overwrite redoes it")
    return format_named(path.suffix or path.name)


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"--strengths takes numbers such as -1,0,1, not {text!r}") from None
