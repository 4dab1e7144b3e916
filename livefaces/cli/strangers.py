"""`livefaces strangers` and `livefaces visitors`: the same verbs, on a results folder and on the gallery."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from livefaces.cli.options import ForceOption, Format, FormatOption, GalleryOption
from livefaces.cli.recognition import check_results, open_recognizer
from livefaces.cli.terminal import say
from livefaces.errors import UsageError
from livefaces.gallery import Gallery
from livefaces.gallery.rows import local_time
from livefaces.outputs.records import write_records
from livefaces.text import counted

if TYPE_CHECKING:
    from livefaces import Archive, KeptStrangers

strangers = typer.Typer(no_args_is_help=True, help="Name and correct the strangers of `process --out DIR`.")
visitors = typer.Typer(no_args_is_help=True, help="Name and correct the strangers of `watch --keep-faces`.")

Folder = Annotated[Path | None, typer.Argument(metavar="DIR", help="The folder that was given to process --out.")]
Number = Annotated[str, typer.Argument(metavar="NUMBER", help='The 2 of "stranger 2".')]
MARKS = "appearances", "status", "motionless", "ignored"


def verb(name: str, example: str) -> Callable[[Callable[..., None]], None]:
    """Gives a command to both groups. Its first argument is the results folder, or None for the gallery."""

    def register(command: Callable[..., None]) -> None:
        @wraps(command)
        def on_the_gallery(**options: Any) -> None:
            command(None, **options)

        on_the_gallery.__signature__ = inspect.Signature(list(inspect.signature(command).parameters.values())[1:])  # type: ignore[attr-defined]
        strangers.command(name, epilog=f"Example: livefaces strangers {name} results {example}")(command)
        visitors.command(name, epilog=f"Example: livefaces visitors {name} {example}")(on_the_gallery)

    return register


@verb("list", "--format csv")
def list_strangers(
    folder: Folder,
    everybody: Annotated[bool, typer.Option("--all", help="Also ignored faces, and a folder's motionless.")] = False,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List them: a folder's by screen time, and the gallery's by their last visit."""
    with _open(folder, gallery) as kept:
        found = [each for each in kept.all() if everybody or not (each.ignored or (folder and each.motionless))]
    own = ("label", "seconds", "videos", "source", "time") if folder else ("id", "at", "source", "samples", "expires")
    records = []
    for each in found:
        record = {field: getattr(each, field, None) for field in (*own, *MARKS)}
        if not folder:
            last = max(each.appearances, key=lambda visit: visit.end)
            record |= {"id": each.number, "at": local_time(last.end), "source": last.source}
            record["expires"] = each.expires and local_time(each.expires)
        records.append(record | {"appearances": len(each.appearances)})
    records.sort(key=lambda record: record.get("at") or 0)
    write_records((*own, *MARKS), format, records)
    if not found and folder:
        say(f"{folder} has no stranger to name. Strangers are listed once a run of process has ended.")
    elif not found:
        say(f"{kept.place} keeps no visitors. To keep strangers' faces, run: livefaces watch --keep-faces DAYS")


@verb("show", "3 --save stranger.png")
def show(
    folder: Folder,
    number: Number,
    save: Annotated[Path | None, typer.Option(metavar="FILE.png", help="A new file that only you can read.")] = None,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List a stranger's appearances with their ids, and draw or save their faces."""
    from livefaces.cli.portraits import MOST_APPEARANCES, draw_faces, save_faces

    with _open(folder, gallery) as kept:
        stranger = kept.get(_number(number))
        shown = stranger.appearances[:MOST_APPEARANCES]
        faces = {each.track: crops for each in shown if len(crops := kept.crops(each.track))}
    if save:
        if not faces:
            raise UsageError(f"{kept.place} keeps no face of {stranger.label}.", "not_kept")
        save_faces(faces, save)
        write_records(("id", "file"), format, [{"id": stranger.number, "file": str(save)}])
        return
    if faces and sys.stdout.isatty() and format == Format.TABLE:
        draw_faces(faces)
    records = [vars(each) | {"appearance": each.track} for each in stranger.appearances]
    if not folder:
        records = [each | {key: local_time(each[key]) for key in ("start", "end")} for each in records]
    write_records(("appearance", "source", "start", "end", "motionless"), format, records)


@verb("name", '3 "Ada"')
def name_stranger(
    folder: Folder,
    number: Number,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A new name, or somebody who is enrolled.")],
    appearance: Annotated[
        list[int] | None, typer.Option(metavar="ID", help="Only this appearance, from `show`; repeatable.")
    ] = None,
    force: ForceOption = False,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Enrol a stranger from their kept faces, and name their appearances."""
    wanted = _number(number)
    with _archive(folder, gallery) if folder else open_recognizer({"gallery": gallery}) as owner:
        enrolled = owner.name_stranger(wanted, name, appearances=appearance or (), force=force)
    write_records(("name", "enrolment", "samples"), format, [vars(enrolled) | {"enrolment": enrolled.id}])
    if folder:
        say(f'Run the same process command again, and "{enrolled.name}" is named from the kept faces.')


@verb("merge", "5 3")
def merge(
    folder: Folder,
    number: Number,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The number that stays.")],
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Join two strangers who are one person."""
    with _open(folder, gallery) as kept:
        kept.merge(_number(number), _number(into))
        _tell_of(kept, [_number(into)], format)


@verb("split", "3 17 18")
def split(
    folder: Folder,
    number: Number,
    appearances: Annotated[list[int], typer.Argument(metavar="APPEARANCE...", help="Ids, from `show`.")],
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Give some of a stranger's appearances a new number, since they are somebody else's."""
    with _open(folder, gallery) as kept:
        _tell_of(kept, [_number(number), kept.split(_number(number), appearances)], format)


@verb("ignore", "3")
def ignore(
    folder: Folder,
    number: Number,
    undo: Annotated[bool, typer.Option("--undo", help="Take notice of them again.")] = False,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Leave a face, such as a poster, out of every alert and ranking. It is kept until you forget it."""
    with _open(folder, gallery) as kept:
        stranger = kept.get(_number(number))
        kept.ignore(stranger.number, not undo)
    write_records(("id", "ignored"), format, [{"id": stranger.number, "ignored": not undo}])


@verb("forget", "3 4")
def forget(
    folder: Folder,
    numbers: Annotated[list[str] | None, typer.Argument(metavar="NUMBER...", help="From `list`.")] = None,
    everybody: Annotated[bool, typer.Option("--all", help="Every face of anybody who is not enrolled.")] = False,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Erase strangers' faces now."""
    if bool(numbers) == everybody:
        raise UsageError("give the strangers' numbers, or --all")
    with _open(folder, gallery) as kept:
        if numbers:
            chosen = list(dict.fromkeys(map(_number, numbers)))
            kept.forget(*chosen)
        else:
            chosen = kept.forget_all()
        erased = counted(len(chosen), "stranger" if folder else "visitor")
        say(
            f"Erased {erased}, and all other kept faces of unenrolled people."
            if everybody and folder
            else f"Erased {erased}."
        )
        if kept.needs_scrub:
            say(f"{kept.place} could not be rewritten, so fragments may remain until you run: livefaces people purge")
    if format != Format.TABLE:
        write_records(("id",), format, ({"id": number} for number in chosen))


@contextmanager
def _open(folder: Path | None, gallery: Path | None) -> Iterator[KeptStrangers]:
    if folder is None:
        from livefaces.identity.visitors import Visitors

        with Gallery(gallery) as store:
            yield Visitors(store)
    else:
        with _archive(folder, gallery) as archive:
            yield archive.kept


def _archive(folder: Path, gallery: Path | None) -> Archive:
    from livefaces.archive.archive import Archive

    check_results(folder)
    return Archive(folder, gallery=gallery)


def _number(text: str) -> int:
    if not (found := re.fullmatch(r"(?:stranger )?(\d{1,18})", text)):
        raise UsageError(f'give the number of a stranger, such as 2 for "stranger 2", not "{text}"')
    return int(found[1])


def _tell_of(kept: KeptStrangers, numbers: list[int], format: Format) -> None:
    records = ({"id": each.number, "appearances": len(each.appearances)} for each in map(kept.get, numbers))
    write_records(("id", "appearances"), format, records)
