"""Records as a table, JSON lines or CSV."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Self, TextIO

from livefaces.outputs.tables import print_table
from livefaces.text import printable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class RecordWriter:
    """Writes `fields` of each record. Lines are flushed at once, and a table is drawn when the writer closes."""

    def __init__(self, fields: Sequence[str], format: str, stream: TextIO | None = None) -> None:
        self._fields, self._format, self._given = fields, format, stream
        self._rows: list[list[str]] = []
        if format == "csv":
            csv.writer(self._stream, lineterminator="\n").writerow(fields)

    @property
    def _stream(self) -> TextIO:
        """A progress bar puts its own in the place of standard output, so as to stay below the records."""
        return self._given or sys.stdout

    def write(self, record: Mapping[str, object]) -> None:
        values = [record[field] for field in self._fields]
        if self._format == "jsonl":
            print(json.dumps(dict(zip(self._fields, values, strict=True))), file=self._stream)
        elif self._format == "csv":
            csv.writer(self._stream, lineterminator="\n").writerow(map(spreadsheet_cell, values))
        else:
            self._rows.append(list(map(_table_cell, values)))
        self._stream.flush()

    def draw(self) -> bool:
        """Draws the rows that have come since the last time as a table of their own, if there are any."""
        rows, self._rows = self._rows, []
        if rows:
            print_table(self._stream, {field: {} for field in self._fields}, rows)
        return bool(rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.draw()


def write_records(fields: Sequence[str], format: str, records: Iterable[Mapping[str, object]]) -> None:
    """Prints them, with dates to the second."""
    with RecordWriter(fields, format) as writer:
        for record in records:
            dates = {key: at.isoformat(timespec="seconds") for key, at in record.items() if isinstance(at, datetime)}
            writer.write({**record, **dates})


def spreadsheet_cell(value: object) -> object:
    """A CSV cell that no spreadsheet runs as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * value.startswith(FORMULA_STARTS) + printable(value)


def _table_cell(value: object) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(str(value))
