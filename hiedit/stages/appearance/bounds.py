"""What a recipe may do. Training draws within the same bounds, so that it sees what editing makes."""

EDGES, MOST_SOFTENING = (0.25, 0.12), (0.85, 0.5)
"""For each band: what counts as an edge, which a change would give a halo, and how much may go."""
SURROUNDINGS, LIDS = 6.0, 2.2
"""In pixels of the aligned crop: the skin that a pixel is compared with, and the reach of eye shadow."""
EVEN_SKIN = 0.06
"""As a logarithm: how far even skin may be lightened or darkened without glowing or looking dirty."""
FADING, DEEPENING, EYE_SHADOW = 0.55, 1.2, 0.9
"""How much further: for each step that a line or brow is darker than its surroundings, and on the lids."""
SHADE, TINT = (0.8, 1.06, 1.2), 0.2
"""Skin gets warmer as it darkens. A neutral shade, or all of a recipe's own tint, looks ashen."""
FAINT = 0.15
"""As a logarithm: a line deeper than this fades toward the colour of the skin around it."""
BARE_LIPS = (-0.1, -0.27, -0.2)
"""The colour of lips without lipstick against that of the skin, as logarithms."""
WIPING = 22
"""A recipe takes off only a little red, so that much stands for a good part of the way to bare lips."""

# Beyond these, noise and JPEG blocks come up out of dark hair, or its strands flatten.
HAIR_CONTRAST = (1.0, 1.35)
MOST_LIFT, MOST_DROP = 2.7, 2.8
STREAKS = 0.45
"""Of the colour that differs from strand to strand: what shows through a dye as rich as the hair."""
