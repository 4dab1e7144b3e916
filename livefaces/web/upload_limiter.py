"""A bound on the request bodies that the server holds in memory at once."""

import asyncio
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from livefaces.web.guard import discard_body, get_declared_size
from livefaces.web.refusals import refusal
from livefaces.web.sign_in import SIGN_IN
from livefaces.web.uploads import MOST_BYTES

MAX_IN_FLIGHT_BYTES = 2 * MOST_BYTES  # so that one upload can arrive while another is processed
UNMETERED_BYTES = 65_536  # uvicorn buffers this much for every connection anyway
QUEUE_TIMEOUT_SECONDS = 30.0
READ_TIMEOUT_SECONDS = 20.0  # between the chunks of a body; a stalled client must release its capacity
RETRY_AFTER_SECONDS = 5


class UploadLimiter:
    """Admits a request once its body fits in `MAX_IN_FLIGHT_BYTES`. Until then, the body stays with the client."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._in_flight_bytes = 0
        self._queue_lock = asyncio.Lock()  # first come, first served, so that small uploads cannot starve a large one
        self._released = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body_bytes = MOST_BYTES if "transfer-encoding" in request.headers else get_declared_size(request)
        # The sign-in route needs no token, so it must not be able to take capacity. It has its own small limit.
        if body_bytes <= UNMETERED_BYTES or scope["path"] == SIGN_IN:
            await self._app(scope, receive, send)
        elif await self._try_acquire(body_bytes):
            try:
                await self._app(scope, _limit_read_time(receive), send)
            finally:
                self._in_flight_bytes -= body_bytes
                self._released.set()
        else:
            response = refusal(503, f"Too many uploads are in progress. Try again in {RETRY_AFTER_SECONDS} s.", "busy")
            response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
            await discard_body(request)
            await response(scope, receive, send)

    async def _try_acquire(self, body_bytes: int) -> bool:
        """Wait for capacity for `body_bytes`, and return whether it was acquired within the timeout."""
        with suppress(TimeoutError):
            async with asyncio.timeout(QUEUE_TIMEOUT_SECONDS), self._queue_lock:
                while self._in_flight_bytes + body_bytes > MAX_IN_FLIGHT_BYTES:
                    self._released.clear()
                    await self._released.wait()
                self._in_flight_bytes += body_bytes
                return True
        return False


def _limit_read_time(receive: Receive) -> Receive:
    """Return a `receive` that raises a 408 error if the next chunk of the body does not arrive in time."""
    has_more_body = True

    async def receive_in_time() -> Message:
        nonlocal has_more_body
        try:
            async with asyncio.timeout(READ_TIMEOUT_SECONDS if has_more_body else None):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"The upload stalled for {READ_TIMEOUT_SECONDS:g} s. Send it again") from None
        has_more_body = message.get("more_body", False)
        return message

    return receive_in_time
