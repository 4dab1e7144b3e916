"""What the gallery's rows are in Python, and how crops and times go in and out of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from livefaces.errors import UsageError

if TYPE_CHECKING:
    from numpy import ndarray

CROP_SHAPE = (112, 92)  # part of the file format
MAX_ROW_ID = 2**63 - 1


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    samples: int
    enrolments: int
    stamp: int
    """Drawn anew whenever the person's crops or look-alikes change."""


@dataclass(frozen=True)
class Enrolment:
    id: int
    samples: int
    source: str
    at: datetime


@dataclass(frozen=True)
class Mark:
    """Faces that the user marked as not being a certain person."""

    id: int
    samples: int
    at: datetime


@dataclass(frozen=True)
class Sighting:
    name: str
    source: str
    start: datetime
    end: datetime
    confidence: float


@dataclass(frozen=True)
class LoggedVisit:
    """A visit of an enrolled person, or of the stranger with `number`. Times are seconds since 1970."""

    name: str | None
    number: int | None
    source: str
    start: float
    end: float
    confidence: float
    here: bool


def check_crops(crops: ndarray) -> None:
    shape, kind = getattr(crops, "shape", ()), getattr(crops, "dtype", type(crops).__name__)
    if kind != "uint8" or shape[1:] != CROP_SHAPE:
        raise UsageError(f"crops must be uint8 of shape (n, 112, 92), not {kind} of {shape}")


def pack_crops(crops: ndarray) -> bytes:
    check_crops(crops)
    if not len(crops):
        raise UsageError("crops must be uint8 of shape (n, 112, 92) with n > 0")
    return crops.tobytes()


def unpack_crops(*blobs: bytes) -> ndarray:
    """The blobs' crops in one writable (n, 112, 92) array."""
    import numpy as np

    return np.frombuffer(bytearray().join(blobs), np.uint8).reshape(-1, *CROP_SHAPE)


def local_time(unix_seconds: float) -> datetime:
    return datetime.fromtimestamp(unix_seconds).astimezone()
