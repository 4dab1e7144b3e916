"""The gallery's people. A name may hold slashes and dots, so it is never part of a path."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Form, Query, UploadFile

from livefaces.gallery import Enrolment
from livefaces.web.records import Enrolled, Erased, JpegResponse, Record, face_response
from livefaces.web.site import TheSite
from livefaces.web.uploads import pictures_in

router = APIRouter(tags=["people"])
Text = Annotated[str, Body()]


class Person(Record):
    name: str
    samples: int
    enrolments: int


@router.get("/people", response_model=list[Person])
def people(site: TheSite) -> Any:
    """Everybody who is enrolled, by name."""
    return site.gallery.people()


@router.post("/people", response_model=Enrolled)
async def enrol(
    site: TheSite, name: Annotated[str, Form()], pictures: list[UploadFile], force: Annotated[bool, Form()] = False
) -> Any:
    """Enrols the subject of some photos, or adds them to that name. `force` accepts what seems somebody else's face."""
    store = partial(site.recognizer.enrol_images, name, force=force, source="the upload")
    return await site.work(lambda: store(pictures_in(*pictures)))


@router.delete("/people")
def remove(site: TheSite, name: str) -> Erased:
    """Erases a person, with their faces and visits."""
    site.gallery.remove(name)
    return Erased(fragments_remain=site.gallery.needs_scrub)


@router.post("/people/rename", response_model=Person)
def rename(site: TheSite, name: Text, new_name: Text) -> Any:
    """Changes a person's name to one that nobody else has."""
    with site.gallery.transaction():
        site.gallery.rename(name, new_name)
        return site.gallery.require(new_name)


@router.post("/people/merge", response_model=Person)
def merge(site: TheSite, name: Text, into: Text) -> Any:
    """Joins two names that are one person. `into` gets all that `name` had."""
    with site.gallery.transaction():
        site.gallery.merge(name, into)
        return site.gallery.require(into)


@router.get("/people/face", response_class=JpegResponse)
def face(site: TheSite, name: str, index: Annotated[int, Query(ge=0)] = 0) -> JpegResponse:
    """One of a person's samples. They are counted from 0, through their enrolments in order."""
    return face_response(site.gallery.crops(name), index)


@router.get("/enrolments", response_model=list[Enrolment])
def enrolments(site: TheSite, name: str) -> Any:
    """A person's enrolments, oldest first."""
    return site.gallery.enrolments(name)


@router.delete("/enrolments/{id}")
def remove_enrolment(site: TheSite, id: int) -> Erased:
    """Erases one enrolment. A person's last one takes the person with it."""
    site.gallery.remove_enrolment(id)
    return Erased(fragments_remain=site.gallery.needs_scrub)
