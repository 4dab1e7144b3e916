"""The strangers so far, by their numbers. It holds no picture, and stores nothing."""

from collections.abc import Callable
from itertools import islice

from livefaces.identity.calibration import STRICTNESS, naming_bar
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.matcher import Matcher
from livefaces.identity.set_model import SetModel
from livefaces.results import Appearance

# A bound on the memory, and on the work for each face. It is the most visitors that a gallery keeps.
REMEMBERED = 5000
SETS_A_STRANGER = 3  # their first appearances stand for them, so that one mistake cannot lead on to another


class StrangerBook:
    """`reserve` is given the highest number so far, and gives a higher one."""

    def __init__(self, highest: int = 0, remembered: int = REMEMBERED) -> None:
        self.highest, self._remembered = highest, remembered
        self.reserve: Callable[[int], int] = lambda highest: highest + 1
        self.ignored: set[int] = set()
        self._matcher, self._bar = Matcher(LEARNED.calibration), naming_bar(STRICTNESS)
        self._seen: dict[int, tuple[int, float]] = {}  # each one's count of sets and seconds, the latest seen last

    def __contains__(self, number: object) -> bool:
        return number in self._seen

    def number(self, face: Appearance, barred: set[int]) -> int:
        """Somebody may have two numbers, so what must be sure is only that the face is no newcomer."""
        match = self._matcher.match(SetModel.unpack(face.signature), barred) if face.signature else None
        if match and -match.nobody >= self._bar:
            number = match.candidates[0].person
        else:
            number = self.highest = self.reserve(self.highest)
        self.learn(number, face.signature, face.end - face.start)
        return number

    def learn(self, number: int, signature: bytes | None, seconds: float = 0.0) -> None:
        sets, before = self._seen.pop(number, (0, 0.0))
        if signature and sets < SETS_A_STRANGER:
            self._matcher.extend(number, signature)
        self._seen[number] = sets + bool(signature), before + seconds
        if len(self._seen) > self._remembered:
            self._forget_passers_by()

    def forget(self, number: int) -> None:
        self._seen.pop(number, None)
        self._matcher.remove(number)

    def _forget_passers_by(self) -> None:
        """Of the half who were seen longest ago, those with the least time on screen."""
        stale = [number for number in islice(self._seen, len(self._seen) // 2) if number not in self.ignored]
        for number in sorted(stale, key=lambda number: self._seen[number][1])[: 1 + len(stale) // 10]:
            self.forget(number)
