"""livefaces hide"""

from contextlib import nullcontext
from typing import Annotated

import typer

from livefaces.cli.options import Format, FormatOption, RotateOption
from livefaces.cli.recognition import Recognition, open_recognizer, recognising, recognizer_settings
from livefaces.cli.terminal import progress_bar, say
from livefaces.hiding.style import EXEMPTION_STRICTNESS, Style
from livefaces.outputs.records import write_records

FIELDS = "source", "start", "end", "reason", "name", "x", "y", "w", "h"


@recognising("gallery", "descriptor", "onnx_mean", "onnx_std")
def hide(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A video or a photo.")],
    to: Annotated[str, typer.Option(metavar="FILE", help="The copy: .mp4 for a video, .jpg or .png for a photo.")],
    spare: Annotated[
        list[str] | None, typer.Option("--except", metavar="NAME", help="Leave this person visible; repeatable.")
    ] = None,
    style: Annotated[Style, typer.Option(help="How faces are covered; solid is black.")] = Style.BLUR,
    strictness: Annotated[
        float, typer.Option(metavar="P", help="The confidence that leaves a face visible.")
    ] = EXEMPTION_STRICTNESS,
    rotate: RotateOption = 0,
    format: FormatOption = Format.TABLE,
    *,
    recognition: Recognition,
) -> None:
    """Write a copy with every face covered, and list the stretches that deserve a look.

    \b
    Examples:
      livefaces hide party.mp4 --to public.mp4
      livefaces hide class.jpg --to ada.jpg --except Ada --style solid
    """
    from livefaces.hiding import copies
    from livefaces.identity.calibration import STRICTNESS

    settings = recognizer_settings(**recognition, strictness=strictness if strictness < STRICTNESS else None)
    with open_recognizer(settings) if spare or settings else nullcontext() as recognizer, progress_bar() as advance:
        stretches = copies.hide(
            path,
            to,
            spare=spare or (),
            style=style,
            rotate=rotate,
            strictness=strictness,
            recognizer=recognizer,
            progress=advance,
        )
        names = [recognizer.gallery.require(name).name for name in spare or ()] if recognizer else []
    records = (
        vars(each) | each.box._asdict() | {"source": path, "start": round(each.start, 3), "end": round(each.end, 3)}
        for each in stretches
    )
    write_records(FIELDS, format, records)
    shown = {stretch.name for stretch in stretches if stretch.reason == "spared"}
    for name in (name for name in dict.fromkeys(names) if name not in shown):
        say(f"{name} was not recognised in {path} at --strictness {strictness}, and so is covered like everybody else.")
    say(f"Wrote {to}. Review it before you publish it.")
