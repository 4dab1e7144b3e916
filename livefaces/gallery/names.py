"""People's names: what is allowed, and when two spellings mean the same person."""

import re
import unicodedata

from livefaces.errors import UsageError
from livefaces.text import printable

MAX_NAME_LENGTH = 255  # the longest folder name, since names may come from folders
_LABEL = re.compile(r"stranger\d*|unclear")


def clean_name(name: str) -> str:
    """A new name as it is stored and shown: composed (NFC), with single spaces and none outside."""
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    if len(cleaned) > MAX_NAME_LENGTH:
        raise UsageError(f"a name has at most {MAX_NAME_LENGTH} characters, not {len(cleaned)}; shorten it")
    if printable(name) != name:
        raise UsageError(f'the name "{printable(name)}" holds a control character or broken text; type it without')
    if not name_key(cleaned):
        raise UsageError("the name is empty; give one with a visible character")
    if _LABEL.fullmatch(name_key(cleaned).replace(" ", "")):
        raise UsageError(f'"{cleaned}" is a label for faces that have no name; give the person another', "label")
    return cleaned


def same_name(a: str, b: str) -> bool:
    return name_key(a) == name_key(b)


def name_key(name: str) -> str:
    """What all spellings of a name share: Unicode's compatibility caseless form, less what cannot be seen."""
    visible = "".join(char for char in printable(name) if unicodedata.category(char) != "Cf")
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFD", visible).casefold()).casefold()
    return " ".join(unicodedata.normalize("NFKD", folded).split())
