"""The WPCA paper on ORL: its figures 3 to 5, and the same with the surroundings of the face spoiled."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from livefaces.evaluation import LabelledFaces, Protocol, read_labelled
from livefaces.evaluation.methods import BROW_ROW, COMPONENTS, DELTA
from livefaces.faces.align import CROP_SHAPE
from livefaces.subspace import WPCAClassifier, dffs, feather, learn_weights
from scripts.measure.papers.page import Page

COUNTS = [1, 2, 3, 5, 7, 10, 15, 20, 30, 41]  # 42 samples span 41 directions
MIDDLE_ROW, NARROW_DELTA = 56, 40
HAIRLINE = 36  # the row above ORL's eyebrows

FIXED_WEIGHTS = {
    "uniform (PCA)": np.ones(CROP_SHAPE, np.float32),
    f"middle, δ = {NARROW_DELTA}": feather(CROP_SHAPE, (46, MIDDLE_ROW), NARROW_DELTA),
    f"brow, δ = {NARROW_DELTA}": feather(CROP_SHAPE, (46, BROW_ROW), NARROW_DELTA),
    f"brow, δ = {DELTA}": feather(CROP_SHAPE, (46, BROW_ROW), DELTA),
}


def reproduce(folder: Path, page: Page) -> None:
    faces = read_labelled(folder, cropped=True)
    masks = Protocol(train=7).training_masks(faces.names)
    rng = np.random.default_rng(0)
    conditions = {
        "clean": faces,
        "cluttered background": LabelledFaces(_spoil(faces.images, _outside_oval(), _clutter, rng), faces.names),
        "covered hair": LabelledFaces(_spoil(faces.images, _above_hairline(), _hat, rng), faces.names),
    }
    curves = {condition: _curves(spoiled, masks) for condition, spoiled in conditions.items()}
    at = COUNTS.index(COMPONENTS)
    rows = [[name, *(float(curves[condition][name][at]) for condition in curves)] for name in curves["clean"]]
    page.table("wpca", ["weights", *conditions], rows)
    page.plot("wpca-accuracy", _accuracy_plot(curves, conditions))
    page.plot("wpca-eigenfaces", _eigenface_plot(faces.where(masks[0])))


def weight_maps(training: LabelledFaces) -> dict[str, np.ndarray]:
    learned = learn_weights(training.images.reshape(len(training.images), -1), training.names)
    return FIXED_WEIGHTS | {"learned": learned.reshape(CROP_SHAPE)}


def _curves(faces: LabelledFaces, masks: np.ndarray) -> dict[str, np.ndarray]:
    """For each weight map, the mean accuracy over the splits at each of `COUNTS`."""
    curves: dict[str, np.ndarray] = {}
    for train in masks:
        known, probes = faces.where(train), faces.where(~train)
        rows = probes.images.reshape(len(probes.images), -1)
        for name, weights in weight_maps(known).items():
            model = WPCAClassifier(weights, max(COUNTS), virtual=True).fit(known.images, known.names)
            nearest = [dffs(rows, model.means_, model.bases_[:, :count], weights).argmin(axis=1) for count in COUNTS]
            accuracy = (model.classes_[np.array(nearest)] == probes.names).mean(axis=1)
            curves[name] = curves.get(name, 0) + accuracy / len(masks)
    return curves


def _spoil(
    images: np.ndarray, region: np.ndarray, cover: Callable[[np.random.Generator], np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Every image, for training or test, gets a cover of its own."""
    return np.stack([np.where(region, cover(rng), image) for image in images])


def _outside_oval() -> np.ndarray:
    rows, columns = np.indices(CROP_SHAPE)
    return ((columns - 46) / 36) ** 2 + ((rows - 60) / 50) ** 2 > 1


def _above_hairline() -> np.ndarray:
    return np.indices(CROP_SHAPE)[0] < HAIRLINE


def _clutter(rng: np.random.Generator) -> np.ndarray:
    blocks = rng.integers(0, 256, rng.integers(2, 8, size=2), np.uint8)
    return cv2.resize(blocks, CROP_SHAPE[::-1], interpolation=cv2.INTER_NEAREST)


def _hat(rng: np.random.Generator) -> np.ndarray:
    return cv2.resize(rng.integers(0, 256, (3, 3), np.uint8), CROP_SHAPE[::-1])


def _accuracy_plot(curves: dict[str, dict[str, np.ndarray]], conditions: dict[str, LabelledFaces]) -> Figure:
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    for axes, (condition, by_weights) in zip(figure.subplots(1, len(curves)), curves.items(), strict=True):
        for name, curve in by_weights.items():
            axes.plot(COUNTS, 100 * curve, marker=".", label=name)
        axes.set(title=condition, xlabel="components", ylabel="accuracy, %")
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.3 * (high - low), high)  # room for the example
        axes.grid(alpha=0.3)
        example = axes.inset_axes((0.76, 0.02, 0.24, 0.26))
        example.imshow(conditions[condition].images[0], cmap="gray", vmin=0, vmax=255)
        example.set_axis_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def _eigenface_plot(training: LabelledFaces) -> Figure:
    maps, person = weight_maps(training), training.where(training.names == training.names[0])
    figure = Figure(figsize=(6.5, 5.6), layout="constrained")
    grid = figure.subplots(len(maps), 7, subplot_kw={"xticks": [], "yticks": []})
    for row, (name, weights) in zip(grid, maps.items(), strict=True):
        eigenfaces = WPCAClassifier(weights, 6, virtual=True).fit(person.images, person.names).bases_[0]
        row[0].imshow(weights, cmap="gray", vmin=0)
        row[0].set_ylabel(name, fontsize=8)
        for axes, eigenface in zip(row[1:], eigenfaces, strict=True):
            axes.imshow(eigenface.reshape(CROP_SHAPE), cmap="gray")
    for axes, title in zip(grid[0], ["weights", *"123456"], strict=True):
        axes.set_title(title, fontsize=9)
    return figure
