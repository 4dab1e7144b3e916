"""Output files that are whole or absent."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from livefaces.errors import LivefacesError, UsageError
from livefaces.media.files import refuse_address

DRAFT = ".livefaces-{}.part"


def check_writable(path: str | os.PathLike[str], *, pipe: bool) -> None:
    """Refuses, before any work, what `replacing` could not write. `pipe` says whether a pipe or a device will do."""
    refuse_address(path)
    exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir  # unlike Path's, these never raise
    if exists(path) and not is_file(path):
        has_a_place, written = pipe and not is_folder(path), [path]
    else:
        folder = Path(os.path.realpath(path)).parent  # where the draft goes
        has_a_place, written = is_folder(folder), [folder, path] if exists(path) else [folder]
    if not has_a_place:
        raise UsageError(f"{path} cannot be written. Give a file's name, in a folder that exists.")
    if not all(os.access(each, os.W_OK) for each in written):
        raise UsageError(f"{path} cannot be written. Check its permissions, and its folder's.")


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A hidden draft to write, which takes the place of `path` if the block ends well. A pipe is written directly.

    `mode` is for a new file. One that is replaced keeps its own.
    """
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        target = path.resolve()
        old = target.stat() if target.exists() else None
        # An output's draft always has the same name, so that one that a killed run left goes with the next try.
        draft = target.with_name(DRAFT.format(hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]))
        draft.unlink(missing_ok=True)
        draft.touch(0o600 if old else mode, exist_ok=False)
        try:
            yield draft
            if old:
                _give_permissions(draft, old)
            _put_in_place(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LivefacesError(f"{path} cannot be written ({error.strerror}). Check the path and its disk.") from None


def remove_drafts(folder: Path) -> None:
    """Removes what killed runs left in a folder that no other run is writing to."""
    for draft in folder.glob(DRAFT.format("*")):
        with suppress(OSError):
            draft.unlink()


def _give_permissions(draft: Path, old: os.stat_result) -> None:
    if os.name == "posix":
        with suppress(OSError):  # under another group the mode would let other people in, so it then stays private
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))


def _put_in_place(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except PermissionError:  # on Windows, while Excel or a player has the file open
        spares = (target.with_name(f"new-{number}-{target.name}") for number in count(1))
        draft.rename(spare := next(each for each in spares if not os.path.lexists(each)))
        raise LivefacesError(
            f"{target} is open in another program, or protected, so the new one is saved as {spare}. "
            "Close the old one, and put the new one in its place.",
            "in_use",
        ) from None
