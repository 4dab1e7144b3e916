"""The command line: a thin module for each command. Each imports the API only when it runs, so help is quick."""

import os
import sys

from livefaces.cli.loading import loading


def main() -> None:
    # The matrices are small, and BLAS threads that spin would take the decoder's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with loading():
        from livefaces.cli.app import app
        from livefaces.cli.arguments import arguments
        from livefaces.cli.streams import standard_output
        from livefaces.cli.terminal import complain
        from livefaces.errors import LivefacesError, UsageError

    try:
        with standard_output():
            app(arguments())
    except LivefacesError as error:
        complain(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
