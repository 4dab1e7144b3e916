"""`hide`: check the request, find the faces, and write the copy."""

import os
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from livefaces.errors import UsageError
from livefaces.faces.boxes import Box
from livefaces.faces.samples import Observer
from livefaces.gallery import Gallery
from livefaces.hiding.covers import cover_photo, cover_video
from livefaces.hiding.painter import paint_covers
from livefaces.hiding.plan import Plan
from livefaces.hiding.search import search_photo, search_video
from livefaces.hiding.sparing import Exemptions, TrackCheck, tracks_to_spare
from livefaces.hiding.stretches import Concern, Stretch, Stretches
from livefaces.hiding.style import EXEMPTION_STRICTNESS, Style
from livefaces.identity.calibration import naming_bar
from livefaces.identity.photo import box_of
from livefaces.media.files import check_file, reading
from livefaces.media.folders import is_photo
from livefaces.media.photos import read_photo
from livefaces.media.picture import Frame, check_rotation
from livefaces.media.video import Video
from livefaces.outputs.files import check_writable
from livefaces.outputs.kinds import Kind
from livefaces.outputs.photo_writer import write_photo
from livefaces.outputs.writer import write_video
from livefaces.recognizer import PathLike, Recognizer

Progress = Callable[[str, float, float | None], None]  # a stage, its seconds done, and the video's if it states them

MARK = "Faces hidden by livefaces"
# In a photo, the mark follows the color profile, which may be large.
HIDDEN = Kind("a copy with hidden faces", b".*" + MARK.encode(), head_bytes=4_000_000)
PHOTO_SUFFIXES, VIDEO_SUFFIXES = (".jpg", ".jpeg", ".png"), (".mp4",)
JPEG_QUALITY = 95


def hide(
    path: PathLike,
    to: PathLike,
    *,
    spare: Collection[str] = (),
    style: str = Style.BLUR,
    rotate: int = 0,
    strictness: float = EXEMPTION_STRICTNESS,
    recognizer: Recognizer | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> list[Stretch]:
    """Writes a copy of a video or a photo with its faces covered, and returns the stretches that deserve a look.

    The people in `spare` stay visible wherever `recognizer` names them with a confidence of at least `strictness`.
    The default `recognizer` uses the default gallery.
    `style` is "blur", or "solid" for black. `to` is an MP4 for a video, and a JPEG or a PNG for a photo.
    It replaces no file but an earlier copy of this kind.
    """
    source = os.fspath(path)
    check_rotation(rotate)
    min_log_odds = naming_bar(strictness)
    if style not in tuple(Style):
        raise UsageError(f'the style is "blur" or "solid", not "{style}"')
    check_file(source)
    _check_target(source, to, recognizer.gallery.path if recognizer else Gallery().path)
    with ExitStack() as cleanup, reading(source):
        people = None
        if spare:
            recognizer = recognizer or cleanup.enter_context(Recognizer())
            typed = [spare] if isinstance(spare, str) else spare
            people = Exemptions({recognizer.gallery.require(name).name for name in typed}, recognizer, min_log_odds)
        if is_photo(source):
            return _hide_in_photo(source, Path(to), people, Style(style), rotate)
        return _hide_in_video(source, Path(to), people, Style(style), rotate, progress)


def _check_target(source: str, to: PathLike, gallery: Path) -> None:
    check_writable(to, pipe=False)
    target, exists = Path(to), os.path.exists  # unlike Path's, it never raises
    for needed, title in (source, "the input"), (gallery, "the gallery"):
        if target.samefile(needed) if exists(target) and exists(needed) else target.absolute() == needed:
            raise UsageError(f"{to} is {title}, which would be lost. Give the copy a name of its own.")
    kind, suffixes = ("photo", PHOTO_SUFFIXES) if is_photo(source) else ("video", VIDEO_SUFFIXES)
    if target.suffix.lower() not in suffixes:
        raise UsageError(f"{to} is no name for the copy of a {kind}. End it in {' or '.join(suffixes)}.")
    HIDDEN.refuse_another(to)


def _hide_in_photo(source: str, to: Path, people: Exemptions | None, style: Style, rotate: int) -> list[Stretch]:
    picture, observer, stretches = read_photo(source).rotated(rotate), Observer(), Stretches(photo=True)
    covered = cover_photo(Frame(picture, 0.0, 0), search_photo(picture, observer), observer.detector)
    stretches.review(covered)
    if not covered.covers:
        stretches.add(0.0, 0.0, Concern.NO_FACE, Box(0, 0, picture.width, picture.height))
    spared, pixels = [], picture.rgb()
    for face in people.recognizer.process(source, rotate=rotate) if people else ():
        if people and face.name in people.names:
            box = box_of(face).scaled(1 / picture.scale)
            is_exempt = people.is_exempt(face)
            stretches.add(0.0, 0.0, Concern.SPARED if is_exempt else Concern.UNSURE, box, face.name)
            if is_exempt:
                spared.append(box)
    paint_covers(pixels, covered.covers, spared, style)
    write_photo(to, pixels, source, rotate=rotate, jpeg_quality=JPEG_QUALITY, mark=MARK)
    return stretches.finish()


def _hide_in_video(
    source: str, to: Path, people: Exemptions | None, style: Style, rotate: int, progress: Progress
) -> list[Stretch]:
    """Damage is an error of the first reading, before anything is written."""
    plan, stretches, observer, check = Plan(source, style), Stretches(photo=False), Observer(), None
    with Video(source, rotate=rotate) as video:

        def report(stage: str, done: float) -> None:
            progress(stage, done, video.duration)

        if people:
            check = TrackCheck(tracks_to_spare(video, people, partial(report, "Recognising")), people.recognizer)
        with closing(search_video(video.frames(), video.rate, observer)) as searched:
            for covered in cover_video(searched, observer.detector):
                plan.add(covered)
                stretches.review(covered)
                if check:
                    check.look(covered.frame, covered.covers)
                report("Searching", covered.frame.time)
    checked = list(check.finish()) if check else []
    plan.spare([track.boxes[spared] for track, spared in checked])
    for track, spared in checked:
        stretches.add_track(track, spared)
    write_video(to, source, paint=plan.paint, rotate=rotate, mark=MARK, report=partial(report, "Writing"))
    if plan.is_empty:
        picture = covered.frame.picture
        stretches.add(0.0, plan.times[-1], Concern.NO_FACE, Box(0, 0, picture.width, picture.height))
    return stretches.finish()
