"""Advice on installing a package where livefaces will find it, which a bare `pip` may not."""

import re
import sys
from pathlib import Path


def how_to_install(extra: str) -> str:
    """A sentence with the command that adds one of the extras of pyproject.toml. It needs no clone."""
    from importlib.metadata import requires

    packages = re.findall(rf"^(.+?) *; extra == .{extra}.$", "\n".join(requires("livefaces") or ()), re.MULTILINE)
    return f"Run: {pip_command()} install " + " ".join(f'"{package}"' for package in packages)


def pip_command() -> str:
    """What runs pip on this environment."""
    if Path(sys.prefix, "pipx_metadata.json").exists():  # pipx gives its environments no pip of their own
        return f"pipx runpip {Path(sys.prefix).name}"
    return f'"{sys.executable}" -m pip' if " " in sys.executable else f"{sys.executable} -m pip"
