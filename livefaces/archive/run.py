"""One run over some videos: reuse what is stored, and scan the rest."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from livefaces.archive.catalogue import FileIndex, VideoRecord
from livefaces.archive.database import Database
from livefaces.archive.inheritance import ScannedSegment
from livefaces.archive.plan import cut, shares_of
from livefaces.archive.segments import News, Scan, Segment, scan_segment
from livefaces.archive.store import Store, Stored
from livefaces.archive.strangers import ArchiveStrangers
from livefaces.errors import LivefacesError, MediaError
from livefaces.media.folders import is_photo
from livefaces.outputs.videos import PHOTO_SECONDS
from livefaces.recognizer import Recognizer

Progress = Callable[[str, float, float], None]  # the stage, and how much of how much is done
OPENING, SCANNING, ANNOTATING = "Opening", "Scanning", "Annotating"  # the last two count seconds of video
REBUILDING, RECALLING = "Rebuilding the gallery's cache", "Grouping strangers"


@dataclass
class Entry:
    """One video of a run. It is not `listed` if it cannot be opened."""

    source: str
    error: str | None
    listed: VideoRecord | None = None
    segments: list[Segment] = field(default_factory=list)


class Run:
    """`done` has each finished segment's row, and `signatures` those of the faces that are not kept."""

    def __init__(
        self, recognizer: Recognizer, db: Database, strangers: ArchiveStrangers, rotate: int, progress: Progress
    ) -> None:
        self.recognizer, self.db, self.strangers, self.progress = recognizer, db, strangers, progress
        self.rotate, self.store, self._current = rotate, Store(db, strangers), Scan.by(recognizer, rotate)
        self.entries: list[Entry] = []
        self.done: dict[Segment, Stored] = {}
        self.signatures: dict[int, bytes] = {}
        self._left: dict[Segment, tuple[int, Stored | None]] = {}  # with its video, and the segment that it replaces
        self._steps: Iterator[None] = iter(())
        self._file_index = FileIndex(db)
        self._edited_video_ids: set[int] = set()

    @property
    def repeated(self) -> list[Segment]:
        """The segments that replace stored ones, of the same or of earlier content."""
        return [
            segment for segment, (video_id, older) in self._left.items() if older or video_id in self._edited_video_ids
        ]

    def plan(self, videos: dict[str, str | None], start: float, end: float, keep_faces: bool) -> None:
        self.store.erase_names(self.store.names() - {person.name for person in self.recognizer.people.by_id.values()})
        self.entries = [Entry(source, error) for source, error in videos.items()]
        with self.db.whole():
            for count, entry in enumerate(self.entries):
                self.progress(OPENING, count, len(videos))
                try:
                    entry.listed = None if entry.error else self._file_index.register(entry.source)
                except MediaError as error:
                    entry.error = str(error)
            self._file_index.merge_displaced()
            for entry in self.entries:
                if entry.listed:
                    self._plan_video(entry, entry.listed, start, end, keep_faces)

    def compact_outdated_results(self) -> None:
        """Drop what the finished scans have made obsolete. A file with an error keeps its earlier results."""
        with self.db.whole():
            for entry in self.entries:
                if entry.listed:
                    start, end = entry.segments[0].start, entry.segments[-1].end
                    self.store.compact_outdated_segments(
                        entry.listed.id, start, end, is_complete=not self.error_in(entry)
                    )

    def take_kept(self, videos: dict[str, str | None], start: float, end: float) -> dict[str, str | None]:
        """In place of `plan`, and changing nothing: takes the videos whose faces are all kept. Returns the others."""
        others = dict(videos)
        for source in (source for source, error in videos.items() if not error):
            with suppress(MediaError):  # the run that gets it will tell
                if not (video := self._file_index.find(source)):
                    continue
                stored = {(each.start, each.end): each for each in self.store.segments(video.id)}
                kept = {
                    Segment(source, first, last, seconds): stored.get((first, last))
                    for first, last, seconds in cut(video.duration, start, end, list(stored))
                }
                if all(each and each.has_faces and each.scan.rotate == self.rotate for each in kept.values()):
                    self.entries.append(Entry(source, others.pop(source), video, list(kept)))
                    self.done |= {segment: each for segment, each in kept.items() if each}
        return others

    @contextmanager
    def scanning(self, settings: dict[str, Any], jobs: int, scheduler: str | None) -> Iterator[None]:
        """Scans what is left: inside the block as far as `wait_for` asks, and the rest at its end."""
        if not scheduler:
            self._share_out(jobs)
        with closing(self._scan(settings, jobs, scheduler)) as self._steps:
            yield
            for _ in self._steps:
                pass

    def wait_for(self, segment: Segment) -> Stored:
        while segment not in self.done:
            next(self._steps)
        return self.done[segment]

    def error_in(self, entry: Entry) -> str | None:
        return next(filter(None, (self.wait_for(segment).scan.error for segment in entry.segments)), None)

    def load_template(self, appearance_id: int) -> bytes | None:
        """Return an appearance's serialized template, from this run's scan or from its kept face, or None."""
        observer = self.recognizer.people.observer
        return self.signatures.get(appearance_id) or self.strangers.signature(appearance_id, observer)

    def _scan(self, settings: dict[str, Any], jobs: int, scheduler: str | None) -> Generator[None]:
        """Each step saves the next segment that ends."""
        total, finished = sum(segment.seconds for segment in self._left), 0.0
        running: dict[Segment, float] = {}
        rows: dict[Segment, int] = {}

        def row_of(segment: Segment) -> int:
            return rows.get(segment) or rows.setdefault(segment, self.store.begin(self._left[segment][0], segment))

        def tell(segment: Segment, news: News | None) -> None:
            """None says that a worker died, and that the segment begins again."""
            if news is None:
                self.store.drop(rows.pop(segment, 0))
            elif isinstance(news, float):
                running[segment] = news
                self.progress(SCANNING, finished + sum(running.values()), total)
            else:
                id = self.store.add(row_of(segment), segment.end, news)
                if news.appearance.signature and not segment.keep_faces:
                    self.signatures[id] = news.appearance.signature

        self.progress(SCANNING, 0, total)
        with closing(self._scans(list(self._left), settings, jobs, scheduler, tell)) as scans:
            for segment, scan in scans:
                if (
                    scheduler
                    and scan.release
                    and replace(scan, error=None) not in (self._current, Scan.by(self.recognizer, self.rotate))
                ):
                    raise LivefacesError(
                        f"a worker has another gallery at {self.recognizer.gallery.path}, or another release of "
                        "livefaces. Give every machine the same."
                    )
                video_id, older = self._left[segment]
                with self.db.whole():
                    scanned = ScannedSegment(row_of(segment), video_id, segment, older.id if older else None)
                    if self.db.is_persistent:
                        self._file_index.store_checksum(video_id, segment.source)
                    self.store.finish(scanned, scan, older, self.load_template)
                self.done[segment] = Stored(rows[segment], segment.start, segment.end, segment.keep_faces, scan)
                tell(segment, float(segment.seconds))
                finished += running.pop(segment)
                yield

    def _plan_video(self, entry: Entry, video: VideoRecord, start: float, end: float, keep_faces: bool) -> None:
        """A segment that met an error is tried again, since the fault may have been the disk's."""
        stored = {(each.start, each.end): each for each in self.store.segments(video.id)}
        if outdated := self.store.list_outdated_segments(video.id):
            self._edited_video_ids.add(video.id)
        had_faces = any(segment.has_faces for segment in outdated)
        for first, last, seconds in cut(video.duration, start, end, list(stored)):
            older = stored.get((first, last))
            has_faces = keep_faces or bool(older.has_faces if older else had_faces)
            seconds = PHOTO_SECONDS if is_photo(entry.source) else seconds
            segment = Segment(entry.source, first, last, seconds, has_faces, self.rotate)
            entry.segments.append(segment)
            if older and older.scan == self._current and older.has_faces == segment.keep_faces:
                self.done[segment] = older
            elif older and self._can_classify_kept_faces(older):
                self.done[segment] = self._judge_again(older)
            else:
                self._left[segment] = video.id, older

    def _share_out(self, jobs: int) -> None:
        """Only what is new is cut, since a segment takes the place of a stored one with the same ends."""
        total = sum(segment.seconds for segment in self._left)
        shares = {each: shares_of(each, total, jobs) for each, (_, older) in self._left.items() if not older}
        self._left = {share: row for each, row in self._left.items() for share in shares.get(each, [each])}
        for entry in self.entries:
            entry.segments = [share for each in entry.segments for share in shares.get(each, [each])]

    def _can_classify_kept_faces(self, stored: Stored) -> bool:
        is_current = stored.scan.release == self._current.release and not stored.scan.error
        return stored.has_faces and is_current and not self.store.has_named_erased_face(stored.id)

    def _judge_again(self, stored: Stored) -> Stored:
        for appearance_id, quality_issue in self.store.flaws(stored.id):
            if decision := self.strangers.classify_kept_face(appearance_id, quality_issue):
                self.store.set_verdict(appearance_id, decision)
        self.store.set_judged(stored.id, self._current.judged)
        return stored

    def _scans(
        self,
        segments: Sequence[Segment],
        settings: dict[str, Any],
        jobs: int,
        scheduler: str | None,
        tell: Callable[[Segment, News | None], None],
    ) -> Generator[tuple[Segment, Scan]]:
        if scheduler and segments:
            from livefaces.archive.cluster import scan_on_cluster

            yield from scan_on_cluster(settings, segments, scheduler, tell)
        elif min(jobs, len(segments)) > 1:
            from livefaces.archive.pool import scan_in_pool

            yield from scan_in_pool(settings, segments, jobs, tell)
        else:
            for segment in segments:
                yield segment, scan_segment(self.recognizer, segment, None, partial(tell, segment))
