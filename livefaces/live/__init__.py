"""Live recognition that can be left running."""

from livefaces.live.watch import Watch

__all__ = ["Watch"]
