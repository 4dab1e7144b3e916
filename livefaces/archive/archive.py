"""The Python API for many stored videos and photos."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from functools import cached_property, partial
from math import inf, isfinite
from pathlib import Path
from tempfile import gettempdir
from typing import Any, Self
from uuid import uuid4

import numpy as np

from livefaces.archive.assembly import OnFound, assemble
from livefaces.archive.database import Database
from livefaces.archive.exports import Exports, move_files, write_exports
from livefaces.archive.plan import find_videos, place_of
from livefaces.archive.pruning import Pruner
from livefaces.archive.run import REBUILDING, Progress, Run
from livefaces.archive.search import search
from livefaces.archive.store import Store
from livefaces.archive.strangers import ArchiveStrangers
from livefaces.errors import GalleryError, UsageError
from livefaces.gallery.names import name_key
from livefaces.identity.calibration import STRICTNESS
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.enrolment import check_telling
from livefaces.identity.gathering import subject_in
from livefaces.identity.kept import Stranger
from livefaces.identity.onnx_descriptor import OnnxModel
from livefaces.identity.wanted import Wanted
from livefaces.media.photos import PictureLike, as_photo
from livefaces.media.picture import check_rotation
from livefaces.outputs.files import remove_drafts
from livefaces.outputs.videos import Presence, VideoResult
from livefaces.recognizer import Recognizer
from livefaces.results import Enrolled
from livefaces.text import printable

PathLike = str | os.PathLike[str]

MOST_JOBS = 512


class Archive:
    """Results for many videos. With the folder `out`, they are kept there, and no work is done twice.

    The other arguments are a `Recognizer`'s. Use it from one thread.
    """

    def __init__(
        self,
        out: PathLike | None = None,
        *,
        gallery: PathLike | None = None,
        descriptor: str | OnnxModel = "learned",
        strictness: float = STRICTNESS,
    ) -> None:
        self.out = None if out is None else Path(out)
        self._gallery, self._descriptor, self._strictness = gallery, descriptor, strictness
        self._db = Database(self.out)
        self._searches = ExitStack()  # what their results read their boxes from
        self.kept = ArchiveStrangers(self._db, self.out, lambda: self.recognizer)

    @cached_property
    def recognizer(self) -> Recognizer:
        return Recognizer(self._gallery, descriptor=self._descriptor, strictness=self._strictness)

    def process(
        self,
        *paths: PathLike,
        start: float = 0.0,
        end: float = inf,
        rotate: int = 0,
        only: Collection[str] = (),
        keep_faces: bool = False,
        prune: bool = False,
        force: bool = False,
        exports: Exports | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = lambda stage, done, total: None,
        on_found: OnFound = lambda seen: None,
        on_pruned: Callable[[str], object] = lambda path: None,
    ) -> list[VideoResult]:
        """Who appears when in some videos, photos or folders. A file that fails has an `error`, and stops no other.

        `jobs` processes share the work, by default one a core; a script then needs `if __name__ == "__main__"`.
        `rotate` turns every video clockwise by 90, 180 or 270 degrees first.
        `keep_faces` stores a few crops of every track in `out`, strangers' too.
        `prune` drops the saved results of the videos under these paths that are no longer there, and calls
        `on_pruned` with the path of each. A directory whose disk seems to be missing keeps its results and gets a
        result with an `error`, unless `force` is set.
        `on_found` is given each appearance of the results, in their order, as soon as nothing can change it.
        If an export fails, the others are written, and an `ExportError` then holds the results.
        """
        _check_work(start, end, rotate, jobs)
        if (keep_faces or prune) and not self.out:
            raise UsageError("faces are kept, and results are pruned, in a folder. Give one.", "no_folder")
        if force and not prune:
            raise UsageError("force applies only to pruning. Give both options, or neither.")
        if jobs and scheduler:
            raise UsageError("a count of jobs does not go with a scheduler. Leave one out.")
        exports, labels, gallery = exports or Exports(), self._labels(only), self.recognizer.gallery.path
        videos = find_videos(paths, self.out)
        exports.check(self.out, videos, gallery)
        self._check_gallery(exports)

        self.recognizer.people.progress = partial(progress, REBUILDING)
        run = Run(self.recognizer, self._db, self.kept, rotate, progress)
        pruner = Pruner(self._db, paths) if prune else None
        run.plan(videos, float(start), float(end), keep_faces)
        if self.out:
            remove_drafts(self.out)  # the database's lock keeps other runs out
            for entry in run.entries:
                if entry.listed and entry.listed.moved_from:
                    move_files(self.out, entry.listed.moved_from, entry.source)
        settings = {"gallery": gallery, "descriptor": self._descriptor, "strictness": self._strictness}
        with run.scanning(settings, jobs or _cores(), scheduler):
            found = assemble(run, float(start), float(end), labels, on_found)
        run.compact_outdated_results()
        if self.out and pruner:  # after the scan, in which a file that was both moved and edited inherits
            dropped_paths, errors = pruner.prune(force=force)
            for path in dropped_paths:
                move_files(self.out, path, None)
                on_pruned(path)
            found = [video for video in found if os.fsdecode(place_of(video.source)) not in errors]
            found += [VideoResult(source=directory, error=error) for directory, error in errors.items()]
        report = partial(self._write_report, exports)
        return write_exports(exports, self.out, found, end, self._db, report, progress, labels)

    def find(
        self,
        sample: PictureLike,
        *paths: PathLike,
        start: float = 0.0,
        end: float = inf,
        rotate: int = 0,
        jobs: int | None = None,
        progress: Progress = lambda stage, done, total: None,
    ) -> list[VideoResult]:
        """Like `process`, but only where the person in a photo or clip appears, under the name of its file.

        It reads no gallery and changes nothing in `out`. Files whose faces are kept there are not decoded.
        """
        _check_work(start, end, rotate, jobs)
        # A gallery that nothing writes to is never made.
        settings: dict[str, Any] = {"gallery": Path(gettempdir(), f"livefaces-{uuid4().hex}", "nobody.db")}
        recognizer = self._searches.enter_context(Recognizer(**settings, strictness=self._strictness))
        name = printable(Path(sample).stem) if isinstance(sample, str | os.PathLike) else "sample"
        check_telling(samples := subject_in(as_photo(sample), recognizer.people.observer), name)
        wanted = Wanted(name, LEARNED.model(samples), LEARNED.calibration, recognizer.bar)
        videos, scratch = find_videos(paths, self.out), self._searches.enter_context(closing(Database(None)))
        kept = Run(recognizer, self._db, self.kept, rotate, progress)
        fresh = Run(recognizer, scratch, ArchiveStrangers(scratch, None, lambda: recognizer), rotate, progress)
        fresh.plan(kept.take_kept(videos, start, end) if self.out else videos, float(start), float(end), False)
        with fresh.scanning(settings, jobs or _cores(), None):
            results = [each for run in (kept, fresh) for each in search(run, wanted, float(start), float(end))]
        found = {each.source: each for each in results}
        return [found[source] for source in videos]

    def strangers(self) -> list[Stranger]:
        """The strangers who have no name yet, by screen time. The motionless and the ignored are left out."""
        return [stranger for stranger in self.kept.all() if not (stranger.motionless or stranger.ignored)]

    def name_stranger(
        self, number: int, name: str, *, appearances: Sequence[int] = (), force: bool = False
    ) -> Enrolled:
        """Enrols "stranger `number`" from their kept faces. The next `process` names them everywhere."""
        self._check_gallery(Exports())
        return self.recognizer.name_stranger(number, name, appearances=appearances, force=force, among=self.kept)

    def close(self) -> None:
        self._searches.close()
        self._db.close()
        if "recognizer" in vars(self):
            self.recognizer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_gallery(self, exports: Exports) -> None:
        """A first run needs no gallery. Once there are names, one that is missing is a mistyped path."""
        gallery = self.recognizer.gallery
        if not gallery.exists and (Store(self._db, self.kept).holds_names() or exports.would_replace_names()):
            message = f"{gallery.path} holds no gallery, so the saved names would be lost. Give the right one."
            raise GalleryError(message, "no_gallery")

    def _labels(self, labels: Collection[str]) -> set[str]:
        labels = [labels] if isinstance(labels, str) else labels
        for label in labels:
            if not re.fullmatch(r"stranger \d+|unclear", name_key(label)) and not self.recognizer.gallery.person(label):
                raise UsageError(f'nobody is enrolled as "{label}". List the people to see who is.', "no_person")
        return set(map(name_key, labels))

    def _write_report(self, exports: Exports, path: Path, found: list[VideoResult]) -> None:
        from livefaces.outputs.report import write_report

        strangers = {stranger.label: stranger.appearances[:4] for stranger in self.kept.all()}

        def crops(presence: Presence) -> np.ndarray:
            if name := presence.sightings[0].name:
                gallery = self.recognizer.gallery
                return gallery.crops(name) if gallery.person(name) else np.empty(0)
            return self.kept.crops(*(each.track for each in strangers.get(presence.label, ())))

        write_report(path, found, crops, exports.naming)


def _check_work(start: float, end: float, rotate: int, jobs: int | None) -> None:
    check_rotation(rotate)
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise UsageError(f"jobs is from 1 to {MOST_JOBS}, not {jobs}.")
    if not (isfinite(start) and 0 <= start < end):
        raise UsageError(f"the start is 0 or more and comes before the end, unlike {start:g} and {end:g}.")


def _cores() -> int:
    return os.process_cpu_count() or 1
