"""Drawn scenes as video files, and what a solid cover has left of them."""

import numpy as np

from livefaces import Video
from livefaces.media.ffmpeg import av

RATE = 25


def film(path, draw, seconds):
    """`draw(time)` gives a grey picture."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "crf": "16"})
        stream.cctx.height, stream.cctx.width = draw(0).shape
        for number in range(round(seconds * RATE)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(draw(number / RATE), format="gray")))
        container.mux(stream.encode())
    return path


def black_share(image, x, y, width):
    """Of the face that `scenes.scene` drew there, as far as it is in the picture."""
    half = 0.4 * width
    return np.mean(image[max(0, round(y - half)) : round(y + half), max(0, round(x - half)) : round(x + half)] < 10)


def pictures(path):
    with Video(path) as video:
        return [(frame.time, frame.picture.rgb()) for frame in video.frames()]
