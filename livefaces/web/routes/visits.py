"""Who was here when. Only a watch that was asked to keeps this."""

from datetime import date, datetime
from io import StringIO
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from livefaces.gallery.rows import local_time
from livefaces.live.days import DAY_FIELDS, day_record, days_of, period, read_date
from livefaces.outputs.records import RecordWriter
from livefaces.web.records import Record
from livefaces.web.site import TheSite

router = APIRouter(tags=["visits"])
Date = Annotated[str, Query(description="today, yesterday, a date, or a date with a time", examples=["2031-05-17"])]


class Visit(Record):
    """An enrolled person's has a `name`, and a kept stranger's a `number`. If `here`, it has not ended."""

    name: str | None
    number: int | None
    source: str
    start: datetime
    end: datetime
    here: bool


class Day(Record):
    """One person's day, in the server's local time."""

    name: str
    day: date
    first: str
    last: str
    seconds: int
    visits: int
    here: bool
    number: int | None


class CsvResponse(Response):
    media_type = "text/csv"


@router.get("/visits", response_model=list[Visit])
def visits(site: TheSite, since: Date = "today", until: Date = "today") -> Any:
    """The visits on those days and between them, oldest first."""
    logged = site.gallery.visits(*period(read_date(since), read_date(until)))
    return [vars(each) | {"start": local_time(each.start), "end": local_time(each.end)} for each in logged]


@router.get("/days", response_model=list[Day])
def days(site: TheSite, since: Date = "today", until: Date = "today") -> Any:
    """A row for each person and day, in order of arrival."""
    return list(map(day_record, days_of(site.gallery, read_date(since), read_date(until))))


@router.get("/days.csv", response_class=CsvResponse)
def days_table(site: TheSite, since: Date = "today", until: Date = "today") -> CsvResponse:
    """The same rows, for a spreadsheet."""
    with RecordWriter(DAY_FIELDS, "csv", table := StringIO()) as writer:
        for record in days(site, since, until):
            writer.write(record)
    download = f'attachment; filename="livefaces-{read_date(since):%Y-%m-%d}.csv"'
    # Excel takes a file for UTF-8 only if it starts with the mark.
    return CsvResponse(table.getvalue().encode("utf-8-sig"), headers={"Content-Disposition": download})
