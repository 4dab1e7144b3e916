"""Visits added up: one row for each person and day."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import inf

from livefaces.errors import UsageError
from livefaces.gallery import Gallery
from livefaces.gallery.rows import LoggedVisit, local_time

DAY_FIELDS = ("name", "day", "first", "last", "seconds", "visits", "here", "number")
DAYS_AGO = {"today": 0, "yesterday": 1}
DATE_FORMS = "%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S%z"


@dataclass(frozen=True)
class Day:
    """One person's day, in local time. A kept stranger has a `number`, and a `name` such as "stranger 2".

    Visits that overlap, as at two cameras, count as one. A visit across midnight counts on both days.
    """

    name: str
    day: date
    first: datetime
    last: datetime
    seconds: float
    visits: int
    here: bool
    number: int | None = None


def days_of(gallery: Gallery, since: date | None = None, until: date | None = None) -> list[Day]:
    """In order of arrival. A date stands for its whole day, and a datetime cuts a visit at that moment."""
    start, end = period(since, until)
    pieces: dict[tuple[date, str, int | None], list[tuple[float, float, bool]]] = defaultdict(list)
    for visit in gallery.visits(start, end):
        for day, first, last in _by_day(max(visit.start, start), min(visit.end, end)):
            pieces[day, _name(visit), visit.number].append((first, last, visit.here and last == visit.end))
    days = [_add_up(*key, sorted(spans)) for key, spans in pieces.items()]
    return sorted(days, key=lambda each: (each.first, each.name))


def day_record(day: Day) -> dict[str, object]:
    """Times have no T and no zone, since a spreadsheet would take those for text."""
    first, last = (f"{moment:%Y-%m-%d %H:%M:%S}" for moment in (day.first, day.last))
    values = day.name, day.day.isoformat(), first, last, round(day.seconds), day.visits, day.here, day.number
    return dict(zip(DAY_FIELDS, values, strict=True))


def read_date(text: str) -> date:
    """Reads "today", "yesterday", a date such as 2031-05-17, or a date with a time."""
    text = text.strip()
    if text.lower() in DAYS_AGO:
        return date.today() - timedelta(DAYS_AGO[text.lower()])
    for form in DATE_FORMS:
        with suppress(ValueError):
            moment = datetime.strptime(text.replace("T", " "), form)
            if 1970 < moment.year < 9999:
                return moment if "%H" in form else moment.date()
    raise UsageError(f'"{text}" is no date after 1970. Give today, yesterday, 2031-05-17 or "2031-05-17 09:00".')


def period(since: date | None, until: date | None) -> tuple[float, float]:
    """Its first moment and the first after it, in seconds since 1970."""
    if until and not isinstance(until, datetime):
        until += timedelta(1)
    return _moment(since) if since else -inf, _moment(until) if until else inf


def _moment(when: date) -> float:
    # From the calendar, since a day on which the clocks change does not have 24 hours.
    return (when if isinstance(when, datetime) else datetime.combine(when, time())).timestamp()


def _name(visit: LoggedVisit) -> str:
    return visit.name or f"stranger {visit.number}"


def _by_day(start: float, end: float) -> Iterator[tuple[date, float, float]]:
    day = local_time(start).date()
    while (midnight := _moment(day + timedelta(1))) < end:
        yield day, start, midnight
        day, start = day + timedelta(1), midnight
    yield day, start, max(start, end)


def _add_up(day: date, name: str, number: int | None, spans: list[tuple[float, float, bool]]) -> Day:
    seconds, visits, reached = 0.0, 0, -inf
    for first, last, _ in spans:
        visits += first > reached
        seconds += max(0.0, last - max(first, reached))
        reached = max(reached, last)
    here = any(here for *_, here in spans)
    return Day(name, day, local_time(spans[0][0]), local_time(reached), seconds, visits, here, number)
