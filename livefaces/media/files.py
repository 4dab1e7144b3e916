"""The refusals that photos and videos share."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from livefaces.errors import LivefacesError, MediaError
from livefaces.media.source import Source


def is_address(path: str | os.PathLike[str]) -> bool:
    return not os.path.lexists(path) and Source(os.fspath(path).replace("\0", "")).kind == "stream"


def safe_name(path: str | os.PathLike[str]) -> str:
    """The path as it was typed; or, if it is an address, that without its secrets."""
    return Source(path).name if is_address(path) else os.fspath(path)


def refuse_address(path: str | os.PathLike[str]) -> None:
    if is_address(path):
        message = "this is an address, and a file or a folder is needed here. Download it, or watch it as a stream."
        raise MediaError(f"{safe_name(path)}: {message}", "address")


def check_file(path: str | os.PathLike[str]) -> None:
    """Refuse anything but an ordinary, readable file with something in it."""
    refuse_address(path)
    try:
        status = Path(path).stat()
        if is_folder := stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # a folder that cannot be read is listed among the files, to be reported here
        if not stat.S_ISREG(status.st_mode):  # opening a pipe or a device could wait for ever
            kind = "a folder" if is_folder else "a pipe or a device"
            raise MediaError(f"{path}: this is {kind}. Give a photo or a video file.")
        Path(path).open("rb").close()
    except FileNotFoundError, NotADirectoryError, ValueError:
        if os.path.lexists(path):
            raise MediaError(f"{path}: this link leads to nothing. Mend it, or remove it.") from None
        raise MediaError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise MediaError(f"{path}: {error.strerror}. Check the path and its permissions.") from None
    if not status.st_size:
        raise MediaError(f"{path}: the file is empty. Copy or record it again.")


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[None]:
    """Makes any failure in the work on one file that file's `MediaError`, so that it need stop no other."""
    try:
        yield
    except LivefacesError:
        raise
    except MemoryError as error:
        raise MediaError(f"{path}: too large for the free memory. Scale it down first.") from error
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        advice = "Check the file and its disk" if isinstance(error, OSError) else "Convert it to another format"
        raise MediaError(f"{path}: working on it failed ({cause}). {advice}.") from error
