"""Short films made from portrait photos: people stand side by side, drift, and go through their photos."""

import os
from collections.abc import Iterator, Sequence
from math import sin
from pathlib import Path

import cv2
import numpy as np

from livefaces.media.ffmpeg import av
from livefaces.media.photos import read_photo

PathLike = str | os.PathLike[str]
Shot = tuple[float, Sequence[Sequence[PathLike]]]  # seconds, and the photos of each person on screen

BACKDROPS = (44, 108)  # shots take turns with these greys, so that every change of shot is a plain cut
PORTRAIT_HEIGHT = 0.56  # of the picture's height, unless the row is crowded
PORTRAIT_WIDTH = 0.8  # at most, of one person's share of the row
DRIFT = 0.07  # of the portrait's width, each way
FEATHER = 0.08  # of the portrait's width: its edge fades into the backdrop


def write_film(path: PathLike, shots: Sequence[Shot], size_wh: tuple[int, int] = (640, 480), rate: int = 25) -> None:
    """Writes the shots as H.264 in MP4, with a hard cut between them. Width and height must be even."""
    with av.open(os.fspath(path), "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=rate, options={"preset": "ultrafast", "crf": "20"})
        stream.cctx.width, stream.cctx.height = size_wh
        for number, shot in enumerate(shots):
            for grey in _frames(shot, BACKDROPS[number % len(BACKDROPS)], size_wh, rate):
                planes = cv2.cvtColor(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), cv2.COLOR_BGR2YUV_I420)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())


def repeat_film(film: Path, plays: int) -> Path:
    """Writes a film of `write_film` that many times over into a file beside it, without encoding it again."""
    repeated = film.with_stem(f"{film.stem}-repeated")
    with av.open(os.fspath(repeated), "w", format="mp4") as target, av.open(os.fspath(film)) as source:
        copy, tick = target.add_stream_from_template(source.streams.video[0]), 0
        for _ in range(plays):
            source.seek(0)
            for packet in source.demux(video=0):
                if packet.size:
                    packet.pts = packet.dts = tick
                    packet.stream, tick = copy, tick + (packet.duration or 0)
                    target.mux(packet)
    return repeated


def _frames(shot: Shot, backdrop: int, size_wh: tuple[int, int], rate: int) -> Iterator[np.ndarray]:
    (seconds, people), (width, height) = shot, size_wh
    share = width / max(1, len(people))
    portraits = [[_portrait(photo, share, height, backdrop) for photo in photos] for photos in people]
    count = round(seconds * rate)
    for index in range(count):
        grey, time = np.full((height, width), backdrop, np.uint8), index / rate
        for place, photos in enumerate(portraits):
            portrait = photos[index * len(photos) // count]
            rows, columns = portrait.shape
            left = round((place + 0.5) * share - columns / 2 + DRIFT * columns * sin(1.3 * time + 2 * place))
            top = round((height - rows) / 2 + DRIFT * rows * sin(0.9 * time + place) / 2)
            grey[top : top + rows, left : left + columns] = portrait
        yield grey


def _portrait(photo: PathLike, share: float, height: int, backdrop: int) -> np.ndarray:
    """The photo in grey, scaled to stand in a `share` × `height` slot."""
    luma = read_photo(photo).luma
    scale = min(PORTRAIT_HEIGHT * height / luma.shape[0], PORTRAIT_WIDTH * share / luma.shape[1])
    scaled = cv2.resize(luma, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    down, across = (np.minimum(np.arange(side), np.arange(side)[::-1]) for side in scaled.shape)
    opacity = np.clip(np.minimum.outer(down, across) / (FEATHER * scaled.shape[1]), 0, 1)
    return np.rint(opacity * scaled + (1 - opacity) * backdrop).astype(np.uint8)
