"""Run livefaces or its tests from a clone, with nothing but Python. The first run installs into .venv.

python run.py demo     any livefaces command
python run.py test     the tests; further arguments go to pytest
"""

from __future__ import annotations  # so that an old Python gets as far as being told

import os
import platform
import signal
import subprocess
import sys
from pathlib import Path

CLONE = Path(__file__).resolve().parent
ENVIRONMENT = CLONE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_PARALLEL = "--numprocesses=auto", "--maxprocesses=4"  # more would starve the tests that watch live sources
VERSION = (CLONE / ".python-version").read_text().strip()  # LiteRT has no wheels for a later one
OLDEST_DARWIN = 24  # macOS 15, which OpenCV's wheels need. Some Pythons report every recent macOS as 10.16.


def fits(*python: str | Path) -> bool:
    """Whether that command starts the Python that livefaces needs."""
    try:
        said = subprocess.run([*python, "--version"], capture_output=True, text=True).stdout
    except OSError:
        return False
    return said.startswith(f"Python {VERSION}.")


def find_python() -> list[str]:
    """The command of this Python, or of one that is installed beside it."""
    for python in [sys.executable], [f"python{VERSION}"], ["py", f"-{VERSION}"]:  # the last is Windows's launcher
        if fits(*python):
            return python
    sys.exit(f"livefaces needs Python {VERSION}, and this is {platform.python_version()}. Install it, and try again.")


def check_system() -> None:
    """Says in one line what pip would bury in a failed build."""
    if platform.system() == "Darwin":
        if platform.machine() != "arm64":
            sys.exit("On a Mac, livefaces needs Apple silicon and a Python built for it: LiteRT has no Intel wheels.")
        if int(platform.release().partition(".")[0]) < OLDEST_DARWIN:
            sys.exit("livefaces needs macOS 15 or later: OpenCV has no wheels for this one. Update macOS.")


def install(extras: str) -> None:
    receipt, wanted = ENVIRONMENT / f"installed{extras}", (CLONE / "pyproject.toml").read_bytes()
    if PYTHON.exists() and receipt.exists() and receipt.read_bytes() == wanted:
        return
    check_system()
    # An environment whose Python is of another version, or has been removed, is made anew.
    making = [PYTHON, "-m", "ensurepip"] if fits(PYTHON) else [*find_python(), "-m", "venv", "--clear", ENVIRONMENT]
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if subprocess.call(making, stdout=subprocess.DEVNULL):
        sys.exit(f"{ENVIRONMENT} cannot be set up: see the message above. Delete it, and try again.")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", f"{CLONE}{extras}"], stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above.")
    receipt.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    install("[test]" if testing else "[web]")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the child's to handle
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *IN_PARALLEL, *arguments[1:]], cwd=CLONE)
    return subprocess.call([PYTHON, "-m", "livefaces", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
