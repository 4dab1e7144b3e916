"""The commands, by name."""

from typing import Annotated

import typer

from livefaces.cli import demo, doctor, enrol, evaluate, find, hide, identify, people, process, serve, strangers, watch
from livefaces.cli.arguments import FilesCommand

app = typer.Typer(name="livefaces", no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(cls=FilesCommand)(enrol.enrol)
app.command("enroll", cls=FilesCommand, hidden=True)(enrol.enrol)
app.command(cls=FilesCommand)(watch.watch)
app.command(cls=FilesCommand)(process.process)
app.command(cls=FilesCommand)(find.find)
app.command(cls=FilesCommand)(identify.identify)
app.command()(hide.hide)
app.command()(serve.serve)
app.command()(evaluate.evaluate)
app.command()(demo.demo)
app.command()(doctor.doctor)
app.add_typer(people.app, name="people")
app.add_typer(strangers.strangers, name="strangers")
app.add_typer(strangers.visitors, name="visitors")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("livefaces"))
        raise typer.Exit


@app.callback()
def livefaces(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Real-time face recognition for video, on an ordinary CPU.

    \b
    Example:
      livefaces demo
    """
