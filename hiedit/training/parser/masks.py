"""CelebAMask-HQ's pictures and masks, brought into the parser's view."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hiedit.errors import InputError
from hiedit.face import mesh
from hiedit.face.parts import VIEW_SIZE, Part, head_view, lens_hulls
from hiedit.imaging.geometry import Affine, Floats, Pixels
from hiedit.training.datasets import Dataset, Split, read_dataset
from hiedit.training.faces import Faces
from hiedit.training.prepare import Aligned, Framing, Track, align_all, gathered

# In the order of the set's class numbers, from 1. Later layers cover earlier ones.
_LAYERS = {
    "skin": Part.SKIN,
    "nose": Part.NOSE,
    "eye_g": Part.GLASSES,
    "l_eye": Part.EYES,
    "r_eye": Part.EYES,
    "l_brow": Part.BROWS,
    "r_brow": Part.BROWS,
    "l_ear": Part.EARS,
    "r_ear": Part.EARS,
    "mouth": Part.INNER_MOUTH,
    "u_lip": Part.LIPS,
    "l_lip": Part.LIPS,
    "hair": Part.HAIR,
    "hat": Part.HAT,
    "ear_r": Part.EARS,
    "neck_l": Part.NECK,
    "neck": Part.NECK,
    "cloth": Part.CLOTHES,
}
_PART_OF_NUMBER = np.array([Part.BACKGROUND, *_LAYERS.values()], np.uint8)
_LAYER_FOLDER, _LAYERS_PER_SUBFOLDER = "CelebAMask-HQ-mask-anno", 2000
_HELD_OUT_EVERY = 20


def prepare_masks(folder: Path, track: Track) -> Faces:
    """Takes the published layout, or `train_img` and `train_label` as the set's own scripts merge it."""
    merged = (folder / "train_label").is_dir()
    dataset = _merged_dataset(folder) if merged else read_dataset(folder)
    read = _merged_mask if merged else _layered_mask
    found = align_all(dataset.paths, track, Framing(head_view, VIEW_SIZE))
    faces = gathered(dataset, found)
    masks = []
    for aligned in found:
        path = dataset.paths[aligned.row]
        try:
            masks.append(_with_whole_frame(_in_view(read(path), path, aligned), aligned.mesh))
        except (OSError, IndexError, ValueError) as error:
            raise InputError(f"cannot read the mask of {path}: {error}") from error
    labels = np.array([_traits(*pair) for pair in zip(faces.crops, masks, strict=True)], np.float32)
    return replace(faces, masks=np.array(masks), names=("glasses", "skin_lightness"), labels=labels)


def _merged_dataset(folder: Path) -> Dataset:
    # Only the official training split is merged into these folders, so a part of it validates.
    paths = sorted((folder / "train_img").glob("*.jpg"))
    splits = [Split.TRAIN if (row + 1) % _HELD_OUT_EVERY else Split.VALIDATION for row in range(len(paths))]
    return Dataset(paths, (), np.zeros((len(paths), 0), np.float32), splits)


def _merged_mask(picture: Path) -> Pixels:
    with Image.open(picture.parents[1] / "train_label" / f"{picture.stem}.png") as numbers:
        return np.take(_PART_OF_NUMBER, np.atleast_3d(np.asarray(numbers))[..., 0])


def _layered_mask(picture: Path) -> Pixels:
    number = int(picture.stem)
    folder = picture.parents[1] / _LAYER_FOLDER / str(number // _LAYERS_PER_SUBFOLDER)
    mask = np.zeros((), np.uint8)
    for name, part in _LAYERS.items():
        path = folder / f"{number:05}_{name}.png"
        if part == Part.SKIN or path.exists():
            with Image.open(path) as layer:
                mask = np.where(np.asarray(layer.convert("L")) > 0, np.uint8(part), mask)
    return mask


def _in_view(mask: Pixels, picture: Path, aligned: Aligned) -> Pixels:
    with Image.open(picture) as opened:
        photo_from_mask = Affine.zoom(opened.width / mask.shape[1], opened.height / mask.shape[0])
    matrix, size = (aligned.crop_from_photo @ photo_from_mask).matrix, (VIEW_SIZE, VIEW_SIZE)
    return cv2.warpAffine(mask, matrix, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def _with_whole_frame(mask: Pixels, points: Floats) -> Pixels:
    """The set draws brows over the glasses that hide them."""
    lenses = lens_hulls(mask == Part.GLASSES, points[mesh.NOSE_RIDGE[0], 0])
    return np.where(lenses & (mask == Part.BROWS), np.uint8(Part.GLASSES), mask)


def _traits(crop: Pixels, mask: Pixels) -> tuple[bool, float]:
    """What makes a face rare in this set, so that training can draw it more often."""
    skin = crop[mask == Part.SKIN]
    return bool((mask == Part.GLASSES).mean() > 0.005), float(skin.mean() / 255 if len(skin) else 0.5)
