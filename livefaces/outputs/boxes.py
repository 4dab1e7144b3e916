"""Every face's box on every frame, as CSV."""

import csv
from collections.abc import Iterable
from pathlib import Path

from livefaces.outputs.files import replacing
from livefaces.outputs.records import spreadsheet_cell
from livefaces.outputs.videos import VideoResult

FIELDS = "source", "frame", "time", "track", "x", "y", "w", "h", "name"


def write_boxes(path: Path, videos: Iterable[VideoResult]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(FIELDS)
        for video in videos:
            source = spreadsheet_cell(video.source)
            names = {sighting.track: spreadsheet_cell(sighting.name) for sighting in video.sightings}
            table.writerows((source, *row, names[row[2]]) for row in video.box_rows())
