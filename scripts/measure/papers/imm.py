"""The IMM paper on CMU PIE: its Table 1, and its figures 7 and 9."""

from pathlib import Path

from matplotlib.figure import Figure

from livefaces.evaluation import Protocol, Settings, read_labelled, score_method
from scripts.measure.papers.page import Page

# The paper's Table 1. It does not normalise D_p, so our normalised forms have no figure there.
PAPER = {
    "lle-kmeans": "82.235%",
    "msm": "76.471%",
    "mean": "77.941%",
    "projection-printed": "77.941%",
    "imm-printed": "92.647%",
    "projection": "",
    "imm": "",
}
LIGHTS = ["none", "equalise", "tan-triggs"]
COMPARED = ["imm", "mean", "projection"]
SIZES, NEIGHBOURS = [50, 100, 150], [5, 10, 15, 20]


def reproduce(folder: Path, page: Page) -> None:
    faces = read_labelled(folder, cropped=True)

    def accuracy(method: str, first: int = 50, **settings: object) -> float:
        masks = Protocol(first=first).training_masks(faces.names)
        return score_method(faces, method, masks, Settings(**settings)).accuracy

    rows = [
        [f"`{method}`", paper, *(accuracy(method, light=light) for light in LIGHTS)] for method, paper in PAPER.items()
    ]
    page.table("imm", ["method", "the paper", *(f"`--light {light}`" for light in LIGHTS)], rows)

    sweeps = {
        "training images": (SIZES, {method: [accuracy(method, size) for size in SIZES] for method in COMPARED}),
        "K": (NEIGHBOURS, {method: [accuracy(method, neighbours=k) for k in NEIGHBOURS] for method in COMPARED}),
    }
    figure = Figure(figsize=(8, 3), layout="constrained")
    for axes, (label, (values, curves)) in zip(figure.subplots(1, 2, sharey=True), sweeps.items(), strict=True):
        for (method, curve), style in zip(curves.items(), ["o-", "s--", "^:"], strict=True):
            axes.plot(values, [100 * share for share in curve], style, label=method, fillstyle="none")
        axes.set(xlabel=label, xticks=values, ylabel="accuracy, %")
        axes.grid(alpha=0.3)
    figure.axes[0].legend(frameon=False)
    page.plot("imm-sweeps", figure)
    header = ["method", *(f"first {size}" for size in SIZES), *(f"K = {k}" for k in NEIGHBOURS)]
    rows = [[f"`{name}`", *(share for _, curves in sweeps.values() for share in curves[name])] for name in COMPARED]
    page.table("imm-sweeps", header, rows)
