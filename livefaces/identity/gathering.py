"""Collect the faces that photos and clips show, for enrolling or identifying one person."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from math import inf

import numpy as np

from livefaces.errors import MediaError, UsageError
from livefaces.faces.samples import Observer, Sample
from livefaces.faces.stills import faces_of, prominence
from livefaces.identity.recording import Recording
from livefaces.identity.subject import Showing, choose_subject, usable
from livefaces.media.files import reading
from livefaces.media.folders import MEDIA_SUFFIXES, files_in, is_photo
from livefaces.media.photos import Photo, name_of
from livefaces.media.picture import Picture, check_rotation
from livefaces.media.video import Video
from livefaces.tracking.detection import detect_ahead
from livefaces.tracking.sliding_set import varied

Progress = Callable[[float], None]  # is told the share that is done, 0..1
OnError = Callable[[MediaError], object]


def gather(
    paths: Sequence[str | os.PathLike[str]],
    observer: Observer,
    rotate: int = 0,
    progress: Progress | None = None,
    on_error: OnError | None = None,
) -> tuple[list[Showing], list[str]]:
    """Every face in the files and folders that has a good sample, and the files that could be read.

    With `on_error`, a file that fails stops no other, and a damaged clip gives what it has. If no face is left, the
    last failure is raised all the same, since it is the cause.
    """
    check_rotation(rotate)
    files, errors, tell = list[str](), list[MediaError](), progress or (lambda share: None)

    @contextmanager
    def going_on() -> Iterator[None]:
        try:
            yield
        except MediaError as error:
            if not on_error:
                raise
            errors.append(error)

    for path in paths:
        with going_on():
            files += _files_of(path)
    files, read = list(dict.fromkeys(files)), dict[str, list[Showing]]()
    for done, file in enumerate(files):
        if is_photo(file):
            with going_on(), reading(file):
                read[file] = showings_in(file, observer, rotate)
        else:
            recording = Recording(observer, file)
            with going_on(), closing(_record(recording, observer, rotate)) as shares:
                for share in shares:
                    tell((done + share) / len(files))
                read[file] = []
            with going_on(), reading(file):
                if recorded := recording.showings():  # of a damaged clip too
                    read[file] = recorded
        tell((done + 1) / len(files))

    showings = list(chain.from_iterable(read.values()))
    cause = errors.pop() if errors and not showings else None
    if on_error:
        for error in errors:
            on_error(error)
    if cause:
        raise cause
    return showings, list(read)


def _files_of(path: str | os.PathLike[str]) -> list[str]:
    """The file as it was typed, or a folder's photos and videos."""
    found = files_in(path, MEDIA_SUFFIXES) if os.path.isdir(path) else [path]  # noqa: PTH112 never raises
    if not found:
        raise MediaError(f"{path}: this folder holds no photo or video.")
    return [os.fspath(file) for file in found]


def _record(recording: Recording, observer: Observer, rotate: int) -> Generator[float]:
    """Yields the share of the clip that is done."""
    file = recording.source
    with (
        reading(file),
        Video(file, rotate=rotate) as video,
        closing(detect_ahead(video.frames(), observer.detector)) as looks,
    ):
        for look in looks:
            recording.take(look)
            yield min(1, look.frame.time / (video.duration or inf))


def showings_in(photo: Photo, observer: Observer, rotate: int = 0, name: str | None = None) -> list[Showing]:
    """The faces of a photo that may be its subject."""
    (faces, size_wh), file = faces_of(photo, observer, rotate), name or name_of(photo)
    showings = [Showing(file, list(filter(None, [face.good_sample])), prominence(face.box, size_wh)) for face in faces]
    return usable(showings)


def showings_in_images(images: Iterable[np.ndarray | bytes], observer: Observer, rgb: bool) -> list[Showing]:
    one_array = isinstance(images, np.ndarray) and (images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4))
    if one_array or isinstance(images, str | bytes | os.PathLike):
        raise UsageError("a list of image arrays is needed here. Put a single one in a list: [image].")
    showings = []
    for number, image in enumerate(images):
        photo = image if isinstance(image, bytes) else Picture.from_array(image, rgb=rgb)
        showings += showings_in(photo, observer, name=f"image {number}")
    return showings


def subject_in(photo: Photo, observer: Observer) -> list[Sample]:
    """The samples of the one person whom a picture is of. A path may also be a clip's or a folder's."""
    showings = showings_in(photo, observer) if isinstance(photo, bytes | Picture) else gather([photo], observer)[0]
    return varied(choose_subject(showings, name_of(photo)).samples)
