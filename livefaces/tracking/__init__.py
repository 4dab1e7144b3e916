"""Frames in, each track's evidence out. Nothing here knows a gallery or a name."""
