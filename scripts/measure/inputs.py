"""Films and galleries of any size, made from the packed photos. They are kept, since a large one takes minutes."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from livefaces import Recognizer
from livefaces.assets import reference_photos
from livefaces.demo.film import write_film
from livefaces.media.folders import VIDEO_SUFFIXES, files_in

CLONE = Path(__file__).resolve().parents[2]
KEPT = CLONE / ".measure_cache"
PEOPLE = list(reference_photos().values())
ENROLLED = 6  # of the twelve, from their first five photos; the others are strangers
FILLER_CROPS = 4
SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
RATE = 25


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def videos_in(paths: list[Path]) -> list[Path]:
    return [video for path in paths for video in (files_in(path, VIDEO_SUFFIXES) if path.is_dir() else [path])]


def film(size: str, faces: int, seconds: int, shot_seconds: int = 5) -> Path:
    """New people after each cut. The first shot starts with the first person."""
    shots = [
        (min(shot_seconds, seconds - start), [PEOPLE[(shot * faces + at) % len(PEOPLE)][5:] for at in range(faces)])
        for shot, start in enumerate(range(0, seconds, shot_seconds))
    ]
    name = f"{size}-{faces}-faces-{seconds}s-shots-of-{shot_seconds}s.mp4"
    return _kept(name, lambda path: write_film(path, shots, SIZES[size], RATE))


def gallery(people: int = ENROLLED) -> Path:
    """Copy it before changing it."""
    with Recognizer(_kept(f"{people}-people.db", lambda path: _fill(path, people))) as recognizer:
        recognizer.people.refresh()  # so that no timed command rebuilds the cache
    return recognizer.gallery.path


def _fill(path: Path, people: int) -> None:
    """Six real people, then made-up ones: each a collage of strips from many faces, so that none is in the films."""
    rng = np.random.default_rng(0)
    with Recognizer(path) as recognizer:
        for number, photos in enumerate(PEOPLE[:ENROLLED]):
            recognizer.enrol(f"person {number}", *photos[:5])
        faces = (face for photos in PEOPLE for photo in photos for face in recognizer.faces(photo))
        crops = np.stack([face.crop for face in faces if face.crop is not None])
        with recognizer.gallery.transaction():
            for number in range(people - ENROLLED):
                donors = rng.integers(len(crops), size=(FILLER_CROPS, 8)).repeat(14, axis=1)
                recognizer.gallery.add(f"filler {number}", crops[donors, np.arange(112)], source="measuring")


def _kept(name: str, write: Callable[[Path], None]) -> Path:
    if not (KEPT / name).exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        with scratch() as folder:
            write(folder / name)
            shutil.move(folder / name, KEPT)
    return KEPT / name
