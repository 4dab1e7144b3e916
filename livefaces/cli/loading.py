"""Imports make very many objects and no garbage. Looking through those would take a sixth of a short command."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

atexit.register(gc.freeze)  # Python would collect several times as it exits


@contextmanager
def loading() -> Iterator[None]:
    """For a block of heavy imports. What it makes goes unexamined to the oldest generation, which is seldom swept."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()
        gc.enable()
