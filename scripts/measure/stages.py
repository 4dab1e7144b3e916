"""Processor time by stage, from wrappers around the product's own functions."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from livefaces.faces.detector import Detector
from livefaces.faces.mesh import Mesh
from livefaces.faces.network import Network
from livefaces.identity.matcher import Matcher
from livefaces.tracking.follower import Follower

STAGES = {
    "detect": (Detector, "detect"),
    "mesh": (Mesh, "fit"),
    "describe": (Network, "__call__"),
    "follow": (Follower, "follow"),
    "match": (Matcher, "match"),
}
REST = "decode and the rest"


@contextmanager
def stage_seconds() -> Iterator[Counter[str]]:
    seconds: Counter[str] = Counter()

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **options: Any) -> Any:
            start = time.thread_time()
            result = function(*arguments, **options)
            seconds[stage] += time.thread_time() - start
            return result

        return wrapper

    with ExitStack() as patches:
        for stage, (owner, name) in STAGES.items():
            patches.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        start = time.process_time()
        yield seconds
        seconds[REST] = time.process_time() - start - seconds.total()
