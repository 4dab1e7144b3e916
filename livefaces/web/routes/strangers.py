"""Kept strangers, with the same verbs in two places: the gallery's `visitors`, and a results folder's `strangers`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query
from pydantic import Field

from livefaces.identity.kept import KeptStrangers
from livefaces.results import Status
from livefaces.web.records import Enrolled, Erased, JpegResponse, Record, SourceName, face_response
from livefaces.web.site import Site, TheSite

router = APIRouter(prefix="/kept/{place}", tags=["strangers"])
Place = Literal["visitors", "strangers"]


class Appearance(Record):
    """A visitor's times are seconds since 1970. In a results folder, they are seconds into the video."""

    id: int = Field(validation_alias="track")
    source: SourceName
    start: float
    end: float


class Stranger(Record):
    """`status` is unclear if they always resembled somebody enrolled. The longest appearance is first."""

    number: int
    label: str
    status: Status
    seconds: float
    samples: int
    motionless: bool
    ignored: bool
    expires: float | None
    appearances: list[Appearance]


@contextmanager
def _kept(site: Site, place: Place) -> Iterator[KeptStrangers]:
    if place == "visitors":
        yield site.recognizer.visitors
    else:
        with site.results() as results:
            yield results.kept


@router.get("", response_model=list[Stranger])
def strangers(site: TheSite, place: Place) -> Any:
    """All of them by their time in view, the ignored and the motionless too."""
    with _kept(site, place) as kept:
        return kept.all()


@router.get("/{number}/face", response_class=JpegResponse)
def stranger_face(
    site: TheSite, place: Place, number: int, appearance: int | None = None, index: Annotated[int, Query(ge=0)] = 0
) -> JpegResponse:
    """A kept face of one appearance, by default the longest. Index 0 is the clearest."""
    with _kept(site, place) as kept:
        chosen = kept.chosen(number, [] if appearance is None else [appearance])
        return face_response(kept.crops(chosen[0]), index)


@router.post("/{number}/name", response_model=Enrolled)
async def name_stranger(
    site: TheSite,
    place: Place,
    number: int,
    name: Annotated[str, Body()],
    appearances: Annotated[tuple[int, ...], Body()] = (),
    force: Annotated[bool, Body()] = False,
) -> Any:
    """Enrols them from their kept faces, and names all their appearances or only those given."""

    def enrol() -> object:
        if place == "visitors":
            return site.recognizer.name_stranger(number, name, appearances=appearances, force=force)
        with site.results() as results:
            return results.name_stranger(number, name, appearances=appearances, force=force)

    return await site.work(enrol)


@router.post("/{number}/merge", response_model=Stranger)
def merge_strangers(site: TheSite, place: Place, number: int, into: Annotated[int, Body(embed=True)]) -> Any:
    """Joins two strangers who are one person. The number `into` stays."""
    with _kept(site, place) as kept:
        kept.merge(number, into)
        return kept.get(into)


@router.post("/{number}/split", response_model=Stranger)
def split(site: TheSite, place: Place, number: int, appearances: Annotated[list[int], Body(embed=True)]) -> Any:
    """Gives some of their appearances to a new stranger, who is the answer."""
    with _kept(site, place) as kept:
        return kept.get(kept.split(number, appearances))


@router.post("/{number}/ignore", response_model=Stranger)
def ignore(site: TheSite, place: Place, number: int, ignored: Annotated[bool, Body(embed=True)] = True) -> Any:
    """Leaves a face out of every visit, alert and ranking, or takes that back."""
    with _kept(site, place) as kept:
        kept.ignore(number, ignored)
        return kept.get(number)


@router.delete("/{number}")
def forget(site: TheSite, place: Place, number: int) -> Erased:
    """Erases their faces."""
    with _kept(site, place) as kept:
        kept.forget(number)
        return Erased(fragments_remain=kept.needs_scrub)
