"""Get back the strangers of a killed run from the video, since nothing of their faces may be stored."""

from collections import defaultdict
from contextlib import suppress
from math import inf, nextafter

import numpy as np

from livefaces.errors import MediaError
from livefaces.faces.align import cut_crop
from livefaces.faces.samples import Observer
from livefaces.faces.stills import faces_of
from livefaces.identity.descriptors import LEARNED
from livefaces.media.folders import is_photo
from livefaces.media.video import Video
from livefaces.tracking.sliding_set import clearest_first

SAME_TIME = 6  # decimal places


def recall_signatures(observer: Observer, source: str, rotate: int, views: dict[int, np.ndarray]) -> dict[int, bytes]:
    """Each track's signature, from crops cut again through its `Appearance.views`. It decodes, but detects nothing."""
    if is_photo(source):
        return _in_photo(observer, source, rotate, views)
    wanted = defaultdict(list)
    for track, rows in views.items():
        for time, *view in rows.tolist():
            wanted[round(time, SAME_TIME)].append((track, np.reshape(view, (2, 3))))
    times = np.concatenate([rows[:, 0] for rows in views.values()])
    crops, signatures = defaultdict(list), {}
    # If the file has become unreadable since, the strangers who are not reached keep numbers of their own.
    with suppress(MediaError), Video(source, rotate=rotate) as video:
        for frame in video.frames(times.min(), nextafter(times.max(), inf)):
            for track, view in wanted.pop(round(frame.time, SAME_TIME), ()):
                crops[track].append(cut_crop(frame.picture, view))
                if len(crops[track]) == len(views[track]):
                    signatures[track] = LEARNED.model(
                        clearest_first(observer.samples_of(np.stack(crops.pop(track))))
                    ).pack()
    return signatures


def _in_photo(observer: Observer, source: str, rotate: int, views: dict[int, np.ndarray]) -> dict[int, bytes]:
    """Its faces are found again, which gives the same views."""
    tracks = {tuple(view): track for track, rows in views.items() for _, *view in rows.tolist()}
    with suppress(MediaError):
        samples = filter(None, (face.sample for face in faces_of(source, observer, rotate)[0]))
        return {tracks[each.view]: LEARNED.model([each]).pack() for each in samples if each.view in tracks}
    return {}
