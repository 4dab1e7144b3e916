"""The gallery: everybody who is enrolled, in one SQLite file. docs/gallery.md describes its format."""

from livefaces.gallery.names import clean_name, same_name
from livefaces.gallery.rows import Enrolment, LoggedVisit, Mark, Person, Sighting
from livefaces.gallery.store import Gallery

__all__ = ["Enrolment", "Gallery", "LoggedVisit", "Mark", "Person", "Sighting", "clean_name", "same_name"]
