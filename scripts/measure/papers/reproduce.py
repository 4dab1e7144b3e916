"""The tables and plots of docs/methods.md."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from scripts.measure.inputs import CLONE
from scripts.measure.papers import first_guess, imm, wpca
from scripts.measure.papers.page import Page


def papers(
    orl: Annotated[Path | None, Option(exists=True, help="PERSON/PHOTOS, for the WPCA paper.")] = None,
    pie: Annotated[Path | None, Option(exists=True, help="PERSON/PHOTOS, for the IMM paper.")] = None,
    train: Annotated[Path | None, Option(exists=True, help="PERSON/PHOTOS, for the first guess's weights.")] = None,
    sets: Annotated[list[Path] | None, Option("--set", exists=True, help="A set of photos to try them on.")] = None,
) -> None:
    """Repeat both papers' experiments. Each option rewrites its own part of docs/methods.md. Seeded."""
    if not (orl or pie or train) or bool(train) != bool(sets):
        raise BadParameter("give --orl, --pie, or --train with at least one --set")
    page = Page(CLONE / "docs/methods.md")
    if orl:
        wpca.reproduce(orl, page)
    if pie:
        imm.reproduce(pie, page)
    if train and sets:
        first_guess.compare(train, sets, page)
