"""Small films of three of the packed people, and ways to read what was found in them."""

from livefaces.assets import reference_photos
from livefaces.demo.film import write_film

ADA, BEA, CY = "s10", "s6", "s22"
RATE = 12


def photos(person):
    return reference_photos()[person][:5]


def film(path, *shots):
    """Each shot is its seconds, and then its people."""
    path.parent.mkdir(exist_ok=True)
    write_film(path, [(seconds, [photos(each)[:3] for each in people]) for seconds, *people in shots], (320, 192), RATE)
    return path


def labels(found):
    return [[sighting.label for sighting in video.sightings] for video in found]


def sightings(found):
    return [sighting for video in found for sighting in video.sightings]
