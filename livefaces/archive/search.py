"""Where one person appears, judged from the signatures of a run's faces. Nothing about that person is stored."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched

from livefaces.archive.assembly import result_of
from livefaces.archive.joining import Joiner, joined
from livefaces.archive.run import Run
from livefaces.gallery.names import name_key
from livefaces.identity.resolver import resolve
from livefaces.identity.set_model import SetModel
from livefaces.identity.strangers import StrangerBook
from livefaces.identity.wanted import Wanted
from livefaces.outputs.videos import VideoResult
from livefaces.results import Verdict

FACES_AT_ONCE = 256  # their sets then stay in the processor's cache


def search(run: Run, wanted: Wanted, start: float, end: float) -> list[VideoResult]:
    verdicts: dict[int, dict[int, Verdict]] = defaultdict(dict)
    for batch in batched(_faces(run), FACES_AT_ONCE, strict=False):
        segments, ids, flaws, signatures = zip(*batch, strict=True)
        for at, verdict in wanted.verdicts([SetModel.unpack(each) for each in signatures], flaws).items():
            if verdict.name:
                verdicts[segments[at]][ids[at]] = verdict
    results = []
    for entry in run.entries:
        joiner, broken = Joiner(run.store.boxes), bool(run.error_in(entry))
        for segment in entry.segments:
            if named := verdicts.get(stored := run.done[segment].id):
                found = run.store.appearances(stored, entry.source, only=named)
                joiner.add(segment.start, [replace(face, **named[face.track].verdict_fields()) for face in found])
        chains = joiner.take()
        wholes = [replace(joined(chain), partial=broken) for chain in chains]
        resolved = zip(chains, resolve([wholes], StrangerBook())[0] if wholes else (), strict=True)
        results.append(result_of(run, entry, resolved, start, end, {name_key(wanted.name)}))
    return results


def _faces(run: Run) -> Iterator[tuple]:
    """The segment, id, flaw and signature of each face that has one."""
    for stored in (run.wait_for(segment) for entry in run.entries for segment in entry.segments):
        for id, flaw in run.store.flaws(stored.id):
            if signature := run.load_template(id):
                yield stored.id, id, flaw, signature
