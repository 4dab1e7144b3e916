"""What a shell would expand, on Windows, whose shells do not.

Typer's own expansion also rewrites `$`, `%` and `[` in every argument, passwords and names included.
"""

import os
import sys
from glob import glob
from typing import Any

from typer.core import TyperCommand

WINDOWS = os.name == "nt"


def arguments() -> list[str]:
    home = ("~/", "~\\") if WINDOWS else ()
    return [os.path.expanduser(each) if each.startswith(home) else each for each in sys.argv[1:]]  # noqa: PTH111


class FilesCommand(TyperCommand):
    """A command whose last argument is any number of files, in which `*` and `?` are wildcards."""

    def invoke(self, ctx: Any) -> Any:
        for name in (parameter.name for parameter in self.params if WINDOWS and parameter.nargs == -1):
            ctx.params[name] = [path for typed in ctx.params[name] or () for path in _matches(typed)]
        return super().invoke(ctx)


def _matches(typed: str) -> list[str]:
    return sorted(glob(typed.replace("[", "[[]"), recursive=True)) or [typed]  # noqa: PTH207 (Path's needs a root)
