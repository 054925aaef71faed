"""Strands for hair that is too black to show its own, which would be flat paint once lightened."""

import cv2
import numpy as np

from hiedit.imaging.geometry import Box, Floats, pixel_centres
from hiedit.imaging.matting import blurred, coarser, resized


def combed_noise(tone: Floats, cell: float) -> Floats:
    """Noise of unit deviation, drawn out along the lines of `tone`. `cell` is the width of a lock of hair."""
    along, centres = _flow(tone, cell), pixel_centres(Box(0, 0, *tone.shape[::-1]))
    noise = np.random.default_rng(0).standard_normal(tone.shape, np.float32)
    noise += 0.25 * cell * blurred(noise, 0.3 * cell)
    # Each pass doubles the length. Stepping both ways makes the sign of the flow not matter.
    for step in (0.8, 1.6, 3.2, 6.4, 12.8):
        if step < 4 * cell:
            ahead, behind = (
                cv2.remap(
                    noise,
                    centres + along * np.float32(sign * step),
                    None,
                    cv2.INTER_LINEAR,
                    None,
                    cv2.BORDER_REFLECT,
                )
                for sign in (1, -1)
            )
            noise = np.asarray((ahead + behind + noise) / 3, np.float32)
    noise /= noise.std()
    return noise


def _flow(tone: Floats, cell: float) -> Floats:
    """Vectors along the strands: of length one where these run side by side, and shorter in curls."""
    dx, dy = (np.asarray(cv2.Scharr(tone, cv2.CV_32F, *order), np.float32) for order in ((1, 0), (0, 1)))
    length = np.hypot(dx, dy) + np.float32(1e-6)
    # Angles are doubled, so that opposite gradients agree.
    tensor = cv2.merge([(dx * dx - dy * dy) / length, 2 * dx * dy / length, length])
    small = coarser(np.asarray(tensor, np.float32), cell)
    cos, sin, total = cv2.split(resized(blurred(small, 2.5) + 0.3 * blurred(small, 8), tone))
    agreement, doubled = cv2.cartToPolar(cos, sin)
    x, y = cv2.polarToCart(np.minimum(2.5 * agreement / total, 1), doubled / 2 + np.float32(np.pi / 2))
    return np.asarray(cv2.merge([x, y]), np.float32)
