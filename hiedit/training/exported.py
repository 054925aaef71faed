"""The kinds of exported network that `evaluate` reads and `apply` does not."""

SCORER = "score"
PAINTER = "painter"
"""Gives the edited crop."""
LANDMARK_MOVER = "landmark_mover"
"""Gives some landmarks, and where each goes."""
