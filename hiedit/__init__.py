"""Believable face edits on full-size photos."""
