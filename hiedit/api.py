"""Editing from Python. The command line is built on it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from hiedit.choice import FaceChoice, obstacle, parse_box
from hiedit.edit import STRENGTH_LIMIT, Edit, EditInfo
from hiedit.editor import edit_photo, subjects_of
from hiedit.errors import NoFaceError, UsageError
from hiedit.face.search import find_faces, with_face_in
from hiedit.imaging.geometry import Box, Pixels
from hiedit.imaging.pyramid import Pyramid
from hiedit.loading import choose_device, load_in_background, networks_for, open_models
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.recipe import Recipe, read_recipe
from hiedit.result import FoundFace, Picture, Result
from hiedit.sheets import numbered, portrait, sheet
from hiedit.stages.catalogue import catalogue
from hiedit.stages.learned import label_scores
from hiedit.stages.subject import Subject
from hiedit.threads import default_threads, spread_over

if TYPE_CHECKING:
    import PIL.Image

Source: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | Pixels | PIL.Image.Image"
"""A path, a file's bytes, an RGB, RGBA or grey array, or a Pillow image."""
Edits: TypeAlias = str | Mapping[str, float] | Iterable[str | Edit] | os.PathLike[str] | Recipe
"""`"smiling=0.5"`, a list of those, `{"smiling": 0.5}`, or the path of a recipe."""
Faces: TypeAlias = str | int | Iterable[int] | FaceChoice | None
"""`"main"`, `"all"`, `"largest"`, or numbers."""
Boxes: TypeAlias = Iterable[Box | Iterable[float]]
"""Each (x, y, width, height) around a face, as displayed."""

_PREVIEW_STRENGTHS = (-1, 0, 0.5, 1, 1.5, 2)


class UneditableError(NoFaceError):
    """The photo has faces, but none that was asked for can be edited."""

    def __init__(self, message: str, faces: tuple[FoundFace, ...] = ()) -> None:
        super().__init__(message)
        self.faces = faces


class Editor:
    """Holds the networks, each loaded on first use. Safe to share between threads.

    `models` is a folder made by `hiedit train export`. `threads` is how many one call may use.
    `device` is `cpu`, `cuda`, or `auto` for CUDA where it works.
    """

    def __init__(
        self,
        models: str | os.PathLike[str] | Models | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        self._models = models if isinstance(models, Models) else open_models(models, device)
        choose_device(self._models, device)
        self.threads = threads or default_threads()
        self.edits: Mapping[str, EditInfo] = catalogue(self._models)
        """Every edit on offer, by name."""

    def recipe(self, edits: Edits, alpha: float = 1.0) -> Recipe:
        """The edits checked, with their strengths multiplied by `alpha`."""
        recipe = _as_recipe(edits, self.edits).resolved(self.edits, alpha)
        if not recipe.names:
            raise UsageError("no edit was asked for")
        return recipe

    def apply(
        self, source: Source, edits: Edits, *, alpha: float = 1.0, faces: Faces = None, boxes: Boxes = ()
    ) -> Result:
        recipe = self.recipe(edits, alpha)
        return self._load(source, boxes, recipe.names).apply(recipe, faces=faces)

    def load(self, source: Source, *, boxes: Boxes = ()) -> LoadedPhoto:
        """Decodes a photo and finds its faces, once for any number of edits."""
        return self._load(source, boxes, ())

    def _load(self, source: Source, boxes: Boxes, edits: Collection[str]) -> LoadedPhoto:
        parsed = [parse_box(box) for box in boxes]
        loading = load_in_background(self._models, networks_for(self._models, edits))
        try:
            photo = _as_photo(source)
            pyramid = Pyramid(photo.frame, photo.srgb)
            with spread_over(self.threads) as spread:
                faces = find_faces(self._models, pyramid, spread)
        finally:
            loading.join()
        boxed = set()
        for box in parsed:
            faces, place = with_face_in(self._models, pyramid, box, faces)
            boxed.add(place + 1)
        return LoadedPhoto(self, photo, subjects_of(self._models, pyramid, faces), frozenset(boxed))


class LoadedPhoto:
    """A photo and its faces. Every edit starts from the original, and reuses earlier network passes."""

    def __init__(
        self, editor: Editor, photo: Photo, subjects: Sequence[Subject], boxed: frozenset[int]
    ) -> None:
        self._editor, self._photo, self._subjects, self._boxed = editor, photo, subjects, boxed
        self.faces = tuple(self._described(number) for number in range(1, len(subjects) + 1))

    def apply(self, edits: Edits, *, alpha: float = 1.0, faces: Faces = None) -> Result:
        """Unless `faces` is given, edits those that boxes chose, or else the main ones."""
        recipe = self._editor.recipe(edits, alpha)
        asked = {
            self._subjects[number - 1]: recipe.edits_for(number) for number in self._chosen(recipe, faces)
        }
        with spread_over(self._editor.threads) as spread:
            edited = edit_photo(self._photo, asked, spread)
        described = (
            replace(face, edited=True, warnings=edited.warnings[subject]) if subject in asked else face
            for face, subject in zip(self.faces, self._subjects, strict=True)
        )
        return Result(edited.photo, tuple(described), edited.fields, _threads=self._editor.threads)

    def scores(self, face: int) -> dict[str, float]:
        """From 0 to 1, how far the face with this number shows each attribute that a network has learned."""
        (number,) = FaceChoice.parse(face).among([subject.face for subject in self._subjects])
        return label_scores(self._subjects[number - 1])

    def numbered(self) -> Picture:
        """The photo with its faces boxed and numbered."""
        boxes, editable = [face.box for face in self.faces], [face.editable for face in self.faces]
        return Picture.of(numbered(self._photo, boxes, editable))

    def preview(
        self, rows: Mapping[str, Edits], *, strengths: Sequence[float] | None = None, faces: Faces = None
    ) -> Picture:
        """A sheet with a labelled row for each entry and face, and a column for each multiple of its edits.

        Unless `faces` is given, it shows those that boxes or a recipe chose, or else the largest.
        """
        recipes = {label: self._editor.recipe(edits) for label, edits in rows.items()}
        lines = [
            (label, number, recipe.edits_for(number))
            for label, recipe in recipes.items()
            for number in self._chosen(recipe, faces, only_largest=True)
        ]
        if not lines:
            raise UsageError("no edit was asked for")
        strongest = max(abs(edit.strength) for _, _, edits in lines for edit in edits)
        columns = strengths or [alpha for alpha in _PREVIEW_STRENGTHS if alpha * strongest <= STRENGTH_LIMIT]
        return Picture.of(sheet([[self._cell(*line, alpha) for alpha in columns] for line in lines]))

    def _cell(self, label: str, number: int, edits: Sequence[Edit], alpha: float) -> tuple[str, Pixels]:
        subject, scaled = self._subjects[number - 1], self._editor.recipe(edits, alpha).shared
        edited = edit_photo(self._photo, {subject: scaled}).photo
        caption = f"{scaled[0].name} = {scaled[0].strength:g}" if len(scaled) == 1 else f"{label} × {alpha:g}"
        return caption if alpha else "original", portrait(edited, subject.crop_from_photo)

    def _chosen(self, recipe: Recipe, faces: Faces, only_largest: bool = False) -> list[int]:
        """The numbers of the faces that are meant, have edits, and can take them."""
        found = [subject.face for subject in self._subjects]
        try:
            if faces is not None:
                meant = (faces if isinstance(faces, FaceChoice) else FaceChoice.parse(faces)).among(found)
            else:
                meant = FaceChoice("" if self._boxed else "main", self._boxed).among(found)
                if only_largest and not self._boxed:
                    meant = {max(meant, key=lambda n: (self.faces[n - 1].editable, found[n - 1].width))}
                if recipe.by_face:
                    meant |= FaceChoice.parse(recipe.by_face).among(found)
        except NoFaceError as error:
            raise UneditableError(str(error), self.faces) from None
        asked = [self.faces[number - 1] for number in sorted(meant) if recipe.edits_for(number)]
        if not any(face.editable for face in asked):
            raise UneditableError(_why_not(asked), self.faces)
        return [face.index for face in asked if face.editable]

    def _described(self, number: int) -> FoundFace:
        face = self._subjects[number - 1].face
        why_not = obstacle(face)
        return FoundFace(
            index=number,
            box=face.box & self._photo.frame,
            width=face.width,
            pose=face.pose,
            confidence=face.confidence,
            landmarks=face.points.copy(),
            editable=why_not is None,
            warnings=(why_not,) if why_not else (),
        )


def apply(
    source: Source, edits: Edits, *, alpha: float = 1.0, faces: Faces = None, boxes: Boxes = ()
) -> Result:
    """Edits one photo. For more than one, keep an `Editor`, which loads the networks only once."""
    return Editor().apply(source, edits, alpha=alpha, faces=faces, boxes=boxes)


def _why_not(asked: Sequence[FoundFace]) -> str:
    if not asked:
        return "the recipe has no edit for the chosen faces"
    first = f"face {asked[0].index} is {asked[0].warnings[0]}"
    return first if len(asked) == 1 else f"none of the {len(asked)} faces can be edited; {first}"


def _as_recipe(edits: Edits, names: Collection[str]) -> Recipe:
    if isinstance(edits, Recipe):
        return edits
    if isinstance(edits, os.PathLike) or (isinstance(edits, str) and edits.lower().endswith(".toml")):
        return read_recipe(Path(edits), names)
    if isinstance(edits, Mapping):
        return Recipe(tuple(Edit.parse(f"{name}={strength}") for name, strength in edits.items()))
    listed = [edits] if isinstance(edits, str) else edits
    return Recipe(tuple(Edit.parse(edit) if isinstance(edit, str) else edit for edit in listed))


def _as_photo(source: Source) -> Photo:
    if isinstance(source, str | os.PathLike):
        return read_photo(Path(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return read_photo(bytes(source))
    if isinstance(source, np.ndarray):
        return Photo.from_array(source)
    import PIL.Image

    if isinstance(source, PIL.Image.Image):
        return Photo.from_pillow(source)
    raise TypeError(f"a photo is a path, bytes, an array or a Pillow image, not {type(source).__name__}")
