"""How strictness trades names given for names given wrongly."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from livefaces.errors import LivefacesError
from livefaces.evaluation.open_set import Trial, score_trials
from livefaces.extras import how_to_install

STEPS = (0.5, 0.8, 0.95, 0.99, 0.999, 0.9999)
BAR_WIDTH = 40


def shares(trials: Sequence[Trial], strictness: float) -> tuple[float, float]:
    """The share of enrolled people's probes named rightly, and of all probes given a false name."""
    score = score_trials(trials, strictness=strictness)
    return score.accuracy, (score.wrong + score.strangers_named) / max(1, len(trials))


def as_text(trials: Sequence[Trial]) -> list[str]:
    lines = [f"strictness  {'named rightly':<{BAR_WIDTH + 8}} false names"]
    for strictness in STEPS:
        right, false = shares(trials, strictness)
        lines.append(f"{strictness:<10}  {'#' * round(right * BAR_WIDTH):.<{BAR_WIDTH}} {right:>6.1%}  {false:.1%}")
    return lines


def save_plot(trials: Sequence[Trial], path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise LivefacesError(f"a plot needs Matplotlib. {how_to_install('evaluate')}") from None
    settings = 1 - np.geomspace(0.5, 1e-6, 120)
    right, false = 100 * np.array([shares(trials, strictness) for strictness in settings]).T
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(settings, right, label="enrolled people named rightly")
    axes.plot(settings, false, label="all probes given a false name")
    axes.set(xscale="logit", xlabel="strictness", ylabel="%", ylim=(-3, 103))
    axes.set_xticks([0.5, 0.9, 0.99, 0.999, 0.99999], ["0.5", "0.9", "0.99", "0.999", "0.99999"])
    axes.legend(frameon=False)
    try:
        figure.savefig(path, dpi=130)
    except (OSError, ValueError) as error:
        raise LivefacesError(f"{path}: not saved ({error}). Name a .png in a folder that exists.") from None
