"""Our times count from the first picture. A player's count from the start of the file, and sound may come first."""

from livefaces.errors import MediaError
from livefaces.media.containers import open_container
from livefaces.media.ffmpeg import av, choose_video
from livefaces.media.files import reading


def first_stamp(picture: av.VideoStream) -> float:
    """In seconds."""
    return float((picture.start_time or 0) * (picture.time_base or 0))


def picture_delay(source: str) -> float:
    """What a player's clock shows at the first picture; 0 for a file that cannot be opened."""
    try:
        with reading(source), open_container(source) as container:
            start = (container.start_time or 0) / av.time_base
            return max(0.0, round(first_stamp(choose_video(container, source, 1)) - start, 6))
    except MediaError:
        return 0.0
