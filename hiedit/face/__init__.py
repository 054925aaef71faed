"""Finding faces, their landmarks, alignment and masks."""
