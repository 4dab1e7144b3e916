"""Results are given while the scan goes on, and are those that the end of the run would give."""

import shutil
import sys

import pytest

from livefaces import Archive, MediaError, Video
from livefaces.archive import run
from livefaces.cli import stored
from tests.archive.command import livefaces  # noqa: F401
from tests.archive.films import ADA, BEA, CY, film, labels, sightings

# ruff: noqa: F811


@pytest.fixture
def scans(monkeypatch):
    """The segments whose scan has begun."""
    begun, scan = [], run.scan_segment
    monkeypatch.setattr(run, "scan_segment", lambda *given: begun.append(given[1]) or scan(*given))
    return begun


@pytest.fixture
def told(process, scans):
    """Runs, and gives each appearance's label with the count of scans that had begun when it was told."""

    def told(*paths, **options):
        scans.clear()
        given = []
        found, _ = process(*paths, on_found=lambda seen: given.append((seen, len(scans))), **options)
        assert [seen for seen, _ in given] == sightings(found)
        return [(seen.label + " partial" * seen.partial, count) for seen, count in given]

    return told


def test_each_file_is_told_before_the_next_is_read(videos, tmp_path, told, enrol):
    enrol("Ada", ADA)
    paths = videos / "c.mp4", videos / "b/clip.mp4", shutil.copy(videos / "c.mp4", tmp_path)
    assert told(*paths) == [("stranger 1", 1), ("stranger 2", 2), ("Ada", 2), ("stranger 1", 3)]


@pytest.mark.parametrize(
    ("segment_seconds", "expected"),
    [
        (6, [("stranger 1", 1), ("stranger 2 partial", 2)]),
        (600, [("stranger 1 partial", 1), ("stranger 2 partial", 1)]),
    ],
)
def test_a_long_video_is_told_by_segments_and_a_short_one_when_its_damage_is_known(
    tmp_path, told, monkeypatch, segment_seconds, expected
):
    def breaking(video, start, end, skim):
        yield from frames(video, start, min(end, 10), skim=skim)
        if end > 10:
            raise MediaError("the disk failed")

    video, frames = film(tmp_path / "long.mp4", (1.5, ADA), (7,), (2.5, BEA)), Video.frames
    monkeypatch.setattr("livefaces.archive.plan.SEGMENT_SECONDS", segment_seconds)
    monkeypatch.setattr(Video, "frames", breaking)
    assert told(video) == expected


def test_a_new_number_waits_for_the_files_that_bring_old_ones(videos, tmp_path, told, enrol):
    out, new = tmp_path / "out", film(tmp_path / "new.mp4", (0.5,), (1.5, CY))
    assert told(videos / "b/clip.mp4", out=out) == [("stranger 1", 1), ("stranger 2", 1)]
    enrol("Bea", BEA)
    expected = [("Bea", 1), ("stranger 1", 3), ("stranger 1", 3), ("stranger 2", 3)]
    assert told(videos / "c.mp4", new, videos / "b/clip.mp4", out=out) == expected


def test_a_run_that_stops_after_telling_resumes_to_what_it_told(videos, tmp_path, process):
    def stop_in_the_second(seen):
        given.append(seen)
        if len(given) == 3:
            raise BrokenPipeError

    given = []
    with Archive(tmp_path / "out") as archive, pytest.raises(BrokenPipeError):
        archive.process(videos, jobs=1, on_found=stop_in_the_second)
    found, scanned = process(videos, out=tmp_path / "out")
    assert (sightings(found)[:3], scanned) == (given, 1.5)
    assert labels(found)[2][0] in labels(found)[0]


@pytest.mark.parametrize("format", ["jsonl", "csv", "table"])
def test_the_command_prints_a_file_while_it_reads_the_next(videos, livefaces, monkeypatch, format):
    def scan_and_look(*given):
        ended = scan(*given)
        printed.append(sys.stdout.getvalue().count("stranger 1"))
        return ended

    printed, scan = [], run.scan_segment
    monkeypatch.setattr(run, "scan_segment", scan_and_look)
    monkeypatch.setattr(stored, "TABLE_SECONDS", 0)
    status, _, _ = livefaces("process", videos / "c.mp4", videos / "b/clip.mp4", "--jobs", 1, "--format", format)
    assert (status, printed) == (0, [0, 1])
