"""The options of `hide`. This imports nothing heavy, since the command line's help needs it."""

from enum import StrEnum

# The confidence that leaves a face visible. Showing a face cannot be undone, and look-alike children reach 0.9997.
EXEMPTION_STRICTNESS = 0.9999


class Style(StrEnum):
    BLUR = "blur"
    SOLID = "solid"
