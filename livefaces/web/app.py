"""The routes, the page's files and the guard, put together."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Response
from fastapi.security import HTTPBearer

from livefaces.web.refusals import Refusal, answer_errors
from livefaces.web.routes import live, people, pictures, strangers, visits
from livefaces.web.sign_in import sign_in_routes
from livefaces.web.site import Site
from livefaces.web.uploads import MOST_BYTES, MOST_PICTURES, MOST_PIXELS

# Named here, since Windows' registry may call a script plain text, which a browser then refuses.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
PAGE_FILES = {file.name: file for file in Path(__file__).with_name("page").iterdir() if file.suffix in MEDIA_TYPES}
REFUSED = {"description": "Refused", "content": {"application/json": {"schema": Refusal.model_json_schema()}}}
DESCRIPTION = (
    f"A request holds at most {MOST_BYTES // 1_000_000} MB and {MOST_PICTURES} pictures, "
    f"each of at most {MOST_PIXELS // 1_000_000} megapixels."
)


def make_app(site: Site, token: str, report: Callable[[str], None]) -> FastAPI:
    """It checks no token: serve it only inside a `Guard`."""
    app = FastAPI(
        title="livefaces",
        version=version("livefaces"),
        description=DESCRIPTION,
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MOST_BYTES,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},  # it would hold names
    )
    app.state.site = site
    answer_errors(app, report)
    described = [Depends(HTTPBearer(auto_error=False))]
    for subject in pictures, people, strangers, visits, live:
        app.include_router(
            subject.router, prefix="/api", dependencies=described, responses={"4XX": REFUSED, "503": REFUSED}
        )
    app.include_router(sign_in_routes(token))
    app.include_router(_page)
    return app


_page = APIRouter(include_in_schema=False)


@_page.get("/")
def index() -> Response:
    return page_file("index.html")


@_page.get("/page/{name}")
def page_file(name: str) -> Response:
    if not (file := PAGE_FILES.get(name)):
        raise HTTPException(404)
    return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix])
