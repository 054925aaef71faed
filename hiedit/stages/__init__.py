"""The steps of an edit, from a face to fields and patches."""
