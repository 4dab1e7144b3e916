"""Put sightings and strangers' visits into a gallery, as a watch would."""

from livefaces import Appearance, Status
from livefaces.gallery.visits import expiry
from livefaces.identity.visitors import Visitors


def log_sighting(gallery, name, source, start, end, confidence, *, keep_days):
    person, start, end = gallery.person(name), start.timestamp(), end.timestamp()
    gallery.log_sighting(person.id if person else 0, source, start, end, confidence, expires=expiry(end, keep_days))


def keep_visitor(gallery, crops, source, at, *, keep_days, number=None):
    """Returns their number."""
    visitors, times = Visitors(gallery), {"start": at.timestamp(), "end": at.timestamp()}
    number = number or visitors.highest() + 1
    face = Appearance(status=Status.STRANGER, number=number, source=source, track=1, crops=crops, **times)
    visitors.keep(face, keep_days=keep_days)
    return number
