"""What every request passes before any route sees it, and the headers of every answer."""

from contextlib import suppress
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from livefaces.web.listener import Listener
from livefaces.web.refusals import refusal
from livefaces.web.sign_in import SIGN_IN, cookie_name, sign_in_page
from livefaces.web.uploads import MOST_BYTES, TOO_LARGE

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",  # or faces would stay in the browser's files
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",  # SameSite takes a page on another port for the same site
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """It stands around the whole app, so that a new route cannot be left open by mistake."""

    def __init__(self, app: ASGIApp, listener: Listener, token: str) -> None:
        self._app, self._listener, self._token = app, listener, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        if refused := self._refusal_of(request):
            await discard_body(request)
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal_of(self, request: Request) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        own_origin = f"{request.scope['scheme']}://{host}"
        if not self._listener.answers_to(host):
            return refusal(403, "This server has another host name. Use the address that it showed.", "host")
        if request.headers.get("origin", own_origin) != own_origin:
            return refusal(403, "Another site's page may not use this server.", "origin")
        if path != SIGN_IN and not self._has_token(request):
            message = "The token is missing or wrong. Send it as: Authorization: Bearer TOKEN"
            refused = sign_in_page(401) if path == "/" else refusal(401, message, "token")
            refused.headers["WWW-Authenticate"] = "Bearer"
            return refused
        return refusal(413, TOO_LARGE, "too_large") if get_declared_size(request) > MOST_BYTES else None

    def _has_token(self, request: Request) -> bool:
        scheme, _, sent = request.headers.get("authorization", "").partition(" ")
        offered = sent.strip() if scheme.lower() == "bearer" else request.cookies.get(cookie_name(request), "")
        return compare_digest(offered.encode(), self._token.encode())


def get_declared_size(request: Request) -> int:
    return int(request.headers.get("content-length", 0))  # the HTTP parser has checked it


async def discard_body(request: Request) -> None:
    """A client that is cut off while it sends sees a broken connection, and never the refusal."""
    if 0 < get_declared_size(request) <= MOST_BYTES and not {"expect", "transfer-encoding"} & set(request.headers):
        with suppress(ClientDisconnect):
            async for _ in request.stream():
                pass
