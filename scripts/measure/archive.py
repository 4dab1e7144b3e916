"""Many clips through the command: how their people are grouped, and what many files and a second run cost."""

import os
from collections import Counter, defaultdict
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scripts.measure.command import ffmpeg, run
from scripts.measure.inputs import scratch
from scripts.measure.report import fail_on

MOST_GROUPS_A_PERSON, MOST_SECOND_RUN_SHARE, MOST_FOLDER_EXCESS = 1.3, 0.02, 0.20
SAME_FORM = "scale=640:480:force_original_aspect_ratio=decrease,pad=640:480:-1:-1,setsar=1,fps=25"


def archive(
    people: Annotated[Path, Argument(exists=True, help="PERSON/CLIP, with one person in each clip.")],
    clips: Annotated[int, Option(help="In the folder that races one file.")] = 100,
    rounds: Annotated[int, Option(help="Of that race.")] = 1,
    minutes: Annotated[float, Option(help="Of the video that is processed again.")] = 30,
) -> None:
    """Group and name the people of many clips, race a folder against one file, and time a second run."""
    with scratch() as folder:
        faults = _grouping(people, folder)
        apart, joined = _folder_and_film(people, clips, folder)
        fail_on(faults | _many_files(apart, joined, rounds) | _second_run(joined, minutes))


def _name_the_first(out: Path, gallery: Path) -> str:
    """Names the stranger with the most screen time, and gives their label."""
    label = run("strangers", "list", out, "--gallery", gallery).records[0]["label"]
    run("strangers", "name", out, label, "First", "--gallery", gallery)
    return label


def _grouping(people: Path, folder: Path) -> dict[str, bool]:
    gallery, out = folder / "grouping.db", folder / "grouping"
    process = "process", people, "--out", out, "--keep-faces", "--gallery", gallery
    records, groups = run(*process).records, defaultdict(set)
    for record in records:
        if record["status"] == "stranger":
            groups[record["label"]].add(Path(record["source"]).parent)
    mixed = sum(len(members) > 1 for members in groups.values())
    grouped = len(set().union(*groups.values()))
    unclear = sum(record["status"] == "unclear" for record in records)
    print(f"groups: {len(groups)} for {grouped} people, or {len(groups) / grouped:.2f} each; {mixed} mixed")
    print(f"appearances: {len(records)}, of which {unclear} unclear")

    person = min(groups[_name_the_first(out, gallery)])
    named = {Path(record["source"]) for record in run(*process).records if record["name"]}
    right, clips = Counter(clip.parent == person for clip in named), len(list(person.iterdir()))
    print(f"after naming one group: {right[True]} of that person's {clips} clips are named, and {right[False]} others")
    return {
        "a group holds two people": mixed > 0,
        "people have too many groups": len(groups) > MOST_GROUPS_A_PERSON * grouped,
        "the name did not go to just that person's clips": right != Counter({True: clips}),
    }


def _folder_and_film(people: Path, count: int, folder: Path) -> tuple[Path, Path]:
    """Clips in one size and rate, and the very same frames in one file."""
    clips, listing, film = folder / "clips", folder / "clips.txt", folder / "film.mp4"
    clips.mkdir()
    for number, clip in enumerate(islice(cycle(sorted(people.glob("*/*"))), count)):
        ffmpeg("-i", clip, "-an", "-vf", SAME_FORM, "-preset", "veryfast", clips / f"{number}.mp4")
    listing.write_text("".join(f"file clips/{number}.mp4\n" for number in range(count)))
    ffmpeg("-f", "concat", "-i", listing, "-c", "copy", film)
    return clips, film


def _many_files(clips: Path, film: Path, rounds: int) -> dict[str, bool]:
    """The film has a cut between clips, so both pay for the same detections. The best of the rounds counts."""
    faults = {}
    for jobs in sorted({1, os.process_cpu_count() or 1}):
        options = "--jobs", jobs, "--gallery", film.with_name("empty.db")
        runs = [[run("process", path, *options).seconds for path in (clips, film)] for _ in range(rounds)]
        apart, joined = map(min, zip(*runs, strict=True))
        print(f"--jobs {jobs}: the folder {apart:.1f} s, one file {joined:.1f} s, or {apart / joined - 1:+.0%}")
        faults[f"many files cost too much with --jobs {jobs}"] = apart > (1 + MOST_FOLDER_EXCESS) * joined
    return faults


def _second_run(film: Path, minutes: float) -> dict[str, bool]:
    long, gallery, out = (film.with_name(name) for name in ("long.mp4", "long.db", "long"))
    ffmpeg("-stream_loop", -1, "-i", film, "-t", 60 * minutes, "-c", "copy", long)
    process = "process", long, "--out", out, "--keep-faces", "--gallery", gallery
    first, _, records = run(*process)
    _name_the_first(out, gallery)
    second, third = (run(*process).seconds for _ in range(2))
    print(f"{minutes:g} minutes with {len(records)} appearances: the first run {first:.1f} s")
    print(f"after naming {second:.2f} s, or {second / first:.1%}; with no change {third:.2f} s, or {third / first:.1%}")
    return {"the second run is too slow": second > MOST_SECOND_RUN_SHARE * first}
