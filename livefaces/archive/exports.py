"""The files that a run writes besides its records."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from livefaces.archive.database import FILE_NAME, Database
from livefaces.archive.plan import ANNOTATED_PHOTO, ANNOTATED_SUFFIX, CLIPS, place_of, stamp_of
from livefaces.archive.run import ANNOTATING, Progress
from livefaces.errors import LivefacesError, MediaError, UsageError
from livefaces.media.folders import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from livefaces.outputs.boxes import write_boxes
from livefaces.outputs.clips import move_clips, write_clips
from livefaces.outputs.files import check_writable
from livefaces.outputs.kinds import BOXES, REPORT
from livefaces.outputs.naming import Naming
from livefaces.outputs.subtitles import write_subtitles
from livefaces.outputs.timeline import TIMELINE, check_timeline, write_timeline
from livefaces.outputs.videos import VideoResult

PathLike = str | os.PathLike[str]

SUBTITLE_SUFFIXES = ".srt", ".vtt"
LONGEST_STEM = 200  # bytes, of the 255 that a file's name may have


class ExportError(LivefacesError):
    """Some exports were not written. `failures` has a line for each, and `videos` the run's results."""

    reason = "not_exported"

    def __init__(self, failures: list[str], videos: list[VideoResult]) -> None:
        super().__init__(failures[0] + f" {len(failures) - 1} more failed." * bool(failures[1:]))
        self.failures, self.videos = failures, videos


@dataclass(frozen=True)
class Exports:
    """`boxes`, `report` and `timeline` are one file each. The others go to the archive's folder."""

    boxes: PathLike | None = None
    report: PathLike | None = None
    subtitles: bool = False
    annotate: bool = False
    clips: bool = False
    timeline: PathLike | None = None
    naming: Naming | None = None

    def check(self, out: Path | None, sources: Iterable[str], gallery: Path) -> None:
        """Refuses, before any work, what could not be written or would replace something that matters."""
        if (self.subtitles or self.annotate or self.clips) and not out:
            raise UsageError("subtitles, clips and annotated videos are written to a folder. Give one.", "no_folder")
        sources, targets = list(sources), [Path(path) for path in (self.boxes, self.report, self.timeline) if path]
        for target in targets:
            check_writable(target, pipe=True)
            if target.suffix.lower() in VIDEO_SUFFIXES | PHOTO_SUFFIXES:  # as when a shell expands *.mp4 there
                raise UsageError(f"{target} is the name of a video or a photo. Give the output a name of its own.")
        if out:
            suffixes = [*SUBTITLE_SUFFIXES] * self.subtitles + [ANNOTATED_SUFFIX, ANNOTATED_PHOTO] * self.annotate
            targets += [out / FILE_NAME, *(file_for(out, source, end) for source in sources for end in suffixes)]
        in_use = {os.path.realpath(path) for path in (*sources, str(gallery))}
        for target in targets:
            if (real := os.path.realpath(target)) in in_use:
                raise UsageError(f"{target} would be overwritten, but this run needs it. Give another name.")
            in_use.add(real)
        BOXES.refuse_another(self.boxes)
        REPORT.refuse_another(self.report)
        if self.timeline:
            check_timeline(Path(self.timeline))

    def would_replace_names(self) -> bool:
        return BOXES.holds_names(self.boxes) or REPORT.holds_names(self.report) or TIMELINE.holds_names(self.timeline)


def file_for(out: Path, source: str, suffix: str) -> Path:
    """The video's name, and a digest of its whole path, so that videos of one name never collide."""
    stem = os.fsencode(Path(source).stem)[:LONGEST_STEM].decode(errors="ignore")
    return out / f"{stem}-{hashlib.sha256(place_of(source)).hexdigest()[:10]}{suffix}"


def move_files(out: Path, old: str, new: str | None) -> None:
    """A video's files follow it when it is moved, and go when it is pruned."""
    for suffix in (*SUBTITLE_SUFFIXES, ANNOTATED_SUFFIX, ANNOTATED_PHOTO):
        with suppress(OSError):  # most videos have none
            file = file_for(out, old, suffix)
            file.replace(file_for(out, new, suffix)) if new else file.unlink()
    move_clips(out / CLIPS, file_for(out, old, "").name, new and file_for(out, new, "").name)


def write_exports(
    exports: Exports,
    out: Path | None,
    videos: list[VideoResult],
    end: float,
    db: Database,
    write_report: Callable[[Path, list[VideoResult]], None],
    progress: Progress,
    only: Collection[str],
) -> list[VideoResult]:
    """Tries every file. A video that cannot be read again for its copy comes back with an error."""
    failures, outcome = [], list(videos)

    @contextmanager
    def going_on(target: Path) -> Iterator[Path]:
        try:
            yield target
        except LivefacesError as error:
            failures.append(str(error))
        except Exception as error:
            failures.append(f"{target} cannot be written ({type(error).__name__}: {error}). Leave this export out.")

    for path, write in (exports.boxes, write_boxes), (exports.report, write_report), (exports.timeline, write_timeline):
        if path:
            with going_on(Path(path)) as target:
                write(target, videos)
    total, done = sum(video.end - video.start for video in videos), 0.0
    for place, video in enumerate(videos):
        if out and exports.annotate and video.is_photo and not video.error:
            with going_on(file_for(out, video.source, ANNOTATED_PHOTO)) as target:
                _annotate(target, video, end, db, lambda seconds: None)
        if not out or video.end <= video.start:
            continue

        def report(seconds: float, done: float = done) -> None:
            progress(ANNOTATING, done + seconds, total)

        for suffix in SUBTITLE_SUFFIXES * exports.subtitles:
            with going_on(file_for(out, video.source, suffix)) as target:
                write_subtitles(target, video)
        if exports.annotate:
            with going_on(file_for(out, video.source, ANNOTATED_SUFFIX)) as target:
                try:
                    _annotate(target, video, end, db, report)
                except MediaError as error:
                    outcome[place] = replace(video, error=video.error or str(error))
        if exports.clips:
            with going_on(out / CLIPS) as target:
                write_clips(target, file_for(out, video.source, "").name, video, only, report)
        done += video.end - video.start
    if failures:
        raise ExportError(failures, outcome)
    return outcome


def _annotate(target: Path, video: VideoResult, end: float, db: Database, report: Callable[[float], None]) -> None:
    """Skips a video whose copy would come out the same."""
    from livefaces.outputs.annotated import write_annotated

    shown = [(each.track, each.status, each.label, each.start, each.end) for each in video.sightings]
    digest = hashlib.sha256(ascii((stamp_of(video.source), video.start, end, video.rotate, shown)).encode()).hexdigest()
    if db.note(target.name) != digest or not target.exists():
        db.set_note(target.name, "")  # so that a kill after the next line cannot leave an old digest true
        write_annotated(target, video, end, report)
        db.set_note(target.name, digest)
