"""From segments to results: join them, let the resolver name and number everybody, and save that.

A name depends only on the faces that overlap in time, and a new number only on the faces before it. So results are
made in order while the scan goes on, and come out as if they were all made at its end.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from math import inf

import numpy as np

from livefaces.archive import plan
from livefaces.archive.joining import Chain, Joiner, joined
from livefaces.archive.recall import recall_signatures
from livefaces.archive.run import RECALLING, Entry, Run
from livefaces.archive.segments import Segment
from livefaces.gallery.names import name_key
from livefaces.identity.matcher import Match
from livefaces.identity.resolver import judge, resolve, wants_a_number
from livefaces.identity.strangers import StrangerBook
from livefaces.outputs.videos import BOX_ROW, VideoResult
from livefaces.results import Appearance, Candidate, Verdict

OnFound = Callable[[Appearance], object]

USERS_WORD = 1000.0  # the log odds of a name that the user gave


def assemble(run: Run, start: float, end: float, labels: set[str], on_found: OnFound) -> list[VideoResult]:
    """The results from `start` to `end`: of everybody, or of those whose `name_key` is in `labels`."""
    book, changes = _Book(run), dict[int, Verdict]()

    def resolved(entry: Entry) -> Iterator[tuple[Chain, Appearance]]:
        for chains, broken in _final_chains(run, entry):
            (wholes,) = resolve([[_whole(run, chain) for chain in chains]], book)
            for chain, whole in zip(chains, wholes, strict=True):
                for part in chain:
                    if (part.status, part.number) != (whole.status, whole.number or part.number):
                        changes[part.track] = Verdict(**whole.verdict_fields())
                yield chain, replace(whole, partial=broken)

    results = [result_of(run, entry, resolved(entry), start, end, labels, on_found) for entry in run.entries]
    # Only now, since a resumed run recalls the strangers who have no number, and then gives them the same ones.
    with run.db.whole():
        run.db.change("UPDATE numbering SET highest = max(highest, ?)", book.highest)
        for id, verdict in changes.items():
            run.store.set_verdict(id, verdict)
        run.strangers.erase_forgotten_faces()
    return results


def _final_chains(run: Run, entry: Entry) -> Iterator[tuple[list[Chain], bool]]:
    """A video's chains, some at a time, and whether it has broken so far. A short one is read to its end first."""
    joiner, broken = Joiner(run.store.boxes), False
    long = entry.listed and entry.listed.duration > plan.SEGMENT_SECONDS
    for segment in entry.segments:
        broken |= bool(run.wait_for(segment).scan.error)
        joiner.add(segment.start, _appearances_in(run, segment))
        if (last := segment is entry.segments[-1]) or long:
            yield joiner.take(inf if last else segment.end), broken


def _appearances_in(run: Run, segment: Segment) -> list[Appearance]:
    stored, owner_of = run.done[segment], cache(run.recognizer.gallery.owner_of)
    found, named = run.store.appearances(stored.id, segment.source), run.store.named_by_user(stored.id)
    for place, face in enumerate(found):
        if person := face.track in named and owner_of(*named[face.track]):
            verdict = judge(Match((Candidate(person.name, 0.0, 1.0, person.id, USERS_WORD),)), 1, None, 0)
            found[place] = replace(face, **verdict.verdict_fields())
    if not stored.has_faces:  # a killed run leaves strangers with no number yet, and no signature to be grouped by
        lost = {each.track: each.views for each in found if wants_a_number(each) and each.track not in run.signatures}
        if lost:
            run.progress(RECALLING, 0, 1)
            run.signatures |= recall_signatures(run.recognizer.people.observer, segment.source, run.rotate, lost)
    return found


def _whole(run: Run, chain: Chain) -> Appearance:
    """A face with no number gets its signature, in case that it needs one."""
    whole = joined(chain)
    signature = run.signatures.get(whole.track)
    if not signature and not whole.number:
        signature = run.strangers.signature(whole.track, run.recognizer.people.observer)
    return replace(whole, signature=signature)


class _Book(StrangerBook):
    """It learns the earlier runs' strangers when the first face needs a number."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.strangers.highest())
        self.ignored, self._run, self._learnt = run.strangers.corrected("ignored"), run, False

    def number(self, face: Appearance, barred: set[int]) -> int:
        if not self._learnt:
            self._learn_earlier()
            self._learnt = True
        return super().number(face, barred)

    def _learn_earlier(self) -> None:
        run = self._run
        again = [run.wait_for(segment) for segment in run.repeated]  # their faces inherit numbers
        for _ in run.strangers.load(self, run.recognizer.people.observer, {}):
            pass
        for face in (face for stored in again for face in run.store.appearances(stored.id, "")):
            if face.number and (signature := run.signatures.get(face.track)):
                self.learn(face.number, signature, face.end - face.start)


def result_of(
    run: Run,
    entry: Entry,
    wholes: Iterable[tuple[Chain, Appearance]],
    start: float,
    end: float,
    labels: set[str],
    on_found: OnFound = lambda seen: None,
) -> VideoResult:
    """The `wholes`, each with its chain, are cut to the range and counted from 1."""
    if not entry.listed:
        return VideoResult(source=entry.source, error=entry.error)
    shown, parts, count = [], list[tuple[Appearance, int]](), 0
    for chain, whole in wholes:
        if not start <= whole.start <= whole.end < end:  # its segment was stored for a wider range
            times = np.concatenate([_own_boxes(run, part, start, end)["time"] for part in chain]).tolist()
            if not times:
                continue
            whole = replace(whole, start=times[0], end=times[-1])
        count += 1
        if not labels or name_key(whole.label) in labels:
            shown.append(replace(whole, track=count, signature=None))
            parts += [(part, count) for part in chain]
            on_found(shown[-1])
    return VideoResult(
        source=entry.source,
        start=start,
        end=max([start, min(end, entry.listed.duration), *(each.end for each in shown)]),
        rotate=run.rotate,
        rate=entry.listed.rate,
        sightings=tuple(shown),
        error=run.error_in(entry),
        boxes=partial(_boxes, run, entry, parts, start, end),
    )


def _own_boxes(run: Run, part: Appearance, start: float, end: float) -> np.ndarray:
    rows = run.store.boxes(part.track)
    return rows[(start <= rows["time"]) & (rows["time"] < end) & (rows["time"] <= part.end)]


def _boxes(
    run: Run, entry: Entry, parts: list[tuple[Appearance, int]], start: float, end: float
) -> Iterator[np.ndarray]:
    for segment in entry.segments:
        paths = [np.empty(0, BOX_ROW)]
        for part, track in parts:
            if segment.start <= part.start < segment.end:
                paths.append(_own_boxes(run, part, start, end))
                paths[-1]["track"] = track
        rows = np.concatenate(paths)
        yield rows[np.lexsort((rows["track"], rows["frame"]))]
