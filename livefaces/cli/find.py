"""livefaces find"""

from pathlib import Path
from typing import Annotated

import typer

from livefaces.cli.loading import loading
from livefaces.cli.options import Format, FormatOption, RotateOption
from livefaces.cli.recognition import Recognition, check_results, recognising, recognizer_settings
from livefaces.cli.stored import (
    EndOption,
    JobsOption,
    PathsArgument,
    Printer,
    StartOption,
    SummaryOption,
    time_range,
)


@recognising("strictness")
def find(
    sample: Annotated[str, typer.Argument(metavar="SAMPLE", help="A photo or a clip of one person.")],
    paths: PathsArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Search the faces that process kept here.")] = None,
    start: StartOption = "0",
    end: EndOption = None,
    rotate: RotateOption = 0,
    summary: SummaryOption = False,
    jobs: JobsOption = None,
    format: FormatOption = Format.TABLE,
    *,
    recognition: Recognition,
) -> None:
    """Say where the person in SAMPLE appears. Nobody is enrolled, and nothing is stored.

    \b
    Example:
      livefaces find grandma.jpg family/ --out results
    """
    first, last = time_range(start, end)
    with loading():
        from livefaces.archive.archive import Archive

    if out:
        check_results(out)
    settings = recognizer_settings(**recognition)
    printer = Printer(format, summary)
    with Archive(out, **settings) as archive, printer.progress(resumable=True) as advance:
        videos = archive.find(sample, *paths, start=first, end=last, rotate=rotate, jobs=jobs, progress=advance)
    for seen in (seen for video in videos for seen in video.sightings):
        printer.add(seen)
    raise typer.Exit(printer.finish(videos))
