"""How the parts give their figures."""

import sys
from collections.abc import Iterable, Sequence


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterable[str]:
    yield from (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header)))
    yield from (f"| {' | '.join(map(str, row))} |" for row in rows)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it comes."""
    for line in markdown(header, rows):
        print(line, flush=True)
    print()


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(1, whole):.1%})"


def fail_on(faults: dict[str, bool]) -> None:
    """Exits with 1, and names those that are true."""
    if found := [fault for fault, happened in faults.items() if happened]:
        sys.exit("; ".join(found))
