"""The errors that a user can act on. Each message is one line: what failed, why, and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class LivefacesError(Exception):
    """The base of every error that livefaces raises on purpose.

    `reason` is a fixed word for programs to act on: docs/api.md lists them. `name` is the enrolled person, if any,
    whom the error is about.
    """

    reason = "failed"

    def __init__(self, message: str, reason: str | None = None, *, name: str | None = None) -> None:
        super().__init__(message)
        self.reason, self.name = reason or self.reason, name


class MediaError(LivefacesError):
    """A file, camera or stream cannot be read."""

    reason = "unreadable"


class GalleryError(LivefacesError):
    """The gallery cannot be opened or changed. It is as it was before the call."""

    reason = "unusable"


class EnrolmentError(LivefacesError):
    """An enrolment was refused, and nothing was stored."""

    reason = "no_face"


class UsageError(LivefacesError, ValueError):
    """An argument or a setting makes no sense."""

    reason = "usage"


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Puts the source's name before the message of code that sees only its pictures."""
    try:
        yield
    except MediaError as error:
        raise MediaError(f"{source}: {error}", error.reason) from None
