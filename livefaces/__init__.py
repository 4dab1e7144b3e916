"""Real-time face recognition for video, on an ordinary CPU. Start with `Recognizer`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livefaces.archive.archive import Archive
    from livefaces.archive.exports import ExportError, Exports
    from livefaces.errors import EnrolmentError, GalleryError, LivefacesError, MediaError, UsageError
    from livefaces.faces.boxes import Box
    from livefaces.gallery import Enrolment, Gallery, LoggedVisit, Mark, Person, Sighting
    from livefaces.hiding.copies import hide
    from livefaces.hiding.stretches import Concern, Stretch
    from livefaces.identity.kept import KeptStrangers, Stranger
    from livefaces.identity.onnx_descriptor import OnnxModel
    from livefaces.identity.recording import Glimpse, Recording
    from livefaces.live import Watch
    from livefaces.media.feeds import Health
    from livefaces.media.picture import Frame, Picture
    from livefaces.media.source import Source
    from livefaces.media.video import Video
    from livefaces.outputs.videos import VideoResult
    from livefaces.pipeline import Pipeline
    from livefaces.recognizer import Recognizer
    from livefaces.results import (
        Appearance,
        Candidate,
        Enrolled,
        Event,
        EventKind,
        Face,
        FrameResult,
        Identification,
        Likeness,
        Reason,
        Status,
        Verdict,
    )

__all__ = [
    "Appearance",
    "Archive",
    "Box",
    "Candidate",
    "Concern",
    "Enrolled",
    "Enrolment",
    "EnrolmentError",
    "Event",
    "EventKind",
    "ExportError",
    "Exports",
    "Face",
    "Frame",
    "FrameResult",
    "Gallery",
    "GalleryError",
    "Glimpse",
    "Health",
    "Identification",
    "KeptStrangers",
    "Likeness",
    "LivefacesError",
    "LoggedVisit",
    "Mark",
    "MediaError",
    "OnnxModel",
    "Person",
    "Picture",
    "Pipeline",
    "Reason",
    "Recognizer",
    "Recording",
    "Sighting",
    "Source",
    "Status",
    "Stranger",
    "Stretch",
    "UsageError",
    "Verdict",
    "Video",
    "VideoResult",
    "Watch",
    "hide",
]

# Searched in order, the lightest first. Importing them all here would slow `livefaces --help` fivefold.
_HOMES = (
    "errors",
    "gallery",
    "results",
    "media.picture",
    "media.source",
    "media.video",
    "identity.onnx_descriptor",
    "recognizer",
    "identity.recording",
    "live.watch",
    "archive.archive",
    "hiding.copies",
    "archive.exports",
)


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"livefaces.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'livefaces' has no attribute '{name}'")
