"""The command's standard output: UTF-8 everywhere, and one line if it cannot be written."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast

from livefaces.errors import LivefacesError


@contextmanager
def standard_output() -> Iterator[None]:
    stream = sys.stdout or open(os.devnull, "w")  # noqa: SIM115, PTH123 (it was closed at the start)
    for each in (stream, sys.stderr):
        if isinstance(each, io.TextIOWrapper):  # Windows would give a file or a pipe its local code page
            each.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with redirect_stdout(cast(TextIO, output := _Output(stream))):
            try:
                yield
            finally:
                output.flush()
    except OSError as error:
        if error is not output.failure:
            raise
        with suppress(OSError):
            stream.close()  # or Python would try again at exit, and complain
        if isinstance(error, BrokenPipeError):  # the reader has had enough
            sys.exit(1)
        raise LivefacesError(f"standard output cannot be written ({error.strerror}). Check where it is sent.") from None


class _Output:
    """Tells a stream's failure from any other OSError."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._noted():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._noted():
            self._stream.flush()

    @contextmanager
    def _noted(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
            raise
