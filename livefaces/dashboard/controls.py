"""What the keys do."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from time import monotonic
from typing import Literal

import numpy as np

from livefaces.dashboard.history import History, Moment
from livefaces.errors import LivefacesError
from livefaces.gallery.names import MAX_NAME_LENGTH, clean_name
from livefaces.live import Watch
from livefaces.results import Face
from livefaces.text import counted

NOTICE_SECONDS = 6.0
DOUBTS = {"already_enrolled": 'This face is already enrolled as "{}".', "unlike": 'This does not look like "{}".'}


@dataclass(frozen=True)
class Question:
    """A dialogue about one face, whose (n, 112, 92) crops were taken at the key press, so that it may leave.

    It asks for a name, whether to enrol in spite of a `problem`, or whether the name that was given is wrong.
    """

    kind: Literal["name", "force", "wrong"]
    source: str
    crops: Future[np.ndarray]
    name: str = ""
    problem: str = ""


class Controls:
    """The state of the screen. Work on the gallery is handed to the recognition thread, and never waited for."""

    def __init__(self, watch: Watch, history: History) -> None:
        self._watch, self._history = watch, history
        self.sources = [health.source.name for health in watch.health()]
        self.shown = 0  # the source
        self.moment: Moment = history.moment()
        self.paused = self.helping = False
        self.question: Question | None = None
        self._track: int | None = None
        self._paused_crops: dict[tuple[str, int], Future[np.ndarray]] = {}
        self._storing: list[tuple[Question, Future[str]]] = []
        self._notice = "", 0.0

    @property
    def source(self) -> str:
        return self.sources[self.shown]

    @property
    def faces(self) -> tuple[Face, ...]:
        result = self.moment.frames.get(self.source)
        return tuple(sorted(result.faces, key=lambda face: face.box.x)) if result else ()

    @property
    def chosen(self) -> Face | None:
        faces = self.faces
        return next((face for face in faces if face.track == self._track), faces[0] if faces else None)

    @property
    def notice(self) -> str:
        text, until = self._notice
        return text if monotonic() < until else ""

    def notify(self, text: str) -> None:
        self._notice = text, monotonic() + NOTICE_SECONDS

    def update(self) -> None:
        """Catches up with the watch. Keys act on the moment that was drawn last, not on a newer one."""
        if not self.paused:
            self.moment = self._history.moment()
        self._track = face.track if (face := self.chosen) else None  # the choice stays with a face, not with a place
        if self._storing and self._storing[0][1].done() and not self.question:
            self._report(*self._storing.pop(0))
        if self.question and self.question.crops.done() and not len(self.question.crops.result()):
            # The dialogue stays open: were it to close, the rest of a name would be taken for commands.
            self.question = replace(self.question, problem="No clear view of this face was caught. Try again.")

    def press(self, key: str) -> None:
        if self.question:
            self._answer(self.question, key)
            return
        was_helping, self.helping = self.helping, False
        match key.lower():
            case "q":
                self._watch.submit(self._watch.stop)  # behind any face that is waiting to be stored
            case "?" | "h":
                self.helping = not was_helping
            case "p" | " ":
                self._toggle_pause()
            case "s" | "tab":
                self.shown, self._track = (self.shown + 1) % len(self.sources), None
            case "up" | "left" | "down" | "right" if face := self.chosen:
                step = 1 if key in ("down", "right") else -1
                self._track = self.faces[(self.faces.index(face) + step) % len(self.faces)].track
            case "e" | "w" if not self.chosen:
                self.notify("No face is in view.")
            case "e" if face := self.chosen:
                self.question = Question("name", self.source, self._crops(self.source, face.track))
            case "w" if (face := self.chosen) and face.name:
                self.question = Question("wrong", self.source, self._crops(self.source, face.track), face.name)
            case "w":
                self.notify("This face was given no name. If it is somebody enrolled, press e and type their name.")

    def _toggle_pause(self) -> None:
        self._paused_crops = {}
        self.paused = not self.paused
        if self.paused:  # the tracks go on, and may end, behind the still picture
            tracks = [(source, face.track) for source, result in self.moment.frames.items() for face in result.faces]
            self._paused_crops = {track: self._crops(*track) for track in tracks}

    def _crops(self, source: str, track: int) -> Future[np.ndarray]:
        held = self._paused_crops.get((source, track))
        return held or self._watch.submit(lambda: self._watch.pipeline(source).crops_of(track))

    def _answer(self, question: Question, key: str) -> None:
        if key == "escape":
            self.question = None
        elif question.kind != "name":
            if key.lower() == "y":
                self._store(question)
            elif key.lower() == "n":
                self.question = None
        elif key == "enter":
            try:
                self._store(replace(question, name=clean_name(question.name)))
            except LivefacesError as error:
                self.question = replace(question, problem=_sentence(str(error)))
        elif key in ("backspace", "clear") or len(key) == 1:
            name = {"backspace": question.name[:-1], "clear": ""}.get(key, question.name + key)
            self.question = replace(question, name=name[:MAX_NAME_LENGTH], problem="")

    def _store(self, question: Question) -> None:
        recognizer, name = self._watch.recognizer, question.name

        def store() -> str:
            crops = question.crops.result()  # asked for earlier on this same thread, so it is ready
            if not len(crops):
                return "Nothing was stored: no clear view of that face was caught."
            if question.kind == "wrong":
                recognizer.gallery.add_lookalike(name, crops)
                return f'Stored {counted(len(crops), "picture")} of this face as not "{name}".'
            enrolled = recognizer.enrol_crops(name, crops, source=question.source, force=question.kind == "force")
            return f'Enrolled "{enrolled.name}" from {counted(enrolled.samples, "picture")}.'

        self.question = None
        self._storing.append((question, self._watch.submit(store)))

    def _report(self, question: Question, stored: Future[str]) -> None:
        try:
            self.notify(stored.result())
        except LivefacesError as error:
            if error.reason in DOUBTS:
                self.question = replace(question, kind="force", problem=DOUBTS[error.reason].format(error.name))
            else:
                self.notify(f"Nothing was stored: {error}")


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
