"""livefaces doctor"""

import os
import platform
import stat
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import typer

from livefaces.cli.options import Format, FormatOption, GalleryOption
from livefaces.errors import GalleryError, LivefacesError
from livefaces.extras import pip_command
from livefaces.outputs.records import RecordWriter
from livefaces.text import counted

Checked = Iterator[tuple[str, str]]  # "ok", "note" or "problem", and the detail

OPENCV_WHEELS = "opencv-python-headless", "opencv-python", "opencv-contrib-python", "opencv-contrib-python-headless"


def doctor(gallery: GalleryOption = None, format: FormatOption = Format.TABLE) -> None:
    """Check the install, the models and the gallery, and list the cameras.

    \b
    Example:
      livefaces doctor
    """
    checks: dict[str, Callable[[], Checked]] = {
        "install": _install,
        "opencv": _opencv,
        "models": _models,
        "gallery": partial(_gallery, gallery),
        "camera": _cameras,
    }
    failed = False
    with RecordWriter(("check", "status", "detail"), format) as records:
        for name, check in checks.items():
            try:
                findings = list(check())
            except LivefacesError as error:
                findings = [("problem", str(error))]
            except Exception as error:  # a broken install fails in any way, and the other checks must still run
                findings = [("problem", f"{type(error).__name__}: {error}. Install livefaces again.")]
            for status, detail in findings:
                records.write({"check": name, "status": status, "detail": detail})
                failed |= status == "problem"
    raise typer.Exit(int(failed))


def _install() -> Checked:
    system = f"{platform.system()} {platform.machine()}"
    yield "ok", f"livefaces {_version('livefaces')}, Python {platform.python_version()}, {system}"


def _opencv() -> Checked:
    wheels = {name: version for name in OPENCV_WHEELS if (version := _version(name))}
    if len(wheels) > 1:
        cure = f"{pip_command()} uninstall {' '.join(wheels)} && {pip_command()} install {OPENCV_WHEELS[0]}"
        yield "problem", f"{' and '.join(wheels)} overwrite each other's cv2 folder. Run: {cure}"
        return
    import cv2

    yield "ok", f"{next(iter(wheels), 'OpenCV')} {cv2.__version__}"


def _models() -> Checked:
    """Runs every model for real, on the packed photos and a gallery that is thrown away."""
    from tempfile import TemporaryDirectory

    import numpy as np

    from livefaces import Recognizer
    from livefaces.assets import reference_photos
    from livefaces.media.photos import read_photo

    photos = [read_photo(path).luma for path in reference_photos()["s5"]]
    with TemporaryDirectory() as folder, Recognizer(Path(folder, "gallery.db")) as recognizer:
        recognizer.enrol_images("test", photos[::2])
        large = np.pad(photos[1], 500)  # for YuNet
        named = recognizer.identify_images([large, *photos[3::2]]).name
    if named:
        yield "ok", "a test face was found, enrolled and recognised"
    else:
        yield "problem", "a test face was not recognised. Install livefaces again."


def _gallery(path: Path | None) -> Checked:
    from livefaces.gallery import Gallery, file
    from livefaces.identity.visitors import Visitors

    with Gallery(path) as gallery:
        if not gallery.exists:
            yield "note", f"{gallery.path} is not there yet. Start with: livefaces enrol NAME CLIP"
            return
        with file.explained(gallery.path), closing(file.connect(gallery.path)) as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise GalleryError(f"{gallery.path} {file.DAMAGED}")
        people, visitors = counted(len(gallery.people()), "person", "people"), len(Visitors(gallery).all())
        yield "ok", f"{gallery.path} holds {people} and {counted(visitors, 'kept visitor')}"
        if os.name == "posix" and gallery.path.stat().st_mode & (stat.S_IROTH | stat.S_IWOTH):
            yield "problem", f"{gallery.path} is open to every user. Close it with chmod 600."
        if not os.access(gallery.path, os.W_OK):
            yield "note", f"{gallery.path} is read-only, so nobody can be enrolled"
        if gallery.needs_scrub:
            yield "problem", "fragments of removed faces may remain. Run: livefaces people purge"


def _cameras() -> Checked:
    from livefaces.media.cameras import list_cameras

    cameras = list_cameras()
    for camera in cameras:
        if camera.size_wh:
            yield "ok", f"--camera {camera.index}: {camera.name}, {camera.size_wh[0]}x{camera.size_wh[1]}"
        else:
            yield "problem", f"--camera {camera.index}: {camera.name}: {camera.problem}"
    if not cameras:
        yield "note", "none was found. Streams and files work without one. `livefaces watch` says more."


def _version(package: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
