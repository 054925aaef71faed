"""What an appearance network predicts: gains that suit a picture of any size, not new pixels.

A recipe has eight channels. Gains multiply `pixel + FLOOR`, and are stored as logarithms.
"""

FLOOR = 0.05
"""Lets a gain lift black, and keeps the noise in shadows from being amplified without limit."""

GAIN = slice(0, 3)
"""Red, green and blue, everywhere but on the lips."""
DETAIL = slice(3, 5)
"""How much of the picture's own fine and coarse detail is added: at −1 that band is gone."""
LIP_GAIN = slice(5, 8)

BAND_SIGMAS = (1.0, 3.0)
"""In pixels of the aligned crop: the blurs that part fine detail from coarse, and coarse from shading."""
