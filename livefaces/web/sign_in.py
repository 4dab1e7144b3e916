"""A browser trades the token for a cookie. The link has it after a #, which is sent to no server and no proxy."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from secrets import compare_digest
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import HTMLResponse

from livefaces.web.refusals import refusal

SIGN_IN = "/sign-in"
COOKIE_SECONDS = 30 * 86_400
LARGEST_FORM = 1000  # bytes; anybody may send it

# No other file is served without the token, so this page holds its own script and style, allowed by their hashes.
_PAGE = Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8")
_POLICY = "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
for _tag, _text in re.findall(r"<(script|style)>(.*?)</\1>", _PAGE, re.DOTALL):
    _POLICY += f"; {_tag}-src 'sha256-{b64encode(sha256(_text.encode()).digest()).decode()}'"


def sign_in_page(status: int = 200) -> Response:
    return HTMLResponse(_PAGE, status, {"Content-Security-Policy": _POLICY})


def cookie_name(request: Request) -> str:
    """A host's ports share their cookies, and two servers must not sign each other out."""
    return f"livefaces-{request.scope['server'][1]}"


def sign_in_routes(right_token: str) -> APIRouter:
    router = APIRouter(include_in_schema=False, max_body_size=LARGEST_FORM)

    @router.get(SIGN_IN)
    async def form() -> Response:
        return sign_in_page()

    @router.post(SIGN_IN)
    async def sign_in(request: Request, token: Annotated[str, Body(embed=True)]) -> Response:
        if not compare_digest(token.encode(errors="replace"), right_token.encode()):
            return refusal(401, "That is not this server's token. A random one changes at each start.", "token")
        answer, secure = Response(status_code=204), request.scope["scheme"] == "https"
        answer.set_cookie(
            cookie_name(request), right_token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="strict"
        )
        return answer

    @router.post("/sign-out")
    async def sign_out(request: Request) -> Response:
        answer = Response(status_code=204)
        answer.delete_cookie(cookie_name(request))
        return answer

    return router
