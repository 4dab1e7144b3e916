"""Faces in pictures that are sent in. Nothing is stored."""

from typing import Any

from fastapi import APIRouter, Request, UploadFile

from livefaces.results import Likeness
from livefaces.web.records import Face
from livefaces.web.site import TheSite
from livefaces.web.uploads import PICTURE_BODY, checked, pictures_in

router = APIRouter(tags=["pictures"])


@router.post("/faces", response_model=list[Face], openapi_extra=PICTURE_BODY)
async def faces(site: TheSite, request: Request) -> Any:
    """Everybody in the picture that is the request's body, from left to right. Its content decides its format."""
    picture = await request.body()
    return await site.work(lambda: site.recognizer.faces(checked(picture)))


@router.post("/compare", response_model=Likeness)
async def compare(site: TheSite, one: UploadFile, other: UploadFile) -> Any:
    """Whether two pictures show one person."""
    return await site.work(lambda: site.recognizer.compare(*pictures_in(one, other)))
