"""The room that livefaces takes on a disk."""

import sys
import venv
from importlib.metadata import distributions
from pathlib import Path

from scripts.measure.command import call
from scripts.measure.inputs import CLONE, scratch
from scripts.measure.report import table

LARGEST = 8


def size() -> None:
    """Build the wheel, install it with no extra into a fresh environment, and add up the files. It uses pip."""
    with scratch() as folder:
        pip = sys.executable, "-m", "pip"
        call(*pip, "wheel", "--no-deps", "--wheel-dir", folder, CLONE)
        venv.create(folder / "fresh", symlinks=True)
        call(*pip, "--python", folder / "fresh", "install", wheel := next(folder.glob("*.whl")))
        packages = distributions(path=[str(next(folder.glob("fresh/**/site-packages")))])
        sizes = {each.name: _megabytes([file.locate() for file in each.files]) for each in packages}
        print(f"the wheel: {_megabytes([wheel]):.1f} MB")
    print(f"installed: {sum(sizes.values()):.0f} MB in {len(sizes)} packages, with their compiled bytecode\n")
    largest = sorted(sizes, key=sizes.get, reverse=True)[:LARGEST]
    table(["package", "MB"], ([name, round(sizes[name])] for name in largest))


def _megabytes(files: list[Path]) -> float:
    return sum(file.stat().st_size for file in files) / 1e6
