"""Does IMM earn its place? Four ways to compare two sets, each at its own best threshold."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from livefaces.faces.samples import Observer, Sample
from livefaces.identity.descriptors import Descriptor
from livefaces.identity.matcher import Comparison
from livefaces.identity.set_model import patches_of, unit
from livefaces.subspace import ManifoldStack, fit_manifold
from livefaces.tracking.sliding_set import varied
from scripts.measure.accuracy.subjects import Subject, with_role

Sets = list[list[Sample]]
STRANGERS_NAMED = 0.01


def one_frame(probes: Sets, enrolled: Sets, descriptor: Descriptor) -> np.ndarray:
    return set_mean([[samples[len(samples) // 2]] for samples in probes], enrolled, descriptor)


def set_mean(probes: Sets, enrolled: Sets, descriptor: Descriptor) -> np.ndarray:
    left, right = (np.stack([descriptor.vectors(each).mean(axis=0) for each in side]) for side in (probes, enrolled))
    return unit(left) @ unit(right).T


def paper_imm(probes: Sets, enrolled: Sets, descriptor: Descriptor) -> np.ndarray:
    left, right = ([fit_manifold(descriptor.vectors(s), patches_of(s)) for s in side] for side in (probes, enrolled))
    return -np.stack([ManifoldStack(right).distances(manifold) for manifold in left])


def default_imm(probes: Sets, enrolled: Sets, descriptor: Descriptor) -> np.ndarray:
    comparison = Comparison([descriptor.model(samples) for samples in enrolled])
    return -np.stack([comparison(descriptor.model(samples))[0] for samples in probes])


METHODS: dict[str, Callable[[Sets, Sets, Descriptor], np.ndarray]] = {
    "one frame": one_frame,
    "set mean": set_mean,
    "IMM as in the paper": paper_imm,
    "default IMM": default_imm,
}


def two_looks(clips: list[Subject], photos: list[Subject]) -> list[Subject]:
    """The greatest change of look: each person is one person's clip and one photo of another, who is then tried."""
    people = [each for each in with_role(photos, "enrol") if each.samples][::8]
    pairs = zip(people, with_role(clips, "enrol"), strict=False)
    return [replace(each, samples=clip.samples + each.samples[:1]) for each, clip in pairs] + with_role(photos, "probe")


def real_looks(members: list[Subject], observer: Observer) -> list[Subject]:
    """Each person's plain photos as 24 frames, shifted and noisy like a clip's, and one photo of the other look."""
    rng, singles = np.random.default_rng(0), [each for each in with_role(members, "probe") if each.path.is_file()]
    firsts, enrolled = {each.person: each for each in reversed(singles) if each.samples}, []
    for subject in with_role(members, "enrol"):
        crops = np.array([np.roll(each.crop, rng.integers(-3, 4, 2), (0, 1)) for each in (subject.samples * 24)[:24]])
        frames = observer.samples_of(np.clip(crops + rng.normal(0, 6, crops.shape), 0, 255).astype(np.uint8))
        enrolled.append(replace(subject, samples=frames + getattr(firsts.get(subject.person), "samples", [])))
    return enrolled + [each for each in singles if firsts.get(each.person) is not each]


def share_right(members: Sequence[Subject], method: str, descriptor: Descriptor) -> float:
    """Each probe is also a stranger to the gallery without its own person. A probe with no face counts as missed."""
    enrolled = [subject for subject in members if subject.role == "enrol" and subject.samples]
    probes = [subject for subject in members if subject.role == "probe" and subject.samples]
    left, right = ([varied(subject.samples, 32) for subject in side] for side in (probes, enrolled))
    scores = METHODS[method](left, right, descriptor)
    same = np.array([[probe.person == other.person for other in enrolled] for probe in probes])
    own, others = np.where(same, scores, -np.inf).max(axis=1), np.where(same, -np.inf, scores).max(axis=1)
    threshold = np.quantile(others, 1 - STRANGERS_NAMED)
    known = sum(each.role == "probe" and each.person in {other.person for other in enrolled} for each in members)
    return ((own > threshold) & (own > others)).sum() / known
