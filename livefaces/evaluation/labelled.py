"""The photos of DIR/PERSON/ as one array of grey faces."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from livefaces.errors import LivefacesError, MediaError, UsageError, naming
from livefaces.faces.align import CROP_SHAPE
from livefaces.faces.samples import Observer
from livefaces.faces.stills import subject_of
from livefaces.media.files import reading
from livefaces.media.folders import VIDEO_SUFFIXES, people_in
from livefaces.media.photos import read_photo

# Everything is held in memory, at up to about 16 bytes a pixel. This is 24,000 aligned faces, or 20 times PIE.
MAX_PIXELS = 250_000_000
# The distances within one person take memory with the square of this, and the subspace takes time with its cube.
MAX_PHOTOS_A_PERSON = 5_000

Tracker = Callable[[Sequence[Path]], Iterable[Path]]


@dataclass(frozen=True, eq=False)
class LabelledFaces:
    """`images` (n, h, w) uint8 and their `names` (n,), each person's in numeric order. `aligned` means our crops."""

    images: np.ndarray
    names: np.ndarray
    aligned: bool = False

    def where(self, chosen: np.ndarray) -> LabelledFaces:
        return LabelledFaces(self.images[chosen], self.names[chosen], self.aligned)


def read_labelled(
    folder: str | os.PathLike[str],
    *,
    cropped: bool,
    on_skip: Callable[[str | LivefacesError], None] = lambda reason: None,
    track: Tracker = iter,
) -> LabelledFaces:
    """Takes each photo as it is if `cropped`, and otherwise finds and aligns its face.

    `on_skip` gets an error for a file that cannot be read, and a sentence for anything else that is left out.
    `track` wraps the walk over the files, for a progress bar.
    """
    owners = _owners(folder, on_skip)
    observer = None if cropped else Observer()
    faces: dict[Path, np.ndarray] = {}
    for path in track(list(owners)):
        try:
            with reading(path):
                face = _face_in(path, observer)
        except MediaError as error:
            on_skip(error)
            continue
        if face is None:
            on_skip(
                f"{path}: left out, as no face was found. If the photos are cropped faces, give the `cropped` option."
            )
            continue
        first = next(iter(faces), None)
        if first is None and len(owners) * face.size > MAX_PIXELS:
            raise UsageError(
                f"{folder}: {len(owners):,} faces of {_size(face)} are over the limit of {MAX_PIXELS:,} pixels. Use "
                + (f"fewer, or have them aligned, to get {CROP_SHAPE[1]}×{CROP_SHAPE[0]}." if cropped else "fewer."),
                "cropped" if cropped else None,
            )
        if first is not None and face.shape != faces[first].shape:
            raise UsageError(
                f"{path} is {_size(face)}, but {first} is {_size(faces[first])}. "
                "Give them all one size, or have the faces aligned.",
                "cropped",
            )
        faces[path] = face
    if not faces:
        raise MediaError(f"{folder}: none of its photos gave a face. Give clear photos, one person in each.")
    return LabelledFaces(np.stack(list(faces.values())), np.array([owners[path] for path in faces]), not cropped)


def _owners(folder: str | os.PathLike[str], on_skip: Callable[[str], None]) -> dict[Path, str]:
    """Each photo's person."""
    owners: dict[Path, str] = {}
    for name, files in people_in(folder).items():
        photos = [path for path in files if path.suffix.lower() not in VIDEO_SUFFIXES]
        if len(photos) > MAX_PHOTOS_A_PERSON:
            raise UsageError(f"{Path(folder, name)}: over the limit of {MAX_PHOTOS_A_PERSON:,} photos. Keep fewer.")
        if len(photos) < len(files):
            on_skip(f"{Path(folder, name)}: its videos are left out. To use clips, sort them into enrol/ and probe/.")
        owners |= dict.fromkeys(photos, name)
    if not owners:
        raise UsageError(f"{folder}: no photos in folders of people. Lay them out as DIR/PERSON/1.jpg, 2.jpg, ...")
    return owners


def _face_in(path: Path, observer: Observer | None) -> np.ndarray | None:
    """With no observer, the whole photo."""
    picture = read_photo(path)
    if observer is None:
        return picture.luma
    with naming(str(path)):
        face = subject_of(picture, observer)
    return None if face is None else face.crop


def _size(image: np.ndarray) -> str:
    return f"{image.shape[1]}×{image.shape[0]}"
