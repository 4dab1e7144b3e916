"""Each person's shots as files: FOLDER/PERSON/STEM_00h01m23s.clip.mp4, where the stem stands for the video."""

import glob
import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import dropwhile, groupby, takewhile
from pathlib import Path

from livefaces.errors import LivefacesError, MediaError
from livefaces.gallery.names import name_key
from livefaces.media.containers import open_container
from livefaces.media.files import check_file, reading
from livefaces.media.picture import Frame
from livefaces.media.video import Video
from livefaces.outputs.files import remove_drafts
from livefaces.outputs.shots import Shot, shots_of
from livefaces.outputs.videos import VideoResult
from livefaces.outputs.writer import write_video
from livefaces.results import Appearance

CLIP_SUFFIX = ".clip.mp4"
LONGEST_NAME = 100  # bytes
# What some file system refuses or changes, what hides a folder or starts an option, and the ~ that is ours.
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[-. ]|[. ]$')
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\..*)?")  # by Windows


def write_clips(
    folder: Path,
    stem: str,
    video: VideoResult,
    only: Collection[str] = (),
    report: Callable[[float], object] = lambda seconds: None,
) -> list[Path]:
    """Replaces the video's clips: everybody's, or those of the labels in `only`. One that is up to date is left alone.

    `report` is told the seconds done, as a share of the video's.
    """
    shots = {folder / _folder_name(shot.who) / _file_name(stem, shot): shot for shot in shots_of([video])}
    due = {path: shot for path, shot in shots.items() if _mark_in(path) != _mark_for(shot)}
    total, done = sum(shot.end - shot.start for shot in due.values()), 0.0

    def advance(seconds: float) -> None:
        report(min(1, (done + seconds) / total) * (video.end - video.start))

    try:
        for person, group in groupby(due, lambda path: path.parent):
            person.mkdir(parents=True, exist_ok=True)
            remove_drafts(person)
            with Video(video.source, rotate=video.rotate) as source:
                # Where every start must be decoded up to, a person's shots share one pass.
                one_pass = None if source.can_skip() else source.frames()
                for path in group:
                    _cut(path, due[path], one_pass, advance)
                    done += due[path].end - due[path].start
        written = [path for path in shots if path.exists()]
        for path in _clips_of(folder, stem):
            # Not by name: a disk that ignores case keeps the folder "ada" after a rename to "Ada".
            stale = not any(path.name == each.name and path.samefile(each) for each in written)
            if stale and (not only or any(_is_folder_of(path.parent, label) for label in only)):
                _remove(path)
    except OSError as error:
        message = f"{error.filename or folder} cannot be written ({error.strerror}). Check the path and its disk."
        raise LivefacesError(message) from None
    return written


def move_clips(folder: Path, old: str, new: str | None) -> None:
    """The clips of a video take its new stem when it is moved, and go when it is gone."""
    for path in _clips_of(folder, old):
        with suppress(OSError):
            path.replace(path.with_name(new + path.name[len(old) :])) if new else _remove(path)


def _cut(path: Path, shot: Shot, one_pass: Iterator[Frame] | None, report: Callable[[float], object]) -> None:
    frames = one_pass and takewhile(
        lambda each: each.time < shot.end, dropwhile(lambda each: each.time < shot.start, one_pass)
    )
    video = shot.video
    write_video(
        path,
        video.source,
        start=shot.start,
        end=shot.end,
        frames=frames,
        rotate=video.rotate,
        damaged=bool(video.error),
        mark=_mark_for(shot),
        report=report,
    )


def _clips_of(folder: Path, stem: str) -> list[Path]:
    return list(folder.glob(f"*/{glob.escape(stem)}_*h??m??s{CLIP_SUFFIX}"))


def _remove(clip: Path) -> None:
    clip.unlink()
    with suppress(OSError):  # the folder goes with its last file
        clip.parent.rmdir()


def _file_name(stem: str, shot: Shot) -> str:
    """Whole seconds are enough, since a person's shots are more than a second apart."""
    minutes, seconds = divmod(int(shot.frames.start / shot.video.rate), 60)
    return f"{stem}_{minutes // 60:02}h{minutes % 60:02}m{seconds:02}s{CLIP_SUFFIX}"


def _folder_name(who: Appearance) -> str:
    """The label, or if that had to change, what is left of it and a digest of the whole."""
    short = who.label.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")
    name = _UNSAFE.sub("_", "".join(letter if letter.isprintable() else "_" for letter in short))
    if _RESERVED.fullmatch(name_key(name)) or (who.name and re.fullmatch(r"stranger \d+", name_key(name))):
        name = "_" + name
    return name if name == who.label else name + _tail(who.label)


def _tail(label: str) -> str:
    return "~" + hashlib.sha256(name_key(label).encode()).hexdigest()[:8]


def _is_folder_of(folder: Path, label: str) -> bool:
    return name_key(folder.name) == name_key(label) or folder.name.endswith(_tail(label))


def _mark_for(shot: Shot) -> str:
    """Changes with anything that would change the clip."""
    check_file(shot.video.source)
    status = Path(shot.video.source).stat()
    facts = status.st_size, status.st_mtime_ns, shot.frames, shot.video.rotate
    return "livefaces clip " + hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _mark_in(clip: Path) -> str | None:
    with suppress(MediaError), reading(clip), open_container(clip) as container:
        return next((stream.metadata.get("handler_name") for stream in container.streams.video), None)
    return None
