"""Workers on a Dask cluster, which read the videos and the gallery by the same paths as this machine."""

import os
import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from livefaces.archive.pool import crashed
from livefaces.archive.segments import News, Scan, Segment
from livefaces.archive.worker import work_in_silence
from livefaces.errors import LivefacesError, UsageError
from livefaces.extras import how_to_install
from livefaces.identity.onnx_descriptor import OnnxModel

CONNECT_SECONDS = 10
MOST_SUBMITTED = 2000  # more than any cluster's threads, and few enough to submit in a second


def scan_on_cluster(
    settings: dict[str, Any], segments: Sequence[Segment], address: str, tell: Callable[[Segment, News], None]
) -> Generator[tuple[Segment, Scan]]:
    """Each segment with its scan, as they finish. The scheduler gives a lost worker's segments to another."""
    if not re.fullmatch(r"(tcp://|tls://)?[\w.:\[\]-]+:\d{1,5}", address):  # not echoed, as it may hold a password
        raise UsageError("a scheduler's address is tcp://HOST:PORT or tls://HOST:PORT, with no user or password.")
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError:
        raise UsageError(f"a cluster needs Dask. {how_to_install('cluster')}") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise LivefacesError(f"no Dask scheduler answers at {address}. Check that it runs there.") from None

    settings, waiting, submitted = _portable(settings), iter(segments), {}
    with client:
        finished = as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for segment in islice(waiting, count):
                whole_path = replace(segment, source=os.fspath(Path(segment.source).absolute()))
                future = client.submit(work_in_silence, settings, whole_path, pure=False)
                submitted[future] = segment
                finished.add(future)

        try:
            submit(MOST_SUBMITTED)
            for future in finished:
                segment = submitted.pop(future)
                try:
                    scan, news = future.result()
                except KilledWorker:
                    scan, news = crashed(segment), []
                except (ImportError, RuntimeError) as error:  # how Dask tells of a task that it cannot unpack
                    raise LivefacesError(
                        f"the cluster cannot run the job ({type(error).__name__}). "
                        "Install this release of livefaces for its scheduler and every worker."
                    ) from None
                future.release()
                for each in news:
                    tell(segment, each)
                yield segment, scan
                submit(1)
        except FutureCancelledError, OSError:
            raise LivefacesError(f"the scheduler at {address} was lost. Start it, and run this again.") from None


def _portable(settings: dict[str, Any]) -> dict[str, Any]:
    """A worker has a working folder of its own."""
    model = settings["descriptor"]
    if isinstance(model, str) and model.lower().endswith(".onnx"):
        model = OnnxModel(model)
    if isinstance(model, OnnxModel):
        model = replace(model, path=Path(model.path).absolute())
    return settings | {"descriptor": model, "gallery": Path(settings["gallery"]).absolute()}
