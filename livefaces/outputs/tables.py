"""Rows of text in columns."""

from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from rich.cells import cell_len

Cell = str | tuple[str, str]  # a text, or a text and its colour


def print_table(stream: TextIO, columns: Mapping[str, Mapping[str, Any]], rows: Sequence[Sequence[Cell]]) -> None:
    """`columns` has each heading with its options for rich, which fits the table to a terminal."""
    stream.write(_fitted(stream, columns, rows) if stream.isatty() else _padded(columns, rows))
    stream.flush()


def _fitted(stream: TextIO, columns: Mapping[str, Mapping[str, Any]], rows: Sequence[Sequence[Cell]]) -> str:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold", **each) for name, each in columns.items()), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text.assemble, row))
    console = Console(file=stream)
    with console.capture() as captured:  # the console itself would write across a progress bar
        console.print(table)
    return captured.get()


def _padded(columns: Mapping[str, Mapping[str, Any]], rows: Sequence[Sequence[Cell]]) -> str:
    """A pipe has no width to fit. Laying it out with rich would take 30 ms, and seconds for thousands of rows."""
    padded = []
    for place, (heading, options) in enumerate(columns.items()):
        texts = [heading, *(cell if isinstance(cell := row[place], str) else cell[0] for row in rows)]
        width = max(map(cell_len, texts))
        pad = str.rjust if options.get("justify") == "right" else str.ljust
        padded.append([pad(text, width + len(text) - cell_len(text)) for text in texts])
    return "".join("  ".join(line) + "\n" for line in zip(*padded, strict=True))
