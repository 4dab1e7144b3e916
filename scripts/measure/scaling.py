"""How time and memory grow with the picture, the faces, the gallery and the length."""

import shutil
from pathlib import Path
from statistics import median
from typing import Annotated

from typer import Option

from livefaces import Recognizer, Video
from livefaces.demo.film import write_film
from scripts.measure.command import LIVEFACES, call, peak_megabytes, run, timed
from scripts.measure.inputs import PEOPLE, RATE, SIZES, film, gallery, scratch
from scripts.measure.report import table
from scripts.measure.stages import REST, STAGES, stage_seconds

GallerySizes = Annotated[list[int], Option(default_factory=lambda: [10, 10_000], help="A gallery's size. Repeatable.")]
SCENES = [("480p", 1), ("720p", 2), ("1080p", 1), ("1080p", 5), ("1080p", 20), ("4K", 5)]


def scenes(seconds: int = 20, repeats: int = 3) -> None:
    """Frames a second, and the time of each stage, by the picture's size and its faces."""
    speeds, stages, frames, people = [], [], seconds * RATE, gallery(100)
    for size, faces in SCENES:
        path = film(size, faces, seconds)
        process = "process", path, "--gallery", people
        took = [run(*process, repeats=repeats).seconds]
        with Recognizer(people) as recognizer:
            with stage_seconds() as spent:
                recognizer.process(path)
            took += timed(recognizer.process, path), timed(_play_live, recognizer, path)
        speeds.append([size, faces, *(round(frames / each) for each in took), peak_megabytes(*process)])
        stages.append([size, faces, *(f"{1000 * spent[stage] / frames:.2f}" for stage in [*STAGES, REST])])
    table(["picture", "faces", "`process`", "`Recognizer.process`", "live pipeline", "peak MB"], speeds)
    table(["picture", "faces", *STAGES, REST], stages)


def galleries(people: GallerySizes, seconds: int = 60, repeats: int = 3) -> None:
    """The time of each command and API call, by the number of people enrolled."""
    with scratch() as folder:
        write_film(clip := folder / "new.mp4", [(10, [PEOPLE[-1]])], SIZES["720p"])
        paths = [gallery(size) for size in people]
        columns = [_jobs(path, folder / path.name, clip, seconds, repeats) for path in paths]
    rows = ([job, *(column[job] for column in columns)] for job in columns[0])
    table(["people", *(f"{size:,}" for size in people)], rows)


def lengths(seconds: int = 20) -> None:
    """The memory of `process` on 1080p with 5 faces, and on ten times the length; and the time of --help."""
    for length in seconds, 10 * seconds:
        print(f"{length} s: {peak_megabytes('process', film('1080p', 5, length), '--gallery', gallery(100))} MB")
    print(f"--help: {median(timed(call, *LIVEFACES, '--help') for _ in range(5)):.2f} s")


def _jobs(people: Path, copy: Path, clip: Path, seconds: int, repeats: int) -> dict[str, str]:
    use, photo = ("--gallery", shutil.copy(people, copy)), PEOPLE[0][9]
    process = "process", film("720p", 2, seconds), *use
    took = {
        f"`process`, {seconds} s of 720p with 2 faces": run(*process, repeats=repeats).seconds,
        "`identify`, one photo": run("identify", photo, *use, repeats=repeats).seconds,
        "`watch`, to its first event": run("watch", "--source", film("480p", 1, 2), *use).first_line,
    }
    megabytes = peak_megabytes(*process)
    took["`enrol`, 10 s of 720p"] = run("enrol", "new", clip, "--force", *use).seconds
    with Recognizer(shutil.copy(people, copy)) as recognizer:
        took["Loading the gallery, at first use"] = timed(recognizer.people.refresh)
        took["`Recognizer.identify`, one photo"] = timed(recognizer.identify, photo)
        took["`Recognizer.enrol`, 10 s of 720p"] = timed(recognizer.enrol, "new", clip)
    return {job: f"{time:.2f} s" for job, time in took.items()} | {"`process`, peak memory": f"{megabytes} MB"}


def _play_live(recognizer: Recognizer, path: Path) -> None:
    """The work of `watch`, without waiting for the frames' times."""
    pipeline = recognizer.pipeline()
    with Video(path) as video:
        for frame in video.frames():
            pipeline.step(frame)
