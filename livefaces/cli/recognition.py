"""The options of every command that recognises faces, and the `Recognizer` that they make."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from math import inf
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from livefaces.cli.loading import loading
from livefaces.cli.options import GalleryOption
from livefaces.cli.terminal import say
from livefaces.errors import UsageError

if TYPE_CHECKING:
    from livefaces import Recognizer

REPORT_SECONDS = 4.0

Recognition = dict[str, Any]  # the arguments of `recognizer_settings` that were given
Command = Callable[..., None]


def recognizer_settings(
    gallery: GalleryOption = None,
    descriptor: Annotated[
        str | None, typer.Option(metavar="NAME", help="learned (the default), pixels, or your own FILE.onnx.")
    ] = None,
    strictness: Annotated[
        float | None, typer.Option(metavar="P", help="The confidence that a name needs; default 0.95.")
    ] = None,
    onnx_mean: Annotated[
        str | None, typer.Option(metavar="A[,B,C]", help="Taken from 0..255 levels for a FILE.onnx; default 127.5.")
    ] = None,
    onnx_std: Annotated[
        str | None, typer.Option(metavar="A[,B,C]", help="What they are then divided by; default 127.5.")
    ] = None,
) -> dict[str, Any]:
    """The arguments of `Recognizer` that were given."""
    settings: dict[str, Any] = {"gallery": gallery, "descriptor": descriptor, "strictness": strictness}
    if scaling := {name: _numbers(name, text) for name, text in (("mean", onnx_mean), ("std", onnx_std)) if text}:
        from livefaces import OnnxModel

        if not (descriptor and descriptor.lower().endswith(".onnx")):
            raise UsageError("--onnx-mean and --onnx-std go with --descriptor FILE.onnx")
        settings["descriptor"] = OnnxModel(descriptor, **scaling)
    return {name: value for name, value in settings.items() if value is not None}


OPTIONS = signature(recognizer_settings).parameters


def recognising(*names: str) -> Callable[[Command], Command]:
    """Gives a command these of the `OPTIONS`, or all. It gets them as one keyword argument, `recognition`."""
    shared = [OPTIONS[name] for name in names or OPTIONS]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> None:
            recognition = {each.name: value for each in shared if (value := given.pop(each.name)) is not None}
            command(**given, recognition=recognition)

        own = [each for each in signature(command).parameters.values() if each.name != "recognition"]
        with_options.__signature__ = Signature([*own, *shared])  # type: ignore[attr-defined]
        return with_options

    return decorate


def open_recognizer(settings: dict[str, Any]) -> Recognizer:
    with loading():
        from livefaces.recognizer import Recognizer

    return Recognizer(**settings, rebuilding=rebuild_reporter(say))


def rebuild_reporter(tell: Callable[[str], None]) -> Callable[[int, int], None]:
    """A line now and then, once rebuilding the gallery's cache has taken long enough to notice."""
    due, told = inf, False

    def report(done: int, total: int) -> None:
        nonlocal due, told
        due = min(due, monotonic() + REPORT_SECONDS / 4) if not told else due
        if monotonic() >= due or (told and done == total):
            tell(f"Rebuilding the gallery's cache, which happens once: {done} of {total} people.")
            due, told = monotonic() + REPORT_SECONDS, True
        if done == total:
            due, told = inf, False

    return report


def check_results(folder: Path) -> None:
    """For a command that only reads results, so that a mistyped folder is not made."""
    from livefaces.archive.database import FILE_NAME

    if not os.path.isfile(folder / FILE_NAME):  # noqa: PTH113 never raises
        raise UsageError(f"{folder} holds no results. Make them with: livefaces process VIDEOS --out DIR --keep-faces")


def say_if_empty(recognizer: Recognizer) -> None:
    if not recognizer.gallery.people():
        say(f"Nobody is enrolled in {recognizer.gallery.path}. Enrol somebody with: livefaces enrol NAME CLIP")


def _numbers(name: str, text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise UsageError(f'--onnx-{name} takes numbers with commas between, not "{text}"') from None
