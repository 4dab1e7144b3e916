"""The Python API: enrol, identify and process, against one gallery."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from math import inf
from typing import Self

import numpy as np

from livefaces.errors import EnrolmentError, UsageError
from livefaces.faces.samples import Observer, Sample
from livefaces.gallery import Gallery, clean_name
from livefaces.gallery.rows import check_crops
from livefaces.identity.calibration import STRICTNESS, naming_bar
from livefaces.identity.descriptors import LEARNED, Descriptor, PixelDescriptor
from livefaces.identity.enrolment import check_telling, enrol
from livefaces.identity.flaws import flaw_of
from livefaces.identity.gathering import OnError, Progress, gather, showings_in_images, subject_in
from livefaces.identity.kept import KeptStrangers
from livefaces.identity.onnx_descriptor import OnnxDescriptor, OnnxModel
from livefaces.identity.people import People
from livefaces.identity.photo import box_of, everybody_in, nth_face, who_is_which
from livefaces.identity.recording import Recording
from livefaces.identity.resolver import judge, resolve
from livefaces.identity.strangers import StrangerBook
from livefaces.identity.subject import NOTES, Showing, choose_subject
from livefaces.identity.visitors import GalleryFollower
from livefaces.identity.wanted import Wanted
from livefaces.media.files import reading
from livefaces.media.folders import is_photo
from livefaces.media.photos import PictureLike, as_photo
from livefaces.media.region import Region, Zone
from livefaces.media.video import Video
from livefaces.pipeline import Pipeline
from livefaces.results import Appearance, Enrolled, Face, FrameResult, Identification, Likeness, Reason, Status, Verdict
from livefaces.tracking.detection import detect_ahead
from livefaces.tracking.sliding_set import varied

PathLike = str | os.PathLike[str]


class Recognizer:
    """The models, and a gallery: the given file, else LIVEFACES_GALLERY, else the one in the user's data folder.

    `descriptor` is "learned", "pixels" or an ONNX model. `strictness` is the confidence that a name needs:
    raise it for fewer wrong names, and more faces left unclear. If the gallery's cache must be rebuilt, that happens
    at first use, and `rebuilding` is told how many of how many people are done. Threads may share it.
    """

    def __init__(
        self,
        gallery: PathLike | None = None,
        *,
        descriptor: str | OnnxModel = "learned",
        strictness: float = STRICTNESS,
        rebuilding: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self.bar = naming_bar(strictness)
        self.gallery = Gallery(gallery)
        self.gallery.revision()  # a file that is no gallery is refused at once
        self._observer = Observer()
        self.people = People(self.gallery, _descriptor(descriptor, self._observer), self._observer)
        self.people.progress = rebuilding
        self.live = GalleryFollower(self.people)
        self.visitors = self.live.visitors

    def enrol(
        self,
        name: str,
        *paths: PathLike,
        face: int | None = None,
        force: bool = False,
        rotate: int = 0,
        progress: Progress | None = None,
        on_error: OnError | None = None,
    ) -> Enrolled:
        """Enrols the subject of some clips, photos or folders. `force` accepts a face that seems somebody else's.

        `rotate` turns each clockwise by 90, 180 or 270 degrees first. A file that cannot be read raises its error,
        unless `on_error` takes that and a face is found in the rest. `face` takes the person in that place of one
        photo, counted from 1 at the left.
        """
        if not paths:
            raise UsageError(f'give at least one clip, photo or folder of "{name}"')
        name = clean_name(name)
        if face is not None:
            if paths[1:] or not is_photo(source := os.fspath(paths[0])):
                raise UsageError("a face is chosen by its place only in a single photo. Give one.")
            sample = nth_face(source, face, self.people, self.bar, rotate)
            return enrol(self.people, name, [sample], source, force=force)
        showings, files = gather(paths, self._observer, rotate, progress, on_error)
        source = files[0] + (f" and {len(files) - 1} more" if files[1:] else "")
        try:
            return self._enrol_subject(name, showings, source, force, files)
        except EnrolmentError as error:
            if error.reason != "several" or files[1:] or not is_photo(source):
                raise
            faces = who_is_which(source, self.people, self.bar, rotate)
            raise EnrolmentError(f"{source}: this is a group. {faces}", "group") from None

    def enrol_images(
        self,
        name: str,
        images: Iterable[np.ndarray | bytes],
        *,
        rgb: bool = False,
        force: bool = False,
        source: str = "images",
    ) -> Enrolled:
        """Enrols the subject of some encoded photos or uint8 images, in OpenCV's BGR order unless `rgb`."""
        return self._enrol_subject(clean_name(name), showings_in_images(images, self._observer, rgb), source, force)

    def enrol_recording(self, name: str, recording: Recording, *, force: bool = False) -> Enrolled:
        return self._enrol_subject(name, recording.showings(), recording.source, force)

    def enrol_crops(self, name: str, crops: np.ndarray, *, source: str, force: bool = False) -> Enrolled:
        """Enrols the (n, 112, 92) crops of a track or an appearance."""
        if not (samples := self._samples_of(crops)):
            raise EnrolmentError(f"{source}: {NOTES['no_face']}. Wait until they face the camera.", "no_face")
        enrolled = enrol(self.people, name, samples, source, force=force)
        return replace(enrolled, missing_poses=())  # a crop does not tell its pose

    def name_stranger(
        self,
        number: int,
        name: str,
        *,
        appearances: Sequence[int] = (),
        force: bool = False,
        among: KeptStrangers | None = None,
    ) -> Enrolled:
        """Enrols a kept stranger, by default one of the `visitors`, and names all or some of their appearances."""
        kept = among or self.visitors
        self.people.refresh()
        with self.gallery.transaction() if kept is self.visitors else nullcontext():
            chosen, source = kept.chosen(number, appearances), f"stranger {number} in {kept.place}"
            if not len(crops := kept.crops(*chosen)):
                raise EnrolmentError(f"{source}: no face of theirs was kept. Process again, keeping faces.", "not_kept")
            enrolled = self.enrol_crops(name, crops, source=source, force=force)
            enrolment = next(each for each in self.gallery.enrolments(name) if each.id == enrolled.id)
            kept.name(number, chosen, self.gallery.require(name), enrolment)
        return enrolled

    def identify(
        self, path: PathLike, *, rotate: int = 0, progress: Progress | None = None, on_error: OnError | None = None
    ) -> Identification:
        """Who the subject of a clip, a photo or a folder of photos is. The options are those of `enrol`."""
        showings, _ = gather([path], self._observer, rotate, progress, on_error)
        return self._identify(showings, os.fspath(path))

    def identify_images(self, images: Iterable[np.ndarray], *, rgb: bool = False) -> Identification:
        return self._identify(showings_in_images(images, self._observer, rgb), "images")

    def identify_crops(self, crops: np.ndarray) -> Verdict:
        """The verdict on the (n, 112, 92) crops of one face, against the gallery as it is now."""
        samples = self._samples_of(crops)
        return self._verdict(samples) if samples else Verdict(reason=Reason.NO_FACE)

    def faces(self, picture: PictureLike, *, rgb: bool = False) -> list[Face]:
        """Everybody in a photo, from left to right. It is a path, encoded bytes, or an array in BGR unless `rgb`."""
        return [
            Face(**each.verdict_fields(), track=each.track, box=box_of(each), crop=next(iter(each.crops), None))
            for each in everybody_in(as_photo(picture, rgb), self.people, self.bar)
        ]

    def compare(self, one: PictureLike, other: PictureLike, *, rgb: bool = False) -> Likeness:
        """Whether two pictures' subjects are one person, by the standard of a name. A path may also be a clip's."""
        try:
            sets = [subject_in(as_photo(each, rgb), self._observer) for each in (one, other)]
            check_telling(sets[0] + sets[1], "both pictures")
        except EnrolmentError as error:
            return Likeness(None, reason=_reason_for(error))
        descriptor = self.people.descriptor
        with self.people.lock:
            models = {descriptor.model(samples): samples for samples in sets}
        poorer, clearer = sorted(models, key=lambda model: model.clarity)  # so that their order does not matter
        verdict = Wanted("", clearer, descriptor.calibration, self.bar).verdict(poorer, flaw_of(models[poorer]))
        same, (match,) = {Status.KNOWN: True, Status.STRANGER: False}.get(verdict.status), verdict.candidates
        return Likeness(same, match.probability, match.distance, verdict.reason)

    def process(self, path: PathLike, *, start: float = 0.0, end: float = inf, rotate: int = 0) -> list[Appearance]:
        """Everybody's appearances in a video, in order of their start; or in a photo, from left to right."""
        if is_photo(path):
            return everybody_in(path, self.people, self.bar, rotate) if start <= 0 else []
        with Video(path, rotate=rotate) as video:
            found = [each for result in self.scan(video, start=start, end=end, skim=True) for each in result.ended]
        found.sort(key=lambda appearance: (appearance.start, appearance.track))
        return resolve([[replace(each, number=None) for each in found]], StrangerBook())[0]

    def scan(self, video: Video, *, start: float = 0.0, end: float = inf, skim: bool = False) -> Generator[FrameResult]:
        """Frame by frame, so a track that ends knows only the evidence so far on the faces beside it.

        Tracks end at a hole in a damaged video. Its error is raised after the last result. With `skim`, as in
        `process`, only the frames that `Video.frames` then gives have a result, but appearances have every box.
        """
        self.people.refresh()
        pipeline = Pipeline(os.fspath(video.path), self.people, self.bar)
        with reading(video.path):
            try:
                with closing(detect_ahead(video.frames(start, end, skim=skim), self._observer.detector)) as looks:
                    yield from map(pipeline.take, looks)
            except Exception:
                yield pipeline.finish()
                raise
            yield pipeline.finish()

    def pipeline(
        self, source: str = "frames", *, wait: float = inf, zones: Sequence[Zone] = (), min_face: float = 0
    ) -> Pipeline:
        """A live pipeline, for frames that the caller holds.

        It waits up to `wait` seconds for the gallery to load. The rest is done between frames, whose faces are unclear.
        `zones` and `min_face` are as in a `Source`.
        """
        self.live.catch_up(wait)
        return Pipeline(source, self.people, self.bar, self.live, Region(tuple(zones), min_face))

    def recording(self, source: str = "frames") -> Recording:
        return Recording(self._observer, source)

    def close(self) -> None:
        self.gallery.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _samples_of(self, crops: np.ndarray) -> list[Sample]:
        if isinstance(crops, list | tuple) and len({np.shape(crop) for crop in crops}) == 1:
            crops = np.stack(crops)
        if len(crops):
            check_crops(crops)
        return [sample for sample in self._observer.samples_of(crops) if sample.good]

    def _enrol_subject(
        self, name: str, showings: list[Showing], source: str, force: bool, files: Sequence[str] = ()
    ) -> Enrolled:
        subject = choose_subject(showings, source)
        enrolled, used = enrol(self.people, name, subject.samples, source, force=force), subject.files
        return replace(enrolled, left_out=tuple(file for file in files if file not in used))

    def _identify(self, showings: list[Showing], source: str) -> Identification:
        try:
            subject = choose_subject(showings, source)
        except EnrolmentError as error:
            return Identification(source=source, reason=_reason_for(error), note=NOTES[error.reason])
        return Identification(**self._verdict(subject.samples).verdict_fields(), source=source)

    def _verdict(self, samples: Sequence[Sample]) -> Verdict:
        with self.people.lock:
            self.people.refresh()
            model = self.people.descriptor.model(varied(samples))
            return judge(self.people.matcher.match(model), model.clarity, flaw_of(samples), self.bar)


def _reason_for(error: EnrolmentError) -> Reason:
    return Reason.NO_FACE if error.reason == "no_face" else Reason.SEVERAL


def _descriptor(choice: str | OnnxModel, observer: Observer) -> Descriptor:
    if choice in ("learned", "pixels"):
        return LEARNED if choice == "learned" else PixelDescriptor()
    if isinstance(choice, str) and not choice.lower().endswith(".onnx"):
        raise UsageError(f'the descriptor is "learned", "pixels" or a FILE.onnx, not "{choice}"')
    return OnnxDescriptor(OnnxModel(choice) if isinstance(choice, str) else choice, observer)
