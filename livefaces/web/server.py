"""uvicorn, on a thread of its own."""

from collections.abc import Callable
from threading import Thread
from typing import Self

import uvicorn

from livefaces.web.app import make_app
from livefaces.web.guard import Guard
from livefaces.web.listener import Listener
from livefaces.web.sign_in import SIGN_IN
from livefaces.web.site import Site
from livefaces.web.upload_limiter import UploadLimiter

CLOSE_SECONDS = 2  # for the requests that are under way


class WebServer:
    """Listens inside its `with` block, and has a `url` from then on. `report` is given a line for each failure."""

    def __init__(self, site: Site, listener: Listener, token: str, report: Callable[[str], None]) -> None:
        self._site, self._listener, self._token = site, listener, token
        self.app = make_app(site, token, report)
        config = uvicorn.Config(
            Guard(UploadLimiter(self.app), listener, token),
            ssl_certfile=listener.certificate,
            ssl_keyfile=listener.key,
            http="h11",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            log_level="critical",  # addresses hold names, and any line would spoil the dashboard
            access_log=False,
            timeout_graceful_shutdown=CLOSE_SECONDS,
        )
        config.load()
        self._server = uvicorn.Server(config)

    @property
    def link(self) -> str:
        """It signs a browser in, so it is as secret as the token."""
        return f"{self.url}{SIGN_IN}#{self._token}"

    def __enter__(self) -> Self:
        self._socket = self._listener.bind()
        self.url = self._listener.url(self._socket.getsockname()[1])
        self._thread = Thread(target=self._server.run, args=[[self._socket]], name="web", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._site.live:
            self._site.live.closed = True
        self._server.should_exit = True
        self._thread.join(CLOSE_SECONDS + 1)
        self._socket.close()
