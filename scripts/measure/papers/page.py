"""The docs page, whose tables and plots are rewritten in place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from scripts.measure.report import markdown


@dataclass(frozen=True)
class Page:
    path: Path

    def table(self, name: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """Replaces what stands between `<!-- table name -->` and `<!-- end -->`, and prints it. Floats are shares."""
        cells = [[f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
        table = "".join(f"{line}\n" for line in markdown(header, cells))
        print(f"{name}\n{table}")
        place = re.compile(rf"(<!-- table {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        text, found = place.subn(lambda match: f"{match[1]}\n{table}\n{match[2]}", self.path.read_text("utf-8"))
        if not found:
            raise SystemExit(f"{self.path} has no place for the table {name}")
        self.path.write_text(text, "utf-8")

    def plot(self, name: str, figure: Figure) -> None:
        path = self.path.parent / "images" / f"{name}.png"
        figure.savefig(path, dpi=85, metadata={"Software": None}, pil_kwargs={"optimize": True})
