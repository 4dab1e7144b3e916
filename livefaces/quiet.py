"""Keep native libraries' chatter off the user's terminal."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryFile

_redirection = threading.RLock()


@contextmanager
def native_chatter_dropped(pattern: bytes) -> Iterator[None]:
    """Drop the lines of standard error that start with a regular expression.

    All threads share the descriptor, so every other line is passed on when the block ends. Keep the block short.
    """
    with _redirection, ExitStack() as undo:
        with suppress(OSError):  # with no room for a temporary file, the chatter is the lesser harm
            held = undo.enter_context(TemporaryFile())
            original = undo.enter_context(os.fdopen(os.dup(2), "wb", buffering=0))

            @undo.callback
            def pass_on() -> None:
                os.dup2(original.fileno(), 2)
                held.seek(0)
                if others := b"".join(line for line in held if not re.match(pattern, line)):
                    with suppress(OSError):
                        original.write(others)

            os.dup2(held.fileno(), 2)
        yield
