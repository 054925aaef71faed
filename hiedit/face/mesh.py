"""Named points of MediaPipe's 478-point mesh.

Pairs are in the order of an upright picture: the viewer's left, then the viewer's right.
Curves run from the viewer's left to right, and those of one opening share their end points.
"""

POINT_COUNT = 478

CHEEKS = (234, 454)
FOREHEAD, CHIN = 10, 152
OUTER_EYE_CORNERS = (33, 263)
INNER_EYE_CORNERS = (133, 362)
MOUTH_CORNERS = (61, 291)
NOSE_WINGS = (64, 294)
NOSE_TIP = 4
NOSE_TIP_SIDES = (45, 275)

UPPER_LIDS = ((33, 246, 161, 160, 159, 158, 157, 173, 133), (362, 398, 384, 385, 386, 387, 388, 466, 263))
LOWER_LIDS = ((33, 7, 163, 144, 145, 153, 154, 155, 133), (362, 382, 381, 380, 374, 373, 390, 249, 263))
EYES = tuple(upper + lower[-2:0:-1] for upper, lower in zip(UPPER_LIDS, LOWER_LIDS, strict=True))
IRISES = ((468, 469, 470, 471, 472), (473, 474, 475, 476, 477))
"""The centre, then four points of the rim."""
BROWS = ((70, 63, 105, 66, 107, 55, 65, 52, 53, 46), (336, 296, 334, 293, 300, 276, 283, 282, 295, 285))

NOSE_RIDGE = (168, 6, 197, 195, 5, 4, 1)
NOSE_BASE = (129, 64, 98, 97, 2, 326, 327, 294, 358)

UPPER_LIP_OUTER = (61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291)
UPPER_LIP_INNER = (78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308)
LOWER_LIP_INNER = (78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308)
LOWER_LIP_OUTER = (61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291)
INNER_MOUTH = UPPER_LIP_INNER + LOWER_LIP_INNER[-2:0:-1]
OUTER_MOUTH = UPPER_LIP_OUTER + LOWER_LIP_OUTER[-2:0:-1]

OUTLINE = (
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
)

NOSE_SIDES = ((193, 188, 174, 198, 49), (417, 412, 399, 420, 279))
"""From between the eyes down to the top of each wing."""
