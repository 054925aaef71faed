"""What is known of an edit before training: where it may move the face, and what it must change."""

from dataclasses import dataclass

from hiedit.face import mesh

PAPER_ATTRIBUTES = ("smiling", "big_nose", "arched_eyebrows", "narrow_eyes", "pointy_nose")


@dataclass(frozen=True)
class Measure:
    """Distances between landmarks, and the shares by which strength 1 changes each of them."""

    pairs: tuple[tuple[int, int], ...]
    least: float
    most: float


@dataclass(frozen=True)
class Prior:
    meaning: str
    moves: tuple[int, ...] = tuple(range(mesh.POINT_COUNT))
    reach: float = 16.0
    """In crop pixels from the landmarks that move. Nothing moves further out."""
    holds: tuple[int, ...] = ()
    measures: tuple[Measure, ...] = ()
    trust: float = 0.7
    """How firmly the teacher is followed. Landmarks show a smile well, and a nose hardly at all."""


_EYES, _BROWS = mesh.EYES[0] + mesh.EYES[1], mesh.BROWS[0] + mesh.BROWS[1]
_NOSE = mesh.NOSE_RIDGE[2:] + mesh.NOSE_BASE
_BESIDE_NOSE = _EYES + mesh.MOUTH_CORNERS + mesh.INNER_MOUTH
_CHEEKS = (50, 280, 205, 425, 214, 434, 118, 347, 200)

_MOUTH_WIDTH, _NOSE_WIDTH = (mesh.MOUTH_CORNERS,), (mesh.NOSE_WINGS,)
_TIP_WIDTH = (mesh.NOSE_TIP_SIDES, (220, 440), (44, 274))
_BROW_HEIGHT, _INNER_BROW_HEIGHT = ((105, 33), (334, 263)), ((107, 133), (336, 362))
_EYE_OPENING = ((159, 145), (386, 374))
_EYE_TO_MOUTH = ((33, 61), (263, 291))
_UNDER_NOSE = ((2, 0),)
_SMILE = (
    Measure(_MOUTH_WIDTH, 0.06, 0.18),
    Measure(_EYE_TO_MOUTH, -0.03, -0.09),
    Measure(_UNDER_NOSE, 0, -0.1),
)


def _expression(meaning: str, *measures: Measure) -> Prior:
    """Left free, the guides reshape the nose and outline, and pull closed lips into an open shape."""
    likeness = (
        Measure(((33, 133), (362, 263)), -0.03, 0.03),
        Measure(_MOUTH_WIDTH, -0.08, 0.08),
        Measure(_UNDER_NOSE, -0.1, 0.02),
        Measure(((2, 17),), -0.04, 0.01),
    )
    return Prior(meaning, holds=_NOSE + mesh.OUTLINE, measures=measures + likeness, trust=1.5)


_PRIORS = {
    "smiling": Prior(
        "a smile, which opens as it grows; the reverse relaxes one",
        moves=mesh.OUTER_MOUTH + _CHEEKS,
        reach=22,
        holds=_BROWS,
        trust=10,
        measures=_SMILE,
    ),
    "big_nose": Prior(
        "a wider, fuller nose",
        moves=_NOSE,
        reach=25,
        holds=_BESIDE_NOSE,
        measures=(Measure(_NOSE_WIDTH, 0.09, 0.21),),
    ),
    "pointy_nose": Prior(
        "a finer, sharper tip of the nose",
        moves=_NOSE,
        reach=25,
        holds=_BESIDE_NOSE,
        measures=(Measure(_TIP_WIDTH, -0.1, -0.27), Measure(_NOSE_WIDTH, -0.01, -0.13)),
    ),
    "arched_eyebrows": Prior(
        "higher, more curved brows",
        moves=_BROWS,
        reach=18,
        trust=3,
        holds=mesh.LOWER_LIDS[0] + mesh.LOWER_LIDS[1],
        measures=(
            Measure(_BROW_HEIGHT, 0.07, 0.17),
            Measure(_INNER_BROW_HEIGHT, 0, 0.08),
            Measure(_EYE_OPENING, -0.03, 0.06),
        ),
    ),
    "narrow_eyes": Prior(
        "lids drawn together; the reverse opens the eyes",
        moves=_EYES,
        reach=14,
        holds=mesh.NOSE_RIDGE,
        trust=1.5,
        measures=(Measure(_EYE_OPENING, -0.15, -0.33),),
    ),
    "neutral": Prior("relaxes whatever expression the face has; the reverse heightens it", trust=10),
    "happy": Prior(
        "a smile that reaches the eyes",
        trust=10,
        measures=_SMILE,
    ),
    "sad": _expression(
        "inner brows raised, and the corners of the mouth down",
        Measure(_INNER_BROW_HEIGHT, 0.04, 0.18),
        Measure(_EYE_TO_MOUTH, 0.025, 0.06),
    ),
    "angry": _expression(
        "brows drawn down and together",
        Measure(_INNER_BROW_HEIGHT, -0.1, -0.22),
        Measure(_BROW_HEIGHT, 0, -0.12),
        Measure(_EYE_TO_MOUTH, 0, 0.03),
    ),
    "surprised": _expression(
        "brows up, eyes wide, and the jaw dropped",
        Measure(_BROW_HEIGHT, 0.08, 0.16),
        Measure(_EYE_OPENING, 0.1, 0.2),
        Measure(_EYE_TO_MOUTH, 0, 0.04),
    ),
    "fearful": _expression(
        "inner brows raised, eyes wide, and lips parted",
        Measure(_INNER_BROW_HEIGHT, 0.06, 0.2),
        Measure(_EYE_OPENING, 0.08, 0.2),
        Measure(_EYE_TO_MOUTH, 0.02, 0.06),
    ),
    "disgusted": _expression(
        "brows down, the upper lip drawn up, and the eyes narrowed",
        Measure(_EYE_OPENING, -0.1, -0.28),
        Measure(_INNER_BROW_HEIGHT, -0.06, -0.2),
        Measure(_EYE_TO_MOUTH, 0, 0.05),
    ),
    "contemptuous": _expression(
        "one corner of the mouth drawn up",
        Measure(_EYE_TO_MOUTH[1:], -0.04, -0.09),
        Measure(_EYE_TO_MOUTH[:1], -0.01, 0.02),
    ),
}


def prior_of(name: str) -> Prior:
    return _PRIORS.get(name, Prior(f"toward faces labelled {name}"))


def default_labels(offered: tuple[str, ...]) -> tuple[str, ...]:
    """Of CelebA's 40, the five that the paper found a warp can make. Of any other set, all."""
    is_celeba = len(offered) == 40 and set(PAPER_ATTRIBUTES) <= set(offered)
    return PAPER_ATTRIBUTES if is_celeba else offered
