"""livefaces identify"""

from typing import Annotated

import typer

from livefaces.cli.options import Format, FormatOption, RotateOption
from livefaces.cli.recognition import Recognition, open_recognizer, recognising, recognizer_settings, say_if_empty
from livefaces.cli.terminal import Failures, progress_over, say
from livefaces.errors import MediaError
from livefaces.outputs.records import RecordWriter

FIELDS = "source", "status", "name", "confidence", "reason"
FOR_GROUPS = " To name everybody in it, run: livefaces process PATH"


@recognising()
def identify(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Clips, photos or folders of photos.")],
    rotate: RotateOption = 0,
    format: FormatOption = Format.TABLE,
    *,
    recognition: Recognition,
) -> None:
    """Say who the one person in each PATH is.

    \b
    Example:
      livefaces identify visitor.mp4 holiday-photos/
    """
    failures = Failures()
    with open_recognizer(recognizer_settings(**recognition)) as recognizer:
        say_if_empty(recognizer)
        with RecordWriter(FIELDS, format) as records, progress_over("Identifying", paths) as steps:
            for path, advance in steps:
                try:
                    found = recognizer.identify(path, rotate=rotate, progress=advance, on_error=failures)
                except MediaError as error:
                    failures(error)
                    continue
                if found.note:
                    say(f"{path}: {found.note}." + FOR_GROUPS * (found.reason == "several"))
                records.write(vars(found))
    raise typer.Exit(failures.status)
