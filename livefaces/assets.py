"""Where the packed models and demo photos are."""

from pathlib import Path

_PACKED = Path(__file__).with_name("models")
# A wheel carries the folder inside the package; an editable install reads it from the clone.
MODELS = _PACKED if _PACKED.is_dir() else Path(__file__).parents[1] / "models"


def reference_photos() -> dict[str, list[Path]]:
    """Ten photos each of twelve people from ORL (Olivetti Research Laboratory, Cambridge), by ORL's own labels."""
    people = sorted((MODELS / "orl").glob("s[0-9]*"), key=lambda folder: int(folder.name[1:]))
    return {person.name: [person / f"{number}.pgm" for number in range(1, 11)] for person in people}
