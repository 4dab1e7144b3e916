"""Who is enrolled for the demo, and what its film shows."""

from pathlib import Path

from livefaces.assets import reference_photos
from livefaces.demo.film import repeat_film, write_film
from livefaces.media.source import Source
from livefaces.recognizer import Recognizer

CREDIT = "ORL faces (Olivetti Research Laboratory, Cambridge)"
ENROLLED = "s5", "s6", "s10", "s12", "s22"
STRANGER = "s11"
ENROLLED_PHOTOS = 2  # of each person's ten. The film shows the other eight, which are enough for several patches.
ROUND_SECONDS = 2.5  # in which a person goes through them
SHOTS = (  # seconds, and who is on screen
    (2.5, ["s5"]),
    (2.5, ["s10", "s22"]),
    (2.5, ["s6", STRANGER]),
    (2.0, ["s22"]),
    (5.5, ["s12", "s10", STRANGER]),
)


def prepare_demo(recognizer: Recognizer, folder: Path, plays: int = 1) -> Source:
    """Enrols the people, and writes their film into the folder, that many times over."""
    photos, film = reference_photos(), folder / "demo.mp4"
    for person in ENROLLED:
        recognizer.enrol(f"ORL {person}", *photos[person][:ENROLLED_PHOTOS])
    shots = [
        (seconds, [photos[each][ENROLLED_PHOTOS:] * round(seconds / ROUND_SECONDS) for each in people])
        for seconds, people in SHOTS
    ]
    write_film(film, shots)
    return Source(repeat_film(film, plays) if plays > 1 else film, label=CREDIT)
