"""PyAV, loaded quietly, and what files and streams both do with it."""

from livefaces.errors import MediaError
from livefaces.media.picture import check_size  # loads OpenCV first, so that the warnings below come from PyAV
from livefaces.quiet import native_chatter_dropped

# On macOS both PyAV and OpenCV hold FFmpeg's camera classes, and the Objective-C runtime warns of the second copy.
with native_chatter_dropped(rb"objc\[\d+\]: Class "):
    import av

__all__ = ["DECODER_OPTIONS", "av", "choose_video"]

MAX_VIDEO_PIXELS = 70_000_000  # twice 8K, and above the 8192×8192 of panoramic cameras
DECODER_OPTIONS = {"max_pixels": str(MAX_VIDEO_PIXELS)}  # for opening too, which decodes a frame to learn its size


def choose_video(container: av.container.InputContainer, name: object, threads: int) -> av.VideoStream:
    """The container's main video, ready to decode. Everything else in it is left unread."""
    videos = [
        stream for stream in container.streams.video if av.stream.Disposition.attached_pic not in stream.disposition
    ]
    if not videos:
        holds = "sound but no video" if container.streams.audio else "no video"
        raise MediaError(f"{name}: this holds {holds}. Give a video or a photo.")
    if not (known := [stream for stream in videos if stream.codec_context]):
        raise MediaError(f"{name}: the video's codec is unknown. Convert it to H.264.")
    # The others are previews or depth maps.
    video = max(known, key=lambda stream: stream.cctx.width * stream.cctx.height)
    check_size(name, video.cctx.width, video.cctx.height, MAX_VIDEO_PIXELS)
    video.codec_context.options = dict(DECODER_OPTIONS)  # the size may change midway
    video.cctx.thread_type, video.cctx.thread_count = "AUTO", threads
    for stream in container.streams:
        if stream is not video:
            stream.discard = av.stream.Discard.all
    return video
