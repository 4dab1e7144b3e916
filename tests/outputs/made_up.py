"""VideoResult that no recogniser made, so that each output is tested alone."""

import json
import subprocess

import numpy as np

from livefaces.outputs.videos import BOX_ROW, Appearance, VideoResult
from livefaces.results import Status

AWKWARD = '<b>Zoë & "李"</b>'
RATE = 10
BOX = 40, 60, 80, 80


def result(source, *spans, **facts):
    """Each span is a label, a start and an end, and then True if the face is motionless."""
    sightings = [_sighting(str(source), track, *span) for track, span in enumerate(spans, 1)]
    rows = [
        (frame, frame / RATE, each.track, *BOX)
        for each in sightings
        for frame in range(round(each.start * RATE), round(each.end * RATE) + 1)
    ]
    boxes = np.array(sorted(rows), BOX_ROW)
    facts = {"end": 4.0} | facts
    return VideoResult(source=str(source), rate=RATE, sightings=tuple(sightings), boxes=lambda: [boxes], **facts)


def photo(source, *labels, **facts):
    """A face for each label, all in the same box."""
    return result(source, *((label, 0, 0) for label in labels), end=0.0, **facts)


def _sighting(source, track, label, start, end, motionless=False):
    status = next((each for each in Status if label.startswith(each)), Status.KNOWN)
    name = label if status == Status.KNOWN else None
    number = int(label.split()[-1]) if status == Status.STRANGER else None
    facts = {"start": start, "end": end, "motionless": motionless, "number": number}
    return Appearance(source=source, track=track, status=status, name=name, label=label, confidence=1.0, **facts)


def make_video(program, path, *options, picture_delay=0):
    """Four seconds of blue, 320×240, with a tone."""
    picture = ["-itsoffset", str(picture_delay), "-f", "lavfi", "-i", f"color=blue:320x240:r={RATE}:d=4"]
    sound = ["-f", "lavfi", "-i", "sine=d=4"]
    subprocess.run([program("ffmpeg"), "-v", "error", *picture, *sound, "-fps_mode", "vfr", *options, path], check=True)
    return path


def ffprobe(program, path, entries, *options):
    command = [program("ffprobe"), "-v", "error", "-of", "json", "-show_entries", entries, *options, path]
    done = subprocess.run(command, capture_output=True, check=True)
    assert done.stderr == b""
    return json.loads(done.stdout)
