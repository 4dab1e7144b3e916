"""Train the descriptor in models/ from Espressif's MobileFaceNet. Seeded; run it again to resume.

    python scripts/train_descriptor.py PHOTOS espressif-mbf.onnx WORK

PHOTOS holds the unpacked folders fairface, lfw and people. WORK takes 3 GB of intermediate files.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from training.centres import cluster_centres
from training.chips import aligned_chips
from training.distil import distil, make_student
from training.export import export
from training.lessons import Lessons, teach
from training.network import load_teacher

from livefaces.faces.network import WEIGHTS
from livefaces.identity.set_model import CENTRES

FLOAT_NETWORK = "student.pt"


def kept(path: Path, make: Callable[[], np.ndarray]) -> np.ndarray:
    if not path.exists():
        np.save(path.with_suffix(".part.npy"), make())
        path.with_suffix(".part.npy").replace(path)
    return np.load(path, mmap_mode="r")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("photos", "teacher", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)

    teacher, rng = load_teacher(args.teacher), np.random.default_rng(args.seed)
    chips = kept(args.work / "chips.npy", lambda: aligned_chips(args.photos))
    lessons = Lessons(chips, kept(args.work / "answers.npy", lambda: teach(teacher, chips)))
    student = make_student(teacher, lessons, rng)
    distil(student, lessons, args.work / "checkpoint.pt", args.steps, args.seed)
    torch.save(student, args.work / FLOAT_NETWORK)  # for `scripts.measure teacher` to check the export against
    WEIGHTS.write_bytes(export(student, lessons.batch(128, rng).inputs))
    np.save(CENTRES, cluster_centres(chips, rng))


if __name__ == "__main__":
    main()
