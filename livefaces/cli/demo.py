"""livefaces demo"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from livefaces.cli.options import Format
from livefaces.cli.terminal import say

WEB_PLAYS = 40  # ten minutes, for looking around the page
# Any free port. What is kept goes with the temporary gallery, and short visits fill the page's lists at once.
WEB_SETTINGS: dict[str, Any] = {"web": 0, "keep_sightings": 1, "keep_faces": 1, "visit_gap": 2}


def demo(
    web: Annotated[bool, typer.Option("--web", help="Also serve the page. The film repeats for ten minutes.")] = False,
    format: Annotated[Format | None, typer.Option(help="The dashboard, or events as `watch` prints them.")] = None,
    gallery: Annotated[Path | None, typer.Option(hidden=True)] = None,  # every command takes it; this one has its own
) -> None:
    """Watch a 15-second film of real faces. It needs no camera and no files, and leaves your gallery alone.

    \b
    Examples:
      livefaces demo
      livefaces demo --web
    """
    from livefaces.cli.watch_loop import run_watch
    from livefaces.demo.scenario import ENROLLED, prepare_demo
    from livefaces.live import Watch
    from livefaces.recognizer import Recognizer

    say(
        f"Enrolling {len(ENROLLED)} people in a temporary gallery. The film shows other photos of them, and a stranger."
    )
    with TemporaryDirectory(prefix="livefaces-demo-") as folder, Recognizer(Path(folder, "gallery.db")) as recognizer:
        watch = Watch(recognizer, prepare_demo(recognizer, Path(folder), WEB_PLAYS if web else 1))
        run_watch(watch, format, {"gallery": recognizer.gallery.path}, **WEB_SETTINGS if web else {})
    say('Now try your own face: livefaces enrol "Your Name" --camera 0, and then: livefaces watch')
