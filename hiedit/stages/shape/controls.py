"""Every shape control, as data. The amounts are those of strength 1."""

from dataclasses import dataclass, replace

from hiedit.face import mesh
from hiedit.stages.shape.handles import (
    BROW_FOOT,
    BROW_TOP,
    IRIS,
    LIDS,
    LOWER_LID,
    LOWER_LIP,
    LOWER_SEAM,
    NOSE,
    NOSE_BASE,
    NOSE_SIDE,
    OUTLINE,
    UPPER_LID,
    UPPER_LIP,
    UPPER_SEAM,
)
from hiedit.stages.shape.moves import Move, Side


@dataclass(frozen=True)
class Control:
    name: str
    meaning: str
    moves: tuple[Move, ...]
    sides: tuple[Side, ...] = tuple(Side)


def _control(name: str, meaning: str, *moves: Move) -> Control:
    return Control(name, meaning, moves)


def _one_sided(control: Control, side: Side) -> Control:
    word = side.name.lower()
    meaning = f"{control.meaning}, on the viewer's {word} only"
    return replace(control, name=f"{control.name}_{word}", meaning=meaning, sides=(side,))


_EYE, _EYE_CORNERS = LIDS + IRIS, (UPPER_LID[0], UPPER_LID[-1])
# The lids follow the gaze. Held still, they would shear the iris.
_LID_ARCHES, _ARCH = UPPER_LID[1:-1] + LOWER_LID[1:-1], (0.2, 0.5, 0.85, 1, 0.9, 0.55, 0.2) * 2
_BROW = BROW_TOP + BROW_FOOT
_NOSE_TOP, _NOSE_MIDDLE = mesh.NOSE_RIDGE[:1], mesh.NOSE_RIDGE[3:4]
_TIP = (*mesh.NOSE_RIDGE[3:], mesh.NOSE_TIP_SIDES[0])
_WING = (NOSE_SIDE[-1], *NOSE_BASE[:4])
_MOUTH = UPPER_LIP + UPPER_SEAM + LOWER_LIP[1:] + LOWER_SEAM[1:]
_SEAM_MIDDLE = (UPPER_SEAM[-1], LOWER_SEAM[-1])
_TO_CORNER = (1, 0.78, 0.5, 0.2, 0.05, 0)
_FULLER_UPPER_LIP = Move(UPPER_LIP[1:], away_from=UPPER_SEAM[1:], swell=0.28)
_FULLER_LOWER_LIP = Move(LOWER_LIP[1:], away_from=LOWER_SEAM[1:], swell=0.24)
_MIDLINE = (mesh.FOREHEAD, mesh.CHIN)
# OUTLINE runs from the top of the forehead (0) by the ear (8) and the jaw's corner (12) to the chin (18).
_FOREHEAD, _CHEEKBONE, _CHEEK, _JAW, _CHIN = (
    OUTLINE[:7],
    OUTLINE[6:11],
    OUTLINE[8:14],
    OUTLINE[9:17],
    OUTLINE[11:],
)

_PAIRED = (
    _control("eye_size", "larger eyes", Move(_EYE, about=LIDS, stretch=(0.13, 0.13, 0.13))),
    _control("eye_height", "taller, more open eyes", Move(_EYE, about=LOWER_LID, stretch=(0, 0.17, 0))),
    _control(
        "eye_width", "wider eyes, corner to corner", Move(_EYE, about=_EYE_CORNERS, stretch=(0.11, 0, 0.11))
    ),
    _control("eye_tilt", "outer eye corners up, inner ones down", Move(_EYE, about=_EYE_CORNERS, tilt=0.11)),
    _control("eye_distance", "eyes farther apart", Move(_EYE, out=0.015)),
    _control("eye_position", "eyes higher on the face", Move(_EYE, up=0.019)),
    _control(
        "gaze_horizontal",
        "gaze toward the viewer's right",
        Move(IRIS, right=0.015),
        Move(_LID_ARCHES, _ARCH, right=0.014),
    ),
    _control(
        "gaze_vertical",
        "gaze upward",
        Move(IRIS, up=0.009),
        Move(_LID_ARCHES, _ARCH, up=0.006),
    ),
    _control("brow_height", "higher brows", Move(_BROW, up=0.024)),
    _control("brow_arch", "more arched brows", Move(_BROW, (0.05, 0.7, 1, 0.5, -0.1) * 2, up=0.02)),
    _control("brow_tilt", "outer brow ends up, inner ones down", Move(_BROW, tilt=0.12)),
    _control("brow_distance", "brows farther apart", Move(_BROW, (0.5, 0.6, 0.75, 0.9, 1) * 2, out=0.02)),
    _control("brow_thickness", "thicker brows", Move(_BROW, away_from=BROW_FOOT + BROW_TOP, swell=0.13)),
    _control("brow_length", "longer brows", Move(_BROW, stretch=(0.11, 0, 0.11))),
    _control("nostril_width", "wider nostrils", Move(_WING, (0.7, 1, 1, 0.9, 0.3), out=0.018)),
    _control("nostril_height", "higher nostril wings", Move(_WING, (0.8, 1, 1, 0.9, 0.4), up=0.016)),
    _control(
        "mouth_corners",
        "mouth corners up",
        Move(_MOUTH, _TO_CORNER * 2 + _TO_CORNER[1:] * 2, up=0.024),
    ),
    _control(
        "cheekbones",
        "wider, higher cheekbones",
        Move(_CHEEKBONE, (0.2, 0.7, 1, 0.7, 0.2), out=0.021, up=0.005),
    ),
    _control("cheeks", "fuller cheeks", Move(_CHEEK, (0.15, 0.6, 1, 0.9, 0.5, 0.15), out=0.024)),
    _control(
        "jawline",
        "wider, squarer jaw",
        Move(_JAW, (0.1, 0.45, 0.85, 1, 0.9, 0.6, 0.35, 0.12), out=0.024, up=-0.008),
    ),
)

_CENTRAL = (
    _control("nose_size", "larger nose", Move(NOSE, about=_NOSE_MIDDLE, stretch=(0.12, 0.1, 0.1))),
    _control(
        "nose_width",
        "wider nose",
        Move(NOSE, (1,) * 7 + (0.4, 0.6, 0.8) + (1,) * 8, about=mesh.NOSE_RIDGE, stretch=(0.14, 0, 0)),
    ),
    _control("nose_height", "longer nose, bridge to base", Move(NOSE, about=_NOSE_TOP, stretch=(0, 0.07, 0))),
    _control("nose_position", "nose higher on the face", Move(NOSE, up=0.02)),
    _control("nose_tip", "nose tip turned up", Move(_TIP, (0.25, 0.7, 1, 0.9, 0.9), up=0.018)),
    _control(
        "nose_tip_width", "wider nose tip", Move((mesh.NOSE_TIP_SIDES[0], NOSE_SIDE[3]), (1, 0.5), out=0.011)
    ),
    _control("nose_bridge", "wider nose bridge", Move(NOSE_SIDE[:4], (0.7, 1, 1, 0.4), out=0.013)),
    _control("mouth_width", "wider mouth", Move(_MOUTH, about=_SEAM_MIDDLE, stretch=(0.1, 0, 0))),
    _control("mouth_height", "taller mouth", Move(_MOUTH, about=_SEAM_MIDDLE, stretch=(0, 0.15, 0))),
    _control("mouth_position", "mouth higher on the face", Move(_MOUTH, up=0.021)),
    _control("upper_lip", "fuller upper lip", _FULLER_UPPER_LIP),
    _control("lower_lip", "fuller lower lip", _FULLER_LOWER_LIP),
    _control("lip_size", "fuller lips", _FULLER_UPPER_LIP, _FULLER_LOWER_LIP),
    _control(
        "face_width",
        "wider face",
        Move(OUTLINE[3:], (0.1, 0.25, 0.45, 0.65, 0.85) + (1,) * 11, about=_MIDLINE, stretch=(0.05, 0, 0)),
    ),
    _control("forehead", "taller forehead", Move(_FOREHEAD, (1, 1, 0.95, 0.8, 0.5, 0.2, 0.05), up=0.035)),
    _control(
        "forehead_width", "wider forehead", Move(OUTLINE[1:8], (0.2, 0.5, 0.8, 1, 0.9, 0.5, 0.15), out=0.022)
    ),
    _control("chin_height", "longer chin", Move(_CHIN, (0.05, 0.2, 0.4, 0.65, 0.82, 0.93, 1, 1), up=-0.034)),
    _control("chin_width", "wider chin", Move(_CHIN, (0, 0.15, 0.5, 0.85, 1, 0.9, 0.55, 0), out=0.027)),
    _control("symmetry", "both sides more alike", Move(OUTLINE, evening=0.7)),
)

CONTROLS = {
    control.name: control
    for control in (*_PAIRED, *_CENTRAL, *(_one_sided(control, side) for control in _PAIRED for side in Side))
}
