"""The whole `process --boxes` command beside the usual OpenCV loop, and beside decoding alone."""

import sys
from collections import deque
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from livefaces.media.ffmpeg import av
from scripts.measure import opencv_loop
from scripts.measure.boxes import read_marks, share_found
from scripts.measure.command import call, ffmpeg, run, timed
from scripts.measure.inputs import film, gallery, scratch, videos_in
from scripts.measure.report import table

Clips = Annotated[list[Path] | None, Argument(exists=True, help="Videos or folders. Else, films of the packed photos.")]
Models = Annotated[Path | None, Option(exists=True, help="Holds the loop's yunet.onnx and mobilefacenet.onnx.")]

GALLERY_SIZE = 79
FILMS = ("480p", 1, 5), ("720p", 2, 5), ("1080p", 5, 5), ("720p", 2, 1)  # with the faces, and the seconds of a shot
LOOP_COLUMNS = "the loop", "times as fast", "the loop's faces that we box too"


def race(
    clips: Clips = None,
    models: Models = None,
    people: Annotated[Path | None, Option(exists=True, help="PERSON/* to enrol. Else, 79 made-up people.")] = None,
    seconds: Annotated[int, Option(help="Each clip is looped or cut to this length.")] = 60,
) -> None:
    """Time `process` on each clip beside decoding alone and, with --models, beside the OpenCV loop."""

    def row(video: Path) -> list[str]:
        ours = run("process", video, "--boxes", folder / "ours.csv", "--gallery", enrolled).seconds
        theirs = _against_loop(ours, video, models, folder)
        return [video.stem, f"{ours:.2f} s", f"{ours / timed(_decode, video):.1f}", *theirs]

    with scratch() as folder:
        enrolled = folder / "people.db" if people else gallery(GALLERY_SIZE)
        if people:
            print(len(run("enrol", "--folder", people, "--gallery", enrolled).records), "people are enrolled\n")
        if clips:
            videos = (_looped(clip, seconds, folder) for clip in videos_in(clips))
        else:
            videos = (film(size, faces, seconds, shot) for size, faces, shot in FILMS)
        table(["clip", "`process`", "times the decoding", *(LOOP_COLUMNS if models else [])], map(row, videos))


def loop_seconds(models: Path, boxes: Path, *files: Path) -> float:
    """The loop as a command of its own, so that both sides pay for their start."""
    return timed(call, sys.executable, "-P", opencv_loop.__file__, models, boxes, *files)


def _against_loop(ours: float, video: Path, models: Path | None, folder: Path) -> list[str]:
    if not models:
        return []
    seconds = loop_seconds(models, folder / "theirs.csv", video)
    found = share_found(read_marks(folder / "theirs.csv"), read_marks(folder / "ours.csv"))
    return [f"{seconds:.1f} s", f"{seconds / ours:.1f}", found]


def _decode(video: Path) -> None:
    """Every frame, on all cores, with the FFmpeg that livefaces uses."""
    with av.open(str(video)) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        deque(container.decode(video=0), maxlen=0)


def _looped(clip: Path, seconds: int, folder: Path) -> Path:
    """Not encoded again. It goes into MP4 first, since FFmpeg tears frames where it loops an MPEG file."""
    once, looped = folder / "once.tmp", folder / f"{clip.stem}.mp4"
    ffmpeg("-fflags", "+genpts", "-i", clip, "-t", seconds, "-map", "0:v:0", "-c", "copy", "-f", "mp4", once)
    ffmpeg("-stream_loop", -1, "-i", once, "-t", seconds, "-c", "copy", looped)
    return looped
