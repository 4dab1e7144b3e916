"""Find the photos and videos in a folder, among whatever else lies there."""

import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from livefaces.errors import MediaError
from livefaces.media.files import refuse_address

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc"}
    | {".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts"}
    | {".vob", ".webm", ".wmv", ".y4m"}
)
MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
# Folders of thumbnails, deleted files and the like, which archivers, Windows and NAS boxes leave behind.
_JUNK_FOLDERS = frozenset(
    {"__macosx", "@eadir", "#recycle", "@recycle", "$recycle.bin", "system volume information", "lost+found"}
)


def is_photo(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in PHOTO_SUFFIXES


def files_in(folder: str | os.PathLike[str], suffixes: Collection[str]) -> list[Path]:
    """The files at any depth that have one of the lower-case suffixes, with 2.jpg before 10.jpg.

    A subfolder that cannot be read and a link to nothing are among them, so that opening each says what is wrong.
    """
    root = Path(folder)
    return list(_walk(_entries(root), root.resolve(), suffixes, {root.resolve()}))


def people_in(folder: str | os.PathLike[str]) -> dict[str, list[Path]]:
    """The photos and videos in each FOLDER/PERSON, by that folder's name. Folders with none are left out."""
    refuse_address(folder)
    root = Path(folder)
    people = {
        # A link back to the root would give this person everybody's faces.
        person.name: list(_walk([person], root.resolve(), MEDIA_SUFFIXES, {root.resolve()}))
        for person in _entries(root)
        if not os.path.isfile(person)  # noqa: PTH113 never raises
    }
    return {name: files for name, files in people.items() if files}


def _walk(paths: list[Path], parent: Path, suffixes: Collection[str], visited: set[Path]) -> Iterator[Path]:
    for path in paths:
        try:
            mode = path.stat().st_mode
            if stat.S_ISREG(mode) and path.suffix.lower() in suffixes:
                yield path
            # A link upwards is a loop.
            elif stat.S_ISDIR(mode) and (real := path.resolve()) not in visited and not parent.is_relative_to(real):
                visited.add(real)
                yield from _walk(_entries(path), real, suffixes, visited)
        except OSError, MediaError:
            yield path


def _entries(folder: Path) -> list[Path]:
    try:
        paths = list(folder.iterdir())
    except OSError as error:
        raise MediaError(f"{folder}: {error.strerror}. Give a folder that you can read.") from None
    shown = (path for path in paths if not path.name.startswith(".") and path.name.lower() not in _JUNK_FOLDERS)
    return sorted(shown, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], path.name
