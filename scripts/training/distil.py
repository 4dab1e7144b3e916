"""The training itself."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from livefaces.faces.network import Conditions
from training.lessons import NO_FACE_CLARITY, Batch, Lessons
from training.network import Network, Student, pruned

BATCH, PART = 32, 8  # faces a step, and at a time: a few fit the processor's cache
TRUNK_RATE, HEAD_RATE, BRANCH_RATE = 1.2e-3, 5e-4, 1.5e-2  # as shares of each channel's own size
USUAL_LENGTH = 8.8  # of the teacher's answer to a perfect face
RIVALS, SHARPNESS, RIVALRY = 4096, 16, 0.06
CHECKPOINT_EVERY = 250


@torch.no_grad()
def make_student(teacher: Network, lessons: Lessons, rng: np.random.Generator) -> Student:
    trunk = pruned(teacher, lessons.batch(96, rng).inputs)
    trunk[-1].bias -= torch.tensor(lessons.mean)
    trunk[-1].bias /= USUAL_LENGTH
    trunk[-1].size /= USUAL_LENGTH
    return Student(trunk, len(Conditions._fields))


def distil(student: Student, lessons: Lessons, checkpoint: Path, steps: int, seed: int) -> None:
    """Goes on from the checkpoint, if there is one."""
    *body, head = student.trunk
    groups = [
        {"params": [getattr(layer, name) for layer in layers], "lr": rate * share}
        for layers, rate in ((body, TRUNK_RATE), ([head], HEAD_RATE), (student.branch, BRANCH_RATE))
        for name, share in (("direction", 1), ("bias", 0.05))
    ]
    optimiser, peaks = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True), [group["lr"] for group in groups]
    done, history = 0, []
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        student.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in range(done + 1, steps + 1):
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * min(1, step / 50) * (1 + math.cos(math.pi * step / steps)) / 2
        rng = np.random.default_rng([seed, step])
        rivals = torch.tensor(lessons.targets[rng.integers(len(lessons.targets), size=RIVALS)])
        optimiser.zero_grad()
        for _ in range(BATCH // PART):
            losses = _losses(student, lessons.batch(PART, rng), rivals)
            losses.sum().backward()
            history.append(losses.tolist())
        optimiser.step()
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            torch.save((student.state_dict(), optimiser.state_dict(), step), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(f"step {step} of {steps}: losses {np.mean(history, axis=0).round(4)}", flush=True)
            history.clear()


def _losses(student: Student, batch: Batch, rivals: Tensor) -> Tensor:
    """For the direction, for keeping away from other people, for the length, and for the conditions."""
    with torch.autocast("cpu", torch.bfloat16):
        vectors, conditions = (output.float() for output in student(batch.inputs))
    directions, is_face = functional.normalize(vectors), batch.reliability > 0
    cosines = (directions * batch.targets).sum(1)
    # The cosine alone would send every poor face to the average of its kind, where strangers meet.
    others = (directions @ rivals.T).masked_fill(batch.targets @ rivals.T > 0.4, -1)
    rivalry = -(SHARPNESS * torch.column_stack([cosines, others])).log_softmax(1)[:, 0]
    clarity = (cosines.detach() * batch.reliability).clamp(min=NO_FACE_CLARITY)
    known, truth = batch.conditions.isfinite(), batch.conditions.nan_to_num()
    angles = 3 * functional.smooth_l1_loss(conditions[:, :2], truth[:, :2], reduction="none", beta=0.1)
    classes = functional.binary_cross_entropy_with_logits(conditions[:, 2:], truth[:, 2:], reduction="none")
    return torch.stack(
        [
            (is_face * (1 - cosines)).mean(),
            (is_face * RIVALRY * rivalry).mean(),
            2 * functional.mse_loss(vectors.norm(dim=1), clarity),
            (known * torch.column_stack([angles, classes])).mean(),
        ]
    )
