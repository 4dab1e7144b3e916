"""livefaces process"""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from livefaces.cli.loading import loading
from livefaces.cli.options import Format, FormatOption, RotateOption
from livefaces.cli.recognition import Recognition, recognising, recognizer_settings, say_if_empty
from livefaces.cli.stored import (
    EndOption,
    JobsOption,
    PathsArgument,
    Printer,
    StartOption,
    SummaryOption,
    time_range,
)
from livefaces.cli.terminal import say
from livefaces.text import counted

if TYPE_CHECKING:
    from livefaces import Archive
    from livefaces.outputs.naming import Naming


@recognising()
def process(
    paths: PathsArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep results here, and skip what is done.")] = None,
    keep_faces: Annotated[
        bool, typer.Option("--keep-faces", help="Store faces in DIR, strangers' too, to name them later.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Drop from DIR the videos that are gone from PATH.")] = False,
    force: Annotated[bool, typer.Option("--force", help="With --prune, even if their disk seems missing.")] = False,
    start: StartOption = "0",
    end: EndOption = None,
    rotate: RotateOption = 0,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Show only this person; repeatable.")] = None,
    summary: SummaryOption = False,
    boxes: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write every face's box here.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page of timelines here.")] = None,
    subtitles: Annotated[bool, typer.Option("--subtitles", help="Write SRT and WebVTT name tracks to DIR.")] = False,
    annotate: Annotated[bool, typer.Option("--annotate", help="Write copies with names drawn in to DIR.")] = False,
    clips: Annotated[bool, typer.Option("--clips", help="Write each person's shots to DIR/clips.")] = False,
    timeline: Annotated[Path | None, typer.Option(metavar="FILE.otio", help="Write the shots for an editor.")] = None,
    jobs: JobsOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")] = None,
    format: FormatOption = Format.TABLE,
    *,
    recognition: Recognition,
) -> None:
    """Say who appears when in stored videos and photos.

    \b
    Examples:
      livefaces process party.mp4
      livefaces process videos/ --out results --keep-faces --report who.html
    """
    first, last = time_range(start, end)
    with loading():
        from livefaces.archive.archive import Archive
        from livefaces.archive.exports import ExportError, Exports

    if scheduler:
        logging.disable(logging.ERROR)  # Dask logs tracebacks for what is then said in one line
    settings = recognizer_settings(**recognition)
    printer = Printer(format, summary)
    pruned_paths: list[str] = []

    def report_pruned(path: str) -> None:
        pruned_paths.append(path)
        say(f"Pruned the results of {path}")

    with Archive(out, **settings) as archive, printer.progress(resumable=bool(out)) as advance:
        say_if_empty(archive.recognizer)
        unwritten: list[str] = []
        try:
            videos = archive.process(
                *paths,
                start=first,
                end=last,
                rotate=rotate,
                only=only or (),
                keep_faces=keep_faces,
                prune=prune,
                force=force,
                exports=Exports(boxes, report, subtitles, annotate, clips, timeline, _naming(archive, keep_faces)),
                jobs=jobs,
                scheduler=scheduler,
                progress=advance,
                on_found=printer.add,
                on_pruned=report_pruned,
            )
        except ExportError as error:
            videos, unwritten = error.videos, error.failures
    if prune:
        say(f"Pruned {counted(len(pruned_paths), 'file')}.")
    raise typer.Exit(printer.finish(videos, unwritten))


def _naming(archive: Archive, keep_faces: bool) -> Naming:
    """The commands that the report shows."""
    from livefaces.media.files import safe_name
    from livefaces.outputs.naming import Naming

    folder, gallery = str((archive.out or Path("results")).absolute()), str(archive.recognizer.gallery.path)
    missing = ["--out", "results"] * (not archive.out) + ["--keep-faces"] * (not keep_faces)
    return Naming(
        lambda number: ["livefaces", "strangers", "name", folder, str(number), "THEIR NAME", "--gallery", gallery],
        ["livefaces", "process", *missing, *map(safe_name, sys.argv[2:])],
    )
