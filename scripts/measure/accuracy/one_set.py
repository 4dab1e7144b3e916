"""One set with the calibration as it is shipped, as `livefaces evaluate` tries it."""

import shutil
import sys
from pathlib import Path

from livefaces.demo.film import write_film
from livefaces.evaluation.open_set import run_trials, score_trials
from scripts.measure.inputs import ENROLLED, PEOPLE
from scripts.measure.report import share, table


def one_set(folder: Path) -> None:
    trials = run_trials(folder, on_skip=lambda error: print(error, file=sys.stderr))
    score, known = score_trials(trials), sum(trial.enrolled for trial in trials)
    false = f"{score.wrong + score.strangers_named} of {len(trials)}"
    table(["set", "named rightly", "false names"], [[folder.name, share(score.right, known), false]])


def packed_set(folder: Path) -> Path:
    """Half of the packed people are enrolled. Everybody is tried on five other photos, and on a film of those."""
    for number, photos in enumerate(PEOPLE):
        for side, files in ("enrol", photos[:5] * (number < ENROLLED)), ("probe", photos[5:]):
            for file in files:
                (own := folder / side / file.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copy(file, own)
        write_film(own / "film.mp4", [(2, [photos[5:]])])
    return folder
