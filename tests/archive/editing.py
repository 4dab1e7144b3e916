"""Edits that users and their tools make to the files of a library."""

from fractions import Fraction

from livefaces.media.ffmpeg import av


def set_title(path, title):
    """Change the metadata of a video or a JPEG, and none of its frames. An MP4 gets its index at the start."""
    if path.suffix == ".jpg":
        content = path.read_bytes()
        path.write_bytes(content[:2] + b"\xff\xfe" + (len(title) + 2).to_bytes(2) + title.encode() + content[2:])
        return
    output_path = path.with_name("remuxed.tmp")
    with av.open(str(path)) as source, av.open(str(output_path), "w", "mp4", {"movflags": "faststart"}) as target:
        target.metadata["title"] = title
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    output_path.replace(path)


def reencode(path, *, start_seconds=0, scale=1):
    """Encode a video again from `start_seconds`, with its width and height multiplied by `scale`."""
    output_path = path.with_name("encoded.tmp")
    with av.open(str(path)) as source, av.open(str(output_path), "w", "mp4", {"movflags": "faststart"}) as target:
        frame_rate = source.streams.video[0].guessed_rate
        frames = [frame for frame in source.decode(video=0) if frame.time >= start_seconds]
        stream = target.add_stream("libx264", frame_rate, {"preset": "ultrafast", "crf": "22"})
        stream.cctx.width, stream.cctx.height = round(frames[0].width * scale), round(frames[0].height * scale)
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index, 1 / Fraction(frame_rate)
            target.mux(stream.encode(frame))
        target.mux(stream.encode())
    output_path.replace(path)


def truncate(path, fraction):
    """Keep `fraction` of the file's bytes, and return its earlier content."""
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * fraction)])
    return content
