"""The shapes of the answers that several routes give."""

from typing import Annotated

import numpy as np
from fastapi import Response
from pydantic import BaseModel, BeforeValidator, ConfigDict

from livefaces.errors import UsageError
from livefaces.outputs.report import face_jpeg
from livefaces.results import Reason, Status
from livefaces.text import printable

SourceName = Annotated[str, BeforeValidator(printable)]  # a file's name need not be UTF-8


class Record(BaseModel):
    """It is read from the attributes of a result of the Python API."""

    model_config = ConfigDict(from_attributes=True)


class Face(Record):
    """`box` is x, y, width and height, in pixels of the upright picture."""

    status: Status
    name: str | None
    label: str
    confidence: float
    reason: Reason | None
    box: tuple[int, int, int, int]


class Enrolled(Record):
    """`id` is the enrolment's. `samples` is 0 if the gallery had all these pictures already."""

    id: int
    name: str
    samples: int
    missing_poses: list[str]


class Erased(Record):
    """If `fragments_remain`, the gallery's file could not be rewritten yet. A later purge does that."""

    fragments_remain: bool


class JpegResponse(Response):
    media_type = "image/jpeg"


def face_response(crops: np.ndarray, index: int) -> JpegResponse:
    """One of (n, 112, 92) crops."""
    if index >= len(crops):
        raise UsageError(f"There is no face {index}: {len(crops)} are kept, counted from 0.", "no_row")
    return JpegResponse(face_jpeg(crops[index]))
