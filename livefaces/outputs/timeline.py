"""People's shots, end to end, as an OpenTimelineIO file for a video editor."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from livefaces.errors import MediaError, UsageError
from livefaces.extras import how_to_install
from livefaces.media.containers import open_container
from livefaces.media.files import reading
from livefaces.outputs.files import replacing
from livefaces.outputs.kinds import Kind
from livefaces.outputs.shots import frame_at, shots_of
from livefaces.outputs.videos import VideoResult
from livefaces.text import printable

# An editor's own timeline is somebody's work, so ours are marked.
TIMELINE = Kind("a timeline of livefaces", rb'.*"metadata": \{\s*"livefaces"', rb'"has_names": true')


def check_timeline(path: Path) -> None:
    """Refuses, before any work, a timeline that could not be written, or that would replace another file."""
    if path.suffix.lower() != ".otio":
        raise UsageError(f"{path}: the timeline is an OpenTimelineIO file. Give a name that ends in .otio.")
    TIMELINE.refuse_another(path)
    _library(path)


def write_timeline(path: Path, videos: Sequence[VideoResult]) -> None:
    """One track of pictures, and one of sound if any video has it. A marker on each shot says who it shows."""
    otio, probe = _library(path), cache(_probe)
    schema, Time = otio.schema, otio.opentime.RationalTime

    def span(first: int, count: int, rate: float) -> object:
        return otio.opentime.TimeRange(Time(first, rate), Time(count, rate))

    pictures, sound = schema.Track("Video", kind="Video"), schema.Track("Sound", kind="Audio")
    shots = shots_of(videos)
    for shot in shots:
        source, rate = Path(shot.video.source).absolute(), shot.video.rate
        origin, seconds, has_sound = probe(source, rate)
        first, count = origin + shot.frames.start, len(shot.frames)
        whole = span(origin, max(frame_at(max(seconds, shot.video.end), rate), shot.frames.stop), rate)
        # Editors look for lost media by the clip's name, so that is the file's.
        media = schema.ExternalReference(_address(source), whole)
        clip = schema.Clip(printable(source.name), media, span(first, count, rate))
        sound.append(clip.clone() if has_sound else schema.Gap(source_range=span(0, count, rate)))
        clip.markers.append(schema.Marker(printable(shot.who.label), span(first, 0, rate)))
        pictures.append(clip)
    timeline = schema.Timeline(printable(path.stem), [pictures, sound] if sound.find_clips() else [pictures])
    timeline.global_start_time = Time(0, shots[0].video.rate) if shots else None
    timeline.metadata["livefaces"] = {"has_names": any(shot.who.name for shot in shots)}
    with replacing(path) as draft:
        draft.write_text(otio.core.serialize_json_to_string(timeline), encoding="utf-8")


def _library(path: Path) -> ModuleType:
    try:
        import opentimelineio
    except ImportError:
        raise UsageError(f"{path}: a timeline needs OpenTimelineIO. {how_to_install('timeline')}") from None
    return opentimelineio


def _probe(source: Path, rate: float) -> tuple[int, float, bool]:
    """The number of a video's first frame, its seconds, and whether it has sound. One that is gone can be relinked."""
    with suppress(MediaError), reading(source), open_container(source) as container:
        tags = (each.metadata for each in (*container.streams, container))
        timecode = next((value for each in tags for key, value in each.items() if key.lower() == "timecode"), "")
        lengths = (
            each.duration * each.time_base for each in container.streams.video if each.duration and each.time_base
        )
        return _frames_in(timecode, rate), float(max(lengths, default=0)), bool(container.streams.audio)
    return 0, 0.0, False


def _frames_in(timecode: str, rate: float) -> int:
    """Editors count a camera's frames from the timecode that it wrote, and find no media at frame 0."""
    from opentimelineio.opentime import RationalTime

    try:
        return round(RationalTime.from_timecode(timecode, rate).value)
    except ValueError, IndexError:  # there is none, or the rate is not one that timecodes have
        return 0


def _address(source: Path) -> str:
    """A plain path, since DaVinci Resolve fails on file:// URLs; but a URL where a path would be misread as one."""
    text = str(source)
    return source.as_uri() if re.search(r"[#?]|%[0-9a-fA-F]{2}", text) or printable(text) != text else text
