"""The model folder and the networks in it."""
