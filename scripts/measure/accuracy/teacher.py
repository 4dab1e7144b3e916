"""The packed 8-bit descriptor beside its teacher, and beside the float network that it was exported from."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from livefaces.faces.network import network_input
from livefaces.faces.samples import Sample
from livefaces.identity.descriptors import LEARNED, Descriptor
from livefaces.identity.set_model import unit
from scripts.measure.accuracy.ablation import share_right
from scripts.measure.accuracy.subjects import GROUPS, WORSE, Data, load_subjects
from scripts.measure.inputs import CLONE
from scripts.measure.report import table


class FloatDescriptor(Descriptor):
    def __init__(self, vector_of: Callable[[np.ndarray], np.ndarray]) -> None:
        self._vector = cache(lambda sample: unit(vector_of(sample.crop)))

    def vectors(self, samples: Sequence[Sample]) -> np.ndarray:
        return np.stack([self._vector(sample) for sample in samples])


def teacher(
    data: Data,
    model: Annotated[Path, Argument(exists=True, help="The teacher, as ONNX.")],
    student: Annotated[Path | None, Option(exists=True, help="WORK/student.pt of train_descriptor.py.")] = None,
) -> None:
    """The descriptor's accuracy beside its teacher's. It needs the `train` extra."""
    sys.path.append(str(CLONE / "scripts"))  # the student's pickle names the package `training`
    import torch
    from training.network import load_teacher

    def in_floats(network: torch.nn.Module, prepare: Callable[[np.ndarray], np.ndarray]) -> Descriptor:
        return FloatDescriptor(lambda crop: network(torch.tensor(prepare(crop))[None, None])[0].numpy())

    torch.set_grad_enabled(False)
    torch.set_num_threads(1)  # one face at a time gains nothing from more
    descriptors = {"teacher, in floats": in_floats(load_teacher(model), _padded)}
    if student:
        descriptors["ours, in floats"] = in_floats(torch.load(student, weights_only=False).trunk, network_input)
    descriptors["ours, in 8 bits"] = LEARNED
    rows = (
        [name, *(f"{share_right(members, 'default IMM', each):.1%}" for each in descriptors.values())]
        for name, members in load_subjects(data).items()
        if name not in (GROUPS, "lfw", "vidtimit") and not name.endswith(WORSE)
    )
    table(["set", *descriptors], rows)


def _padded(crop: np.ndarray) -> np.ndarray:
    return np.pad(crop, ((0, 0), (10, 10)), "edge") / np.float32(127.5) - 1
