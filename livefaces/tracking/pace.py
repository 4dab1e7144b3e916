"""When a track is due for another look by the networks. All is in seconds."""

from enum import Enum, auto

from livefaces.tracking.track import LOST_MATCH, PROOF, SMOOTH_MATCH, STEADY_MATCH, Track

EAGER_INTERVAL = 0.095
PROFILE_INTERVAL = 0.29
# While its pixels show that no other face has taken its place. In stored video nobody waits for the answer.
LIVE_INTERVAL, HINDSIGHT_INTERVAL = 0.46, 1.4
# From when they jump, and from when they only change more than that. A face that may have a name cannot wait.
JUMPED_SECONDS, UNSTEADY_SECONDS = 0.23, 0.46


class Need(Enum):
    """How urgently a track's verdict needs more samples."""

    EAGER = auto()
    SETTLED = auto()
    NAMELESS = auto()  # settled as nobody enrolled, so no name could pass to the next face in its place


def is_due(track: Track, time: float, need: Need, *, detected: bool, hindsight: bool) -> bool:
    missed, waited = track.checked_at > track.seen_at, time - track.checked_at
    unsteady, nameless = time - track.steady_until, need == Need.NAMELESS
    if track.match < SMOOTH_MATCH and not missed:
        return not nameless or track.match < LOST_MATCH or unsteady >= JUMPED_SECONDS
    if not track.meshed:  # only the detector can confirm it, and its scheduled passes are free
        promising = not track.id and track.proof >= PROOF / 3  # a profile may turn away before it has been proved
        return waited >= (EAGER_INTERVAL if detected or promising else PROFILE_INTERVAL)
    if track.match <= STEADY_MATCH and not missed and (not nameless or unsteady >= UNSTEADY_SECONDS):
        return True
    if missed or need == Need.EAGER:
        return waited >= EAGER_INTERVAL
    return waited >= (HINDSIGHT_INTERVAL if hindsight and not track.motion.is_undecided(time) else LIVE_INTERVAL)
