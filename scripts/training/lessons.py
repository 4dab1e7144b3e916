"""The faces that the student learns from, and the right answers for each."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from livefaces.faces.network import Conditions, network_input
from training.chips import TEACHER_FIELD
from training.degrade import degraded, no_face
from training.network import Network

# The length of the teacher's answer foretells its cosine to other photos of that person. These are the medians
# over the labelled training photos, as shares of the best.
LENGTHS, RELIABILITIES = (3.5, 4.25, 4.75, 5.25, 5.75, 6.75, 7.75, 8.75), (0.1, 0.23, 0.44, 0.59, 0.68, 0.83, 0.95, 1)
HARD_VIEWS = "side", "sunglasses"  # folders of a person, beside one of plain, frontal photos
NO_FACE_SHARE, NO_FACE_CLARITY = 0.04, 0.1


class Batch(NamedTuple):
    """(n, 1, 112, 112) inputs, (n, 512) unit targets, their (n,) reliability, and (n, 4) conditions, NaN if unknown."""

    inputs: torch.Tensor
    targets: torch.Tensor
    reliability: torch.Tensor
    conditions: torch.Tensor


@torch.no_grad()
def teach(teacher: Network, chips: np.ndarray) -> np.ndarray:
    """(n, 512): the mean of the teacher's answers to each clean chip in grey, and to its mirror image."""
    answers = np.empty((len(chips), 512), np.float32)
    for row, colour in enumerate(chips["colour"]):
        grey = torch.tensor(cv2.cvtColor(colour[TEACHER_FIELD], cv2.COLOR_RGB2GRAY)) / 127.5 - 1
        with torch.autocast("cpu", torch.bfloat16):
            answers[row] = teacher(torch.stack([grey, grey.flip(1)])[:, None]).float().mean(0)
    return answers


class Lessons:
    def __init__(self, chips: np.ndarray, answers: np.ndarray) -> None:
        self._chips, paths = chips, [Path(photo) for photo in chips["photo"]]
        self._views = np.array([path.parent.name for path in paths])
        self._reliability = np.interp(np.linalg.norm(answers, axis=1), LENGTHS, RELIABILITIES).astype(np.float32)
        self.mean = answers.mean(axis=0)  # what all faces share says nothing about any
        self.targets = _unit(answers - self.mean)
        hard = np.isin(self._views, HARD_VIEWS)
        agrees = self._draw_to_plain_views(np.array([str(path.parent.parent) for path in paths]), hard)
        # FairFace's photos are the most, the smallest and the most tightly cut.
        odds = self._reliability**2 * np.where(self._views == "fairface", 0.7, 1) * (chips["presence"] > 0)
        odds = np.where(hard, 1.5 * agrees, odds)
        self._chances = np.cumsum(odds / odds.sum())

    def _draw_to_plain_views(self, people: np.ndarray, hard: np.ndarray) -> np.ndarray:
        """Moves a hard view's target most of the way to its person's. Tells which were like their person at all."""
        agrees = np.zeros(len(people), bool)
        for person in set(people[hard]):
            rows, plain = np.flatnonzero((people == person) & hard), self.targets[(people == person) & ~hard]
            centre = _unit(plain.sum(axis=0))
            agrees[rows] = self.targets[rows] @ centre > 0.15
            self.targets[rows] = _unit(self.targets[rows] + 1.2 * centre)
        return agrees

    def batch(self, size: int, rng: np.random.Generator) -> Batch:
        rows = np.searchsorted(self._chances, rng.random(size) * self._chances[-1])
        return Batch(
            *(
                torch.tensor(np.array(part, np.float32))
                for part in zip(*(self._one(row, rng) for row in rows), strict=True)
            )
        )

    def _one(self, row: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float, Conditions]:
        chip, view = self._chips[row], self._views[row]
        if rng.random() < NO_FACE_SHARE:
            return network_input(no_face(chip, rng))[None], 0 * self.targets[row], 0, Conditions(*[np.nan] * 4)
        seen = degraded(chip, self._chips[rng.integers(len(self._chips))], rng, coverable=view not in HARD_VIEWS)
        angles = abs(chip["yaw"]) / 45, abs(chip["pitch"]) / 45
        conditions = Conditions(*angles, seen.sunglasses or view == "sunglasses", seen.mask)
        return network_input(seen.crop)[None], self.targets[row], self._reliability[row], conditions


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
