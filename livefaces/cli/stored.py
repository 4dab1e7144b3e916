"""What the commands that work through stored files share: options, progress, and the printing of results."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from livefaces.cli.options import Format
from livefaces.cli.terminal import Failures, progress_bar, say
from livefaces.errors import UsageError
from livefaces.outputs.records import RecordWriter, write_records

if TYPE_CHECKING:
    from livefaces.outputs.videos import VideoResult
    from livefaces.results import Appearance

PathsArgument = Annotated[list[str], typer.Argument(metavar="PATH...", help="Videos, photos, or folders of them.")]
StartOption = Annotated[str, typer.Option(metavar="TIME", help="Begin here: 90, 1:30 or 0:01:30.")]
EndOption = Annotated[str | None, typer.Option(metavar="TIME", help="Stop here.")]
JobsOption = Annotated[int | None, typer.Option(metavar="N", help="Worker processes; by default one a core.")]
SummaryOption = Annotated[bool, typer.Option("--summary", help="Print one record a person, with their totals.")]

MARKS = "motionless", "partial"
VERDICT = "status", "name", "label"
FIELDS = "source", "track", *VERDICT, "start", "end", "confidence", *MARKS, "reason", "number", "ignored"
TABLE_FIELDS = "source", "track", "label", "start", "end", "confidence", "note"
SUMMARY_FIELDS = "label", "name", "seconds", "appearances", "files"
LONG_RUN = 1800  # seconds of video, or about a minute of work
MOST_TABLE_ROWS = 40  # more would scroll out of sight
TABLE_SECONDS = 3.0  # rows are gathered for this long, since the columns of a table fit its rows


def time_range(start: str, end: str | None) -> tuple[float, float]:
    return _seconds(start), inf if end is None else _seconds(end)


class Printer:
    """Shows a run on an archive: its progress, its records as they come, and at last its totals and errors."""

    def __init__(self, format: Format, summary: bool) -> None:
        self._format, self._summary = format, summary
        self._count, self._drawn = 0, monotonic()
        self._failure: OSError | None = None

    @cached_property
    def _records(self) -> RecordWriter:
        """Made late, so that a run that is refused prints no header."""
        return RecordWriter(TABLE_FIELDS if self._format == Format.TABLE else FIELDS, self._format)

    @contextmanager
    def progress(self, *, resumable: bool) -> Iterator[Callable[[str, float, float], None]]:
        from livefaces.archive.run import SCANNING

        warned = resumable

        def advance(stage: str, done: float, total: float) -> None:
            nonlocal warned
            if stage == SCANNING and total > LONG_RUN and not warned:
                say("This is a long run. With process --out DIR, it could be resumed.")
                warned = True
            show(stage, done, total)
            if monotonic() - self._drawn >= TABLE_SECONDS:
                self._meanwhile(self._draw)

        with progress_bar() as show:
            yield advance

    def add(self, seen: Appearance) -> None:
        self._count += 1
        if not self._summary and (self._format != Format.TABLE or self._count <= MOST_TABLE_ROWS):
            notes = [seen.reason, *(mark for mark in (*MARKS, "ignored") if getattr(seen, mark))]
            self._meanwhile(lambda: self._records.write(vars(seen) | {"note": ", ".join(filter(None, notes))}))

    def finish(self, videos: list[VideoResult], unwritten: Sequence[str] = ()) -> int:
        """Returns the exit status."""
        if self._failure:
            raise self._failure
        if self._summary:
            _print_totals(videos, self._format)
        elif self._format == Format.TABLE:
            self._print_timelines(videos)
        else:
            self._records.draw()  # CSV has its header even with no record
        failures = Failures()
        for video in videos:
            if video.error:
                failures(video.error)
            elif video.end <= video.start and not video.is_photo:
                say(f"{video.source} ends before --start.")
        for failure in unwritten:
            failures(failure)
        return failures.status

    def _meanwhile(self, output: Callable[[], None]) -> None:
        """If standard output fails, as when `head` has had enough, the run still saves and exports its results."""
        try:
            if not self._failure:
                output()
        except OSError as error:
            self._failure = error

    def _draw(self) -> None:
        if self._count and not self._summary and self._records.draw():
            print(flush=True)
            self._drawn = monotonic()

    def _print_timelines(self, videos: list[VideoResult]) -> None:
        from livefaces.outputs.summary import print_summary

        self._draw()
        if any(video.end > video.start or (video.is_photo and not video.error) for video in videos):
            print_summary(videos)
        if self._count > MOST_TABLE_ROWS:
            say(f"The first {MOST_TABLE_ROWS} are listed. For every appearance, add --format csv or --format jsonl.")


def _print_totals(videos: list[VideoResult], format: Format) -> None:
    from livefaces.outputs.videos import ranking

    everybody = ranking(sighting for video in videos for sighting in video.sightings)
    rows = ((each.label, each.sightings[0].name, each.seconds, len(each.sightings), each.videos) for each in everybody)
    write_records(SUMMARY_FIELDS, format, (dict(zip(SUMMARY_FIELDS, row, strict=True)) for row in rows))


def _seconds(text: str) -> float:
    if not re.fullmatch(r"(\d{1,9}:){0,2}\d{1,9}(\.\d*)?", text):
        raise UsageError(f'a time is seconds, M:SS or H:MM:SS, such as 90 or 1:30, and not "{text}"')
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
