"""livefaces serve, and the same server for `watch` and `demo`."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from livefaces.cli.options import Format
from livefaces.cli.recognition import Recognition, check_results, recognising, recognizer_settings
from livefaces.cli.terminal import say
from livefaces.errors import LivefacesError
from livefaces.extras import how_to_install
from livefaces.outputs.records import write_records

if TYPE_CHECKING:
    from livefaces.web.listener import Listener
    from livefaces.web.server import WebServer
    from livefaces.web.subscriber import Subscriber

WebOption = Annotated[
    str | None, typer.Option("--web", metavar="[HOST:]PORT", help="Serve the page and the HTTP API there.")
]
WebCertificateOption = Annotated[
    Path | None, typer.Option("--web-certificate", metavar="FILE", help="For HTTPS, which other machines need.")
]
WebKeyOption = Annotated[Path | None, typer.Option("--web-key", metavar="FILE", help="That certificate's key.")]


@recognising()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="Any but loopback needs a certificate.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", help="0 takes a free one.")] = 8765,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A results folder, for its strangers.")] = None,
    web_certificate: WebCertificateOption = None,
    web_key: WebKeyOption = None,
    format: Annotated[Format | None, typer.Option(help="Also print the address as a record.")] = None,
    *,
    recognition: Recognition,
) -> None:
    """Serve the page and the HTTP API, without a camera.

    It shows a link that signs a browser in. Programs send the token, which is LIVEFACES_TOKEN or else a random one.

    \b
    Example:
      livefaces serve --out results
    """
    from livefaces.cli.watch_loop import stopped_by_signals
    from livefaces.web.listener import Listener

    listener = Listener(host, port, web_certificate, web_key)
    settings = recognizer_settings(**recognition)
    if out:
        check_results(out)
    stops: list[None] = []  # an Event's lock could deadlock a signal handler
    with stopped_by_signals(lambda: stops.append(None)), serving(listener, settings, say, out=out) as server:
        say(f"{invitation(server)}  Ctrl-C stops.")
        if format:
            write_records(["url"], format, [{"url": server.url}])
        while not stops:
            time.sleep(0.2)


@contextmanager
def serving(
    listener: Listener,
    recognition: dict[str, Any],
    report: Callable[[str], None],
    *,
    live: Subscriber | None = None,
    out: Path | None = None,
) -> Iterator[WebServer]:
    """`recognition` holds the arguments of a `Recognizer`."""
    from livefaces.recognizer import Recognizer
    from livefaces.web.listener import choose_token

    token, open_results = choose_token(), None
    try:
        import python_multipart  # noqa: F401 (FastAPI would complain of it in its own way)

        from livefaces.web.server import WebServer
        from livefaces.web.site import Site
    except ImportError as error:
        raise LivefacesError(f"the page needs the package {error.name}. {how_to_install('web')}") from None
    if out:
        from livefaces.archive.archive import Archive

        open_results = partial(Archive, out, **recognition)
    with (
        Recognizer(**recognition) as recognizer,
        WebServer(Site(recognizer, live, open_results), listener, token, report) as server,
    ):
        yield server


def invitation(server: WebServer) -> str:
    """Anywhere but on a terminal, this may end in a log. A token that the user chose is then left out."""
    from livefaces.web.listener import TOKEN_VARIABLE

    if os.environ.get(TOKEN_VARIABLE) and not sys.stderr.isatty():
        return f"Open {server.url} and sign in with {TOKEN_VARIABLE}."
    return f"Open {server.link}"
