"""Which weights and which light suit the first guess: WPCA on single aligned crops."""

from pathlib import Path

import numpy as np

from livefaces.evaluation import LabelledFaces, read_labelled
from livefaces.media.folders import people_in
from livefaces.subspace import LIGHTS, WPCAClassifier
from scripts.measure.inputs import scratch
from scripts.measure.papers.page import Page
from scripts.measure.papers.wpca import weight_maps

COMPONENTS = 10  # what the gallery can afford a person
LEAST_PHOTOS, MOST_PHOTOS = 5, 6  # a training person; the cap keeps the much photographed from dominating


def compare(training_folder: Path, set_folders: list[Path], page: Page) -> None:
    training = _training_faces(training_folder)
    sets = {folder.name: _enrolled_and_probes(folder) for folder in set_folders}
    rows, results = [], {}
    for light, normalise in LIGHTS.items():
        lit = {
            name: [LabelledFaces(normalise(side.images), side.names) for side in sides] for name, sides in sets.items()
        }
        for name, weights in weight_maps(LabelledFaces(normalise(training.images), training.names)).items():
            results[light, name] = [_accuracy(weights, *sides) for sides in lit.values()]
    for name in dict.fromkeys(name for _, name in results):
        rows.append([name, *(" / ".join(f"{share:.1%}" for share in results[light, name]) for light in LIGHTS)])
    page.table("first-guess", [f"weights ({' / '.join(sets)})", *(f"`{light}`" for light in LIGHTS)], rows)

    counts = {name: (len(set(enrolled.names)), len(probes.names)) for name, (enrolled, probes) in sets.items()}
    print(f"trained on {len(training.names)} crops of {len(set(training.names))} people; (people, probes): {counts}")
    light, name = max(results, key=lambda key: np.mean(results[key]))
    print(f"best on average: {name} weights, with the light setting {light}")


def _training_faces(folder: Path) -> LabelledFaces:
    with scratch() as chosen:
        for name, photos in people_in(folder).items():
            if len(photos) >= LEAST_PHOTOS:
                Path(chosen, name).mkdir()
                for photo in photos[:MOST_PHOTOS]:
                    Path(chosen, name, photo.name).symlink_to(photo.resolve())
        return read_labelled(chosen, cropped=False)


def _enrolled_and_probes(folder: Path) -> tuple[LabelledFaces, LabelledFaces]:
    enrolled, probes = (read_labelled(folder / side, cropped=False) for side in ("enrol", "probe"))
    return enrolled, probes.where(np.isin(probes.names, enrolled.names))


def _accuracy(weights: np.ndarray, enrolled: LabelledFaces, probes: LabelledFaces) -> float:
    model = WPCAClassifier(weights, COMPONENTS, virtual=True).fit(enrolled.images, enrolled.names)
    return model.score(probes.images, probes.names)
