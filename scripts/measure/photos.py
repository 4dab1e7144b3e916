"""`process` on 12-megapixel photos, beside the usual OpenCV loop."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Annotated

import cv2
import numpy as np
from typer import Option

from livefaces.media.folders import PHOTO_SUFFIXES, files_in
from scripts.measure.boxes import read_marks, share_found
from scripts.measure.command import run
from scripts.measure.inputs import film, gallery, scratch, videos_in
from scripts.measure.race import LOOP_COLUMNS, Clips, Models, loop_seconds
from scripts.measure.report import table

SIZE_WH, SENSOR_NOISE, JPEG_QUALITY = (4032, 3024), 3, 92
TURNS = 3
PLACES_XY, MOST_PORTRAITS, PORTRAIT_SIDES = (5, 4), 8, (130, 740)


def photos(
    clips: Clips = None,
    models: Models = None,
    each: Annotated[int, Option(help="This many frames of each clip are enlarged.")] = 40,
    portraits: Annotated[Path | None, Option(exists=True, help="Photos to paste on those, 1 to 8 on each.")] = None,
) -> None:
    """Time `process` on 12-megapixel photos. It takes turns with the loop, and each side's median counts."""
    rng, pasted = np.random.default_rng(0), files_in(portraits, PHOTO_SUFFIXES) if portraits else []
    noise = rng.normal(0, SENSOR_NOISE, (*SIZE_WH[::-1], 1)).astype(np.int16)  # as costly to decode as a phone's
    with scratch() as folder:
        files, our_boxes, their_boxes = [], folder / "ours.csv", folder / "theirs.csv"
        for video in videos_in(clips or [film("720p", 2, 20)]):
            for image in _enlarged(video, each):
                if pasted:
                    _paste(image, pasted, rng)
                files.append(folder / f"{len(files)}.jpg")
                cv2.imwrite(
                    files[-1], (image + noise).clip(0, 255).astype("u1"), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY)
                )
        ours, theirs = [], []
        for _ in range(TURNS):
            ours.append(run("process", *files, "--boxes", our_boxes, "--gallery", gallery(100)).seconds)
            theirs += [loop_seconds(models, their_boxes, *files)] if models else []
        found = read_marks(our_boxes, "source")
        row = {"photos": len(files), "`process`": f"{median(ours):.1f} s", "our faces": sum(map(len, found.values()))}
        if models:
            seconds, shared = median(theirs), share_found(read_marks(their_boxes, "source"), found)
            row |= zip(LOOP_COLUMNS, (f"{seconds:.1f} s", f"{seconds / median(ours):.2f}", shared), strict=True)
        table(list(row), [list(row.values())])


def _enlarged(video: Path, count: int) -> Iterator[np.ndarray]:
    clip = cv2.VideoCapture(str(video))
    for number in range(count):
        clip.set(cv2.CAP_PROP_POS_FRAMES, int(clip.get(cv2.CAP_PROP_FRAME_COUNT) * number / (count + 1)))
        frame = clip.read()[1]
        height, width = min(len(frame), frame.shape[1] * 3 // 4), min(frame.shape[1], len(frame) * 4 // 3)
        middle = cv2.getRectSubPix(frame, (width, height), (frame.shape[1] / 2, len(frame) / 2))
        yield cv2.resize(middle, SIZE_WH, interpolation=cv2.INTER_CUBIC)


def _paste(image: np.ndarray, portraits: list[Path], rng: np.random.Generator) -> None:
    cell_wh = np.array(SIZE_WH) // PLACES_XY
    for place in rng.permutation(list(np.ndindex(PLACES_XY)))[: rng.integers(MOST_PORTRAITS) + 1]:
        portrait = cv2.imread(portraits[rng.integers(len(portraits))])
        scale = np.exp(rng.uniform(*np.log(PORTRAIT_SIDES))) / max(portrait.shape)
        portrait = cv2.resize(portrait, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        height, width, _ = portrait.shape
        x, y = place * cell_wh + rng.integers(cell_wh - (width, height))
        image[y : y + height, x : x + width] = portrait
