"""livefaces enrol"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from livefaces.cli.options import CertificateOption, ForceOption, Format, FormatOption, RotateOption
from livefaces.cli.recognition import Recognition, open_recognizer, recognising, recognizer_settings
from livefaces.cli.terminal import Failures, progress_over, say
from livefaces.errors import EnrolmentError, MediaError, UsageError
from livefaces.outputs.records import RecordWriter

if TYPE_CHECKING:
    from livefaces import Enrolled, Recognizer

FIELDS = "name", "enrolment", "samples", "missing_poses"


@recognising("gallery", "descriptor", "onnx_mean", "onnx_std")
def enrol(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Enrolling a name again adds to it.")] = None,
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Clips, photos or folders.")] = None,
    folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Enrol everybody in DIR/PERSON/*.")] = None,
    camera: Annotated[str | None, typer.Option(metavar="N", help="Record from this camera or device path.")] = None,
    source: Annotated[str | None, typer.Option(metavar="URL", help="Record from this stream.")] = None,
    face: Annotated[int | None, typer.Option(metavar="N", help="The Nth face from the left, in one photo.")] = None,
    certificate: CertificateOption = None,
    force: ForceOption = False,
    rotate: RotateOption = 0,
    format: FormatOption = Format.TABLE,
    *,
    recognition: Recognition,
) -> None:
    """Add a person to the gallery, from clips, photos or a camera.

    \b
    Examples:
      livefaces enrol "Ada" ada.mp4
      livefaces enrol "Ada" --camera 0
      livefaces enrol --folder people/
    """
    ways = sum(way is not None for way in (paths or None, folder, camera, source))
    if ways != 1 or (name is None) == (folder is None):
        raise UsageError("give NAME PATH..., or NAME --camera 0, or NAME --source URL, or --folder DIR")
    from livefaces.media.files import is_address, safe_name
    from livefaces.media.folders import MEDIA_SUFFIXES

    if name and "://" in name and is_address(name):
        raise UsageError(f"{safe_name(name)} is an address. The name comes first: livefaces enrol NAME --source URL")
    if face is not None and not paths:
        raise UsageError("--face goes with NAME PHOTO")
    if certificate and not source:
        raise UsageError("--certificate goes with --source URL")
    if name and Path(name).suffix.lower() in MEDIA_SUFFIXES and os.path.lexists(name):
        raise UsageError(f"{name} is a file. The person's name comes first: livefaces enrol NAME PATH...")
    settings = recognizer_settings(**recognition)
    options: dict[str, Any] = {"force": force, "rotate": rotate}
    with open_recognizer(settings) as recognizer, RecordWriter(FIELDS, format) as records:
        if name is None:
            raise typer.Exit(_enrol_each(recognizer, _people_in(folder or Path()), records, **options))
        if paths:
            raise typer.Exit(_enrol_each(recognizer, {name: paths}, records, face=face, **options))
        from livefaces.cli.record import record_and_enrol

        _report(
            record_and_enrol(recognizer, name, camera=camera, stream=source, certificate=certificate, **options),
            records,
        )


def _people_in(folder: Path) -> dict[str, list[Path]]:
    from livefaces.media.folders import people_in

    if not (people := people_in(folder)):
        raise MediaError(f"{folder}: no person's folder is in here. Lay it out as DIR/PERSON/clip.mp4.")
    return people


def _enrol_each(
    recognizer: Recognizer, people: Mapping[str, Sequence[str | Path]], records: RecordWriter, **options: Any
) -> int:
    """Returns the exit status. No file's or person's failure stops the others."""
    failures = Failures()
    with progress_over("Enrolling", list(people)) as names:
        for name, advance in names:
            try:
                _report(recognizer.enrol(name, *people[name], **options, progress=advance, on_error=failures), records)
            except (EnrolmentError, MediaError, UsageError) as error:
                if isinstance(error, UsageError) and len(people) == 1:
                    raise
                failures(error)
    return failures.status


def _report(enrolled: Enrolled, records: RecordWriter) -> None:
    for file in enrolled.left_out:
        say(f'{file}: left out, as "{enrolled.name}" does not show clearly in it.')
    if not enrolled.samples:
        say(f'"{enrolled.name}" already has these pictures, in enrolment {enrolled.id}, so nothing was stored.')
    records.write(vars(enrolled) | {"enrolment": enrolled.id, "missing_poses": " ".join(enrolled.missing_poses)})
