"""`livefaces people`: look after the gallery."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer

from livefaces.cli.options import Format, FormatOption, GalleryOption, YesOption
from livefaces.cli.terminal import say
from livefaces.errors import GalleryError, UsageError
from livefaces.gallery import Enrolment, Gallery, Mark
from livefaces.outputs.records import write_records
from livefaces.text import counted, printable

app = typer.Typer(no_args_is_help=True, help="Look after the gallery.", epilog="Example: livefaces people list")

Name = Annotated[str, typer.Argument(metavar="NAME", help="An enrolled person, in any letter case.")]
PERSON_FIELDS = ("name", "samples", "enrolments")


@app.command("list", epilog="Example: livefaces people list --format csv")
def list_people(gallery: GalleryOption = None, format: FormatOption = Format.TABLE) -> None:
    """List everybody who is enrolled."""
    with Gallery(gallery) as store:
        people = store.people()
    write_records(PERSON_FIELDS, format, map(asdict, people))
    if not people:
        say(f"Nobody is enrolled in {store.path}. Start with: livefaces enrol NAME CLIP")


@app.command(epilog="Example: livefaces people show Ada")
def show(name: Name, gallery: GalleryOption = None, format: FormatOption = Format.TABLE) -> None:
    """List a person's enrolments and look-alikes, with their ids."""
    with Gallery(gallery) as store, store.snapshot():
        name = store.require(name).name
        records = [asdict(enrolment) | {"kind": "enrolment"} for enrolment in store.enrolments(name)]
        records += [asdict(mark) | {"kind": "lookalike", "source": None} for mark in store.marks(name)]
    write_records(
        ("name", "kind", "id", "samples", "at", "source"), format, (record | {"name": name} for record in records)
    )


@app.command(epilog='Example: livefaces people rename Ada "Ada King"')
def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="A name that nobody else has.")],
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Change a person's name."""
    with Gallery(gallery) as store, store.transaction():
        store.rename(name, new_name)
        person = store.require(new_name)
    write_records(PERSON_FIELDS, format, [asdict(person)])


@app.command(epilog='Example: livefaces people merge "Ada K" Ada')
def merge(
    name: Name,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The person whose name stays.")],
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Join two names that are one person. INTO gets all that NAME had."""
    with Gallery(gallery) as store, store.transaction():
        store.merge(name, into)
        person = store.require(into)
    write_records(PERSON_FIELDS, format, [asdict(person)])


@app.command(epilog="Example: livefaces people remove Ada --enrolment 3")
def remove(
    name: Name,
    enrolment: Annotated[int | None, typer.Option(metavar="ID", help="Take back only this enrolment.")] = None,
    lookalike: Annotated[int | None, typer.Option(metavar="ID", help="Take back only this look-alike.")] = None,
    yes: YesOption = False,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Erase a person, or one of the things that `people show` lists."""
    if enrolment is not None and lookalike is not None:
        raise UsageError("give --enrolment or --lookalike, not both")
    with Gallery(gallery) as store:
        person = store.require(name)
        what, samples = f'"{person.name}"', person.samples
        if enrolment is not None:
            samples = _samples_of(enrolment, "enrolment", person.name, store.enrolments(name))
            what = f"enrolment {enrolment} of {what}" if person.enrolments > 1 else f"{what} and their only enrolment"
        elif lookalike is not None:
            samples = _samples_of(lookalike, "look-alike", person.name, store.marks(name))
            what = f"look-alike {lookalike} of {what}"
        if not yes:
            _confirm(f"Erase {what} ({counted(samples, 'sample')}) for good?")
        with store.transaction():
            if store.person(name) != person:
                raise GalleryError(f'"{person.name}" has just been changed by another program; look and try again')
            if enrolment is not None:
                store.remove_enrolment(enrolment)
            elif lookalike is not None:
                store.remove_lookalike(lookalike)
            else:
                store.remove(name)
        say(f"Erased {what}. This does not reach backups, saved results, or the clips and photos themselves.")
        if store.needs_scrub:
            say(
                f"{store.path} is busy or short of space, so fragments may remain until you run: livefaces people purge"
            )
    if format != Format.TABLE:
        write_records(("name", "removed"), format, [{"name": person.name, "removed": samples}])


@app.command(epilog="Example: livefaces people backup gallery-copy.db")
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file. It is a gallery like any other.")],
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Copy the gallery safely, even while it is in use."""
    with Gallery(gallery) as store:
        with suppress(GalleryError):  # a read-only gallery is still worth copying
            store.purge_expired()
        store.backup(file)
    with Gallery(file) as copy:
        write_records(("file", "people"), format, [{"file": str(file), "people": len(copy.people())}])


@app.command(epilog="Example: livefaces people seen --summary --since today --format csv")
def seen(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Everybody, if left out.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="today, yesterday, 2031-05-17 or '2031-05-17 09:00'.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day, or the moment to stop at.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="One row a person and day, kept strangers too.")] = False,
    gallery: GalleryOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Say when somebody was here, oldest visit first."""
    from livefaces.live.days import DAY_FIELDS, day_record, days_of, period, read_date

    first, last = (None if text is None else read_date(text) for text in (since, until))
    start, end = period(first, last)
    if start >= end:
        raise UsageError("--until comes before --since; swap them")
    with Gallery(gallery) as store:
        if summary:
            whose = None if name is None else (store.require(name).name, None)
            records = [
                day_record(day) for day in days_of(store, first, last) if whose in (None, (day.name, day.number))
            ]
        else:
            bounds = (datetime.fromtimestamp(each, UTC) if isfinite(each) else None for each in (start, end))
            records = [asdict(each) for each in store.sightings(name, *bounds)]
    write_records(DAY_FIELDS if summary else ("name", "source", "start", "end", "confidence"), format, records)
    if not records:
        say("No sightings. `livefaces watch` logs them only when asked to: see its --help.")


@app.command(epilog="Example: livefaces people purge")
def purge(gallery: GalleryOption = None, format: FormatOption = Format.TABLE) -> None:
    """Erase what has expired, and finish interrupted removals."""
    with Gallery(gallery) as store:
        store.purge_expired()
        if store.needs_scrub:
            raise GalleryError(f"{store.path} cannot be rewritten; close other programs, or free twice its size")
    say(f"Nothing expired or removed is left in {store.path}.")


def _samples_of(id: int, noun: str, name: str, rows: Iterable[Enrolment | Mark]) -> int:
    for row in rows:
        if row.id == id:
            return row.samples
    raise GalleryError(f'"{name}" has no {noun} {id}; `livefaces people show NAME` lists the ids')


def _confirm(question: str) -> None:
    try:
        if typer.confirm(printable(question), err=True):
            return
    except typer.Abort:
        say("")
    raise GalleryError("nothing was removed; answer y, or pass --yes")
