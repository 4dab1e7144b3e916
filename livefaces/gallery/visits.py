"""What is kept only for a while: sightings of enrolled people, and strangers' faces."""

import time

from livefaces.errors import UsageError

MAX_KEEP_DAYS = 36_500
SECONDS_A_DAY = 86_400
SAVE_SECONDS = 10.0  # between writes of the open visits: the most that a power cut takes from one
SILENT_SECONDS = 3 * SAVE_SECONDS  # an open visit that was not written for this long has lost its watch

# The stranger of an open visit may since have been merged into another, who may have been named.
ALL_VISITS = f"""
    SELECT person_id, NULL AS stranger, source, started, ended, confidence, expires, 0 AS here FROM sightings
    UNION ALL SELECT NULL, stranger, source, start, end, 0, expires, 0 FROM appearances WHERE NOT motionless
    UNION ALL SELECT coalesce(person_id, taker, named.target), coalesce(merged.target, visits.stranger),
        source, started, ended, confidence, expires, abs(?1 - saved) < {SILENT_SECONDS}
    FROM open_visits AS visits
    LEFT JOIN corrections AS merged ON merged.kind = 'merged' AND merged.stranger = visits.stranger
    LEFT JOIN corrections AS named ON named.kind = 'named' AND named.stranger = coalesce(merged.target, visits.stranger)
    LEFT JOIN merges ON giver = named.target"""


def steady_time() -> float:
    """Seconds on a clock that nobody sets, and that runs on while the computer sleeps."""
    clock = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))
    return time.monotonic() if clock is None else time.clock_gettime(clock)


def still_kept() -> str:
    """SQL, for strangers' visits. An ignored face stays until it is forgotten, or it would raise alerts again."""
    return f"(expires > {time.time()} OR stranger IN (SELECT stranger FROM corrections WHERE kind = 'ignored'))"


def expiry(since: float, keep_days: float) -> float:
    if not 0 < keep_days <= MAX_KEEP_DAYS:
        raise UsageError(f"the days to keep must be above 0 and at most {MAX_KEEP_DAYS}, not {keep_days}")
    return since + keep_days * SECONDS_A_DAY
