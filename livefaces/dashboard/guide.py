"""Guided enrolment: which pose to ask for, what to advise, and when to stop."""

from collections import Counter

from livefaces.identity.enrolment import POSES
from livefaces.identity.recording import Glimpse, Recording
from livefaces.media.picture import Frame

TOTAL_SECONDS = 10.0
POSE_SECONDS = TOTAL_SECONDS / len(POSES)  # a pose that does not come is passed over
SAMPLES_A_POSE = 3  # so that one frame's stray angle does not count
ADVICE_SECONDS = 0.4  # a fault must last this long, so that advice does not flicker
DARK, BRIGHT = 50, 225  # a face's mean grey level
NEAR_PIXELS = 64  # two thirds of the crop's width: a narrower face is mostly blur in it

PROMPTS = {
    "straight": "Look straight at the camera",
    "left": "Turn your head slowly to your left",
    "right": "Turn your head slowly to your right",
    "up": "Tilt your head up a little",
    "down": "Tilt your head down a little",
}


class Guide:
    """Leads a person through the poses while their frames go into a recording. Time is the frames' own."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.glimpse: Glimpse | None = None
        self.advice = ""
        self.elapsed = 0.0
        self._wanted = list(POSES)
        self._began: float | None = None
        self._asked_at = self._fault_since = 0.0
        self._fault = ""

    @property
    def counts(self) -> Counter[str]:
        return self.recording.poses

    @property
    def pose(self) -> str | None:
        """The one that is being asked for, or None when the recording is over."""
        return self._wanted[0] if self._wanted and self.elapsed < TOTAL_SECONDS else None

    @property
    def enough(self) -> bool:
        return self.counts.total() >= SAMPLES_A_POSE

    def add(self, frame: Frame) -> None:
        self._began = frame.time if self._began is None else self._began
        self.elapsed, self.glimpse = frame.time - self._began, self.recording.add(frame)
        if (fault := fault_of(self.glimpse, frame)) != self._fault:
            self._fault, self._fault_since = fault, self.elapsed
        if self.elapsed - self._fault_since >= ADVICE_SECONDS:
            self.advice = fault
        asked = self.pose
        overdue = self.enough and self.elapsed - self._asked_at > POSE_SECONDS
        self._wanted = [pose for pose in self._wanted[overdue:] if self.counts[pose] < SAMPLES_A_POSE]
        if self.pose != asked or not self.enough:  # the wait for a pose starts once somebody is there
            self._asked_at = self.elapsed


def fault_of(glimpse: Glimpse | None, frame: Frame) -> str:
    """What the person should put right, if anything."""
    brightness = glimpse.brightness if glimpse else None
    if brightness is None:
        brightness = float(frame.picture.luma[::8, ::8].mean())
    if brightness < DARK:
        return "Too dark: face a lamp or a window"
    if glimpse is None:
        return "No face in view"
    if brightness > BRIGHT:
        return "Too bright: step out of the direct light"
    if glimpse.box.w < min(NEAR_PIXELS, frame.picture.height / 3):
        return "Come closer"
    return "" if glimpse.pose else "Hold still, with your whole face in view"
