"""Errors as answers. All have one shape."""

from collections.abc import Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from livefaces.errors import EnrolmentError, LivefacesError, MediaError, UsageError
from livefaces.text import printable
from livefaces.web.uploads import TOO_LARGE

_STATUSES = {
    **dict.fromkeys(["no_person", "no_row", "no_stranger", "no_appearance", "no_folder", "no_source"], 404),
    **dict.fromkeys(["name_taken", "already_enrolled", "unlike", "no_gallery", "busy"], 409),
    "too_large": 413,
}


class Refusal(BaseModel):
    """`error` says what is wrong and what to do. `reason` is a fixed word, and `name` is the person concerned."""

    error: str
    reason: str
    name: str | None = None


def refusal(status: int, message: str, reason: str, name: str | None = None) -> Response:
    return JSONResponse(Refusal(error=printable(message), reason=reason, name=name).model_dump(), status)


def answer_errors(app: FastAPI, report: Callable[[str], None]) -> None:
    @app.exception_handler(LivefacesError)
    async def refused(request: Request, error: LivefacesError) -> Response:
        usual = 422 if isinstance(error, UsageError | MediaError | EnrolmentError) else 503
        return refusal(_STATUSES.get(error.reason, usual), str(error), error.reason, error.name)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        """FastAPI's own answer would quote what was sent."""
        first = error.errors()[0]
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", "usage")

    @app.exception_handler(HTTPException)
    async def unroutable(request: Request, error: HTTPException) -> Response:
        if error.status_code == 413:
            return refusal(413, TOO_LARGE, "too_large")
        answer = refusal(error.status_code, f"{error.detail.removesuffix('.')}. See /api/openapi.json.", "usage")
        answer.headers.update(error.headers or {})
        return answer

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Response:
        if not isinstance(error, ClientDisconnect):
            report(f"A request to the page failed with {type(error).__name__}: {error}")
        return refusal(500, "The server failed. Its own messages give the cause.", "failed")
