"""Which changes of a track's verdict are worth an event."""

from livefaces.results import EventKind, Reason, Status, Verdict


def news_of(told: Verdict | None, verdict: Verdict) -> tuple[list[tuple[EventKind, Verdict]], Verdict]:
    """What to announce, given what was `told` of the track before; and what then counts as told."""
    news = [] if told else [(EventKind.ENTERED, Verdict(reason=verdict.reason or Reason.BRIEF))]
    told = told or Verdict()
    if told.name and verdict.name != told.name:
        news.append((EventKind.CORRECTED, verdict))
    elif verdict.name != told.name:
        news.append((EventKind.IDENTIFIED, verdict))
    elif verdict.status == Status.STRANGER and verdict.label != told.label:
        news.append((EventKind.STRANGER, verdict))
    # A stranger who turns unclear for a moment is not announced a second time.
    return news, told if told.status == Status.STRANGER and verdict.status == Status.UNCLEAR else verdict
