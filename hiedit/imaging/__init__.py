"""Geometry, fields and resampling: arrays in, arrays out."""
